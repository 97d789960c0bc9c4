/* What PyTorch's autograd engine knows of a cuFFT call, so that the recorder can tie a transform of
 * the backward pass to the one of the forward pass that it differentiates.
 *
 * An operation that needs a gradient makes a node before it runs, and each thread numbers its nodes
 * in turn. So the first execution since a thread's count went up belongs to its latest node, if to
 * any. In the backward pass the engine says which node it is running, and that holds its number.
 *
 * Only calls that come straight from PyTorch's CUDA library are looked at. Nothing on their way
 * takes a lock, allocates or makes a system call. */
#pragma once

#include "base/compiler.h"
#include "platform/libraries.h"
#include "spool/records.h"

#include <stdatomic.h>

/* Where that library lies. Its size is 0 until all else is ready, and if the ABI is not known. */
extern HIDDEN _Atomic uintptr_t autograd_start;
extern HIDDEN _Atomic uintptr_t autograd_bytes;

/* Call it for each library that a stack runs through. It may use the loader. */
void autograd_notice_library(const struct library *library);

static inline bool autograd_is_caller(const void *caller) {
    uintptr_t bytes = atomic_load_explicit(&autograd_bytes, memory_order_acquire);
    return (uintptr_t)caller - atomic_load_explicit(&autograd_start, memory_order_relaxed) < bytes;
}

/* These two are for a call that autograd_is_caller accepts. The first fills in the node that is
 * running, and returns a number for its class; or 0 outside the backward pass. */
uint64_t autograd_running_node(struct autograd_node *node);

/* Fills in the thread's latest node, if `count` does not include it yet. */
void autograd_new_node(struct autograd_node *node, uint64_t *count);
