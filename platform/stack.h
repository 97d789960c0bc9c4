/* The calling thread's native stack. */
#pragma once

enum { STACK_FRAMES = 128, STACK_LOCATIONS = 32 };

struct native_stack {
    int count;
    const void *returns[STACK_FRAMES]; /* innermost first */
    const void *const
        *locations[STACK_LOCATIONS]; /* where on the stack the first few lie, or NULL */
};

/* It begins at the return address `first`, and has at least that. */
void stack_unwind(const void *first, struct native_stack *stack);
