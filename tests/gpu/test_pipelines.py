"""Whole pipelines in the frameworks: each fault is found, and its fixed form draws no such finding.

bench/pipelines.py compares the savings with measured ones."""

import sys

import harness
from harness import program, result_of


# Its first stage leaves a plan with a work area of over a GiB in CuPy's cache.
STAGES = """
import cupy, sys, time
cupy.fft.fft(cupy.ones((4096, 10007), cupy.complex64))
cupy.get_default_memory_pool().free_all_blocks()
exec(sys.argv[1])
small, end = cupy.ones((64, 1024), cupy.complex64), time.monotonic() + float(sys.argv[2])
while time.monotonic() < end:
    cupy.fft.fft(small).get()
print(f"held_bytes={cupy.get_default_memory_pool().total_bytes()}")
"""


class Pipelines(harness.GpuCase):
    def advice(self, *command):
        """What a plain and a sanitized recording find, named as the pipeline names its fixes."""
        plain, checked = self.record(*command), self.record(*command, options=["--sanitize"])
        findings = plain.report()["findings"] + [
            *checked.findings("real-as-complex"), *checked.findings("repeated-transform")]
        return plain, {":".join(filter(None, (each["rule"], each["cause"]))): each
                       for each in findings}

    def follow(self, script):
        fixes = set(self.execute(*program(script), "--fixes").stdout.split())
        faulty, found = self.advice(*program(script))
        self.assertEqual(fixes - set(found), set(), faulty.text())
        if fixes & {"real-as-complex", "repeated-transform"}:
            self.assertIn("record --sanitize", str(faulty.report()))
        for fix in fixes:
            self.assertEqual(found[fix]["site"]["file"], str(program(script)[1]), fix)
            self.assertEqual(found[fix]["severity"], "info", fix)
        fixed, left = self.advice(*program(script), "--fixed")
        self.assertEqual(fixes & set(left), set(), fixed.text())
        self.assertAlmostEqual(result_of(fixed) / result_of(faulty), 1, delta=0.01)
        return faulty

    def test_cupy_ptychography(self):
        trace = self.follow("cupy_ptychography.py")
        self.assertIn("FP32 data is promoted", str(trace.findings("double-precision")))
        self.assertIn("record --sanitize", str(trace.findings("real-as-complex")))

    def test_an_idle_plan_in_cupys_cache(self):
        self.execute(*program("cupy_fft.py"), 1)
        (self.folder / "stages.py").write_text(STAGES)
        faulty = self.record(sys.executable, "stages.py", "", 5)
        (idle,) = faulty.findings("idle-plans")
        self.assertEqual(idle["site"]["line"], 3)
        fixed = self.record(sys.executable, "stages.py", idle["fix"].splitlines()[-1], 5)
        self.assertEqual(fixed.findings("idle-plans"), [])
        self.assertGreater(harness.figure("held_bytes", faulty.run.stdout)
                           - harness.figure("held_bytes", fixed.run.stdout), 1 << 30)

    def test_jax_solver(self):
        self.follow("jax_solver.py")

    def test_jax_split_inverse(self):
        self.follow("jax_split_inverse.py")

    def test_torch_fno(self):
        self.follow("torch_fno.py")

    def test_torch_denoiser(self):
        self.follow("torch_denoiser.py")


if __name__ == "__main__":
    harness.main()
