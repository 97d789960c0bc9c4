"""The plan cache on real cuFFT."""

import os
import shutil

import harness
import plan_cache
from harness import FFTSCOPE, program
from plan_cache import MODEL, SCENARIOS, SHARING, Counts

SANITIZER = shutil.which("compute-sanitizer", path=f"{os.environ['PATH']}:/usr/local/cuda/bin")

# It counts its calls in a global, so a plan that was given a used module would show it.
CALLBACK = """
#include <cufftXt.h>
__device__ unsigned loads[256];
__device__ cufftComplex load(void *, unsigned long long index, void *, void *) {
    return {float(++loads[index % 256]), 0};
}
"""


class CacheCase(harness.GpuCase):
    def both(self, *command, options=(), **variables):
        """Runs it with and without the cache at once. The output must be the same."""
        process = self.start(*command, **variables)
        cached = self.fftscope("cache", *options, "--", *command, status=None, **variables)
        stdout, stderr = process.communicate(timeout=300)
        if process.returncode == harness.EXIT_SKIPPED:
            self.skipTest(stderr.strip())
        self.assertEqual(process.returncode, 0, f"without the cache: {command}\n{stderr}")
        self.assertEqual(cached.returncode, 0, f"with the cache: {command}\n{cached.stderr}")
        plan_cache.assert_same_log(self, stdout, cached.stdout)
        self.measured(cached.stderr.strip().splitlines()[-1])
        self.shared = plan_cache.shared_loads(cached)
        return plan_cache.counts(cached)


class Model(CacheCase):
    def test_sequences_agree(self):
        for seed, options in enumerate([[], ["--cache-plans", 2], ["--cache-no-wait"]], 1):
            with self.subTest(seed=seed):
                self.assertGreater(self.both(MODEL, 300, "--seed", seed, options=options).hits, 5)

    def test_calls_out_of_order_agree(self):
        self.assertGreater(self.both(MODEL, 500, "--seed", 4, "--misuse").hits, 5)

    def test_under_compute_sanitizer(self):
        if not SANITIZER:
            self.skipTest("there is no compute-sanitizer")
        model = [MODEL, 120, "--seed", 5, "--threads", 3]
        plain = self.execute(*model)
        # The model's misuse of cuFFT makes failing CUDA calls, which are no fault of the cache.
        run = self.execute(SANITIZER, "--error-exitcode", 9, "--report-api-errors", "no",
                           "--target-processes", "all", "--log-file", "sanitizer.log",
                           FFTSCOPE, "cache", "--cache-plans", 4, "--", *model, status=None)
        log = (self.folder / "sanitizer.log").read_text()
        if "Device not supported" in log:
            self.skipTest("compute-sanitizer does not support this device")
        self.assertEqual(run.returncode, 0, f"{log[:4000]}\n{run.stderr}")
        self.assertIn("ERROR SUMMARY: 0 errors", log)
        plan_cache.assert_same_log(self, plain.stdout, run.stdout)
        self.assertGreater(plan_cache.counts(run).hits, 5)
        self.assertGreater(plan_cache.shared_loads(run)[0], 5)


class Programs(CacheCase):
    def test_examples_give_the_same_bits(self):
        for name, shapes in ("replan_2d", 1), ("varying_batch", 4), ("extension_3d", 1):
            with self.subTest(name):
                self.assertEqual(self.both(*program(name), 50), Counts(50 - shapes, shapes))

    def test_cupy_stops_thrashing(self):
        self.assertEqual(self.both(*program("cupy_thrash.py"), 3), Counts(48, 24))

    def test_a_device_reset_drops_the_plans(self):
        self.assertEqual(self.both(*program("device_reset")), Counts(0, 2))

    def test_a_captured_plan_is_not_kept(self):
        self.assertEqual(self.both(*program("graph_capture"), 5),
                         Counts(0, 1, uncached={"graph capture": 1}))

    def test_a_recording_shows_the_programs_calls(self):
        trace = self.record(*program("replan_2d"), 50, options=["--cache"])
        self.assertEqual(trace.rows("SELECT name, count(*) FROM calls GROUP BY name"),
                         [("cufftDestroy", 50), ("cufftExecC2C", 50), ("cufftPlan2d", 50)])
        self.assertEqual(trace.count("module_events WHERE kind = 'load' AND call_id"), 2)
        self.assertEqual(trace.count("setting WHERE key = 'plan_cache_hits' AND value = '49'"), 1)
        self.assertEqual([each["cache_command"] for each in trace.findings("plan-churn")], [None])


class Promises(CacheCase):
    def test_the_waits_are_the_real_ones(self):
        self.assertEqual(self.both(SCENARIOS, "waits"), Counts(1, 1))

    def test_without_the_waits_work_areas_are_waited_for(self):
        run = self.fftscope("cache", "--cache-no-wait", SCENARIOS, "in_flight")
        self.assertEqual(run.stdout.split(),
                         ["destroy_waited=0", "next_owner_waited=1", "given_area_waited=1"])

    def test_a_capturing_thread_gets_real_calls(self):
        self.assertEqual(self.both(SCENARIOS, "capturing_thread"),
                         Counts(1, 3, uncached={"graph capture": 2}))

    def test_contexts_keep_their_plans_apart(self):
        self.assertEqual(self.both(SCENARIOS, "contexts"), Counts(2, 4))

    def test_idle_plans_give_way(self):
        """For a moment this takes nearly all of the GPU's memory."""
        run = self.fftscope("cache", SCENARIOS, "memory")
        self.assertEqual(plan_cache.counts(run), Counts(0, 4, evicted=4), run.stdout)
        self.assertEqual(harness.figure("work_bytes", run.stdout),
                         harness.figure("told_bytes", run.stdout))
        self.assertEqual(harness.figure("too_much", run.stdout), 2)


class Sharing(CacheCase):
    SCENARIOS = ("new_batches", "all_alive", "all_alive_by_handle", "size_queries", "own_module",
                 "contexts", "captures", "new_lengths", "waits")

    def check_scenarios(self, path, scenarios, **variables):
        for scenario in scenarios:
            with self.subTest(scenario):
                self.both(path, scenario, options=["--cache-plans", 0], **variables)
                self.assertGreater(self.shared[0], 0)
                self.assertNotIn("module state", self.shared[1])

    def nvcc(self, *arguments):
        self.execute(self.require_nvcc(), "-arch=native", *arguments)

    def build_scenarios(self, *libraries):
        support = harness.SOURCE / "examples" / "support"
        self.nvcc("-D_GNU_SOURCE", "-I", harness.SOURCE, "-I", support.parent, "-o", "scenarios",
                  harness.SOURCE / "tests" / "cache" / "sharing_scenarios.c",
                  *(support / name for name in ("check.c", "driver.c", "timing.c")), *libraries)
        return self.folder / "scenarios"

    def test_plans_share_modules_and_give_the_same_bits(self):
        self.check_scenarios(SHARING, self.SCENARIOS)

    def test_without_the_waits(self):
        run = self.fftscope("cache", "--cache-no-wait", SHARING, "waits")
        self.assertIn("plan_waited=0\ndestroy_waited=0", run.stdout)

    def test_static_cufft(self):
        self.check_scenarios(self.build_scenarios("-rdc=true", "-lcufft_static", "-lculibos"),
                             ("new_batches", "own_module", "contexts", "new_lengths", "waits"))

    def test_cufft_11(self):
        library = os.environ.get("FFTSCOPE_TEST_OLD_CUFFT") or self.skipTest("none is named")
        self.check_scenarios(self.build_scenarios("-Xlinker", library),
                             ("new_batches", "all_alive", "contexts", "new_lengths"),
                             LD_LIBRARY_PATH=f"{os.path.dirname(library)}:"
                                             f"{os.environ.get('LD_LIBRARY_PATH', '')}")

    def test_a_callback_keeps_its_own_globals(self):
        (self.folder / "callback.cu").write_text(CALLBACK)
        self.execute(self.require_nvcc(), "-dc", "-fatbin", "-o", "callback.fatbin",
                     "--generate-code", "arch=compute_75,code=lto_75", "callback.cu")
        self.nvcc(harness.SOURCE / "tests" / "gpu" / "lto_plans.c", "-lcufft", "-o", "plans")
        self.assertEqual(self.both(self.folder / "plans", "callback.fatbin").uncached,
                         {"callbacks": 3})
        self.assertGreaterEqual(self.shared[1]["callbacks"], 3)


if __name__ == "__main__":
    harness.main()
