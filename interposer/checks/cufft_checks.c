#include "interposer/checks/cufft_checks.h"

#include "interposer/calls/cufft_call.h"
#include "interposer/checks/handles.h"
#include "interposer/checks/probes.h"
#include "platform/clock.h"
#include "platform/last_error.h"
#include "platform/own_stack.h"
#include "spool/writer.h"

#include <string.h>

atomic_bool sanitize_is_on;

void cufft_checks_resolve_handle(struct cufft_call *cufft, const struct entry *entry) {
    const struct cufft_arguments *arguments = cufft->arguments;
    struct traced_thread *thread = traced_thread();
    const struct cufft_library *library =
        route_resolve(thread ? &thread->routes : NULL, entry).library;
    cufft->handle = (struct handle_meaning){0};
    if (!arguments->handle || !library)
        return;
    cufft->handle = handles_resolve(library->id, *arguments->handle);
    if (arguments->handle_word && cufft->handle.real != *arguments->handle)
        *arguments->handle_word = (word)cufft->handle.real;
    *arguments->handle = cufft->handle.real;
}

/* A function that is not wrapped would be given the count too, and so would a call that comes after
 * the checks have ended. */
void cufft_checks_issue_handle(struct cufft_call *cufft) {
    const struct cufft_library *library = cufft->call.target.library;
    int *made = cufft->arguments->made;
    if (library && library->is_wrapped_whole && !plans_outlast_recordings)
        *made = handles_issue(library->id, *made, cufft->plan);
}

static void note_stale_handle(const struct cufft_call *cufft) {
    struct ring *ring = cufft->call.thread->ring;
    if (sanitize_is_on && cufft->handle.is_superseded)
        checks_write_fact(ring, FACT_STALE_HANDLE, cufft->handle.plan,
                          cufft->handle_state != HANDLE_DESTROYED);
    else if (cufft->handle_state == HANDLE_DESTROYED)
        checks_write_fact(ring, FACT_STALE_HANDLE, cufft->destroyed_plan, false);
}

/* The time is fftscope's own, its waits for the GPU too. A check that reads nothing is too short
 * to be worth a record. */
static void note_time_since(struct traced_thread *thread, int64_t start_ns) {
    if (clock_now_ns() - start_ns < 20 * MICROSECOND)
        return;
    struct last_error saved_error = last_error_save();
    bool was_in_tool = thread->in_tool;
    thread->in_tool = true;
    spool_write_span(thread->ring, SPAN_TOOL_DATA, start_ns);
    thread->in_tool = was_in_tool;
    last_error_restore(saved_error);
}

void cufft_checks_begin(struct cufft_call *cufft, uint16_t stack_slot, bool is_first_run) {
    const struct cufft_arguments *arguments = cufft->arguments;
    struct traced_thread *thread = cufft->call.thread;
    enum api api = cufft->call.entry->api;
    bool is_exec = api_runs_on_pointers(api);
    thread->data_check.is_due = false;
    thread->data_check.surveyed = NULL;
    if (!thread->ring)
        return;
    note_stale_handle(cufft);
    if (!cufft->entry || !(is_exec || api == API_cufftSetWorkArea))
        return;
    if (sanitize_is_on || is_first_run || !cufft->entry->has_run)
        checks_write_fact(thread->ring, FACT_POINTERS, probe_pointer(arguments->first),
                          probe_pointer(arguments->second));
    const struct followed_plan *plan = sanitize_is_on ? cufft->entry->followed : NULL;
    if (!is_exec || !plan || !plan->has_shape || plan->hides_buffers ||
        !api_fits_shape(api, &plan->shape))
        return;
    thread->data_check = (struct data_check){
        thread->ring, plan, cufft->plan, stack_slot, arguments->first, .output = arguments->second};
    int64_t start_ns = clock_now_ns();
    own_stack_run(data_check_before, &thread->data_check);
    note_time_since(thread, start_ns);
}

void cufft_checks_leave(struct cufft_call *cufft) {
    struct traced_thread *thread = cufft->call.thread;
    bool reads = thread->data_check.is_due || thread->data_check.surveyed;
    int64_t start_ns = reads ? clock_now_ns() : 0;
    if (reads)
        own_stack_run(data_check_after, &thread->data_check);
    /* The facts belong inside the call's records, and the time after them. */
    call_leave(&cufft->call, NULL);
    if (reads)
        note_time_since(thread, start_ns);
}
