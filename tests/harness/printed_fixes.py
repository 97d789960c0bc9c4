"""The C that a `misuse` finding prints, pasted in as it is, compiles and ends the mistake.

The tests are mixed into a case for the stand-ins and one for a GPU, which gives `libraries()`."""

import string

import reproducers
from misuses import mistakes_in

PROGRAM = string.Template(r"""
#include <cuda_runtime_api.h>
#include <cufftXt.h>

int main(void) {
    enum { BYTES = 1 << 20 };
    void *in, *out, *buffer;
    cudaStream_t stream, later;
    cudaEvent_t event;
    cufftHandle plan;
    int direction = CUFFT_FORWARD, failures = 0;
    cudaMallocHost(&in, BYTES);
    cudaMallocHost(&out, BYTES);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&later, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    for (int i = 0; i < BYTES / 4; i++)
        ((float *)in)[i] = (float)(1 - i % 2);
    $before
    { $line }
    $after
    return failures || cudaDeviceSynchronize();
}
""")


class PrintedFixes:
    def mistakes(self, **parts):
        source = self.folder / "program.c"
        source.write_text(PROGRAM.substitute(parts))
        program = reproducers.compile_c(self, source, self.libraries(), "-g", "-Werror")
        return mistakes_in(self.record(program, options=["-q", "--sanitize"]))

    def follow(self, cause, before, wrong, after=""):
        """The printed line takes the place of the wrong one."""
        (finding,) = self.mistakes(before=before, line=wrong, after=after)
        self.assertEqual(finding["cause"], cause)
        line = finding["fix"].partition("\n")[2]
        self.assertIn("(", line, finding["fix"])
        self.assertEqual(self.mistakes(before=before, line=line, after=after), [], line)

    def test_the_total_as_the_length(self):
        self.follow("out-of-bounds", "cudaMalloc(&buffer, 64 * 4 * 8);",
                    "cufftPlan1d(&plan, 64 * 4, CUFFT_C2C, 4);",
                    "failures += cufftExecC2C(plan, in, buffer, direction);")

    def test_reversed_sizes(self):
        for batch in 1, 3:
            with self.subTest(batch):
                self.follow("out-of-bounds", f"cudaMalloc(&buffer, {batch} * 48 * 33 * 8);",
                            "cufftPlanMany(&plan, 2, (int[]){64, 48}, NULL, 1, 0, NULL, 1, 0, "
                            f"CUFFT_R2C, {batch});", "failures += cufftExecR2C(plan, in, buffer);")

    def test_too_small_a_spectrum(self):
        self.follow("out-of-bounds", "cufftPlan1d(&plan, 256, CUFFT_R2C, 10);",
                    "cudaMalloc(&buffer, 128 * 10 * 8);",
                    "failures += cufftExecR2C(plan, in, buffer);")

    def test_dense_rows_copied_in(self):
        self.follow("unpadded-in-place",
                    "void *dense = in, *padded = out; cufftPlan2d(&plan, 32, 32, CUFFT_R2C);",
                    "cudaMemcpyAsync(padded, dense, 32 * 32 * 4, cudaMemcpyDefault, NULL);",
                    "failures += cufftExecR2C(plan, padded, padded);")

    def test_dense_rows_copied_out(self):
        self.follow("unpadded-in-place",
                    "void *padded = in, *dense = out; cufftPlan2d(&plan, 32, 32, CUFFT_C2R);"
                    "failures += cufftExecC2R(plan, padded, padded);",
                    "cudaMemcpyAsync(dense, padded, 32 * 32 * 4, cudaMemcpyDefault, NULL);")

    def test_another_precision(self):
        for kind in "Z2Z", "D2Z":
            with self.subTest(kind):
                self.follow("type-mismatch", f"cufftPlan1d(&plan, 256, CUFFT_{kind}, 4);",
                            "cufftExecC2C(plan, in, out, direction);" if kind == "Z2Z"
                            else "cufftExecR2C(plan, in, out);")

    def test_a_plan_with_no_stream(self):
        self.follow("race", "cufftPlan1d(&plan, 256, CUFFT_C2C, 4);", "",
                    "cudaMemcpyAsync(in, out, BYTES, cudaMemcpyDefault, stream);"
                    "failures += cufftExecC2C(plan, in, out, direction);")

    def test_two_streams_in_no_order(self):
        self.follow("race",
                    "cudaStream_t earlier = stream; cufftPlan1d(&plan, 256, CUFFT_C2C, 4);"
                    "cufftSetStream(plan, later); cudaMallocHost(&buffer, BYTES);"
                    "cudaMemcpyAsync(buffer, in, BYTES, cudaMemcpyDefault, earlier);", "",
                    "failures += cufftExecC2C(plan, buffer, out, direction);")

    def test_a_spectrum_that_is_needed_again(self):
        self.follow("input-destroyed",
                    "size_t bytes = 256 * 129 * 8; void *spectrum = in, *copy;"
                    "cudaMallocHost(&copy, bytes); cufftPlan2d(&plan, 256, 256, CUFFT_C2R);"
                    "cufftSetStream(plan, stream);", "copy = spectrum;",
                    "failures += cufftExecC2R(plan, copy, out);"
                    "failures += cufftExecC2R(plan, spectrum, out);")
