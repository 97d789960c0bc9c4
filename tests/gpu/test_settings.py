"""A setting or a call that a fix names in its prose keeps the result and ends the fault."""

import re
import sys

import harness
from fix_scripts import FixCase
from harness import program, result_of


def calls_of(trace, name):
    return trace.value("SELECT total(count) FROM event_kind WHERE name = ?", name)


class SettingCase(FixCase):
    def named(self, trace, rule, pattern, cause=None):
        """What the pattern's group matches in the fix."""
        fixes = [each["fix"] for each in trace.findings(rule, cause=cause)]
        match = re.search(pattern, "\n".join(fixes))
        self.assertTrue(match, f"no fix of {rule} has {pattern}\n{trace.text()}")
        return match[1]

    def assert_gone(self, rule, faulty, fixed, cause=None):
        self.assertEqual(fixed.findings(rule, cause=cause), [], fixed.text())
        self.assertAlmostEqual(result_of(fixed) / result_of(faulty), 1, delta=1e-4)


class JitCache(SettingCase):
    variables = {"CUDA_CACHE_DISABLE": None, "CUDA_CACHE_MAXSIZE": None}

    def follow(self, pattern, value, **faults):
        """Once the cache works, the first plan fills it and the next run compiles nothing."""
        def record(**variables):
            return self.record(*program("replan_2d"), 4, options=["--jit"],
                               **{"CUDA_CACHE_PATH": self.folder / "cache", **faults, **variables})

        def compiling_plans(trace):
            return trace.count("plan WHERE jit_compiles > 0")

        faulty = record()
        self.assertEqual(compiling_plans(faulty), 4, faulty.text())
        name = self.named(faulty, "jit-recompile", pattern)
        for expected in 1, 0:
            fixed = record(**{name: value})
            self.assertEqual(fixed.findings("jit-recompile"), [], fixed.text())
            self.assertEqual(compiling_plans(fixed), expected, fixed.text())
            self.assertEqual(fixed.run.stdout, faulty.run.stdout)

    def test_a_cache_that_is_off(self):
        self.follow(r"Unset (\w+)", None, CUDA_CACHE_DISABLE=1)

    def test_a_folder_that_cannot_be_written(self):
        (self.folder / "file").touch()
        self.follow(r"Set (\w+) to a writable folder", self.folder,
                    CUDA_CACHE_PATH=self.folder / "file" / "cache")

    def test_a_cache_that_is_too_small(self):
        self.follow(r"Raise (\w+)", 1 << 30, CUDA_CACHE_MAXSIZE=1024)


class Frameworks(SettingCase):
    def test_kernels_that_load_at_their_first_use(self):
        path = self.write_script("torch", """
            a = on_gpu(abs(noise(64, 4096, dtype="float32")))
            steps = [torch.sin, torch.erf, torch.log1p, torch.sqrt, torch.relu, torch.sigmoid,
                     torch.round, torch.tanh, torch.exp, torch.atan, torch.sign, torch.cosh,
                     lambda x: x.cumsum(1), lambda x: x.softmax(1), lambda x: x.flip(1)]
            torch.fft.rfft(a)
            torch.cuda.synchronize()
            for step in steps:
                for _ in range(200):
                    torch.fft.rfft(a)
                    step(a)
                    torch.cuda.synchronize()
            done(numpy.array([torch.fft.rfft(step(a)).cpu().numpy() for step in steps]))""")
        faulty = self.record(sys.executable, path, CUDA_MODULE_LOADING=None)
        name, value = self.named(faulty, "latency-spike", r"(\w+=\w+)", "module-load").split("=")
        fixed = self.record(sys.executable, path, **{name: value})
        self.assert_gone("latency-spike", faulty, fixed, "module-load")

    def test_cupy_that_keeps_no_memory(self):
        path = self.write_script("cupy", """
            if sys.argv[1] == "off":
                cupy.cuda.set_allocator(None)
            a = on_gpu(noise(512, 4096))
            for _ in range(6000):
                out = cupy.fft.fft(a)
                if sys.argv[1] == "emptied":
                    cupy.get_default_memory_pool().free_all_blocks()
            done(out[0].get())""")
        fixed = self.record(sys.executable, path, "kept")
        self.assertLess(calls_of(fixed, "cuMemAlloc"), 60, fixed.text())
        for fault, advice in (("off", "(leave the pool on)"),
                              ("emptied", r"(do not call free_all_blocks\(\))")):
            with self.subTest(fault):
                faulty = self.record(sys.executable, path, fault)
                self.named(faulty, "scratch-churn", advice)
                self.assertGreater(calls_of(faulty, "cuMemAlloc"), 5000, faulty.text())
                self.assert_gone("scratch-churn", faulty, fixed)

    def test_jax_that_keeps_every_plan(self):
        """JAX's plans hold no work area, so it takes 1,000. Each compile makes 40 of them."""
        path = self.write_script("jax", """
            transform = jax.jit(lambda arrays: [jax.numpy.fft.fft(each) for each in arrays])
            a, last_rows = noise(1042, 16), []
            for first in range(2, 1042, 40):
                spectra = transform([a[:rows] for rows in range(first, first + 40)])
                last_rows += [numpy.asarray(each)[-1] for each in spectra]
                fix()
            done(numpy.array(last_rows))""")
        faulty = self.record(sys.executable, path, "")
        call = self.named(faulty, "workspace-pressure", r"Calling (\S+) now and then")
        fixed = self.record(sys.executable, path, call)
        self.assert_gone("workspace-pressure", faulty, fixed)
        before, after = (trace.value("SELECT max(live_plans) FROM plan")
                         for trace in (faulty, fixed))
        self.assertLess(after, before / 4, fixed.text())


if __name__ == "__main__":
    harness.main()
