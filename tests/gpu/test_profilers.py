"""Beside Nsight Systems, and beside the frameworks' own profilers."""

import csv
import glob
import os
import shutil

import harness
from harness import FFTSCOPE, Trace, figure, program

NSYS = shutil.which("nsys") or next(
    iter(glob.glob("/opt/nvidia/nsight-*/*/host/target-linux-*/nsys")), None)
PROFILE = [NSYS, "profile", "-t", "cuda,nvtx", "-s", "none", "--cpuctxsw=none",
           "--export", "sqlite"]


class NsightSystems(harness.GpuCase):
    def setUp(self):
        super().setUp()
        if not NSYS:
            self.skipTest("there is no nsys")

    def profile(self, name, *command):
        self.execute(*PROFILE, "-o", name, *command)
        return Trace(self.folder / f"{name}.sqlite")

    def test_counts_agree(self):
        command = [*program("replan_2d"), 200]
        theirs = self.profile("alone", *command)
        ours = self.record(*command)
        kernels = theirs.count("CUPTI_ACTIVITY_KIND_KERNEL")
        loads = theirs.count("CUPTI_ACTIVITY_KIND_RUNTIME JOIN StringIds ON id = nameId "
                             "WHERE value LIKE 'cuModuleLoad%' OR value LIKE 'cuLibraryLoad%'")
        self.measured(f"{kernels} kernels, {loads} module loads")
        self.assertEqual(ours.count("gpu_work WHERE kind = 'kernel'"), kernels)
        self.assertEqual(ours.count("module_events WHERE kind = 'load'"), loads)

    def test_times_agree(self):
        command = [*program("frame_loop"), 5000]
        theirs = self.profile("alone", *command)
        ours = self.record(*command)
        self.execute(NSYS, "stats", "-r", "cuda_kern_exec_sum", "-f", "csv", "-o", "sum",
                     theirs.path)
        with open(self.folder / "sum_cuda_kern_exec_sum.csv") as table:
            (row,) = csv.DictReader(table)

        def median(measure):
            return ours.value(f"SELECT {measure} FROM gpu_work WHERE kind = 'kernel' "
                              "ORDER BY 1 LIMIT 1 OFFSET 2500")

        # Its total runs from the launch call's start to the kernel's end.
        kernel_ns = float(row["KMed (ns)"])
        for measure, wanted_ns in (("end_ns - start_ns", kernel_ns),
                                   ("gap_ns", float(row["TMed (ns)"]) - kernel_ns)):
            self.measured(f"{measure}: ours {median(measure)} ns, nsys {wanted_ns:.0f} ns")
            self.assertAlmostEqual(median(measure), wanted_ns, delta=max(2000, 0.2 * wanted_ns))

    def check_nesting(self, ours, theirs):
        self.assertEqual(ours.count("calls"), 600)
        self.assertEqual(ours.count("module_events WHERE kind = 'load'"), 400)
        self.assertIn("--nsys", ours.notes()["no-gpu-times"])
        under_ranges = theirs.rows(
            "SELECT s.value, count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL k "
            "JOIN CUPTI_ACTIVITY_KIND_RUNTIME r USING (correlationId) "
            "JOIN NVTX_EVENTS n ON n.globalTid = r.globalTid AND r.start BETWEEN n.start AND n.end "
            "JOIN StringIds s ON s.id = n.textId GROUP BY 1")
        self.assertEqual(under_ranges, [("execute C2C 1024x1024, batch 1", 400)])
        self.assertEqual(theirs.count("NVTX_EVENTS JOIN StringIds ON id = textId "
                                      "WHERE value LIKE 'repeated plan C2C%'"), 199)
        summary = ours.report("--nsys", theirs.path)["summary"]
        self.assertEqual(summary["totals"]["kernels"], 400)
        self.assertEqual(summary["shapes"][0]["gpu_ns"],
                         theirs.value("SELECT sum(end - start) FROM CUPTI_ACTIVITY_KIND_KERNEL"))
        self.assertNotIn("no-gpu-times", ours.notes("--nsys", theirs.path))
        self.assertEqual(ours.warnings("--nsys", theirs.path)[0]["rule"], "plan-churn")

    def test_nsys_outside(self):
        theirs = self.profile("theirs", FFTSCOPE, "record", "-o", "ours.sqlite", "--",
                              *program("replan_2d"), 200)
        self.check_nesting(Trace(self.folder / "ours.sqlite"), theirs)

    def test_nsys_inside(self):
        ours = self.record(*PROFILE, "-o", "theirs", *program("replan_2d"), 200)
        self.check_nesting(ours, Trace(self.folder / "theirs.sqlite"))

    def test_rules_work_on_its_times(self):
        theirs = self.profile("theirs", FFTSCOPE, "record", "-o", "ours", *program("hidden_sync"))
        ours = Trace(self.folder / "ours")
        self.assertNotIn("hidden-sync", [finding["rule"] for finding in ours.warnings()])
        self.assertEqual(ours.warnings("--nsys", theirs.path)[0]["rule"], "hidden-sync")

    def test_a_shared_plan_still_leads_with_its_times(self):
        theirs = self.profile("theirs", FFTSCOPE, "record", "-o", "ours", *program("shared_plan"))
        ours = Trace(self.folder / "ours")
        self.assertEqual(ours.warnings("--nsys", theirs.path)[0]["rule"], "shared-plan")


class FrameworkProfilers(harness.GpuCase):
    def check_hand_over(self, script):
        bare = self.start(*program(script))
        trace = self.record(*program(script))
        self.assertEqual(trace.run.stdout, bare.communicate()[0])
        self.assertGreaterEqual(figure("profiler_kernels", trace.run.stdout), 50)
        self.assertEqual(trace.value("SELECT sum(exec_count) FROM plans"), 150)
        until_ns = trace.value("SELECT gpu_until_ns FROM processes "
                               "WHERE gpu_source = 'handed over'")
        self.assertEqual(trace.count("gpu_work WHERE kind = 'kernel' AND end_ns < ?", until_ns), 50)
        self.assertIn("handed-over", trace.notes())

    def test_torch_profiler(self):
        self.check_hand_over("torch_profiler.py")

    def test_jax_profiler(self):
        self.check_hand_over("jax_profiler.py")


class SeveralSubscribers(harness.GpuCase):
    """FFTSCOPE_TEST_CUPTI names the libcupti that both tools use."""

    CUPTI = os.environ.get("FFTSCOPE_TEST_CUPTI", "libcupti.so.13")

    def setUp(self):
        super().setUp()
        self.command = [*program("second_subscriber"), self.CUPTI]
        run = self.execute(*self.command, "versions", status=None)
        if run.returncode:
            self.skipTest(f"{self.CUPTI} fails even without fftscope, with {run.returncode}")
        versions = run.stdout
        self.measured(versions.strip())
        self.cupti, self.driver = figure("cupti", versions), figure("driver", versions)

    def beside(self, how):
        """Of 30 kernels, the program's profiler must see the middle 10, as it does alone."""
        if how != "old" and self.cupti < 130200:
            self.skipTest(f"CUPTI {self.cupti:.0f} has no functions for each subscriber")
        command = [*self.command, "run", how, "trace", "run", "stop", "run"]
        bare = self.execute(*command, status=None)
        if bare.stdout != "kernels=10\n":
            self.skipTest(f"even without fftscope: {bare.stdout}{bare.stderr}".strip())
        trace = self.record(*command, FFTSCOPE_CUPTI=self.CUPTI)
        self.assertEqual(trace.run.stdout, bare.stdout)
        return (trace.value("SELECT gpu_source FROM processes"),
                trace.count("gpu_work JOIN calls ON calls.id = call_id WHERE role = 'exec'"))

    def is_offered(self):
        return self.cupti >= 130400 and self.driver >= 13030

    def test_both_get_their_kernels(self):
        if not self.is_offered():
            self.skipTest(f"CUPTI {self.cupti:.0f} with a driver for CUDA {self.driver:.0f}; "
                          "sharing needs 130400 and 13030")
        self.assertEqual(self.beside("share"), ("cupti", 30))

    def test_where_it_is_not_offered_cupti_is_handed_over(self):
        if self.is_offered():
            self.skipTest("it is offered")
        self.assertEqual(self.beside("share"), ("handed over", 10))

    def test_a_profiler_that_wants_to_be_alone_takes_over(self):
        self.assertEqual(self.beside("alone"), ("handed over", 10))

    def test_a_profiler_with_the_older_api_takes_over(self):
        self.assertEqual(self.beside("old"), ("handed over", 10))


if __name__ == "__main__":
    harness.main()
