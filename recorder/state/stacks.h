/* Turns the stacks that a process sends into rows of sites and stacks, each written once, and tells
 * each call which is its own. */
#pragma once

#include "recorder/state/state.h"
#include "recorder/symbols/symbols.h"

tracker stacks_create;
tracker stacks_free;
tracker stacks_take_library;
tracker stacks_take_stack;
tracker stacks_end_thread;
tracker stacks_begin_call;
tracker stacks_end_call;

/* The stack that a thread keeps in this slot, or 0. */
int64_t stacks_in_slot(const struct stacks *stacks, uint32_t ring, uint16_t slot);

struct kept_stack {
    size_t site; /* the index of the user's frame */
    size_t count;
    struct source_frame frames[];
};

/* NULL unless the stack runs through PyTorch. It lasts as long as `stacks`. */
const struct kept_stack *stacks_kept(const struct stacks *stacks, int64_t id);

/* The id of the stack of these frames, at least one; or 0 if there is no room for it. */
int64_t stacks_add(struct state *state, const struct source_frame *frames, size_t count);

/* Whether one has run through a cuFFT that is linked into the program. */
bool stacks_have_static_cufft(const struct stacks *stacks);
