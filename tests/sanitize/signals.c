/* signals KIND [THREADS]: transforms a batch 20 times, with data of that kind, on each of up to 3
 * threads. The data lies in pinned memory,
 * which a GPU and the stand-ins can both reach. The stand-ins compute nothing, so the output is set
 * here. */
#include "support/check.h"
#include "support/driver.h"

#include <cufft.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH = 4096, BATCH = 80, POINTS = LENGTH * BATCH, ROUNDS = 20 };

static const char *kind;

static bool is(const char *name) {
    return strcmp(kind, name) == 0;
}

/* Unless all is new, only the very last value differs from round to round, or from being real. */
static void fill(cufftComplex *input, cufftComplex *output, int round) {
    bool is_zero = is("zeros") || (is("real-or-zeros") && round == 2);
    bool is_real = is("real") || is("real-or-zeros") || is("nearly-real") ||
                   (is("real-at-first") && round < 10);
    bool is_same = is("same") || (is("same-at-first") && round < 10);
    for (int i = 0; i < POINTS; i++) {
        input[i] = is_zero ? (cufftComplex){0} : (cufftComplex){1, is_real ? 0 : 1};
        input[i].x += is("all-new") ? (float)round : 0;
        output[i] = (cufftComplex){1, is("real-output") ? 1e-7F : 1};
    }
    if (!is_same && !is_zero)
        input[POINTS - 1].x += (float)round;
    if (is("nearly-real"))
        input[POINTS - 1].y = 0.1F;
}

static void *transform(void *context) {
    cufftComplex *input = NULL;
    cufftComplex *output = NULL;
    cufftHandle plan = 0;
    ZERO(DRIVER(cuCtxSetCurrent)(context));
    ZERO(DRIVER(cuMemAllocHost)((void **)&input, POINTS * sizeof *input));
    ZERO(DRIVER(cuMemAllocHost)((void **)&output, POINTS * sizeof *output));
    CUFFT(cufftPlan1d(&plan, LENGTH, CUFFT_C2C, BATCH));
    for (int round = 0; round < ROUNDS; round++) {
        fill(input, output, round);
        CUFFT(cufftExecC2C(plan, input, output, CUFFT_FORWARD)); // site: transform
        ZERO(DRIVER(cuCtxSynchronize)());
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc < 2)
        fail(EXIT_USAGE, "usage: signals KIND [THREADS]");
    kind = argv[1];
    CUcontext context = NULL;
    ZERO(DRIVER(cuInit)(0));
    ZERO(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0));
    pthread_t threads[3];
    size_t count = argc > 2 ? strtoul(argv[2], NULL, 10) % 4 : 1;
    for (size_t i = 0; i < count; i++)
        ZERO(pthread_create(&threads[i], NULL, transform, context));
    for (size_t i = 0; i < count; i++)
        ZERO(pthread_join(threads[i], NULL));
    return 0;
}
