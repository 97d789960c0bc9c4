/* The Python frames of the operation that XLA is running for JAX.
 *
 * A compiled function has no frames of its own. But XLA pushes an NVTX range round each module and
 * each operation in it, whose payload holds registered strings. One of them gives the frames that
 * were current when the operation was traced, less those that the whole module shares, which the
 * module's range gives. Only such strings and modules' titles are kept, so they are found in a
 * payload by their handles, whatever its layout.
 *
 * Nothing here takes a lock, allocates or makes a system call. */
#pragma once

#include "interposer/stacks/python_stack.h"

enum { XLA_DEEPEST = 16 };

/* One thread's open ranges. Each string may be NULL. */
struct xla_ranges {
    uint32_t depth;
    struct xla_range {
        const char *module;
        const char *shared_frames;
        const char *own_frames;
    } open[XLA_DEEPEST];
};

/* A handle that lasts as long as the process; or NULL, if the text is of no use or finds no room.
 */
const void *xla_register(const char *text);

/* `title` is a handle, or anything else. */
void xla_push(struct xla_ranges *ranges, const void *title, const void *payload, size_t bytes);
void xla_pop(struct xla_ranges *ranges);

/* A number that stands for the frames, or 0 outside a module. */
uint64_t xla_fingerprint(const struct xla_ranges *ranges);

/* Calls `visit` for the frames inside the jitted function, innermost first. */
void xla_walk(const struct xla_ranges *ranges,
              void (*visit)(const struct python_frame *frame, void *context), void *context);
