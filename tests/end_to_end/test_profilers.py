"""With and without CUPTI, beside other profilers, and what an NVTX tool is shown."""

import shutil

import harness
from harness import STANDINS
from stage import ONE_FFT, PROGRAMS, Case, actor


class Cupti(Case):
    def assert_no_gpu_times(self, reason, **variables):
        trace = self.act(ONE_FFT, **variables)
        self.assert_ffts(trace, 1)
        self.assertEqual((trace.count("gpu_work"), trace.count("frames")), (0, 1))
        self.assertIn(reason, trace.notes()["no-gpu-times"])

    def cupti_used(self, *command, **keywords):
        trace = self.record(*command, **keywords)
        self.assertEqual(trace.count("gpu_work"), 1)
        return trace.value("SELECT value FROM environment WHERE key = 'cupti_path'")

    def copy_into(self, folder, *names):
        (self.folder / folder).mkdir(parents=True)
        return [shutil.copy(STANDINS / name, self.folder.resolve() / folder) for name in names]

    def test_off(self):
        self.assert_no_gpu_times("turned off", options=["--cupti", "off"])

    def test_absent(self):
        self.assert_no_gpu_times("FFTSCOPE_CUPTI=", FFTSCOPE_CUPTI="libcupti.so.99")

    def test_not_a_cupti(self):
        self.assert_no_gpu_times("cannot load", FFTSCOPE_CUPTI=STANDINS / "libnvidia-ml.so.1")

    def test_refused(self):
        self.assert_no_gpu_times("Run as root", STANDIN_CUPTI_STATUS=35)
        self.assert_no_gpu_times("other profiler", STANDIN_CUPTI_STATUS=39)

    def test_left_to_nsight(self):
        self.assert_no_gpu_times("--nsys", CUDA_INJECTION64_PATH=harness.NVTX_TOOL)

    def test_the_programs_own_profiler_gets_its_kernels(self):
        for before, note in (3, "handed-over"), (0, "no-gpu-times"):
            with self.subTest(before=before):
                trace = self.record(PROGRAMS / "own_profiler", before, 5)
                self.assertEqual(trace.run.stdout, "kernels=5\n")
                self.assert_ffts(trace, before + 5)
                self.assertEqual(trace.count("gpu_work JOIN calls ON calls.id = call_id"), before)
                self.assertIn("own profiler", trace.notes()[note])
                self.assertEqual(trace.count("calls, processes WHERE role = 'exec' "
                                             "AND calls.start_ns < gpu_until_ns"), before)

    def test_a_sample_still_stands_for_all_executions_after_a_hand_over(self):
        trace = self.record(PROGRAMS / "own_profiler", 0, 0, 200, STANDIN_KERNEL_NS=100000,
                            options=["--light", "--cupti", "on"])
        self.assertEqual(trace.rows("SELECT gpu_source, sampled FROM processes"),
                         [("handed over", 1)])
        self.assertIn(trace.count("gpu_work"), range(1, 200))
        self.assertAlmostEqual(trace.report()["summary"]["time"]["gpu_fft_ns"], 400 * 100000,
                               delta=400 * 2000)
        self.assertIn("an estimate", trace.notes()["handed-over"])

    def test_the_one_that_is_named_is_used(self):
        (named,) = self.copy_into("my cupti", "libcupti.so.13")
        self.assertEqual(self.cupti_used(*actor(f"detach {ONE_FFT}"),
                                         options=["--cupti", "my cupti/libcupti.so.13"]), named)

    def test_another_copy_is_handed_over_too(self):
        (named,) = self.copy_into("other", "libcupti.so.13")
        trace = self.record(PROGRAMS / "own_profiler", 3, 5, FFTSCOPE_CUPTI=named)
        self.assertEqual((trace.run.stdout, trace.count("gpu_work")), ("kernels=5\n", 3))

    def test_the_one_that_a_wheel_brings_is_used(self):
        (cufft,) = self.copy_into("nvidia/cufft/lib", "libcufft.so.12")
        (cupti,) = self.copy_into("nvidia/cuda_cupti/lib", "libcupti.so.13")
        used = self.cupti_used(*actor(ONE_FFT),
                               LD_LIBRARY_PATH=f"{cufft.rpartition('/')[0]}:{STANDINS}")
        self.assertTrue(self.folder.joinpath(used).samefile(cupti), used)


class SeveralSubscribers(Case):
    """Each `run` is 10 kernels. The program fails if CUPTI refuses it anything."""

    OFFERED = {"STANDIN_CUPTI_VERSION": 130400, "STANDIN_DRIVER_CUDA": 13030}
    PROFILE = "run share trace run stop run"

    def check(self, steps, source, kernels, theirs=1, **keywords):
        trace = self.record(PROGRAMS / "second_subscriber", STANDINS / "libcupti.so.13",
                            *steps.split(), **{**self.OFFERED, **keywords})
        self.assertEqual(trace.run.stdout, theirs * "kernels=10\n")
        self.assertEqual(trace.value("SELECT gpu_source FROM processes"), source)
        if kernels is not None:
            self.assertEqual(trace.count("gpu_work JOIN calls ON calls.id = call_id"), kernels)
        return trace

    def test_both_get_their_kernels(self):
        trace = self.check(self.PROFILE, "cupti", 30)
        self.assertEqual(trace.rows("SELECT gpu_until_ns, gpu_note FROM processes"), [(None, None)])
        self.assertEqual(trace.count("environment WHERE key = 'cupti_shared'"), 1)
        self.assertEqual(trace.count("losses"), 0)

    def test_a_profiler_that_came_first_is_joined(self):
        self.check("share trace run stop run", "cupti", 20)

    def test_a_profiler_may_come_again(self):
        self.check(f"{self.PROFILE} share trace run stop", "cupti", 40, theirs=2)

    def test_the_profilers_copy_of_cupti_is_joined(self):
        ours = shutil.copy(STANDINS / "libcupti.so.13", self.folder)
        self.check(self.PROFILE, "cupti", 30, FFTSCOPE_CUPTI=ours)

    def test_samples_go_on(self):
        self.check(self.PROFILE, "cupti", None, options=["--light", "--cupti", "on"])

    def test_off_stays_off(self):
        self.check("share trace run stop", "none", 0, options=["--cupti", "off"])

    def test_where_it_is_not_offered_cupti_is_handed_over(self):
        for name, value in (("CUPTI_VERSION", 130300), ("DRIVER_CUDA", 13020), ("SUBSCRIBERS", 1)):
            with self.subTest(name):
                control = {f"STANDIN_{name}": value}
                trace = self.check(self.PROFILE, "handed over", 10, **control)
                self.assertIn("own profiler took", trace.notes()["handed-over"])
                trace = self.check("share trace run stop", "none", 0, **control)
                self.assertIn("profiler", trace.notes()["no-gpu-times"])

    def test_a_profiler_that_does_not_share_takes_over(self):
        for how in "run old", "run alone", "graphs run share", "run share graphs":
            with self.subTest(how):
                self.check(f"{how} trace run stop run", "handed over", 10)

    def test_it_takes_over_from_a_second_subscriber_too(self):
        for how in "old", "alone", "finalize old":
            with self.subTest(how):
                self.check(f"{self.PROFILE} {how} trace run stop", "handed over", 30, theirs=2)

    def test_a_refused_subscription_is_no_invitation(self):
        trace = self.record(PROGRAMS / "second_subscriber", STANDINS / "libcupti.so.13", "run",
                            "share", status=1, STANDIN_SUBSCRIBERS=0, **self.OFFERED)
        self.assertEqual(trace.value("SELECT gpu_source FROM processes"), "handed over")

    def test_leaving_does_not_cut_the_profilers_records_short(self):
        trace = self.check("share trace queue ids stop", "handed over", None,
                           STANDIN_KERNEL_NS=100_000_000)
        self.assertEqual(trace.count("losses"), 1)


class Nvtx(Case):
    def events(self, script):
        """(event, category, text) for all but the marks that keep the clock."""
        log = self.folder / "nvtx.log"
        self.act(script, NVTX_INJECTION64_PATH=harness.NVTX_TOOL,
                 STANDIN_NVTX_LOG=log)
        fields = [line.split("\t") for line in log.read_text().splitlines()]
        self.assertEqual({each[2] for each in fields}, {"fftscope"})
        return [f"{event} {text}".strip() for event, *_, text in fields
                if event in ("push", "pop", "mark") and "clock" not in text]

    def test_ranges_name_the_shape_and_each_repeated_plan_is_marked(self):
        shape = "C2C 64, batch 1"
        rest = ["pop", f"push execute {shape}", "pop", f"push destroy {shape}", "pop"]
        self.assertEqual(self.events(f"repeat 3 {{ {ONE_FFT} }} plan 0 128"),
                         [f"push plan {shape}", *rest,
                          *2 * [f"push plan {shape}", f"mark repeated plan {shape}", *rest],
                          "push plan C2C 128, batch 1", "pop"])


if __name__ == "__main__":
    harness.main()
