#include "recorder/order/calls.h"

#include "platform/clock.h"

#define OVERDUE_NS (100 * MILLISECOND)

/* cuFFT's modules load in well under a millisecond, and compile in tens or hundreds. An image that
 * has been loaded before seldom compiles, so a reload must take longer to count. */
#define SHORTEST_COMPILE_NS (10 * MILLISECOND)
#define SHORTEST_RECOMPILE_NS (50 * MILLISECOND)

static int64_t trace_time(const struct receivers *receivers, int64_t reading_ns) {
    return recording_time(receivers->process.recording, reading_ns);
}

static void end_innermost(struct receivers *receivers, struct caller *caller, int64_t time_ns) {
    struct call *call = &caller->open[--caller->depth];
    call->time.end_ns = most(time_ns, call->time.start_ns);
    dispatch(receivers, &(struct event){.type = EVENT_CALL_END, .call = call});
}

static void take_begin(struct receivers *receivers, struct caller *caller,
                       const struct begin_record *begin) {
    enum role role =
        begin->record.value < API_COUNT ? api_entries[begin->record.value].role : ROLE_UNRECORDED;
    if (role >= ROLE_JIT) {
        process_count_loss(&receivers->process, LOSS_DAMAGED);
        return;
    }
    int64_t time_ns = trace_time(receivers, begin->record.time_ns);
    /* A call that left by longjmp or an exception has no end. */
    while (caller->depth &&
           (role_is_cufft(role) || !role_is_cufft(caller->open[caller->depth - 1].role)))
        end_innermost(receivers, caller, time_ns);
    struct call *call = &caller->open[caller->depth];
    *call = (struct call){.api = (enum api)begin->record.value,
                          .role = role,
                          .time = {time_ns, time_ns},
                          .status = NONE,
                          .ring = caller->ring,
                          .tid = caller->tid,
                          .depth = caller->depth++,
                          .plan_key = role_is_cufft(role) ? begin->plan : 0,
                          .walk_ns = caller->walk_ns,
                          .begin = *begin,
                          .end.device = -1,
                          .stream = NONE};
    caller->walk_ns = 0;
    if (role == ROLE_SYNC && begin->second)
        call->frame_lead_ns = most(1, time_ns - trace_time(receivers, (int64_t)begin->second));
    dispatch(receivers, &(struct event){.type = EVENT_CALL_BEGIN, .call = call});
}

/* A load also waits for the GPU, so it takes all the GPU's times to tell. */
static bool seems_to_compile(const struct process *process, const struct call *call) {
    return call->role == ROLE_LOAD && call->within.id && process->is_fully_traced &&
           !process->has_unseen_work && !process->has_jit_records &&
           length_ns(call->time) - call->gpu_busy_ns >=
               (call->is_reload ? SHORTEST_RECOMPILE_NS : SHORTEST_COMPILE_NS);
}

static void take_end(struct receivers *receivers, struct caller *caller,
                     const struct record *record) {
    if (!caller->depth)
        return;
    struct call *call = &caller->open[caller->depth - 1];
    if (record->bytes >= sizeof call->end)
        call->end = *(const struct end_record *)record;
    call->status = (int32_t)record->value;
    end_innermost(receivers, caller, trace_time(receivers, record->time_ns));
    if (seems_to_compile(&receivers->process, call))
        span_dispatch(receivers, SPAN_JIT_COMPILE,
                      (struct interval){call->time.start_ns + call->gpu_busy_ns, call->time.end_ns},
                      call->tid);
    if (call_succeeded(call) &&
        (call->api == API_cuCtxSynchronize ||
         (call->within.id && (call->role == ROLE_LOAD || call->role == ROLE_UNLOAD))))
        receivers->process.has_unseen_work = false; /* these wait for all work */
}

void span_dispatch(struct receivers *receivers, enum api span, struct interval time, uint32_t tid) {
    struct call call = {
        .api = span, .role = api_entries[span].role, .time = time, .tid = tid, .stream = NONE};
    dispatch(receivers, &(struct event){.type = EVENT_SPAN, .call = &call});
}

static void take_span(struct receivers *receivers, const struct caller *caller,
                      const struct span_record *span) {
    struct interval time = {trace_time(receivers, span->record.time_ns),
                            trace_time(receivers, span->end_ns)};
    if (api_is_span(span->record.value))
        span_dispatch(receivers, (enum api)span->record.value, time, caller->tid);
}

void caller_end_thread(struct receivers *receivers, struct caller *caller) {
    while (caller->depth)
        end_innermost(receivers, caller, receivers->process.row->end_ns);
    if (caller->has_thread)
        dispatch(receivers, &(struct event){.type = EVENT_THREAD_END, .ring = caller->ring});
}

void caller_report_overdue(struct receivers *receivers, struct caller *caller) {
    int64_t time_ns = receivers->process.row->end_ns;
    for (struct call *call = caller->open; call < caller->open + caller->depth; call++)
        if (time_ns - call->time.start_ns >= OVERDUE_NS) {
            call->time.end_ns = time_ns;
            dispatch(receivers, &(struct event){.type = EVENT_CALL_OVERDUE, .call = call});
        }
}

void caller_take(struct receivers *receivers, struct caller *caller, const struct record *record) {
    /* The records that are events as they are. */
    static const enum event_type events[RECORD_TYPE_COUNT] = {
        [RECORD_THREAD] = EVENT_THREAD_BEGIN,
        [RECORD_SETTING] = EVENT_SETTING,
        [RECORD_GPU_SOURCE] = EVENT_GPU_SOURCE,
        [RECORD_DEVICE] = EVENT_DEVICE,
        [RECORD_LIBRARY] = EVENT_LIBRARY,
        [RECORD_STACK] = EVENT_STACK,
        [RECORD_SHAPE] = EVENT_SHAPE,
        [RECORD_PHASE_BEGIN] = EVENT_PHASE,
        [RECORD_PHASE_END] = EVENT_PHASE,
        [RECORD_CAPTURED] = EVENT_CAPTURED,
        [RECORD_FACT] = EVENT_FACT,
        [RECORD_OPERATION] = EVENT_OPERATION,
        [RECORD_EARLIER_PLAN] = EVENT_EARLIER_PLAN,
        [RECORD_NODES] = EVENT_NODES,
    };
    if (record->type == RECORD_THREAD) {
        caller_end_thread(receivers, caller);
        caller->has_thread = true;
        caller->tid = record->value;
    }
    if (record->type == RECORD_STACK)
        caller->walk_ns =
            most(0, least(((const struct stack_record *)record)->walk_ns, MILLISECOND));
    /* A call may have begun during an earlier recording of the process. */
    if (!caller->has_thread && record->type == RECORD_END)
        return;
    if (!caller->has_thread ||
        (record->type == RECORD_GPU_SOURCE && record->value >= GPU_SOURCE_COUNT))
        process_count_loss(&receivers->process, LOSS_DAMAGED);
    else if (record->type == RECORD_BEGIN)
        take_begin(receivers, caller, (const void *)record);
    else if (record->type == RECORD_END)
        take_end(receivers, caller, record);
    else if (record->type == RECORD_SPAN)
        take_span(receivers, caller, (const void *)record);
    else if (events[record->type])
        dispatch(
            receivers,
            &(struct event){.type = events[record->type], .ring = caller->ring, .record = record});
}
