"""The fixes that are printed for NVIDIA's other two libraries: libcufftw and the static cuFFT."""

import pathlib
import string

import harness
import reproducers
from fix_scripts import freed_bytes
from test_static import FACTORS, SOURCE

CUFFT = pathlib.Path(reproducers.real_libraries()[0])

# A long prime's plan holds large tables and a large work area. The second stage outlasts the first.
TWO_STAGES = string.Template(r"""
#include <cuda_runtime_api.h>
#include <cufftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { LONG = 8388617, SHORT = 1024 };

static int misses(fftw_plan plan, fftw_complex *spectrum) {
    spectrum[7][0] = 0;
    fftw_execute(plan);
    return !(spectrum[7][0] > 0.999 && spectrum[7][0] < 1.001);
}

int main(void) {
    time_t start = time(NULL);
    fftw_complex *in = calloc(LONG, sizeof *in), *out = calloc(LONG, sizeof *out);
    fftw_plan plan = fftw_plan_dft_1d(LONG, in, out, FFTW_FORWARD, FFTW_ESTIMATE);
    in[0][0] = 1;
    int failures = misses(plan, out);
    $line
    fftw_plan next = fftw_plan_dft_1d(SHORT, in, out, FFTW_FORWARD, FFTW_ESTIMATE);
    for (long rounds = 100 * (time(NULL) - start + 2); rounds > 0; rounds--) {
        failures += misses(next, out);
        usleep(10000);
    }
    size_t free_bytes, bytes;
    failures += cudaMemGetInfo(&free_bytes, &bytes);
    printf("held_bytes=%zu\n", bytes - free_bytes);
    return failures > 0;
}
""")


class Libraries(harness.GpuCase):
    def two_stages(self, line):
        source = self.folder / "stages.c"
        source.write_text(TWO_STAGES.substitute(line=line))
        libraries = [CUFFT.with_name("libcufftw.so"), *reproducers.real_libraries()]
        return self.record(reproducers.compile_c(self, source, libraries, "-g", "-Werror"))

    def test_an_idle_fftw_plan(self):
        faulty = self.two_stages("")
        self.assertTrue(faulty.findings("idle-plans"), faulty.text())
        fixed = self.two_stages(faulty.findings("idle-plans")[0]["fix"].partition("\n")[2])
        self.assertEqual(fixed.findings("idle-plans"), [], fixed.text())
        self.assertGreater(freed_bytes(faulty, fixed), 256 << 20, faulty.text())

    def test_a_legacy_callback_in_the_shared_library(self):
        nvcc = self.require_nvcc()
        program = self.folder / "callbacks"
        own_words = ["-arch=native", "-o", program, harness.SOURCE / SOURCE]
        self.execute(nvcc, *own_words, "-lcufft", f"-Xlinker=-rpath={CUFFT.parent}")
        faulty = self.record(program, status=1)
        self.assertEqual([each["cause"] for each in faulty.findings("failed-call")],
                         ["callback-needs-static"], faulty.text())
        before, after = faulty.findings("failed-call")[0]["fix"].partition("\n")[2].split("...")
        self.execute(*before.split(), *own_words, *after.split())
        self.assertEqual(self.execute(program).stdout, FACTORS)


if __name__ == "__main__":
    harness.main()
