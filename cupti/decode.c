#include "cupti/decode.h"

#include "cupti/functions.h"
#include "cupti/jit_record.h"
#include "cupti/own_copies.h"
#include "cupti/sampling.h"
#include "platform/clock.h"
#include "platform/lock.h"
#include "spool/kernel_names.h"
#include "spool/writer.h"

#include <stdlib.h>

/* Each release of CUPTI makes its records longer and leaves the older fields in place. So records
 * are read as CUDA 11.1 defined them, and the build checks that against the newest it can see. */
typedef CUpti_ActivityKernel5 kernel_activity;
typedef CUpti_ActivityMemcpy4 copy_activity;
typedef CUpti_ActivityMemcpyPtoP3 peer_copy_activity;
typedef CUpti_ActivityMemset3 memset_activity;

#if CUPTI_API_VERSION >= 130000
#define SAME(old, new, field) _Static_assert(offsetof(old, field) == offsetof(new, field), #field)
SAME(kernel_activity, CUpti_ActivityKernel10, name);
SAME(kernel_activity, CUpti_ActivityKernel10, graphId);
SAME(copy_activity, CUpti_ActivityMemcpy6, graphId);
SAME(peer_copy_activity, CUpti_ActivityMemcpyPtoP4, graphId);
SAME(memset_activity, CUpti_ActivityMemset4, graphId);
SAME(CUpti_ActivityOverhead, CUpti_ActivityOverhead3, end);
SAME(CUpti_ActivityUnifiedMemoryCounter2, CUpti_ActivityUnifiedMemoryCounter3, end);
#endif

/* Of CUpti_ActivityOverheadKind, and newer than the oldest supported headers. */
enum { MODULE_LOADING = 4 << 16, FUNCTION_LOADING = 5 << 16, BUFFER_REQUEST = 7 << 16 };

#define NOTABLE_OVERHEAD_NS (10 * MICROSECOND)

static struct lock lock = LOCK_INITIALIZER;
static struct ring *ring;
static _Atomic int64_t clock_distance_ns;
static int64_t latest_ns;

void decode_into(struct ring *gpu_ring) {
    ring = gpu_ring;
}

void decode_compare_clocks(void) {
    int64_t best_spread_ns = INT64_MAX;
    int64_t distance_ns = clock_distance_ns;
    for (int tries = 0; tries < 4; tries++) {
        uint64_t theirs = 0;
        int64_t before_ns = clock_now_ns();
        CUptiResult result = cupti.cuptiGetTimestamp(&theirs);
        int64_t spread_ns = clock_now_ns() - before_ns;
        if (result == CUPTI_SUCCESS && spread_ns < best_spread_ns) {
            best_spread_ns = spread_ns;
            distance_ns = (int64_t)theirs - (before_ns + spread_ns / 2);
        }
    }
    if (llabs(distance_ns - clock_distance_ns) > best_spread_ns)
        clock_distance_ns = distance_ns;
}

static int64_t our_time(uint64_t theirs) {
    return (int64_t)theirs - clock_distance_ns;
}

/* A record from before the calendar was set back would lie in the future. */
static void write_record(const struct record *record) {
    if (record->time_ns <= 0 || record->time_ns > latest_ns ||
        !spool_write(ring, record, record->bytes, URGENCY_RARE))
        spool_count_loss(LOSS_GPU_RECORD, 1);
}

static void write_work(struct work_record work, uint64_t start, uint64_t end) {
    if (!start || end < start) {
        spool_count_loss(LOSS_GPU_UNFINISHED, 1);
        return;
    }
    work.record.time_ns = our_time(start);
    work.end_ns = our_time(end);
    write_record(&work.record);
}

#define WRITE_WORK(activity, ...)                                                                  \
    write_work((struct work_record){.record = RECORD(WORK, struct work_record,                     \
                                                     (activity)->correlationId, 0),                \
                                    .stream = (activity)->streamId,                                \
                                    .device = (uint16_t)(activity)->deviceId,                      \
                                    .in_graph = (activity)->graphId != 0,                          \
                                    __VA_ARGS__},                                                  \
               (activity)->start, (activity)->end)

static void decode_kernel(const kernel_activity *kernel) {
    uint64_t blocks = (uint64_t)kernel->gridX * (uint64_t)kernel->gridY * (uint64_t)kernel->gridZ;
    uint64_t threads =
        (uint64_t)kernel->blockX * (uint64_t)kernel->blockY * (uint64_t)kernel->blockZ;
    WRITE_WORK(kernel, .type = WORK_KERNEL, .size = blocks * threads,
               .name_hash = spool_announce_kernel(ring, kernel->name));
}

static uint8_t copy_type(uint8_t kind) {
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return WORK_HOST_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return WORK_DEVICE_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return WORK_HOST_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return WORK_PEER_TO_PEER;
    default:
        return WORK_DEVICE_TO_DEVICE;
    }
}

static void decode_copy(const copy_activity *copy) {
    WRITE_WORK(copy, .type = copy_type(copy->copyKind), .size = copy->bytes,
               .pageable = copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                           copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE);
}

static void decode_call(const CUpti_ActivityAPI *call, CUpti_CallbackDomain domain) {
    if (!cupti_is_launch(domain, call->cbid) || !call->start || call->end < call->start)
        return;
    struct launch_record launch = {RECORD(LAUNCH, launch, call->threadId, our_time(call->start)),
                                   our_time(call->end), call->correlationId, 0};
    if (!windows_find(launch.record.time_ns, launch.end_ns, &launch.window))
        return;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API &&
        call->cbid == CUPTI_DRIVER_TRACE_CBID_cuMemcpyAsync &&
        own_copies_include(call->threadId, (launch.record.time_ns + launch.end_ns) / 2))
        launch.window = LAUNCHED_BY_CHECKS;
    write_record(&launch.record);
}

static void write_span(enum api api, uint64_t start, uint64_t end, uint32_t tid) {
    struct span_record span = {RECORD(SPAN, span, api, our_time(start)), our_time(end), tid};
    if (start && end >= start)
        write_record(&span.record);
}

static void decode_jit(const struct jit_record *jit) {
    write_span(jit->operation == JIT_CACHE_LOAD    ? SPAN_JIT_CACHE_LOAD
               : jit->operation == JIT_CACHE_STORE ? SPAN_JIT_CACHE_STORE
                                                   : SPAN_JIT_COMPILE,
               jit->start, jit->end,
               cupti.version >= JIT_NAMES_THREAD_FROM_VERSION ? jit->thread_id : 0);
}

static void decode_overhead(const CUpti_ActivityOverhead *overhead) {
    uint32_t tid =
        overhead->objectKind == CUPTI_ACTIVITY_OBJECT_THREAD ? overhead->objectId.pt.threadId : 0;
    bool notable = overhead->end - overhead->start > NOTABLE_OVERHEAD_NS;
    int kind = (int)overhead->overheadKind;
    if (kind == MODULE_LOADING || kind == FUNCTION_LOADING)
        write_span(kind == MODULE_LOADING ? SPAN_LAZY_MODULE : SPAN_LAZY_FUNCTION, overhead->start,
                   overhead->end, tid);
    else if (notable && kind == BUFFER_REQUEST)
        write_span(SPAN_CUPTI_BUFFER, overhead->start, overhead->end, tid);
    else if (notable && (kind == CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION ||
                         kind == CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE))
        write_span(SPAN_CUPTI_SET_UP, overhead->start, overhead->end, tid);
}

static void decode_record(const void *activity) {
    const peer_copy_activity *peer_copy = activity;
    const memset_activity *fill = activity;
    const CUpti_ActivityUnifiedMemoryCounter2 *faults = activity;
    switch ((int)((const CUpti_Activity *)activity)->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        decode_kernel(activity);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        decode_copy(activity);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        WRITE_WORK(peer_copy, .type = WORK_PEER_TO_PEER, .size = peer_copy->bytes);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        WRITE_WORK(fill, .type = WORK_MEMSET, .size = fill->bytes);
        break;
    case CUPTI_ACTIVITY_KIND_DRIVER:
        decode_call(activity, CUPTI_CB_DOMAIN_DRIVER_API);
        break;
    case CUPTI_ACTIVITY_KIND_RUNTIME:
        decode_call(activity, CUPTI_CB_DOMAIN_RUNTIME_API);
        break;
    case JIT_KIND:
        decode_jit(activity);
        break;
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
        decode_overhead(activity);
        break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        write_span(SPAN_PAGE_FAULTS, faults->start, faults->end, 0);
        break;
    default:
        break;
    }
}

void decode_buffer(uint8_t *records, size_t used_bytes) {
    lock_take(&lock);
    latest_ns = clock_now_ns() + SECOND / 2;
    CUpti_Activity *activity = NULL;
    while (used_bytes &&
           cupti.cuptiActivityGetNextRecord(records, used_bytes, &activity) == CUPTI_SUCCESS)
        decode_record(activity);
    lock_release(&lock);
}

void decode_add_own_span(enum api span, int64_t start_ns) {
    lock_take(&lock);
    spool_write_span(ring, span, start_ns);
    lock_release(&lock);
}

void decode_mark_delivered(int64_t time_ns, bool for_good) {
    struct record mark =
        RECORD(DELIVERED, mark, for_good ? DELIVERED_FOR_GOOD : DELIVERED_SO_FAR, time_ns);
    lock_take(&lock);
    spool_write(ring, &mark, sizeof mark, URGENCY_END);
    lock_release(&lock);
}
