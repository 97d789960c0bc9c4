#include "interposer/checks/operations.h"

#include "interposer/cache/streams.h"
#include "interposer/calls/call.h"
#include "interposer/checks/data.h"
#include "interposer/checks/probes.h"
#include "interposer/light/arguments.h"

#include <cuda.h>

/* Which words hold what, counted from 1. With no word for it, the stream is the default one. */
static const struct signature {
    uint8_t is_listed;
    uint8_t operation;
    uint8_t stream;
    uint8_t object;
    uint8_t graph;
    uint8_t flags;
    uint8_t element_bytes; /* of a memset */
} signatures[API_COUNT] = {
#define IS(name, what, ...) [API_##name] = {true, OPERATION_##what, __VA_ARGS__}
    IS(cuLaunchKernel, KERNEL, .stream = 9),
    IS(cuLaunchCooperativeKernel, KERNEL, .stream = 9),
    IS(cuLaunchKernelEx, KERNEL, 0),
    IS(cuMemcpy, COPY, 0),
    IS(cuMemcpyHtoD, COPY, 0),
    IS(cuMemcpyDtoH, COPY, 0),
    IS(cuMemcpyDtoD, COPY, 0),
    IS(cuMemcpy2D, COPY, 0),
    IS(cuMemcpy2DUnaligned, COPY, 0),
    IS(cuMemcpyAsync, COPY, .stream = 4),
    IS(cuMemcpyHtoDAsync, COPY, .stream = 4),
    IS(cuMemcpyDtoHAsync, COPY, .stream = 4),
    IS(cuMemcpyDtoDAsync, COPY, .stream = 4),
    IS(cuMemcpy2DAsync, COPY, .stream = 2),
    IS(cuMemsetD8, COPY, .element_bytes = 1),
    IS(cuMemsetD16, COPY, .element_bytes = 2),
    IS(cuMemsetD32, COPY, .element_bytes = 4),
    IS(cuMemsetD8Async, COPY, .stream = 4, .element_bytes = 1),
    IS(cuMemsetD16Async, COPY, .stream = 4, .element_bytes = 2),
    IS(cuMemsetD32Async, COPY, .stream = 4, .element_bytes = 4),
    IS(cuEventRecord, RECORD_EVENT, .stream = 2, .object = 1),
    IS(cuEventRecordWithFlags, RECORD_EVENT, .stream = 2, .object = 1, .flags = 3),
    IS(cuStreamWaitEvent, AWAIT_EVENT, .stream = 1, .object = 2, .flags = 3),
    IS(cuStreamSynchronize, SYNC_STREAM, .stream = 1),
    IS(cuStreamQuery, SYNC_STREAM, .stream = 1),
    /* The program may learn from a host function that the work before it has ended. */
    IS(cuLaunchHostFunc, SYNC_STREAM, .stream = 1),
    IS(cuStreamAddCallback, SYNC_STREAM, .stream = 1),
    IS(cuEventSynchronize, SYNC_EVENT, .object = 1),
    IS(cuEventQuery, SYNC_EVENT, .object = 1),
    IS(cuEventElapsedTime, SYNC_EVENT, .object = 3),
    IS(cuCtxWaitEvent, BARRIER, 0),
    IS(cuWaitExternalSemaphoresAsync, BARRIER, 0),
    IS(cuStreamCreate, CREATE_STREAM, .flags = 2),
    IS(cuStreamCreateWithPriority, CREATE_STREAM, .flags = 2),
    IS(cuGreenCtxStreamCreate, CREATE_STREAM, .flags = 3),
    IS(cuStreamDestroy, DESTROY_STREAM, .stream = 1),
    IS(cuStreamBeginCapture, BEGIN_CAPTURE, .stream = 1),
    IS(cuStreamBeginCaptureToGraph, BEGIN_CAPTURE, .stream = 1, .flags = 2),
    IS(cuStreamEndCapture, END_CAPTURE, .stream = 1),
    IS(cuGraphInstantiate, INSTANTIATE, .graph = 2),
    IS(cuGraphInstantiateWithFlags, INSTANTIATE, .graph = 2),
    IS(cuGraphInstantiateWithParams, INSTANTIATE, .graph = 2),
    IS(cuGraphExecUpdate, INSTANTIATE, .object = 1, .graph = 2),
    IS(cuGraphDestroy, DESTROY_GRAPH, .graph = 1),
    IS(cuGraphLaunch, LAUNCH_GRAPH, .stream = 2, .object = 1),
#undef IS
};

/* Other copies and waits count as ordering everything, and so hide a race rather than make one up.
 */
static bool is_barrier(enum api api) {
    const struct api_entry *entry = &api_entries[api];
    return entry->form == FORM_LAUNCH || entry->role == ROLE_SYNC || entry->role == ROLE_ORDER ||
           entry->role == ROLE_LOAD || entry->role == ROLE_UNLOAD ||
           (entry->role == ROLE_FREE && api != API_cuMemFreeAsync);
}

static struct copy_side side_of_2d(CUmemorytype type, const void *host, CUdeviceptr device,
                                   size_t x_bytes, size_t y, size_t pitch) {
    uint64_t base = type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device;
    return (struct copy_side){type == CU_MEMORYTYPE_ARRAY ? 0 : base + y * pitch + x_bytes, pitch};
}

/* Between two buffers on the device, even the plain forms return before they have ended. */
static bool copy_blocks(enum api api, const struct operation_record *copy) {
    if (signatures[api].stream)
        return api != API_cuMemcpyHtoDAsync && !signatures[api].element_bytes &&
               probe_pointer(copy->to.start) != POINTER_CUDA;
    return api != API_cuMemcpyDtoD && !signatures[api].element_bytes;
}

static void read_copy(enum api api, const word *words, struct operation_record *copy) {
    const CUDA_MEMCPY2D *rows = (const void *)words[0];
    uint64_t element_bytes = signatures[api].element_bytes;
    if (api == API_cuMemcpy2D || api == API_cuMemcpy2DUnaligned || api == API_cuMemcpy2DAsync) {
        copy->to = side_of_2d(rows->dstMemoryType, rows->dstHost, rows->dstDevice,
                              rows->dstXInBytes, rows->dstY, rows->dstPitch);
        copy->from = side_of_2d(rows->srcMemoryType, rows->srcHost, rows->srcDevice,
                                rows->srcXInBytes, rows->srcY, rows->srcPitch);
        copy->row_bytes = rows->WidthInBytes;
        copy->rows = rows->Height;
    } else {
        copy->row_bytes = words[2] * (element_bytes ? element_bytes : 1);
        copy->rows = 1;
        copy->to = (struct copy_side){words[0], copy->row_bytes};
        copy->from = (struct copy_side){element_bytes ? 0 : words[1], copy->row_bytes};
    }
    copy->blocks = copy_blocks(api, copy);
}

static word word_at(const word *words, uint8_t position) {
    return position ? words[position - 1] : 0;
}

static void read_operation(enum api api, const word *words, struct operation_record *record) {
    const struct signature *signature = &signatures[api];
    uint32_t flags = (uint32_t)word_at(words, signature->flags);
    record->operation = signature->is_listed ? signature->operation : OPERATION_BARRIER;
    record->stream = word_at(words, signature->stream);
    record->object = word_at(words, signature->object);
    record->graph = word_at(words, signature->graph);
    record->is_external = flags != 0;
    if (api == API_cuLaunchKernelEx)
        record->stream = (uintptr_t)((const struct launch_config *)words[0])->stream;
    if (record->operation == OPERATION_COPY)
        read_copy(api, words, record);
    if (record->operation == OPERATION_END_CAPTURE)
        record->graph = words[1] ? *(const word *)words[1] : 0;
    if (record->operation == OPERATION_INSTANTIATE && !signature->object)
        record->object = *(const word *)words[0];
    if (record->operation == OPERATION_CREATE_STREAM) {
        record->stream = *(const word *)words[0];
        record->blocks = !(flags & CU_STREAM_NON_BLOCKING);
    }
}

static void write_operation(struct traced_thread *thread, const struct entry *entry,
                            const word *words) {
    struct operation_record record = {RECORD(OPERATION, record, entry->api, 0),
                                      .stack_slot = STACK_SLOT_NONE};
    call_join(thread);
    read_operation(entry->api, words, &record);
    if (!record.stream && record.operation != OPERATION_BARRIER)
        record.stream =
            probe_default_stream(entry->api, route_resolve(&thread->routes, entry).function);
    if (thread->ring &&
        (record.operation == OPERATION_COPY || record.operation == OPERATION_DESTROY_STREAM ||
         record.operation == OPERATION_LAUNCH_GRAPH))
        record.stack_slot = call_site_frequent(&thread->sites, thread->ring, entry->caller,
                                               NO_FRAMEWORK_SITE, MOST_CALLERS_ABOVE, false);
    if (record.from.start && record.stream && record.rows == 1)
        data_check_copy(thread->ring, record.stream, record.from.start, record.row_bytes);
    record.record.time_ns = quick_clock_now_ns(&thread->clock);
    if (!spool_write(thread->ring, &record.record, sizeof record, URGENCY_FREQUENT))
        spool_count_loss(LOSS_DRIVER_CALL, 1);
}

/* What cuFFT does inside a call is that call's. */
static void note(const struct entry *entry, const word *words) {
    struct traced_thread *thread = traced_thread();
    if (!thread || thread->in_cufft || thread->in_driver || thread->in_tool)
        return;
    struct last_error saved_error = last_error_save();
    thread->in_tool = true;
    write_operation(thread, entry, words);
    thread->in_tool = false;
    last_error_restore(saved_error);
}

/* Another thread may be given the handle before these calls return. */
static bool is_noted_early(enum api api) {
    return api == API_cuStreamDestroy || api == API_cuGraphDestroy;
}

void operations_before(const struct entry *entry, const word *words) {
    if (entry->api == API_cuStreamDestroy)
        streams_note_destroyed((CUstream)words[0]);
    if (is_noted_early(entry->api))
        note(entry, words);
}

void operations_after(const struct entry *entry, const word *words) {
    if (!is_noted_early(entry->api) && (signatures[entry->api].is_listed || is_barrier(entry->api)))
        note(entry, words);
}
