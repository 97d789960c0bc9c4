"""Each public view holds what the traced program knows that it did."""

import os
import shutil
import signal

import harness
from harness import figure
from stage import LIFELIKE_EXEC, ONE_FFT, PROGRAMS, Case, actor, site_line, wait_until


class CallsAndPlans(Case):
    def test_a_repeated_call_follows_its_handle_and_can_fail(self):
        trace = self.record(*actor("repeat 2 { plan 0 64+i repeat 20 { only 15 { destroy 0 } "
                                   "only 9 { set NEXT_EXEC_STATUS 6 } exec 0 } }"))
        runs = trace.rows("SELECT p.nx, status <> 0, line FROM calls JOIN sites s "
                          "ON s.id = calls.site_id LEFT JOIN plans p ON p.id = plan_id "
                          "WHERE role = 'exec' ORDER BY calls.start_ns")
        self.assertEqual(runs, [(nx if i < 15 else None, int(i == 9 or i >= 15), site_line("exec"))
                                for nx in (64, 65) for i in range(20)])

    def test_a_kernel_of_cuffts_with_no_call_is_a_sign_of_static_linking(self):
        self.assertIn("static-cufft", self.act("device 0 load ptx kernel prime_fft sync").notes())

    def test_every_form_of_call_has_its_status_line_and_plan(self):
        every_call = PROGRAMS / f"every_call{harness.SUFFIX}"
        trace = self.record(every_call)
        self.assertEqual(trace.run.stdout, self.execute(every_call).stdout)
        self.assert_holds_what_it_told(trace)
        self.assertEqual(
            trace.rows("SELECT rank, nx, ny, nz, batch, type, device, exec_count FROM plans "
                       "ORDER BY id LIMIT 4"),
            [(1, 64, None, None, 3, "C2C", 0, 1), (2, 8, 16, None, 1, "R2C", 0, 1),
             (3, 4, 8, 16, 1, "Z2D", 0, 1), (2, 8, 16, None, 1, "R2C", 0, 0)])
        # The same shape, asked for in other words. A real one with embeds is another plan.
        self.assertEqual(trace.column("SELECT shape FROM plans WHERE repeated ORDER BY id"),
                         ["C2C 64, batch 3"])
        self.assertEqual(trace.count("calls c JOIN plans p ON p.id = plan_id WHERE status = 0 "
                                     "AND (start_ns < created_ns OR end_ns > destroyed_ns)"), 0)
        self.assertEqual(trace.column("SELECT name FROM calls WHERE status = 0 AND plan_id IS NULL "
                                      "AND name NOT LIKE 'cufftEstimate%' ORDER BY start_ns"),
                         ["cufftXtFree", "cufftGetVersion"])
        self.assertEqual(trace.rows("SELECT input, output, direction FROM calls "
                                    "WHERE name = 'cufftExecC2C' AND status = 0 ORDER BY id"),
                         [(0x1000, 0x2000, 1), (0x1000, 0x2000, -1)])
        self.assertRegex(str(trace.findings("failed-call")), "destroyed")
        self.assert_complete(trace)

    def test_calls_have_their_thread_and_times(self):
        trace = self.act("set PLAN_NS 3000000 threads 3 { say thread " + ONE_FFT + " }")
        told = [(figure("pid", line), figure("tid", line), 3, 1)
                for line in trace.run.stdout.splitlines()]
        self.assertCountEqual(trace.rows("SELECT pid, tid, count(*), count(DISTINCT plan_id) "
                                         "FROM calls GROUP BY tid"), told)
        self.assertEqual(trace.count("calls WHERE role = 'plan' AND end_ns - start_ns >= 3e6"), 3)
        self.assertEqual(trace.count("calls a JOIN calls b USING (tid) "
                                     "WHERE a.id < b.id AND a.end_ns > b.start_ns"), 0)
        self.assert_ffts(trace, 3)

    def test_a_plan_that_is_never_destroyed_has_no_end(self):
        trace = self.act("plan 0 64 plan 1 128 exec 1 exec 1 destroy 0")
        self.assertEqual(trace.rows("SELECT nx, exec_count, destroyed_ns IS NULL FROM plans"),
                         [(64, 0, 0), (128, 2, 1)])

    def test_devices_and_contexts_keep_their_plans_apart(self):
        trace = self.act(f"device 0 {ONE_FFT} device 1 {ONE_FFT} context 1 {ONE_FFT} "
                         f"device 0 reset 0 {ONE_FFT} {ONE_FFT}")
        self.assertEqual(trace.rows("SELECT device, repeated FROM plans ORDER BY id"),
                         [(0, 0), (1, 0), (1, 0), (0, 0), (0, 1)])
        self.assertEqual(trace.column("SELECT device FROM gpu_work ORDER BY start_ns"),
                         [0, 1, 1, 0, 0])
        self.assertEqual(trace.column("SELECT device FROM devices"), [0, 1])
        self.assertEqual(trace.report()["summary"]["totals"]["module_reloads"], 2)


class ModuleEvents(Case):
    def test_a_plan_holds_its_loads_and_a_destroy_its_unloads(self):
        trace = self.act(f"set LOAD_NS 200000 repeat 2 {{ {ONE_FFT} }}")
        self.assertEqual(
            trace.rows("SELECT name, kind, api FROM module_events m JOIN calls c ON c.id = call_id "
                       "WHERE m.start_ns >= c.start_ns AND m.end_ns <= c.end_ns "
                       "ORDER BY m.start_ns"),
            2 * (2 * [("cufftPlan1d", "load", "cuModuleLoadData")] +
                 2 * [("cufftDestroy", "unload", "cuModuleUnload")]))
        self.assertEqual(trace.column("SELECT count(*) FROM module_events GROUP BY image_hash"),
                         [4, 4])
        self.assertEqual(trace.count("module_events WHERE kind = 'load' "
                                     "AND end_ns - start_ns >= 200000"), 4)

    def test_every_load_is_seen_however_it_is_reached(self):
        expected = ["cuModuleLoad", "cuModuleLoadData", "cuModuleLoadDataEx",
                    "cuModuleLoadFatBinary", *4 * ["cuModuleUnload"], "cuLibraryLoadData",
                    "cuLibraryLoadFromFile", *2 * ["cuLibraryUnload"]]
        for way, cupti in ("linked", "auto"), ("dlsym", "off"), ("cuGetProcAddress", "auto"):
            with self.subTest(way):
                trace = self.record(PROGRAMS / "module_loads", way, "image", FFTSCOPE_CUPTI=cupti)
                self.assertEqual(trace.column("SELECT api FROM module_events ORDER BY start_ns"),
                                 expected)
                self.assertEqual(
                    trace.rows("SELECT count(DISTINCT image_hash), min(image_bytes), "
                               "count(call_id) FROM module_events"),
                    [(1, (self.folder / "image").stat().st_size, 0)])
                self.assertIn("never called cuFFT", trace.run.stderr)

    def test_jit_and_lazy_loads_lie_in_their_plan(self):
        trace = self.act("device 0 set JIT_COMPILE_NS 100000 plan 0 64 set JIT_COMPILE_NS 0 "
                         "set JIT_CACHE_LOAD_NS 50000 plan 1 128", options=["--jit"])
        self.assertEqual(
            trace.rows("SELECT nx, kind, CASE kind WHEN 'jit' THEN e.name END, count(*) "
                       "FROM driver_events e JOIN calls c ON c.id = call_id "
                       "JOIN plans p ON p.id = plan_id WHERE kind IN ('jit', 'lazy-load') "
                       "GROUP BY 1, 2, 3"),
            [(64, "jit", "cache store", 2), (64, "jit", "compile", 2), (64, "lazy-load", None, 1),
             (128, "jit", "cache load", 2), (128, "lazy-load", None, 1)])


class GpuWork(Case):
    def test_work_has_its_kind_name_size_and_call(self):
        trace = self.act("device 0 load ptx plan 0 64 stream 1 bind 0 copy 4096 exec 0 clear 100 "
                         "stream 2 kernel _Z5scalePf sync")
        self.assertEqual(
            trace.rows("SELECT kind, CASE WHEN kind <> 'memset' THEN w.name END, bytes, c.name "
                       "FROM gpu_work w LEFT JOIN calls c ON c.id = call_id ORDER BY launch_ns"),
            [("memcpy", "HtoD", 4096, None),
             ("kernel", "void vector_fft<64u>()", None, "cufftExecC2C"),
             ("memset", None, 100, None), ("kernel", "scale(float*)", None, None)])
        self.assertEqual(trace.column("SELECT count(*) FROM gpu_work GROUP BY stream"), [3, 1])
        self.assertEqual(trace.count("gpu_work WHERE gap_ns = start_ns - launch_ns "
                                     "AND end_ns - start_ns = 100"), 4)

    def test_each_kernel_belongs_to_the_execution_that_launched_it(self):
        trace = self.act("threads 4 { plan 0 64+i stream 0 bind 0 "
                         f"repeat 500 {{ {LIFELIKE_EXEC} }} sync }}")
        self.assertEqual(
            trace.value("SELECT count(DISTINCT c.id) FROM gpu_work w "
                        "JOIN calls c ON c.id = call_id JOIN plans p ON p.id = plan_id "
                        "WHERE w.name = printf('void vector_fft<%du>()', nx)"), 2000)
        self.assertEqual(trace.column("SELECT gpu_ns FROM plans"), 4 * [500 * 100])

    def test_a_kernel_that_is_delivered_before_its_launch_returns_keeps_its_call(self):
        trace = self.act("plan 0 64 set NEXT_RETURN_NS 300000000 exec 0 sync")
        self.assertEqual(trace.count("gpu_work JOIN calls ON calls.id = call_id "
                                     "WHERE launch_end_ns - launch_ns >= 300e6"), 1)

    def test_a_wait_behind_own_work_is_a_gap_and_no_stall(self):
        trace = self.act("plan 0 64 plan 1 64 stream 1 bind 1 stream 0 bind 0 "
                         "set KERNEL_NS 200000000 exec 0 set KERNEL_NS 100 exec 0 record-event "
                         "stream 1 await-event exec 1 sync set NEXT_STALL_NS 30000000 exec 1 sync")
        _, same_stream, other_stream, late = trace.rows(
            "SELECT gap_ns, stall_ns, launch_end_ns - launch_ns FROM gpu_work ORDER BY launch_ns")
        for gap_ns, stall_ns, _ in same_stream, other_stream:
            self.assertGreater(gap_ns, 50e6)
            self.assertLess(stall_ns, 1e5)
        self.assertEqual(late[0], late[1])
        self.assertAlmostEqual(late[1], 30e6, delta=late[2] + 1e5)

    def test_only_work_behind_a_host_function_has_no_stall(self):
        trace = self.act("plan 0 64 plan 1 64 stream 0 bind 0 stream 1 bind 1 "
                         f"{LIFELIKE_EXEC} sync stream 1 host-function {LIFELIKE_EXEC} "
                         "set NEXT_LAUNCH_NS 3000 exec 1 stream 0 sync stream 1 sync")
        self.assertEqual(trace.column("SELECT stall_ns IS NULL FROM gpu_work ORDER BY launch_ns"),
                         [0, 0, 1])

    def test_calls_from_two_lines_at_one_depth_keep_their_sites(self):
        trace = self.record(PROGRAMS / "two_callers")
        lines = harness.marked_lines("tests/end_to_end/programs/two_callers.c", "// site")
        self.assertEqual(trace.rows("SELECT s.line, count(*) FROM calls JOIN stacks s "
                                    "ON s.id = stack_id AND s.function = 'main' GROUP BY 1"),
                         list(zip(lines, (100, 200))))

    def test_plans_whose_stacks_differ_only_far_above_keep_them(self):
        trace = self.record(PROGRAMS / "deep_callers")
        lines = harness.marked_lines("tests/end_to_end/programs/deep_callers.c", "// site")
        self.assertEqual(trace.rows("SELECT s.line, count(*) FROM plans JOIN stacks s "
                                    "ON s.id = stack_id AND s.function = 'main' GROUP BY 1"),
                         list(zip(lines, (20, 40))))

    def test_a_capture_is_not_disturbed_and_its_launches_are_recorded(self):
        trace = self.act("plan 0 64 stream 0 bind 0 capture { exec 0 exec 0 copy 64 } "
                         "repeat 5 { launch-graph sync }")
        self.assertEqual(trace.rows("SELECT kind, count(gap_ns) FROM gpu_work WHERE in_graph "
                                    "GROUP BY kind"), [("kernel", 10), ("memcpy", 5)])
        self.assertEqual(trace.count("gpu_work"), 15)
        self.assertEqual(trace.count("frames"), 5)
        self.assertEqual(trace.value("SELECT exec_count FROM plans"), 2)

    def test_synchronises_events_and_allocations_are_recorded(self):
        trace = self.act("plan 0 64 stream 0 bind 0 exec 0 record-event await-event sync destroy 0")
        self.assertEqual(
            trace.rows("SELECT name, bytes FROM driver_events WHERE kind IN "
                       "('alloc', 'free', 'event', 'order', 'sync') ORDER BY start_ns"),
            [("cuMemAlloc", 512), ("cuEventRecord", None), ("cuStreamWaitEvent", None),
             ("cuStreamSynchronize", None), ("cuMemFree", None)])
        self.assertEqual(trace.count("calls c JOIN driver_events e USING (stream) WHERE stream "
                                     "AND role = 'exec' AND frame_start_ns = c.start_ns"), 1)


class Sites(Case):
    def sites(self, trace):
        return trace.rows("SELECT function, file, line, module FROM calls "
                          "JOIN sites ON sites.id = site_id ORDER BY start_ns")

    def test_a_site_is_a_function_file_and_line_and_a_plan_keeps_its_stack(self):
        trace = self.act(f"repeat 1 {{ {ONE_FFT} }}")
        source = str(harness.SOURCE / "tests/end_to_end/programs/actor_cuda.c")
        self.assertEqual(self.sites(trace),
                         [(function, source, site_line(verb), str(PROGRAMS / "actor"))
                          for function, verb in (("plan", "plan"), ("exec_at", "exec"),
                                                 ("destroy", "destroy"))])
        self.assertEqual(trace.column("SELECT function FROM stacks s JOIN plans ON s.id = stack_id "
                                      "ORDER BY depth LIMIT 5"),
                         ["plan", "perform", "repeat", "perform", "main"])

    def test_a_stripped_program_has_module_and_offset(self):
        self.execute("strip", PROGRAMS / "actor", "-o", "bare")
        function, file, line, module = self.sites(self.record("./bare", "plan", 0, 64))[0]
        self.assertEqual((file, line, module), (None, None, str(self.folder.resolve() / "bare")))
        self.assertRegex(function, r"^bare\+0x[0-9a-f]+$")
        place = self.execute("addr2line", "-e", PROGRAMS / "actor", function.split("+")[1]).stdout
        self.assertRegex(place, rf"actor_cuda.c:{site_line('plan')}\b")

    @harness.not_under_qemu("the C++ compiler is the host's")
    def test_cpp_names_are_demangled_and_the_standard_library_is_skipped(self):
        if not shutil.which("c++"):
            self.skipTest("there is no C++ compiler")
        (self.folder / "filter.cpp").write_text("""\
            extern "C" int cufftPlan1d(int *, int, int, int);
            namespace std { template <class F> int call(F f, int *p) { return f(p, 64, 0x29, 1); } }
            namespace dsp { template <int N> struct Filter {
                int prepare() { int plan; return std::call(cufftPlan1d, &plan); } }; }
            int main() { return dsp::Filter<3>().prepare(); }""")
        self.execute("c++", "-g", "filter.cpp", harness.STANDINS / "libcufft.so.12",
                     LD_PRELOAD=None)
        ((function, file, line, _),) = self.sites(self.record("./a.out"))
        self.assertRegex(function, r"^dsp::Filter<3>::prepare\b")
        self.assertEqual((os.path.basename(file), line), ("filter.cpp", 4))


class Environment(Case):
    def test_a_trace_names_itself_its_versions_and_only_cudas_settings(self):
        trace = self.act(ONE_FFT, CUDA_MODULE_LOADING="EAGER", CUDA_CACHE_DISABLE=1,
                         PASSWORD="hunter2", CUDA_LICENCE_TOKEN="hunter2")
        settings = dict(trace.rows("SELECT key, value FROM environment"))
        expected = {"driver_version": "13000", "cufft_version": "12000", "exit_code": 0,
                    "cufft_path": str(harness.STANDINS / "libcufft.so.12"),
                    "env.CUDA_MODULE_LOADING": "EAGER", "jit_cache_state": "disabled"}
        self.assertEqual({key: settings.get(key) for key in expected}, expected)
        self.assertGreater(int(settings["cupti_version"]), 0)
        self.assertTrue(settings["command"].endswith(ONE_FFT))
        self.assertEqual(trace.count("devices WHERE name <> '' AND memory_bytes = 16 << 30"), 1)
        self.assertNotIn(b"hunter2", trace.path.read_bytes())
        self.assertNotEqual(trace.value("PRAGMA application_id"), 0)
        self.assertEqual(trace.value("PRAGMA user_version"), 2)
        self.assertEqual(trace.value("PRAGMA journal_mode"), "delete")
        self.assertEqual(os.listdir(self.folder), [trace.path.name])


class Losses(Case):
    def test_a_full_ring_never_stalls_the_program_and_counts_what_it_drops(self):
        trace = self.start_recording(
            *actor("plan 0 64 say ready echo repeat 60000 { exec 0 } plan 1 128 say done"),
            options=["--cupti", "off"])
        self.assertIn("ready", trace.run.stdout.readline())
        wait_until(lambda: trace.count("plans"))
        trace.run.send_signal(signal.SIGSTOP)
        print("go", file=trace.run.stdin, flush=True)
        self.assertEqual([trace.run.stdout.readline()[:2] for _ in range(2)], ["go", "do"])
        trace.run.send_signal(signal.SIGCONT)
        self.assertIn("cufft-calls", trace.run.communicate()[1])
        lost = trace.value("SELECT count FROM losses WHERE kind = 'cufft-calls'")
        self.assertGreater(lost, 0)
        self.assertEqual(lost + trace.count("calls WHERE role = 'exec'"), 60000)
        self.assertEqual(trace.column("SELECT nx FROM plans"), [64, 128])

    def test_what_cupti_drops_is_counted(self):
        trace = self.act("plan 0 64 exec 0 sync set NEXT_CUPTI_DROPS 6 repeat 10 { exec 0 sync }")
        self.assertEqual(trace.rows("SELECT kind, count FROM losses"), [("gpu-records", 6)])
        self.assertEqual(trace.count("gpu_work JOIN calls ON calls.id = call_id"), 8)
        self.assertEqual(trace.value("SELECT exec_count FROM plans"), 11)


if __name__ == "__main__":
    harness.main()
