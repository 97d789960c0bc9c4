"""NVIDIA's static cuFFT with legacy callbacks, in a program that is relinked by nvcc."""

import re
import shlex

import harness
import misuses
import plan_cache

SOURCE = "tests/gpu/legacy_callbacks.cu"
FACTORS = "1 2 1 1 5 1 1 8 1 1 11 1 "
CALLS = [("cufftCreate", 6), ("cufftDestroy", 13), ("cufftExecC2C", 24), ("cufftMakePlan1d", 6),
         ("cufftPlan1d", 7), ("cufftXtSetCallback", 4)]


def link_options():
    """What pkg-config would give, on a machine that may lack it."""
    libraries = harness.LIBRARY.parent
    text = (libraries / "pkgconfig" / "fftscope.pc").read_text()
    return [word.replace("${libdir}", str(libraries))
            for word in shlex.split(re.search("^Libs:(.*)", text, re.M)[1])]


class LegacyCallbacks(harness.GpuCase):
    def setUp(self):
        super().setUp()
        self.program = self.folder / "callbacks"
        self.execute(self.require_nvcc(), "-arch=native",
                     "-g", "-rdc=true", "-forward-unknown-to-host-compiler", "-o", self.program,
                     harness.SOURCE / SOURCE, "-lcufft_static", "-lculibos", *link_options())

    def recorded(self, length, *options):
        trace = self.record(self.program, length, options=options)
        self.assertEqual(trace.run.stdout, FACTORS)
        self.assertEqual(trace.rows("SELECT name, count(*) FROM calls GROUP BY name"), CALLS)
        self.assertEqual(trace.rows("SELECT * FROM losses"), [])
        self.assertNotIn("static-cufft", trace.notes())
        return trace

    def test_alone_recorded_cached_and_sanitized(self):
        for length in 1024, 1000, 1 << 18:
            with self.subTest(length):
                self.assertEqual(self.execute(self.program, length).stdout, FACTORS)

                trace = self.recorded(length)
                self.assertEqual(trace.column("SELECT DISTINCT line FROM calls JOIN sites "
                                              "ON sites.id = site_id WHERE name = 'cufftPlan1d'"),
                                 harness.marked_lines(SOURCE, "// site: plan"))
                self.assertEqual(trace.value("SELECT count(DISTINCT call_id) FROM gpu_work "
                                             "JOIN calls ON calls.id = call_id "
                                             "WHERE calls.name = 'cufftExecC2C'"), 24)

                cached = self.fftscope("cache", "--", self.program, length)
                self.assertEqual(cached.stdout, FACTORS)
                counts = plan_cache.counts(cached)
                self.assertEqual((counts.hits, counts.uncached), (6, {"callbacks": 4}))

                self.recorded(length, "--cache")
                self.assertEqual(misuses.mistakes_in(self.recorded(length, "--sanitize")), [])


if __name__ == "__main__":
    harness.main()
