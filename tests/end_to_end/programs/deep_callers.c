/* Plans whose stacks differ only far above the call, where the two lines of main are. */
#include <cufft.h>

__attribute__((noinline)) static int plan_below(int depth) {
    cufftHandle plan = 0;
    volatile int failures =
        depth ? plan_below(depth - 1) : cufftPlan1d(&plan, 64, CUFFT_C2C, 1) || cufftDestroy(plan);
    return failures;
}

int main(void) {
    int failures = 0;
    for (volatile int round = 0; round < 20; round++) {
        int depth = round < 10 ? 12 : 40;
        failures += plan_below(depth); // site
        for (volatile int twice = 0; twice < 2; twice++)
            failures += plan_below(depth); // site
    }
    return failures;
}
