/* Turns the records of one thread's ring into events. It pairs each BEGIN with its END. */
#pragma once

#include "recorder/dispatch/table.h"

struct caller {
    uint32_t ring;
    uint32_t tid;
    bool has_thread;
    int64_t walk_ns; /* of the stack that was read for its next call */
    int depth;
    struct call open[MOST_OPEN_CALLS];
};

void caller_take(struct receivers *receivers, struct caller *caller, const struct record *record);

/* Its thread is gone, so the calls that are open never returned. */
void caller_end_thread(struct receivers *receivers, struct caller *caller);

/* Tells of the calls that have been open for a while, in case they never return. */
void caller_report_overdue(struct receivers *receivers, struct caller *caller);

/* A span of cuda/api.h. */
void span_dispatch(struct receivers *receivers, enum api span, struct interval time, uint32_t tid);
