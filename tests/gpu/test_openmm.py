"""A real application: OpenMM, with particle mesh Ewald on its CUDA platform."""

import harness
import misuses
from harness import program
from test_profilers import NSYS, PROFILE

STEPS = 2000
COMMAND = [*program("openmm_pme.py"), STEPS]


class OpenMM(harness.GpuCase):
    def test_its_energies_are_unchanged_and_nothing_is_blamed(self):
        alone = self.execute(*COMMAND).stdout
        self.measured(alone.strip())
        self.assertEqual(self.fftscope("cache", "--", *COMMAND).stdout, alone)
        for options in [], ["--sanitize"]:
            trace = self.record(*COMMAND, options=options)
            self.assertEqual(trace.run.stdout, alone)
            self.assertEqual(trace.rows("SELECT * FROM losses"), [])
            self.assertEqual(misuses.mistakes_in(trace), [])
            self.assertEqual(trace.warnings(), [], trace.text())

    def test_its_ffts_and_their_share_agree_with_nsight_systems(self):
        if not NSYS:
            self.skipTest("there is no nsys")
        ours = self.record(*COMMAND)
        self.execute(*PROFILE, "-o", "nsys", *COMMAND)
        count, share = harness.Trace(self.folder / "nsys.sqlite").rows(
            "SELECT sum(is_fft), total(is_fft * ns) / total(ns) FROM ("
            "SELECT value GLOB '*_fft*' AS is_fft, end - start AS ns "
            "FROM CUPTI_ACTIVITY_KIND_KERNEL JOIN StringIds ON id = shortName)")[0]
        our_count, our_share = ours.rows(
            "SELECT count(call_id), total((call_id IS NOT NULL) * (end_ns - start_ns)) "
            "/ total(end_ns - start_ns) FROM gpu_work WHERE kind = 'kernel'")[0]
        self.measured(f"ours {our_count} kernels, {our_share:.1%}; nsys {count}, {share:.1%}")
        self.assertEqual(our_count, count)
        self.assertAlmostEqual(our_share / share, 1, delta=0.1)
        self.assertEqual(ours.rows("SELECT nx, ny, nz FROM plans"), [(64, 64, 64)] * 2)


if __name__ == "__main__":
    harness.main()
