"""The code that a finding prints, run as it is, keeps the result and ends the fault.

The savings are checked as plans and bytes here, and as time by bench/accuracy.py."""

import sys

import harness
import reproducers
from computed_fixes import ComputedFixes
from fix_scripts import FixCase, freed_bytes
from harness import result_of
from printed_fixes import PrintedFixes


class MisuseInC(PrintedFixes, ComputedFixes, harness.GpuCase):
    libraries = staticmethod(reproducers.real_libraries)


class Failures(FixCase):
    """The faulty forms have no result to keep, so each script compares its own with NumPy's."""

    def assert_put_right(self, *arguments, **keywords):
        _, fixed, _ = self.apply(*arguments, **keywords)
        self.assertIn("right=True", fixed.run.stdout, fixed.text())
        return fixed

    def run_out_of_memory(self, length, setting_up):
        for framework in "torch", "cupy":
            with self.subTest(framework):
                self.assert_put_right(framework, "failed-call", f"""
                    fft, a = {framework}.fft.fft, on_gpu(noise({length}))
                    {setting_up}
                    fix()
                    with contextlib.suppress(MemoryError, RuntimeError):
                        got = fft(a).tolist()
                        print(f"right={{numpy.allclose(got, numpy.fft.fft(a.tolist()), atol=0.1)}}")
                    """, cause="out-of-memory")

    def test_memory_in_the_pool(self):
        self.run_out_of_memory(65536, "fill_memory()")

    def test_memory_in_cached_plans(self):
        """The pool has room for the arrays, but only in a block that it cannot give back."""
        self.run_out_of_memory(1000003, "spare = allocate(1 << 30); "
                               "[len(fft(on_gpu(noise(n)))) for n in (4194319, 8388617)]; "
                               "kept = fill_memory(); del spare; pin = allocate(1 << 29)")

    def test_memory_that_jax_took_at_the_start(self):
        """The tables of a long prime's plan are allocated outside JAX's pool."""
        path = self.write_script("jax", """
            length = 268435459
            mean = jax.numpy.fft.fft(jax.numpy.ones(length, "complex64"))[0] / length
            print(f"right={abs(mean - 1) < 1e-3}")""")
        faulty, fixed = (self.record(sys.executable, path, status=None,
                                     XLA_PYTHON_CLIENT_PREALLOCATE=None,
                                     XLA_CLIENT_MEM_FRACTION=share) for share in ("0.98", "0.75"))
        self.assertNotIn("right=True", faulty.run.stdout)
        self.assertEqual([each["cause"] for each in faulty.findings("failed-call")],
                         ["out-of-memory"], faulty.text())
        self.assertIn("XLA_CLIENT_MEM_FRACTION", faulty.findings("failed-call")[0]["fix"])
        self.assertIn("right=True", fixed.run.stdout, fixed.run.stderr)
        self.assertEqual(fixed.findings("failed-call"), [])

    def test_one_plan_on_two_streams(self):
        """The shape has run before, so CuPy's cache holds a plan for get_fft_plan to return."""
        for call in "fft", "fft2":
            with self.subTest(call):
                fixed = self.assert_put_right("cupy", "shared-plan", f"""
                    a, lanes = on_gpu(noise(4, 16, 4099)), []
                    cupy.fft.{call}(a).get()
                    for stream in Stream(), Stream():
                        plan = contextlib.nullcontext()
                        fix()
                        lanes.append((stream, plan))
                    for _ in range(4):
                        spectra = []
                        for stream, plan in lanes:
                            with stream, plan:
                                spectra.append(cupy.fft.{call}(a))
                        cupy.cuda.runtime.deviceSynchronize()
                    got, expected = [each.get() for each in spectra], numpy.fft.{call}(a.get())
                    print(f"right={{numpy.allclose(got, expected, atol=0.1)}}")
                    """, options=["--sanitize"])
                self.assertEqual(fixed.column("SELECT exec_count FROM plans ORDER BY id"),
                                 [1, 4, 4], fixed.text())

    def test_two_streams_in_no_order(self):
        for framework in "torch", "cupy":
            with self.subTest(framework):
                self.assert_put_right(framework, "misuse", f"""
                    fft, a = {framework}.fft, on_gpu(noise(64, 4096))
                    earlier, later = Stream(), Stream()
                    for stream in earlier, later:
                        with on_stream(stream):
                            fft.fft(a).tolist()
                    with on_stream(earlier):
                        spectrum = fft.fft(a)
                    fix()
                    with on_stream(later):
                        got = fft.ifft(spectrum).tolist()
                    print(f"right={{numpy.allclose(got, a.tolist(), atol=1e-4)}}")
                    """, cause="race", options=["--sanitize"])


class Fixes(FixCase):
    def follow(self, framework, rule, script, cause=None):
        faulty, fixed, code = self.apply(framework, rule, script, cause)
        self.assertIn(framework, code)
        self.assertAlmostEqual(result_of(fixed) / result_of(faulty), 1, delta=1e-4, msg=code)
        return faulty, fixed

    def test_plan_churn_in_torch(self):
        _, fixed = self.follow("torch", "plan-churn", """
            cache.max_size = 0
            fix()
            a = on_gpu(noise(8, 256, 256))
            for _ in range(100):
                out = torch.fft.fft2(a)
            done(out.cpu().numpy())""")
        self.assertEqual(fixed.count("plans"), 1)

    def test_plan_churn_in_cupy(self):
        for dtype, call in (("complex64", "fft(a)"), ("float32", "rfft2(a)"),
                            ("complex64", "irfft(a, 129)"),
                            ("complex64", "fftn(a, axes=(1, 2, 3))")):
            with self.subTest(call):
                _, fixed = self.follow("cupy", "plan-churn", f"""
                    cache.set_size(0)
                    a = on_gpu(noise(4, 16, 32, 65, dtype="{dtype}"))
                    plan = contextlib.nullcontext()
                    fix()
                    with plan:
                        for _ in range(100):
                            out = cupy.fft.{call}
                    done(out.get())""")
                self.assertEqual(fixed.count("plans"), 1)

    def test_cache_thrash(self):
        for framework, limit in ("torch", "cache.max_size = 16"), ("cupy", "cache.set_size(16)"):
            with self.subTest(framework):
                _, fixed = self.follow(framework, "cache-thrash", f"""
                    {limit}
                    fix()
                    a = on_gpu(noise(128, 2048))
                    for use in range(24 * 12):
                        out = {framework}.fft.fft(a[:100 + use % 24])
                    done(numpy.array(out.tolist()))""")
                self.assertEqual(fixed.count("plans"), 24)

    def test_workspace_pressure_in_torch(self):
        _, fixed = self.follow("torch", "workspace-pressure", """
            fix()
            a = on_gpu(noise(1400, 256))
            for rows in range(200, 1400):
                out = torch.fft.fft(a[:rows])
            print(f"kept={cache.size}")
            done(out.cpu().numpy())""")
        self.assertEqual(harness.figure("kept", fixed.run.stdout), 32)

    def test_workspace_pressure_in_cupy(self):
        traces = self.follow("cupy", "workspace-pressure", """
            cache.set_size(-1)
            fix()
            a = on_gpu(noise(200, 10007))
            for rows in range(100, 200):
                out = cupy.fft.fft(a[:rows])
            done(out.get())""")
        self.assertGreater(freed_bytes(*traces), 1 << 30)

    def test_idle_plans_in_torch(self):
        """A long prime's plan keeps large tables."""
        traces = self.follow("torch", "idle-plans", """
            torch.fft.fft(torch.ones(16777259, dtype=torch.complex64, device="cuda"))
            fix()
            a = on_gpu(noise(64, 1024))
            done(go_on(lambda: torch.fft.fft(a).cpu().numpy()))""")
        self.assertGreater(freed_bytes(*traces), 200 << 20)

    def test_idle_plans_in_jax(self):
        _, fixed = self.follow("jax", "idle-plans", """
            jax.numpy.fft.fft(jax.numpy.ones(16777259, "complex64")).block_until_ready()
            fix()
            a = on_gpu(noise(64, 1024))
            done(go_on(lambda: numpy.asarray(jax.numpy.fft.fft(a))))""")
        self.assertLess(fixed.value("SELECT destroyed_ns FROM plans ORDER BY id LIMIT 1"),
                        fixed.value("SELECT max(created_ns) FROM plans"))

    def test_a_pool_that_is_turned_off(self):
        for framework, name, value in (("torch", "PYTORCH_NO_CUDA_MEMORY_CACHING", "1"),
                                       ("jax", "XLA_PYTHON_CLIENT_ALLOCATOR", "platform")):
            with self.subTest(framework):
                fft = {"torch": "torch.fft", "jax": "jax.numpy.fft"}[framework]
                path = self.write_script(framework, f"""
                    a = on_gpu(noise(512, 4096))
                    for _ in range(6000):
                        out = {fft}.fft(a)
                    done(numpy.array(out[0].tolist()))""")
                faulty = self.record(sys.executable, path, **{name: value})
                fixed = self.record(sys.executable, path, **{name: None})
                self.assertTrue(faulty.findings("scratch-churn"), faulty.text())
                self.assertIn(f"{name} unset", faulty.findings("scratch-churn")[0]["fix"])
                self.assertEqual(fixed.findings("scratch-churn"), [], fixed.text())
                self.assertEqual(result_of(fixed), result_of(faulty))

    def test_shifts(self):
        """An odd length tells ifftshift from fftshift."""
        for framework in "torch", "cupy":
            with self.subTest(framework):
                self.follow(framework, "fft-glue", f"""
                    fft, axes = {framework}.fft, (-2, -1)
                    a, mask = on_gpu(noise(64, 375, 512)), on_gpu(noise(375, 512))
                    fix()
                    for _ in range(400):
                        if sys.argv[1]:
                            out = fft.ifft2(fft.fft2(a) * mask)
                        else:
                            out = fft.ifft2(fft.ifftshift(fft.fftshift(fft.fft2(a), axes) * mask,
                                                          axes))
                    done(numpy.array(out[0].tolist()))""", cause="shift")

    def test_double_precision_in_jax(self):
        _, fixed = self.follow("jax", "double-precision", """
            jax.config.update("jax_enable_x64", True)
            fix()
            a = on_gpu(noise(4096, 4096, dtype="complex128"))
            for _ in range(1000):
                out = jax.numpy.fft.fft2(a)
            done(numpy.asarray(out))""")
        self.assertEqual(fixed.column("SELECT DISTINCT type FROM plans"), ["C2C"])


if __name__ == "__main__":
    harness.main()
