"""The call that `unbatched` prints, pasted in as it is, gives the loop's results in one call."""

import array
import string

import harness
import reproducers

CALLS = 2048

PROGRAM = string.Template(r"""
#include <cuda_runtime_api.h>
#include <cufftXt.h>
#include <stdio.h>
#include <time.h>

enum { FLOATS = 1 << 22 };
static float host[FLOATS];

int main(int argc, char **argv) {
    float *from, *to;
    for (int i = 0; i < FLOATS; i++)
        host[i] = (float)(i * 2654435761U >> 20) / 4096;
    cudaMalloc((void **)&from, sizeof host);
    cudaMalloc((void **)&to, sizeof host);
    cudaMemcpy(from, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemset(to, 0, sizeof host);
    to = $in_place ? from : to;
    cufftHandle plan;
    { $planning }
    struct timespec start, end;
    int failures = 0;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < $calls; i++)
        failures += !!cufftXtExec(plan, from + i * $in_step, to + i * $out_step, CUFFT_FORWARD);
    failures += !!cudaDeviceSynchronize();
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("ns=%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
    cudaMemcpy(host, to, sizeof host, cudaMemcpyDeviceToHost);
    fwrite(host, sizeof host, 1, fopen(argv[1], "wb"));
    return failures > 0;
}
""")


class Unbatched(harness.GpuCase):
    def build(self, name, **parts):
        source = self.folder / f"{name}.c"
        source.write_text(PROGRAM.substitute(parts))
        return reproducers.compile_c(self, source, reproducers.real_libraries(), "-g")

    def outcome(self, program):
        said = self.execute(program, "output").stdout
        return harness.figure("ns", said), array.array("f", (self.folder / "output").read_bytes())

    def follow(self, planning, in_step, out_step=None):
        """The steps are in floats. With no `out_step` the transform is in place."""
        parts = {"in_step": in_step, "out_step": out_step or in_step, "in_place": int(not out_step)}
        loop = self.build("loop", planning=planning, calls=CALLS, **parts)
        (finding,) = self.record(loop, "output").findings("unbatched")
        batch = self.build("batch", planning=finding["fix"].partition("\n")[2], calls=1, **parts)
        (loop_ns, expected), (batch_ns, got) = self.outcome(loop), self.outcome(batch)
        self.assertLess(max(abs(one - other) for one, other in zip(expected, got)), 1e-3,
                        finding["fix"])
        fixed = self.record(batch, "output")
        self.assertEqual(fixed.findings("unbatched"), [], fixed.text())
        self.assertLess(fixed.report()["summary"]["totals"]["kernels"], CALLS / 100, fixed.text())
        self.measured(f"saved {loop_ns - batch_ns} ns, and predicted {finding['cost_ns']}")

    def test_rows(self):
        self.follow("cufftPlan1d(&plan, 64, CUFFT_C2C, 1);", 128, 128)

    def test_rows_with_gaps(self):
        self.follow("cufftPlan1d(&plan, 64, CUFFT_R2C, 1);", 80, 96)

    def test_batches_that_follow_one_another(self):
        self.follow("cufftPlan1d(&plan, 32, CUFFT_C2C, 4);", 256, 256)

    def test_columns(self):
        self.follow(f"int n = 64; cufftPlanMany(&plan, 1, &n, &n, {CALLS}, 1, &n, {CALLS}, 1, "
                    "CUFFT_C2C, 1);", 2, 2)

    def test_real_tiles_in_place(self):
        self.follow("cufftPlan2d(&plan, 16, 16, CUFFT_R2C);", 16 * 18)

    def test_real_cubes_in_place_with_gaps(self):
        self.follow("cufftPlan3d(&plan, 8, 8, 8, CUFFT_R2C);", 8 * 8 * 10 + 16)


if __name__ == "__main__":
    harness.main()
