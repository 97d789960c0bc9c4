"""What the recorder works out about plans leads to the right rule, and its cure to none.

Each fault has a healthy twin. Only counts and lower bounds are judged, as a busy machine can make
anything slower."""

import contextlib
import sqlite3

import harness
from stage import ONE_FFT, Case, actor, site_line

SLOW_PLANS = "device 0 set PLAN_NS 1000000"


class Verdicts(Case):
    def finding(self, rule, script):
        """The one finding of a rule, which must name the planning call."""
        self.trace = self.act(script)
        (finding,) = self.trace.findings(rule)
        self.assertEqual(finding["site"]["line"], site_line("plan"))
        return finding

    @staticmethod
    def edited(trace, script):
        with contextlib.closing(sqlite3.connect(trace.path)) as database:
            database.executescript(script)
        return harness.Trace(trace.path)

    def assert_healthy(self, script):
        rules = {each["rule"] for each in self.act(script).report()["findings"]}
        self.assertEqual(rules - {"warm-up", "latency-spike", "low-throughput"}, set())

    def test_churn_comes_first_with_its_reloads_under_it(self):
        trace = self.act(f"{SLOW_PLANS} repeat 100 {{ {ONE_FFT} }}", FFTSCOPE_QUIET=0)
        churn = trace.report()["findings"][0]
        self.assertEqual((churn["rule"], churn["count"]), ("plan-churn", 99))
        self.assertGreater(churn["cost_ns"], 99e6)
        (reload,) = trace.findings("module-reload")
        self.assertEqual((reload["count"], reload["covered_by"]), (198, "plan-churn"))
        self.assertRegex(trace.run.stderr, rf"plan-churn.*\n.*actor_cuda.c:{site_line('plan')} ")
        self.assert_healthy(f"{SLOW_PLANS} plan 0 64 repeat 100 {{ exec 0 sync }} destroy 0")

    def test_plans_that_replace_live_ones_are_a_leak(self):
        self.finding("plan-leak", f"{SLOW_PLANS} repeat 20 {{ plan 0 64 exec 0 sync }}")
        self.assertEqual(self.trace.count("plans WHERE repeated"), 19)
        self.assert_healthy(f"{SLOW_PLANS} repeat 3 {{ plan 0+i 64 }} "
                            "repeat 60 { exec 0+i%3 sync }")

    def test_a_cache_that_is_too_small_is_told_the_size_that_it_needs(self):
        finding = self.finding("cache-thrash", f"{SLOW_PLANS} repeat 6 {{ plan 0+i 1000+i }} "
                               "repeat 40 { destroy 0+i%6 plan 0+i%6 64+i%10 exec 0+i%6 sync }")
        self.assertEqual(finding["count"], 30)
        self.assertIn("LRU cache of 10 plans", str(finding["evidence"]))
        self.assertEqual(self.trace.findings("plan-churn"), [])

    def test_rows_run_one_by_one_are_a_batch(self):
        finding = self.finding("unbatched", "set KERNEL_NS 20000 plan 0 64 "
                               "repeat 4 { repeat 250 { exec-row 0 512 } sync }")
        self.assertEqual(finding["count"], 1000)
        self.assertIn("CUFFT_C2C, 250)", finding["fix"])
        self.assert_healthy("plan 0 64 repeat 1000 { exec-row 0 512 sync }")

    def test_one_work_area_on_two_streams_at_once_is_a_risk(self):
        def script(between):
            return f"plan 0 64 set KERNEL_NS 100000000 stream 0 bind 0 exec 0 {between} bind 0 " \
                   "set KERNEL_NS 5000 exec 0 sync stream 0 sync"

        (finding,) = self.act(script("stream 1")).findings("shared-plan")
        self.assertEqual((finding["severity"], finding["site"]["line"]),
                         ("warning", site_line("exec")))
        self.assert_healthy(script("record-event stream 1 await-event"))
        self.assert_healthy(script("stream 1 work-area 0 4096"))

    def test_planning_behind_a_busy_stream_is_a_wait_and_not_planning(self):
        finding = self.finding("hidden-sync", "device 0 load ptx stream 1 set KERNEL_NS 600000000 "
                               "kernel long set KERNEL_NS 100 plan 0 64 exec 0 sync")
        waited_ns = self.trace.value("SELECT w.end_ns - c.start_ns FROM gpu_work w, calls c "
                                     "WHERE w.name = 'long' AND role = 'plan'")
        self.assertGreater(finding["cost_ns"], waited_ns / 2)  # tests/model has the exact cost

    def test_threads_that_plan_at_once_share_the_clock(self):
        trace = self.act("device 0 set PLAN_NS 100000000 threads 2 { meet " + ONE_FFT + " }")
        both_ns = trace.value("SELECT min(end_ns) - max(start_ns) FROM calls WHERE role = 'plan'")
        planning = trace.report()["summary"]["time"]["planning"]
        self.assertGreater(planning["serialised_ns"], 0.8 * both_ns)
        self.assertLessEqual(sum(each["cost_ns"] for each in trace.report()["findings"]),
                             trace.report()["summary"]["run_ns"])

    def test_compiling_at_every_plan_blames_the_disabled_cache(self):
        for compile_ms, options in (5, ["--jit"]), (60, []):
            with self.subTest(options):
                trace = self.act(f"device 0 set JIT_COMPILE_NS {compile_ms}000000 "
                                 "repeat 5 { plan 0+i 64+i }", options=options,
                                 CUDA_CACHE_DISABLE=1)
                (finding,) = trace.findings("jit-recompile")
                self.assertIn("CUDA_CACHE_DISABLE", finding["fix"])
                self.assertEqual(trace.count("driver_events WHERE name = 'compile'"), 10)
                self.assertEqual(trace.count("setting WHERE key = 'jit_records'"), len(options))

    def test_a_loop_that_waits_by_polling_has_a_frame_for_each_round(self):
        for wait in "poll", "record-event poll-event":
            with self.subTest(wait):
                trace = self.act("set KERNEL_NS 2000000 plan 0 64 stream 1 bind 0 "
                                 f"repeat 50 {{ exec 0 {wait} }}")
                waits = 50 - trace.run.stdout.count("done at once")
                self.assertGreater(waits, 0)
                self.assertEqual(trace.count("frames"), waits)
                self.assertEqual(trace.report()["summary"]["totals"]["synchronises"], waits)

    def test_a_graph_gives_its_time_to_the_plan_that_it_captured(self):
        trace = self.act("set KERNEL_NS 100000 plan 0 10007 plan 1 64 stream 1 bind 0 bind 1 "
                         "exec 1 capture { exec 0 } repeat 200 { launch-graph } sync")
        summary = trace.report()["summary"]
        self.assertEqual(summary["time"]["gpu_other_ns"], 0)
        self.assertEqual(summary["shapes"][0]["sizes"], [10007])
        self.assertEqual(summary["shapes"][0]["gpu_ns"], 200 * summary["shapes"][0]["gpu_each_ns"])
        self.assertEqual(len(trace.findings("slow-size")), 1)

    def test_a_plan_with_another_callback_is_no_repeat(self):
        for kinds, repeats in (("0 1 2", 0), ("0 0 0", 2)):
            with self.subTest(kinds):
                trace = self.act("plan 0 64 destroy 0 " + " ".join(
                    f"callback-plan 0 64 {kind} destroy 0" for kind in kinds.split()))
                self.assertEqual(trace.report()["summary"]["totals"]["repeats"], repeats)

    def test_a_failed_allocation_keeps_its_size(self):
        trace = self.record(*actor("device 0 allocate 1000000000000"))
        self.assertEqual(trace.rows("SELECT status, bytes FROM driver_events WHERE kind = 'alloc'"),
                         [(2, 10**12)])

    def test_scratch_is_churn_only_if_it_is_freed_again(self):
        for ending, count in ("free", 1), ("", 0):
            with self.subTest(ending):
                trace = self.act("set KERNEL_NS 1000000 plan 0 64 repeat 100 "
                                 f"{{ allocate 4096 exec 0 {ending} sleep 1 }} sync")
                self.assertEqual(len(trace.findings("scratch-churn")), count)

    def test_a_plan_that_stopped_is_idle_unless_it_is_destroyed(self):
        for ending, count in ("", 1), ("destroy 0", 0):
            with self.subTest(ending):
                trace = self.act(f"set TABLE_BYTES 4096 plan 0 67108864 exec 0 {ending} plan 1 64 "
                                 "sleep 1100 exec 1 sync")
                # However slow the start was, the plan has been idle for half of the run.
                trace = self.edited(trace, "UPDATE process SET start_ns = "
                                           "(SELECT min(last_exec_ns) FROM plan)")
                self.assertEqual(trace.count("plan WHERE allocated_bytes = work_bytes"), 2)
                self.assertEqual(len(trace.findings("idle-plans")), count)

    def test_double_precision_fails_a_check_only_by_name(self):
        trace = self.edited(self.act("set KERNEL_NS 50000000 plan 0 64 repeat 4 { exec 0 } sync"),
                            "UPDATE shape SET precision = 'FP64', type = 'Z2Z';"
                            "UPDATE process SET start_ns = end_ns - 250000000, tool_ns = 0, "
                            "gpu_bound_ns = NULL; DELETE FROM saving")
        self.assertEqual(len(trace.findings("double-precision")), 1)
        self.assertNotIn("double-precision", self.fftscope("check", trace.path, "--fail-on", "info",
                                                           status=None).stdout)
        self.fftscope("check", trace.path, "--fail-on", "double-precision", status=1)

    def test_a_failed_plan_is_explained_by_the_plans_that_hold_the_memory(self):
        trace = self.record(*actor("repeat 5 { plan 0+i 1048576 }"),
                            STANDIN_MEMORY_BYTES=32 << 20)
        (finding,) = trace.findings("failed-call")
        self.assertRegex(str(finding["evidence"]), "CUFFT_ALLOC_FAILED.*4 live plans.*32")

    def test_a_module_that_does_not_fit_is_a_lack_of_memory(self):
        def causes(script):
            return [(each["cause"], "driver refused" in str(each["evidence"]))
                    for each in self.record(*actor(f"device 0 {script}")).findings("failed-call")]

        self.assertEqual(causes("set NEXT_LOAD_STATUS 2 plan 0 64"), [("out-of-memory", True)])
        self.assertEqual(causes("set CONTEXT_STATUS 201 set NEXT_LOAD_STATUS 2 plan 0 64"),
                         [("out-of-memory", True)])
        self.assertEqual(causes("set NEXT_LOAD_STATUS 200 plan 0 64"), [("unknown", False)])
        self.assertEqual(causes("set NEXT_LOAD_STATUS 2 load 1 set NEXT_PLAN_STATUS 5 plan 0 64"),
                         [("unknown", False)])
        self.assertCountEqual(causes("set NEXT_LOAD_STATUS 2 plan 0 64 "
                                     "set NEXT_PLAN_STATUS 6 plan 1 128"),
                              [("out-of-memory", True), ("unknown", False)])

    def test_mapped_memory_counts_as_the_programs_own(self):
        trace = self.record(*actor(f"device 0 unmap {1 << 30} map {5 << 20} map {4 << 20} "
                                   f"unmap {2 << 20} allocate {1 << 20} "
                                   "set NEXT_PLAN_STATUS 2 plan 0 64"))
        self.assertIn("had allocated 8.00 MiB", str(trace.findings("failed-call")[0]["evidence"]))

    @harness.not_under_qemu("translating code makes spikes of its own")
    def test_planted_stalls_are_spikes_with_the_rival_that_nvml_saw(self):
        trace = self.act("plan 0 64 repeat 12 { repeat 50 { exec 0 sync } "
                         "set NEXT_STALL_NS 20000000 }",
                         STANDIN_NVML_COMPUTE_PIDS=41, STANDIN_NVML_PID_FILE=self.folder / "pids")
        (finding,) = [each for each in trace.findings("latency-spike")
                      if each["cause"] == "other-process"]
        self.assertGreaterEqual(finding["count"], 6)
        self.assertIn("rival", str(finding["evidence"]))

    def test_a_gpu_is_read_once_before_its_first_use_and_that_reading_is_not_kept(self):
        log = self.folder / "readings"
        trace = self.act("device 1 sleep 1000", STANDIN_NVML_LOG=log)
        self.assertEqual(log.read_text(), "1\n")
        self.assertEqual(trace.count("gpu_sample"), 0)

    def test_a_crowd_on_the_gpu_is_counted_and_no_name_is_cut(self):
        trace = self.act("plan 0 64 repeat 30 { exec 0 sync sleep 10 }",
                         STANDIN_NVML_COMPUTE_PIDS=",".join(map(str, range(41, 53))),
                         STANDIN_NVML_PID_FILE=self.folder / "pids")
        self.assertRegex(trace.value("SELECT max(other_names) FROM gpu_sample"),
                         r"^([^,]+ \(\d+\), ){3}[^,]+ \(\d+\) and 8 more$")


if __name__ == "__main__":
    harness.main()
