#include "interposer/calls/call.h"

#include "base/compiler.h"
#include "interposer/calls/abandoned_call.h"
#include "interposer/calls/device.h"
#include "interposer/nvtx/ranges.h"
#include "interposer/process/attach.h"
#include "interposer/process/environment.h"
#include "platform/clock.h"
#include "platform/last_error.h"
#include "platform/own_stack.h"

static void join(void *argument) {
    struct traced_thread *thread = argument;
    int64_t start_ns = clock_now_ns();
    if (attach_to_recorder())
        thread->ring = spool_claim_ring();
    if (thread->ring) {
        environment_describe_process(thread->ring);
        quick_clock_prepare();
    }
    nvtx_start();
    if (thread->ring)
        spool_write_span(thread->ring, SPAN_TOOL_START, start_ns);
    thread->joined = true;
    if (thread->ring)
        device_start_tracing(thread);
}

COLD void call_join(struct traced_thread *thread) {
    if (!thread->joined && window_is_open(thread->turn))
        own_stack_run(join, thread);
}

COLD void call_join_now(void) {
    struct traced_thread *thread = traced_thread();
    if (!thread || thread->in_tool || !traced_thread_is_in_window(thread))
        return;
    thread->in_tool = true;
    call_join(thread);
    thread->in_tool = false;
}

static bool *family_flag(struct call *call) {
    return call->is_cufft ? &call->thread->in_cufft : &call->thread->in_driver;
}

/* It may be the process's first call, which has no spool yet to be counted in. */
static void count_unseen(void *call) {
    if (!window_is_open(window_turn))
        return;
    attach_to_recorder();
    spool_count_loss(((struct call *)call)->is_cufft ? LOSS_CUFFT_CALL : LOSS_DRIVER_CALL, 1);
}

static bool is_nested(const struct traced_thread *thread, bool is_cufft) {
    return thread->in_tool || thread->in_driver || (is_cufft && thread->in_cufft);
}

/* Outside the window only what makes or changes a plan is followed. driver_call.c asks for itself.
 */
static bool is_left_out(struct traced_thread *thread, const struct entry *entry) {
    return RARELY(!traced_thread_is_in_window(thread)) &&
           (api_entries[entry->api].role == ROLE_EXEC ||
            api_entries[entry->api].role == ROLE_QUERY);
}

bool call_enter(struct call *call, const struct entry *entry, bool is_cufft) {
    struct traced_thread *thread = traced_thread();
    call->is_cufft = is_cufft;
    call->thread = thread;
    call->entry = entry;
    call->target = route_resolve(thread ? &thread->routes : NULL, entry);
    if (!thread)
        own_stack_run(count_unseen, call);
    /* Our own work makes driver calls by the thousand, and those need no check. */
    else if (RARELY(is_nested(thread, is_cufft)) && (is_cufft || thread->in_driver))
        abandoned_call_recover(thread, entry->caller);
    if (RARELY(!thread || !call->target.function || is_nested(thread, is_cufft)) ||
        (is_cufft && is_left_out(thread, entry))) {
        call->thread = NULL;
        return false;
    }
    call->saved_error = last_error_save();
    *family_flag(call) = true;
    thread->in_tool = true;
    if (!thread->joined)
        call_join(thread);
    return true;
}

COLD static bool write_begin(struct call *call, const struct begin_record *begin,
                             enum urgency urgency) {
    bool is_written = spool_write(call->thread->ring, &begin->record, sizeof *begin, urgency);
    if (!is_written && window_is_open(call->thread->turn))
        spool_count_loss(call->is_cufft ? LOSS_CUFFT_CALL : LOSS_DRIVER_CALL, 1);
    return is_written;
}

/* By value, so that the usual way never has the record in memory. */
COLD static void write_end(struct ring *ring, struct record end) {
    spool_write(ring, &end, sizeof end, URGENCY_END);
}

int64_t call_begin(struct call *call, const struct begin_record *facts, enum urgency urgency) {
    struct traced_thread *thread = call->thread;
    nvtx_keep_clock();
    phases_catch_up(thread);
    struct begin_record aside;
    struct begin_record *reserved = spool_reserve(thread->ring, sizeof aside, urgency);
    struct begin_record *begin = reserved ? reserved : &aside;
    /* Field by field: see ring_reserve. */
    *begin = (struct begin_record){.record = RECORD(BEGIN, aside, call->entry->api, 0),
                                   .plan = facts->plan,
                                   .stack_slot = facts->stack_slot,
                                   .direction = facts->direction,
                                   .handle_state = facts->handle_state,
                                   .follows_exec = facts->follows_exec,
                                   .may_wait = facts->may_wait,
                                   .has_nodes = facts->has_nodes,
                                   .first = facts->first,
                                   .second = facts->second};
    int64_t now_ns = begin->record.time_ns =
        RARELY(facts->record.time_ns) ? facts->record.time_ns : quick_clock_now_ns(&thread->clock);
    if (reserved)
        ring_publish(thread->ring, sizeof aside);
    call->announced = reserved || write_begin(call, &aside, urgency);
    thread->in_tool = false;
    last_error_restore(call->saved_error);
    return now_ns;
}

void call_returned(struct call *call, int status) {
    call->saved_error = last_error_save();
    call->end_ns = quick_clock_now_ns(&call->thread->clock);
    call->status = status;
    call->thread->in_tool = true;
}

void call_leave(struct call *call, struct end_record *in_full) {
    struct traced_thread *thread = call->thread;
    struct record end = RECORD(END, end, call->status, call->end_ns);
    struct record *reserved = spool_reserve(thread->ring, sizeof end, URGENCY_END);
    if (RARELY(in_full) && call->announced) {
        in_full->record = RECORD(END, *in_full, call->status, call->end_ns);
        spool_write(thread->ring, &in_full->record, sizeof *in_full, URGENCY_END);
    } else if (USUALLY(call->announced && reserved)) {
        *reserved = end;
        ring_publish(thread->ring, sizeof end);
    } else if (call->announced) {
        write_end(thread->ring, end);
    }
    thread->in_tool = false;
    *family_flag(call) = false;
    last_error_restore(call->saved_error);
}
