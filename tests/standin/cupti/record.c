/* Which activity is wanted, and its records in the layouts of CUDA 13.0. Other kinds, and calls of
 * the runtime, can be enabled and never come. */
#include "tests/standin/clock.h"
#include "tests/standin/cupti/parts.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_bool wanted_kinds[CUPTI_ACTIVITY_KIND_COUNT];
static atomic_bool wanted_calls[CUPTI_DRIVER_TRACE_CBID_SIZE];
static atomic_bool has_seen_context_made;
static _Atomic uint32_t process_id; /* getpid is a system call */

size_t record_bytes(CUpti_ActivityKind kind) {
    static const size_t sizes[CUPTI_ACTIVITY_KIND_COUNT] = {
        [CUPTI_ACTIVITY_KIND_DRIVER] = sizeof(CUpti_ActivityAPI),
        [CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL] = sizeof(CUpti_ActivityKernel10),
        [CUPTI_ACTIVITY_KIND_MEMCPY] = sizeof(CUpti_ActivityMemcpy6),
        [CUPTI_ACTIVITY_KIND_MEMSET] = sizeof(CUpti_ActivityMemset4),
        [CUPTI_ACTIVITY_KIND_JIT] = sizeof(CUpti_ActivityJit2),
        [CUPTI_ACTIVITY_KIND_OVERHEAD] = sizeof(CUpti_ActivityOverhead3),
    };
    return kind < CUPTI_ACTIVITY_KIND_COUNT ? sizes[kind] : 0;
}

void record_call(const struct driver_call *call) {
    /* As in CUPTI 13.0, single calls cannot be picked in a context that was there before. */
    if (call->id == CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRetain ||
        call->id == CUPTI_DRIVER_TRACE_CBID_cuCtxCreate_v2 ||
        call->id == CUPTI_DRIVER_TRACE_CBID_cuCtxCreate_v3)
        has_seen_context_made = true;
    bool can_pick = has_seen_context_made || wanted_kinds[CUPTI_ACTIVITY_KIND_DRIVER];
    if (!(can_pick && wanted_calls[call->id]) && !shared_count())
        return;
    int64_t end_ns = now_ns();
    buffer_put(&(CUpti_ActivityAPI){.kind = CUPTI_ACTIVITY_KIND_DRIVER,
                                    .cbid = call->id,
                                    .start = session_time(call->start_ns),
                                    .end = session_time(end_ns),
                                    .processId = process_id,
                                    .threadId = session_thread_id(),
                                    .correlationId = call->correlation_id,
                                    .returnValue = call->status},
               end_ns);
}

static uint8_t direction_of(const struct driver_activity *copy) {
    static const uint8_t directions[2][2] = {
        {CUPTI_ACTIVITY_MEMCPY_KIND_HTOH, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD},
        {CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD}};
    return directions[copy->from == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE]
                     [copy->to == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE];
}

/* clang-format off */
#define PUT(Layout, ...) \
    buffer_put(&(Layout){.kind = activity->kind, .start = session_time(activity->start_ns), \
                         .end = session_time(activity->end_ns), \
                         .correlationId = activity->correlation_id, __VA_ARGS__}, \
               activity->end_ns)
#define PUT_WORK(Layout, ...) \
    PUT(Layout, .deviceId = activity->device, .contextId = activity->context_id, \
        .streamId = activity->stream_id, .graphId = activity->graph_id, \
        .graphNodeId = (uint64_t)activity->graph_id << 32, __VA_ARGS__)
/* clang-format on */

void record_activity(const struct driver_activity *activity) {
    if (!wanted_kinds[activity->kind] && !shared_count())
        return;
    switch (activity->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        PUT_WORK(CUpti_ActivityKernel10, .name = activity->name,
                 .gridX = (int32_t)activity->grid[0], .gridY = (int32_t)activity->grid[1],
                 .gridZ = (int32_t)activity->grid[2], .blockX = (int32_t)activity->block[0],
                 .blockY = (int32_t)activity->block[1], .blockZ = (int32_t)activity->block[2]);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        PUT_WORK(CUpti_ActivityMemcpy6, .bytes = activity->bytes,
                 .copyKind = direction_of(activity), .srcKind = (uint8_t)activity->from,
                 .dstKind = (uint8_t)activity->to, .flags = CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        PUT_WORK(CUpti_ActivityMemset4, .bytes = activity->bytes,
                 .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE);
        break;
    case CUPTI_ACTIVITY_KIND_JIT:
        PUT(CUpti_ActivityJit2, .jitEntryType = CUPTI_ACTIVITY_JIT_ENTRY_PTX_TO_CUBIN,
            .jitOperationType = activity->jit_operation, .deviceId = activity->device,
            .processId = process_id, .threadId = session_thread_id());
        break;
    default:
        PUT(CUpti_ActivityOverhead3, .overheadKind = CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING,
            .objectKind = CUPTI_ACTIVITY_OBJECT_THREAD,
            .objectId.pt = {process_id, session_thread_id()});
    }
}

void record_clear_times_after(CUpti_Activity *record, uint64_t time) {
#define CLEAR(wanted_kind, Layout)                                                                 \
    if (record->kind == (wanted_kind) && ((Layout *)record)->end > time)                           \
    ((Layout *)record)->start = ((Layout *)record)->end = CUPTI_TIMESTAMP_UNKNOWN
    CLEAR(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUpti_ActivityKernel10);
    CLEAR(CUPTI_ACTIVITY_KIND_MEMCPY, CUpti_ActivityMemcpy6);
    CLEAR(CUPTI_ACTIVITY_KIND_MEMSET, CUpti_ActivityMemset4);
}

static CUptiResult start_if(bool wanted) {
    process_id = (uint32_t)getpid();
    return wanted ? session_start() : CUPTI_SUCCESS;
}

static CUptiResult want(CUpti_ActivityKind kind, bool wanted) {
    CUptiResult status =
        kind < CUPTI_ACTIVITY_KIND_COUNT ? start_if(wanted) : CUPTI_ERROR_INVALID_KIND;
    if (status != CUPTI_SUCCESS)
        return status;
    wanted_kinds[kind] = wanted;
    for (int id = 0; kind == CUPTI_ACTIVITY_KIND_DRIVER && id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++)
        wanted_calls[id] = wanted;
    return CUPTI_SUCCESS;
}

void record_reset(void) {
    for (CUpti_ActivityKind kind = 0; kind < CUPTI_ACTIVITY_KIND_COUNT; kind++)
        want(kind, false);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    return want(kind, true);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    return want(kind, false);
}

CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId id, uint8_t enable) {
    CUptiResult status =
        id < CUPTI_DRIVER_TRACE_CBID_SIZE ? start_if(enable) : CUPTI_ERROR_INVALID_PARAMETER;
    if (status == CUPTI_SUCCESS)
        wanted_calls[id] = enable;
    return status;
}

CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId id, uint8_t enable) {
    return id < CUPTI_RUNTIME_TRACE_CBID_SIZE ? start_if(enable) : CUPTI_ERROR_INVALID_PARAMETER;
}
