#include "interposer/calls/cufft_call.h"

#include "interposer/cache/in_cufft.h"
#include "interposer/cache/settings.h"
#include "interposer/calls/abandoned_call.h"
#include "interposer/calls/captures.h"
#include "interposer/calls/device.h"
#include "interposer/checks/cufft_checks.h"
#include "interposer/checks/probes.h"
#include "interposer/process/environment.h"
#include "interposer/stacks/autograd.h"
#include "platform/own_stack.h"

#include <cufft.h>

static enum role role_of(const struct cufft_call *cufft) {
    return api_entries[cufft->call.entry->api].role;
}

static uint32_t library_id(const struct cufft_call *cufft) {
    return cufft->call.target.library ? cufft->call.target.library->id : 0;
}

static void find_plan(struct cufft_call *cufft) {
    const struct cufft_arguments *arguments = cufft->arguments;
    const struct traced_thread *thread = cufft->call.thread;
    cufft->entry =
        arguments->handle ? plan_table_find(library_id(cufft), *arguments->handle) : NULL;
    if (RARELY(thread->turn) && thread->ring && arguments->handle &&
        (!cufft->entry || cufft->entry->turn != thread->turn))
        own_stack_run(followed_plan_introduce, cufft);
    struct plan_entry *entry = cufft->entry;
    cufft->handle_state = entry ? entry->state : arguments->handle ? HANDLE_UNKNOWN : HANDLE_NONE;
    if (RARELY(entry && cufft->handle_state == HANDLE_DESTROYED)) {
        cufft->destroyed_plan = entry->plan;
        entry = NULL;
    }
    cufft->entry = entry;
    cufft->plan = entry ? entry->plan : RARELY(arguments->made) ? plan_table_next_id() : 0;
    cufft->names = entry ? entry->names : NULL;
}

static void announce_shape(void *argument) {
    struct cufft_call *cufft = argument;
    const struct shape_request *request = cufft->arguments->request;
    struct shape_record record = {.record = RECORD(SHAPE, record, 0, 0)};
    if (!shape_from_request(request, &record.shape))
        return;
    record.record.value =
        request->in_embed && request->out_embed && record.shape.transform != TRANSFORM_C2C;
    if (!spool_write(cufft->call.thread->ring, &record.record, sizeof record, URGENCY_RARE))
        spool_count_loss(LOSS_DETAIL, 1);
    if (role_of(cufft) == ROLE_PLAN)
        cufft->names = nvtx_shape(&record.shape);
}

static struct framework_site site_in_xla(const struct traced_thread *thread) {
    return RARELY(thread->xla.depth)
               ? (struct framework_site){xla_fingerprint(&thread->xla), &thread->xla}
               : NO_FRAMEWORK_SITE;
}

NOINLINE static struct framework_site site_in_autograd(struct traced_thread *thread, enum role role,
                                                       bool *has_nodes) {
    struct nodes_record nodes = {.record = RECORD(NODES, nodes, 0, 0)};
    struct framework_site site = {.key = autograd_running_node(&nodes.running)};
    if (role == ROLE_EXEC)
        autograd_new_node(&nodes.made, &thread->autograd_nodes);
    *has_nodes = (nodes.running.thread || nodes.made.thread) &&
                 spool_write(thread->ring, &nodes.record, sizeof nodes,
                             role_is_frequent_cufft(role) ? URGENCY_FREQUENT : URGENCY_RARE);
    return site;
}

static uint16_t take_site(struct cufft_call *cufft, enum role role, bool *has_nodes) {
    struct traced_thread *thread = cufft->call.thread;
    const void *caller = cufft->call.entry->caller;
    if (RARELY(!thread->ring))
        return STACK_SLOT_NONE;
    struct framework_site framework = RARELY(autograd_is_caller(caller))
                                          ? site_in_autograd(thread, role, has_nodes)
                                          : site_in_xla(thread);
    if (!role_is_frequent_cufft(role) || cufft->arguments->request)
        return call_site_whole(&thread->sites, thread->ring, caller, framework);
    bool first_run = role == ROLE_EXEC && cufft->entry && !cufft->entry->has_run;
    if (RARELY(first_run))
        cufft->entry->has_run = true;
    return call_site_frequent(&thread->sites, thread->ring, caller, framework, CUFFT_CALLERS_ABOVE,
                              first_run);
}

/* A static cuFFT calls its own public functions, and those calls must be known for its own. */
static void *pass_unseen(struct cufft_call *cufft) {
    struct traced_thread *thread = this_traced_thread;
    cufft->is_marked = thread && !thread->in_cufft;
    if (cufft->is_marked)
        thread->in_cufft = true;
    return cufft->call.target.function;
}

FLATTEN NOINLINE void *cufft_enter(struct cufft_call *cufft, const struct entry *entry,
                                   const struct cufft_arguments *arguments) {
    cufft->arguments = arguments;
    cufft->handle.is_superseded = false;
    if (RARELY(sanitize_is_on))
        cufft_checks_resolve_handle(cufft, entry);
    if (RARELY(!call_enter(&cufft->call, entry, true)))
        return pass_unseen(cufft);
    struct traced_thread *thread = cufft->call.thread;
    enum role role = role_of(cufft);
    find_plan(cufft);
    bool is_first_run = role == ROLE_EXEC && cufft->entry && !cufft->entry->has_run;
    environment_describe_cufft(thread->ring, cufft->call.target.library);
    bool has_nodes = false;
    uint16_t stack_slot = take_site(cufft, role, &has_nodes);
    struct begin_record begin = {.plan = cufft->plan,
                                 .stack_slot = stack_slot,
                                 .direction = (int8_t)arguments->direction,
                                 .handle_state = cufft->handle_state & 7,
                                 .follows_exec = thread->follows_exec,
                                 .has_nodes = has_nodes,
                                 .first = arguments->first,
                                 .second = arguments->second};
    if (arguments->request && window_is_open(thread->turn))
        own_stack_run(announce_shape, cufft);
    cufft_checks_begin(cufft, begin.stack_slot, is_first_run);
    if (arguments->request || role == ROLE_DESTROY)
        begin.may_wait = traced_thread_drain(thread);
    thread->has_cufft_copied = false;
    /* Before the real call, since another thread may be given the handle before it returns. */
    if (role == ROLE_DESTROY && cufft->entry)
        cufft->entry->state = HANDLE_DESTROYED;
    if (role == ROLE_EXEC)
        light_begin(&thread->light, thread->ring, thread->clock.last_ns);
    cufft->in_range = nvtx_push(role, cufft->names, cufft->plan);
    int64_t now_ns = call_begin(&cufft->call, &begin,
                                role_is_frequent_cufft(role) ? URGENCY_FREQUENT : URGENCY_RARE);
    if (role == ROLE_EXEC)
        traced_thread_note_execution(thread, now_ns);
    return cufft->call.target.function;
}

FLATTEN void *cufft_enter_cached(struct cufft_call *cufft, const struct entry *entry,
                                 const struct cufft_arguments *arguments) {
    struct traced_thread *thread = traced_thread();
    if (RARELY(cache_thread_in_cufft))
        abandoned_call_recover(thread, entry->caller);
    if (cache_settings.mode == CACHE_RECORDED)
        return cufft_enter(cufft, entry, arguments);
    cufft->call.thread = NULL;
    cufft->is_marked = false;
    cufft->call.target = route_resolve(thread ? &thread->routes : NULL, entry);
    return cufft->call.target.function;
}

static uint64_t work_bytes_of(const struct cufft_call *cufft, int handle) {
    const struct cufft_library *library = cufft->call.target.library;
    size_t bytes = 0;
    if (cufft->arguments->work_bytes)
        return *cufft->arguments->work_bytes;
    if (library && library->get_size && cufft->arguments->request)
        ((__typeof__(cufftGetSize) *)library->get_size)(handle, &bytes);
    return bytes;
}

COLD static void note_planned(struct cufft_call *cufft, struct end_record *end) {
    const struct cufft_arguments *arguments = cufft->arguments;
    if (arguments->made)
        cufft->entry = plan_table_add(library_id(cufft), *arguments->made, cufft->plan);
    if (arguments->made && !cufft->entry)
        spool_count_loss(LOSS_DETAIL, 1);
    else if (arguments->made)
        cufft->entry->turn = cufft->call.thread->turn;
    if (cufft->call.thread->has_cufft_copied && !captures_open)
        device_await_default_stream();
    *end = (struct end_record){.object = library_id(cufft), .device = -1};
    device_current(cufft->call.thread, end);
    if (role_of(cufft) != ROLE_PLAN || !cufft->entry)
        return;
    end->bytes = work_bytes_of(cufft, arguments->made ? *arguments->made : *arguments->handle);
    cufft->entry->names = cufft->names;
    cufft->entry->state = HANDLE_LIVE;
}

COLD static void note_failed(struct cufft_call *cufft, struct end_record *end) {
    struct traced_thread *thread = cufft->call.thread;
    enum role role = role_of(cufft);
    if (role == ROLE_DESTROY && cufft->entry)
        cufft->entry->state = cufft->handle_state;
    else if (role_is_frequent_cufft(role) && cufft->call.announced)
        call_site_whole(&thread->sites, thread->ring, cufft->call.entry->caller,
                        site_in_xla(thread));
    *end = (struct end_record){.device = -1};
    device_current(thread, end);
    probe_failure(end);
}

FLATTEN void cufft_leave(struct cufft_call *cufft, int status) {
    struct traced_thread *thread = cufft->call.thread;
    if (RARELY(!thread)) {
        if (cufft->is_marked)
            this_traced_thread->in_cufft = false;
        return;
    }
    call_returned(&cufft->call, status);
    if (thread->light.is_timing)
        light_end(&thread->light);
    if (cufft->in_range)
        nvtx_pop();
    enum role role = role_of(cufft);
    if (USUALLY(status == CUFFT_SUCCESS && !role_is_planning(role))) {
        if (RARELY(sanitize_is_on || thread->turn) && cufft->arguments) /* not from a shortcut */
            followed_plan_update(cufft, 0);
        if (RARELY(sanitize_is_on))
            cufft_checks_leave(cufft);
        else
            call_leave(&cufft->call, NULL);
        return;
    }
    struct end_record end;
    (status == CUFFT_SUCCESS ? note_planned : note_failed)(cufft, &end);
    if (status == CUFFT_SUCCESS && (sanitize_is_on || thread->turn))
        followed_plan_update(cufft, end.bytes);
    if (status == CUFFT_SUCCESS && sanitize_is_on && cufft->arguments->made)
        cufft_checks_issue_handle(cufft);
    call_leave(&cufft->call, &end);
}
