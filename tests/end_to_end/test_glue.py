"""Whose glue a kernel is. The stand-in's kernels take exactly as long as they are told to."""

import csv
import io

import harness
from stage import Case, site_line

KERNEL_NS = 1000000
# A launch is long enough to lie inside its call, whatever the error of CUPTI's clock.
START = f"set KERNEL_NS {KERNEL_NS} plan 0 1024 plan 1 2048 load image"
EXEC, OTHER_EXEC = (f"set NEXT_LAUNCH_NS 200000 exec {plan}" for plan in (0, 1))
COPY, CAST = "kernel cupy_copy__complex64_complex64", "kernel cupy_copy__float32_complex64"
SCALE, WORK = "kernel cupy_true_divide__float32_float_float32", "kernel cupy_take"
TRANSPOSE = "kernel wrapped_transpose"
PAD = "kernel at::native::reflection_pad1d_out_kernel"
PRODUCT = "kernel at::native::BinaryFunctor<MulFunctor<float>>"


def glue_of(trace, *options):
    return {each["kind"]: each["gpu_ns"] / KERNEL_NS
            for line in trace.report(*options)["summary"]["lines"] for each in line["glue"]}


class Glue(Case):
    def test_what_goes_to_which_transform(self):
        for script, expected in (
                (f"{COPY} {WORK} {CAST} {COPY} {EXEC} {SCALE} {COPY} {WORK} {COPY}",
                 [(1024, "cast", 1), (1024, "copy", 1), (1024, "scale", 0), (1024, "copy", 0)]),
                (f"{EXEC} {SCALE} {TRANSPOSE} {OTHER_EXEC} {COPY}",
                 [(1024, "scale", 0), (2048, "transpose", 1), (2048, "copy", 0)]),
                (f"clear 64 {COPY} {EXEC}", [(1024, "pad", 1)] * 2),
                (f"{COPY} plan 2 4096 set NEXT_LAUNCH_NS 200000 exec 2", [(4096, "copy", 1)]),
                (f"{PAD} {PRODUCT} {EXEC}", [(1024, "window", 1)] * 2),
                (f"{EXEC} {COPY} {PAD} {PRODUCT} {CAST} {OTHER_EXEC} {PRODUCT} {COPY}",
                 [(1024, "copy", 0), (2048, "cast", 1)]),
                (f"{SCALE} clear 64 {EXEC} clear 64 {COPY}", []),
                (f"{COPY} copy 64 {EXEC} {WORK} {SCALE}", []),
                (f"stream 1 {COPY} {EXEC} {COPY}", [])):
            with self.subTest(script):
                self.assertCountEqual(
                    self.act(f"{START} {script} sync").rows(
                        "SELECT nx, kind, is_before FROM glue JOIN shape h ON h.id = shape_id"),
                    expected)

    def test_every_format_shows_it_at_the_line_that_executes(self):
        trace = self.act(f"{START} repeat 100 {{ {TRANSPOSE} {EXEC} {WORK} }} sync")
        (line,) = [each for each in trace.report()["summary"]["lines"] if each["glue_ns"]]
        self.assertEqual((line["site"]["line"], line["glue_ns"], line["gpu_ns"]),
                         (site_line("exec"), 100 * KERNEL_NS, 100 * KERNEL_NS))
        self.assertRegex(trace.text(), r"GPU time +glue +shape\n(.*\n)?.* 100 ms +100 ms +C2C")
        self.assertRegex(trace.text("--format", "markdown"), r"\| glue \|")
        self.assertIn('"glue_ns":100000000', trace.text("--format", "html"))
        table = self.fftscope("export", trace.path, "--format", "csv", "--table", "lines").stdout
        self.assertIn("100000000", [row["glue_ns"] for row in csv.DictReader(io.StringIO(table))])

    def test_it_survives_a_merge_and_is_divided_by_a_slice(self):
        rounds = f"{{ {TRANSPOSE} {EXEC} {WORK} }} sync"
        trace = self.act(f"{START} repeat 30 {rounds} plan 2 64 repeat 10 {rounds}")
        middle = f"{trace.value('SELECT created_ns FROM plans WHERE nx = 64')}ns"
        self.assertEqual([glue_of(trace, option, middle) for option in ("--to", "--from")],
                         [{"transpose": 30}, {"transpose": 10}])
        other = self.act(f"{START} {COPY} {OTHER_EXEC} sync")
        self.fftscope("merge", other.path, trace.path, "--redact", "-o", "both")
        self.assertEqual(glue_of(harness.Trace(self.folder / "both")), {"transpose": 40, "copy": 1})

    def test_a_sample_shows_none(self):
        trace = self.act(f"{START} repeat 20 {{ {TRANSPOSE} {EXEC} }} sync", FFTSCOPE_LIGHT=1)
        self.assertEqual((trace.value("SELECT sampled FROM processes"), glue_of(trace)), (1, {}))


class RealPyTorch(harness.Case):
    def test_the_backward_pass_and_its_glue_are_at_the_forward_lines(self):
        """The trace is of 8 steps of torch_fno.py, which has 4 layers."""
        report = harness.Trace(harness.FIXTURES / "torch_fno.sqlite").report()
        self.assertEqual({(each["site"]["line"], each["site"]["function"]):
                          (each["executions"], [glue["kind"] for glue in each["glue"]])
                          for each in report["summary"]["lines"]},
                         {(32, "apply"): (32, ["copy"]), (36, "apply"): (32, ["copy", "scale"]),
                          (32, "FftR2CBackward0"): (24, ["copy", "pad"]),
                          (36, "FftC2RBackward0"): (32, ["copy", "scale"])})
        self.assertEqual([report["findings"][0][field] for field in ("rule", "cause")],
                         ["fft-glue", "copy"])
        self.assertEqual(report["summary"]["notes"], [])

    def test_the_text_table_names_the_backward_operations_and_the_shapes(self):
        table = harness.Trace(harness.FIXTURES / "torch_fno.sqlite").text().split("\nLines\n")[1]
        self.assertRegex(table, r"torch_fno.py:36 \(backward, FftC2RBackward0\)\n"
                                r" +0.2% .* R2C 256x256, batch 512\n")

    def test_a_part_with_all_the_steps_has_the_same_opportunity(self):
        trace = harness.Trace(harness.FIXTURES / "torch_fno.sqlite")
        (glue,) = trace.findings("fft-glue", "--from", "1ms")
        self.assertEqual([glue], trace.findings("fft-glue"))
        self.assertTrue(glue["is_opportunity"])
        self.assertIsNone(trace.report("--from", "1ms")["summary"]["bound"])

    def test_no_more_is_counted_under_a_rule_than_it_costs(self):
        trace = harness.Trace(harness.FIXTURES / "torch_fno.sqlite")
        (spikes,) = [each for each in trace.findings("latency-spike") if each["covered_by"]]
        self.assertEqual(spikes["covered_ns"], trace.findings("warm-up")[0]["cost_ns"])


if __name__ == "__main__":
    harness.main()
