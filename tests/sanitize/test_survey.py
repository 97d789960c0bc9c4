"""What `sanitize` proves of a line's data, on the stand-ins."""

import harness

SIGNALS = harness.BUILD / "tests" / "sanitize" / "signals"
RULES = "real-as-complex", "repeated-transform"
COUNTS = "SELECT count, repeats, real_inputs, real_outputs FROM survey"


class Survey(harness.StandinCase):
    def recorded(self, kind, options=("--sanitize",), kernel_ns=100):
        return self.record(SIGNALS, *kind.split(), options=options, STANDIN_SPOILS_DATA=1,
                           STANDIN_KERNEL_NS=kernel_ns,
                           FFTSCOPE_CUPTI=harness.STANDINS / "libcupti.so.13")

    def test_it_reads_until_nothing_is_left_to_prove(self):
        """Of 20 executions, it would read the 2nd, 3rd, 5th, 9th and 17th."""
        for kind, expected in {"real": [(5, 0, 5, 0)], "real-output": [(5, 0, 0, 5)],
                               "same": [(5, 4, 0, 0)], "real-at-first": [(5, 0, 4, 0)],
                               "same-at-first": [(5, 3, 0, 0)], "nearly-real": [(2, 0, 0, 0)],
                               "complex": [(2, 0, 0, 0)], "all-new": [(1, 0, 0, 0)],
                               "all-new 3": [(3, 0, 0, 0)], "real-or-zeros": [(4, 0, 4, 0)],
                               "zeros": []}.items():
            with self.subTest(kind):
                self.assertEqual(self.recorded(kind).rows(COUNTS), expected)

    def test_a_plain_recording_reads_nothing(self):
        self.assertEqual(self.recorded("same", options=()).rows(COUNTS), [])

    def test_the_reads_are_no_work_of_the_programs(self):
        work = "SELECT kind, count(*) FROM gpu_work GROUP BY kind"
        self.assertEqual(self.recorded("same").rows(work),
                         self.recorded("same", options=()).rows(work))

    def test_the_time_of_the_reads_is_not_the_programs(self):
        """These are of the output too, and so come after the execution."""
        trace = self.recorded("real-output")
        reads, reading_ns = trace.rows("SELECT count(*), sum(end_ns - start_ns) FROM driver_events "
                                       "WHERE kind = 'tool' AND name = 'fftscope data check'")[0]
        self.assertGreaterEqual(reads, 10)
        summary = trace.report()["summary"]
        self.assertGreaterEqual(summary["recorded_ns"] - summary["run_ns"], 0.9 * reading_ns)

    def test_the_findings_name_the_line_and_survive_a_merge(self):
        (line,) = harness.marked_lines("tests/sanitize/signals.c", "site: transform")
        for kind, rule in zip(("real", "same"), RULES):
            with self.subTest(kind):
                merged = self.new_trace_path()
                self.fftscope("merge", self.recorded(kind, kernel_ns=50_000_000).path, "--redact",
                              "-o", merged)
                self.assertEqual([(each["rule"], each["severity"], each["site"]["line"])
                                  for each in harness.Trace(merged).report()["findings"]
                                  if each["rule"] in RULES], [(rule, "info", line)])


class RealCuPy(harness.Case):
    def test_a_real_recording_has_its_real_lines_and_not_the_time_of_the_checks(self):
        """Of 62 steps of cupy_ptychography.py, whose kernels took 91 ms, and its checks 1.3 s."""
        trace = harness.Trace(harness.FIXTURES / "cupy_ptychography_sanitized.sqlite")
        (real,) = trace.findings("real-as-complex")
        self.assertEqual(sorted(site["line"] for site in real["sites"]), [46, 47, 48])
        self.assertIn("FP32 data is promoted", str(trace.findings("double-precision")))
        self.assertLess(trace.report()["summary"]["working_ns"], 150_000_000)


if __name__ == "__main__":
    harness.main()
