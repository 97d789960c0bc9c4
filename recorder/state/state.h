/* What is tracked of one traced process: the things that it has made and that still matter. Each
 * part keeps its struct to itself, and knows nothing of what is measured from it. */
#pragma once

#include "recorder/state/event.h"
#include "recorder/store/process.h"

struct state {
    struct process *process;
    struct threads *threads;
    struct stacks *stacks;
    struct backward *backward;
    struct shapes *shapes;
    struct plans *plans;
    struct modules *modules;
    struct allocations *allocations;
    struct streams *streams;
    struct kernels *kernels;
    struct graphs *graphs;
};

/* How a part takes an event. */
typedef void tracker(struct state *state, struct event *event);
