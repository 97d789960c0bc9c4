"""The C that a finding prints, in programs that also check their spectrum where there is a GPU.

The tests are mixed into the same cases as those of printed_fixes.py. Each transforms ones, so the
spectrum's first value is the length."""

import re

import harness
import reproducers
from misuses import mistakes_in
from printed_fixes import PROGRAM

HALF_ONES = "for (int i = 0; i < BYTES / 4; i++) ((unsigned *)in)[i] = 0x3c00;"
HALF_PLAN = """cufftCreate(&plan);
    failures += cufftXtMakePlanMany(plan, 1, n, NULL, 1, 0, CUDA_C_16F, NULL, 1, 0, CUDA_C_16F, 4,
                                    &(size_t){0}, CUDA_C_16F);"""
IS_HALF_256 = "*(unsigned *)out == 0x5c00"


class ComputedFixes:
    def run_checked(self, check, options=("--sanitize",), status=0, **parts):
        """The stand-ins compute nothing, so `check` is made only on a GPU."""
        computes = int(isinstance(self, harness.GpuCase))
        source = self.folder / "program.c"
        source.write_text(f"#define CHECK(is_right) failures += cudaDeviceSynchronize() || "
                          f"({computes} && !(is_right));\n"
                          + PROGRAM.substitute(parts, after=f"CHECK({check})"))
        program = reproducers.compile_c(self, source, self.libraries(), "-g", "-Werror")
        return self.record(program, options=options, status=status)

    def put_right(self, cause, check, before, wrong, rest=""):
        """The printed line takes the place of the wrong one, and `rest` is in its scope."""
        faulty = self.run_checked(check, status=None, before=before, line=wrong + rest)
        self.assertEqual([each["cause"] for each in faulty.findings("misuse")], [cause],
                         faulty.text())
        line = faulty.findings("misuse")[0]["fix"].partition("\n")[2]
        fixed = self.run_checked(check, before=before, line=line + rest)
        self.assertEqual(mistakes_in(fixed), [], fixed.text())

    def test_a_half_precision_plan_run_as_single(self):
        self.put_right("type-mismatch", IS_HALF_256,
                       f"{HALF_ONES} long long n[] = {{256}}; {HALF_PLAN}",
                       "cufftExecC2C(plan, in, out, direction);")

    def test_the_total_as_the_length_in_half_precision(self):
        self.put_right("out-of-bounds", IS_HALF_256,
                       f"{HALF_ONES} cudaMalloc(&buffer, 256 * 4 * 4);",
                       "long long n[] = {256 * 4};",
                       f"{HALF_PLAN} failures += cufftXtExec(plan, in, buffer, direction);"
                       "cudaMemcpyAsync(out, buffer, 4, cudaMemcpyDefault, NULL);")

    def test_a_destroyed_stream(self):
        self.put_right("race", "*(float *)out == 256",
                       "cufftPlan1d(&plan, 256, CUFFT_C2C, 4); cufftSetStream(plan, stream);"
                       "cudaStreamDestroy(stream);"
                       "cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);", "",
                       "failures += cufftExecC2C(plan, in, out, direction);")

    def test_one_work_area_for_many_plans(self):
        """The length is a prime, for which each row needs 130 KiB of work area."""
        def run(before_planning, after_planning):
            return self.run_checked("1", options=(), before="""
                cudaMalloc(&buffer, 32 << 20);
                cudaMallocHost(&in, 4 << 20);
                cudaMallocHost(&out, 4 << 20);
                for (int i = 0; i < 1 << 20; i++)
                    ((float *)in)[i] = !(i % 2);""", line=f"""
                for (int rows = 64; rows < 112; rows++) {{
                    size_t bytes;
                    cufftCreate(&plan);
                    {before_planning};
                    failures += cufftMakePlan1d(plan, 4099, CUFFT_C2C, rows, &bytes);
                    failures += bytes > 32 << 20;
                    {after_planning};
                    failures += cufftExecC2C(plan, in, out, direction);
                    CHECK((int)(((float *)out)[2 * 4099 * (rows - 1)] + 0.5) == 4099)
                }}""")

        faulty = run("", "")
        self.assertTrue(faulty.findings("workspace-pressure"), faulty.text())
        calls = re.search(r"with (cufft\w+\(.*?\)) and (cufft\w+)",
                          faulty.findings("workspace-pressure")[0]["fix"])
        fixed = run(calls[1], f"{calls[2]}(plan, buffer)")
        self.assertEqual(fixed.findings("workspace-pressure") + mistakes_in(fixed), [],
                         fixed.text())
        before, after = (trace.report()["summary"]["memory"]["peak_bytes"]
                         for trace in (faulty, fixed))
        self.assertLess(after, before / 4, fixed.text())
