/* The program's allocations, and those that it has freed and whose addresses have not come back. */
#pragma once

#include "recorder/state/state.h"

struct allocation {
    uint64_t start;
    uint64_t bytes;
    int64_t stack_id; /* that made it, or once it is freed that freed it */
    bool is_freed;
    bool is_pooled; /* the driver knows its addresses also after that */
    bool is_on_host;
};

tracker allocations_create;
tracker allocations_free;
tracker allocations_begin_call;
tracker allocations_end_call;

/* The one around `address`, or NULL. It lasts until the next event. */
const struct allocation *allocations_find(const struct allocations *allocations, uint64_t address);

/* What those on a device that are not freed come to, with what the program has mapped. */
int64_t allocations_device_bytes(const struct allocations *allocations);
