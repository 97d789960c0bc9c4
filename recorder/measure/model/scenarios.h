/* The runs that the model replays. None has fftscope's own time in it. */
#pragma once

#include "base/interval.h"

enum scenario {
    AS_IT_IS,
    NO_PLANNING,      /* no plan is made or destroyed, but the first */
    NO_PLANNING_WORK, /* those calls only wait for the GPU, as under the plan cache */
    NO_PLANNING_WAIT, /* they do all but that */
    NO_FIRST_PLAN,    /* it only waits for the GPU, as do the plans that began before it ended */
    NO_SIZE_QUERIES,
    NO_RELOADS,     /* by the program itself, and no unloads */
    NO_ALLOCATIONS, /* by cuMemAlloc or cuMemCreate, and none of their mapping or freeing */
    NO_LOOPS,       /* a strided run of executions takes as long as its first two */
    NO_FFT,
    HALF_FFT,
    NO_BLUESTEIN, /* as NO_FFT, and none of the further launches that Bluestein's algorithm makes */
    NO_GLUE,      /* no work that only moves data on the device, and no launch of it */
    HALF_GLUE,
    NO_TRANSFERS, /* between host and device */
    NO_GPU_WORK,
    HALF_GPU_WORK,
    SCENARIO_COUNT
};

/* A time in each scenario. Doubles cannot overflow, whatever a scribbled spool holds. */
struct clocks {
    double ns[SCENARIO_COUNT];
};

#define FOR_SCENARIOS(s) for (enum scenario s = 0; (s) < SCENARIO_COUNT; (s)++)

static inline double later(double one_ns, double other_ns) {
    return one_ns > other_ns ? one_ns : other_ns;
}

/* When something happened in the recording, and when it would in each scenario. */
struct moment {
    struct clocks at; /* first, so that a copy's vector stores line up with later loads */
    int64_t recorded_ns;
};

static inline void moment_join(struct moment *latest, const struct moment *other) {
    latest->recorded_ns = most(latest->recorded_ns, other->recorded_ns);
    FOR_SCENARIOS (s)
        latest->at.ns[s] = later(latest->at.ns[s], other->at.ns[s]);
}
