#include "interposer/stacks/recent_stacks.h"

#include "base/compiler.h"

#include <string.h>

/* Each address is read only if those before it were as expected, so its frame is there. */
NO_ADDRESS_SANITIZER static bool holds(const struct recent_stack *known) {
    for (int i = 1; i < known->count; i++)
        if (*known->locations[i] != known->words[i])
            return false;
    return true;
}

NO_ADDRESS_SANITIZER static void keep(struct recent_stacks *recent, const void *const *frame,
                                      const struct native_stack *stack) {
    if (stack->count < 2 || stack->count > STACK_LOCATIONS)
        return;
    for (int i = 1; i < stack->count; i++)
        if (!lies_above(stack->locations[i], frame))
            return;
    struct recent_stack *known = &recent->stacks[recent->added++ % RECENT_STACKS];
    known->frame = frame;
    known->count = stack->count;
    for (int i = 0; i < stack->count; i++) {
        known->returns[i] = stack->returns[i];
        known->locations[i] = stack->locations[i];
        known->words[i] = i ? *stack->locations[i] : NULL;
    }
}

void recent_stacks_unwind(struct recent_stacks *recent, const void *first, const void *const *frame,
                          struct native_stack *stack) {
    for (const struct recent_stack *known = recent->stacks; known < recent->stacks + RECENT_STACKS;
         known++)
        if (known->frame == frame && known->returns[0] == first && holds(known)) {
            stack->count = known->count;
            memcpy(stack->returns, known->returns, sizeof known->returns);
            memcpy(stack->locations, known->locations, sizeof known->locations);
            return;
        }
    stack_unwind(first, stack);
    keep(recent, frame, stack);
}
