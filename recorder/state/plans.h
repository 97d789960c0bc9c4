/* Follows each plan of a process from its creation to its destruction. */
#pragma once

#include "recorder/state/state.h"

/* One lifetime of a cuFFT handle. */
struct plan {
    int64_t key;
    int64_t shape_id;
    int64_t stack_id; /* of its planning call */
    /* A hash of what makes it differ from other plans of its shape: callbacks and properties that
     * were set before planning, and embeds, without which a real transform in place is padded. */
    uint64_t variant;
    struct shape shape; /* of rank 0 if it is not known */
    uint64_t context;
    int64_t device;
    int64_t destroy_stack_id;
    int64_t work_bytes;
    uint64_t stream;
    int64_t stream_set_ns; /* 0 if it never was */
    uint64_t work_area;    /* that the program gave it, or 0 */
    uint8_t good_kernels;  /* with Bluestein's algorithm, about how many a good size runs; or 0 */
    bool exists;           /* the call that makes its handle has succeeded */
    bool is_earlier;       /* that call came before the window */
    bool is_planned;
    bool is_destroyed;
    bool owns_work; /* cuFFT allocated its work area, and the program has kept that */
    bool caller_allocates;
    bool spans_devices;
    bool has_embeds;
    bool hides_buffers; /* see api_hides_buffers */
};

tracker plans_create;
tracker plans_free;
tracker plans_take_earlier;
tracker plans_begin_call;
tracker plans_begin_stored_call;
tracker plans_end_call;

/* NULL once it has long been destroyed. */
const struct plan *plans_find(const struct plans *plans, int64_t key);

/* Those that are planned and not destroyed, and the work areas that cuFFT holds for them. */
int64_t plans_live_count(const struct plans *plans);
int64_t plans_held_bytes(const struct plans *plans);
