/* A thread's latest short stacks. One whose return addresses all still lie where they did is the
 * same stack, and needs no unwinding. */
#pragma once

#include "platform/stack.h"

#include <stdbool.h>
#include <stdint.h>

enum { RECENT_STACKS = 8, FARTHEST_WORDS = 1 << 14 };

/* Whether a return address was found a little above the reader's frame. One far away is on another
 * stack, as below a signal handler. */
static inline bool lies_above(const void *const *location, const void *const *frame) {
    return location && ((uintptr_t)location - (uintptr_t)frame) / sizeof *frame <= FARTHEST_WORDS;
}

struct recent_stacks {
    struct recent_stack {
        const void *const *frame; /* NULL if it is free */
        int count;
        const void *returns[STACK_LOCATIONS];
        const void *const *locations[STACK_LOCATIONS];
        /* The addresses as they lie there, where aarch64 may have signed them. */
        const void *words[STACK_LOCATIONS];
    } stacks[RECENT_STACKS];
    unsigned added;
};

/* As stack_unwind. `frame` is the reader's own on the thread's stack. */
void recent_stacks_unwind(struct recent_stacks *recent, const void *first, const void *const *frame,
                          struct native_stack *stack);
