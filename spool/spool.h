/* A process's spool: one piece of shared memory that holds a ring for GPU records and a ring for
 * each thread that calls CUDA. A ring takes pages only once it is used, and passes to another
 * thread when its own ends. The first threads get the largest rings. */
#pragma once

#include "spool/ring.h"

enum {
    SPOOL_VERSION = 8,
    SPOOL_GPU_RING = 0,
    SPOOL_RINGS = 257,
    SPOOL_HEADER_BYTES = 128 << 10,
    SPOOL_BYTES = SPOOL_HEADER_BYTES + (64 << 20),
};

/* What a process says to the recorder (platform/channel.h). */
enum { MESSAGE_SPOOL = 'S', MESSAGE_NO_SPOOL = 'N', MESSAGE_EXITING = 'X' };

/* What a process can fail to record. docs/trace.md explains each. */
#define SPOOL_LOSSES(LOSS)                                                                         \
    LOSS(CUFFT_CALL, "cufft-calls")                                                                \
    LOSS(DRIVER_CALL, "driver-calls")                                                              \
    LOSS(DETAIL, "details")                                                                        \
    LOSS(PHASE, "phases")                                                                          \
    LOSS(GPU_RECORD, "gpu-records")                                                                \
    LOSS(GPU_UNFINISHED, "gpu-unfinished")                                                         \
    LOSS(CHILD, "processes")                                                                       \
    LOSS(UNWRAPPED, "unwrapped-functions")

enum spool_loss {
#define LOSS(id, name) LOSS_##id,
    SPOOL_LOSSES(LOSS)
#undef LOSS
        SPOOL_LOSS_COUNT
};

struct spool {
    uint32_t version;
    _Atomic uint32_t rings_used;
    int64_t start_ns;
    _Atomic int64_t closed_ns; /* 0 unless the recording has stopped, while the process goes on */
    _Atomic int64_t exit_ns;   /* 0 until a normal exit, or until the last records after a stop */
    _Atomic uint64_t losses[SPOOL_LOSS_COUNT];
    struct ring_control controls[SPOOL_RINGS];
};

_Static_assert(sizeof(struct spool) <= SPOOL_HEADER_BYTES, "the header fits");

static inline uint64_t spool_ring_capacity(uint32_t index) {
    return index == SPOOL_GPU_RING ? 8 << 20
           : index <= 8            ? 2 << 20
           : index <= 32           ? 512 << 10
                                   : 128 << 10;
}

static inline struct ring spool_ring(struct spool *spool, uint32_t index) {
    uint8_t *bytes = (uint8_t *)spool + SPOOL_HEADER_BYTES;
    for (uint32_t before = 0; before < index; before++)
        bytes += spool_ring_capacity(before);
    return (struct ring){
        .control = &spool->controls[index], .bytes = bytes, .capacity = spool_ring_capacity(index)};
}
