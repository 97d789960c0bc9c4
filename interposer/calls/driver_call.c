#include "interposer/calls/driver_call.h"

#include "cupti/sharing.h"
#include "cupti/tracing.h"
#include "interposer/cache/cache.h"
#include "interposer/cache/streams.h"
#include "interposer/calls/call.h"
#include "interposer/calls/captures.h"
#include "interposer/calls/device.h"
#include "interposer/calls/module_image.h"
#include "interposer/checks/checks.h"
#include "interposer/checks/operations.h"
#include "interposer/window/triggers.h"
#include "platform/clock.h"
#include "platform/own_stack.h"

#include <cuda.h>

/* Before CUDA 3.2, sizes and addresses were 32 bits wide. */
enum { FIRST_WIDE_VERSION = 3020 };

static int pass_on(const struct driver_request *request) {
    return cache_settings.mode == CACHE_OFF ? driver_request_pass(request)
                                            : cache_driver_call(request);
}

static void wrap_looked_up(const char *name, void **function, int cuda_version) {
    const struct hook *hook = name && function ? hook_for_driver_name(name) : NULL;
    if (hook && (cuda_version >= FIRST_WIDE_VERSION || api_entries[hook->api].role != ROLE_ALLOC))
        *function = hook_wrap(hook, *function);
}

static void note_launch(struct traced_thread *thread) {
    if (thread->in_cufft)
        return;
    light_begin(&thread->light, thread->ring, thread->clock.last_ns);
    if (!thread->frame_launches++)
        thread->frame_start_ns = quick_clock_now_ns(&thread->clock);
    thread->follows_exec = false;
}

/* The timing of an execution ends with the execution. */
static int pass_on_launch(struct traced_thread *thread, const struct driver_request *request) {
    if (!thread->light.is_timing)
        return pass_on(request);
    int status = light_launch(&thread->light, request, pass_on);
    if (!thread->in_cufft)
        light_end(&thread->light);
    return status;
}

struct hand_over {
    const void *their_function;
    bool may_share;
    int status;
};

static void hand_over_cupti(void *argument) {
    struct hand_over *hand_over = argument;
    struct traced_thread *thread = this_traced_thread;
    thread->in_tool = true;
    if (gpu_tracing_is_on())
        call_join(thread);
    hand_over->may_share =
        gpu_tracing_hand_over(thread->ring, hand_over->their_function, hand_over->may_share);
    thread->in_tool = false;
}

static void share_cupti(void *argument) {
    const struct hand_over *hand_over = argument;
    struct traced_thread *thread = this_traced_thread;
    thread->in_tool = true;
    gpu_tracing_share(thread->ring, hand_over->their_function, hand_over->status == CUPTI_SUCCESS);
    thread->in_tool = false;
}

/* A profiler that shares CUPTI may finalise it from a callback, inside a call of the driver. */
static int profiler_call(const struct traced_thread *thread, const struct driver_request *request) {
    enum api api = request->entry->api;
    bool is_invited = gpu_tracing_is_invited();
    if (!thread || thread->in_tool ||
        (thread->in_driver && !(is_invited && api == API_cuptiFinalize)) ||
        (api == API_cuptiActivitySetAttribute_v2 &&
         !(is_invited && sharing_hinders_attribute((uint32_t)request->words[1]))))
        return pass_on(request);
    struct hand_over hand_over = {
        request->function, .may_share = api == API_cuptiSubscribe_v2 &&
                                        sharing_is_allowed_by((const void *)request->words[3])};
    own_stack_run(hand_over_cupti, &hand_over);
    hand_over.status = pass_on(request);
    if (hand_over.may_share)
        own_stack_run(share_cupti, &hand_over);
    return hand_over.status;
}

static void watch_page_faults(void *unused) {
    (void)unused;
    gpu_tracing_watch_page_faults();
}

static int unrecorded_call(const struct entry *entry, const word *words) {
    enum driver_form form = api_entries[entry->api].form;
    struct traced_thread *thread = form == FORM_LOOKUP ? NULL : traced_thread();
    void *function = route_resolve(thread ? &thread->routes : NULL, entry).function;
    const struct driver_request request = {entry, function, words};
    bool seen = thread && !thread->in_tool && !thread->in_driver;
    if (form == FORM_PROFILER)
        return profiler_call(thread, &request);
    if (seen && form == FORM_LAUNCH) {
        note_launch(thread);
        thread->has_cufft_copied |= entry->api == API_cuMemcpyHtoD && thread->in_cufft;
        int status = pass_on_launch(thread, &request);
        if (RARELY(captures_open) && thread->in_cufft && status == CUDA_SUCCESS)
            captures_note_launch(thread, entry->api, function, words);
        return status;
    }
    int status = pass_on(&request);
    if (form == FORM_LOOKUP && status == CUDA_SUCCESS)
        wrap_looked_up((const char *)words[0], (void **)words[1], (int)words[2]);
    return status;
}

static void read_arguments(enum driver_form form, const word *words, struct begin_record *begin) {
    switch (form) {
    case FORM_OBJECT:
    case FORM_POLL:
        begin->first = words[0];
        break;
    case FORM_RANGE:
    case FORM_OBJECT_STREAM:
        begin->first = words[0];
        begin->second = words[1];
        break;
    case FORM_STREAM_OBJECT:
        begin->first = words[1];
        begin->second = words[0];
        break;
    case FORM_STREAM:
    case FORM_HOST_WAIT:
        begin->second = words[0];
        break;
    default:
        break;
    }
}

/* A synchronise inside cuFFT is cuFFT's own business, and ends no frame. */
static void end_frame(struct traced_thread *thread, struct begin_record *begin) {
    begin->first |= begin->second;
    begin->second = 0;
    if (thread->in_cufft || !thread->frame_launches)
        return;
    begin->plan = thread->frame_launches;
    begin->second = (uint64_t)thread->frame_start_ns;
    thread->frame_launches = thread->awaited_launches = 0;
    thread->follows_exec = false;
}

static bool is_frequent(enum role role) {
    return role != ROLE_INIT && role != ROLE_LOAD && role != ROLE_UNLOAD && role != ROLE_CONTEXT;
}

/* Inside a cuFFT call the site is that call's. Events are too many, and too dull, to have one. */
static uint16_t take_site(struct call *call, enum role role) {
    struct traced_thread *thread = call->thread;
    if (!thread->ring || thread->in_cufft || role == ROLE_EVENT || role == ROLE_ORDER)
        return STACK_SLOT_NONE;
    if (!is_frequent(role))
        return call_site_whole(&thread->sites, thread->ring, call->entry->caller,
                               NO_FRAMEWORK_SITE);
    return call_site_frequent(&thread->sites, thread->ring, call->entry->caller, NO_FRAMEWORK_SITE,
                              MOST_CALLERS_ABOVE, false);
}

/* Returns whether there is more to tell than the status. */
static bool read_results(struct call *call, const word *words, struct end_record *end) {
    enum api api = call->entry->api;
    enum driver_form form = api_entries[api].form;
    if (form == FORM_END_CONTEXT)
        device_context_ended();
    if (form == FORM_IMAGE)
        module_image_identify((const void *)words[1], &end->hash, &end->bytes);
    else if (form == FORM_FILE)
        module_file_identify((const char *)words[1], &end->hash, &end->bytes);
    else if (form == FORM_BYTES)
        end->bytes = words[1];
    else if (form == FORM_PITCH)
        end->bytes = *(const size_t *)words[1] * words[3];
    else
        return false;
    end->object = words[0] ? *(const uint64_t *)words[0] : 0;
    device_current(call->thread, end);
    if (api == API_cuLibraryLoadData || api == API_cuLibraryLoadFromFile)
        end->context = 0; /* a library serves them all */
    if (api == API_cuMemAllocManaged)
        own_stack_run(watch_page_faults, NULL);
    return true;
}

/* Queries that find the GPU busy, with nothing launched or recorded between them, are one wait with
 * the query that finds it done. Returns when that began, or 0 if no wait is over. Allocators ask
 * after old events in passing, so an event that is done at once ends none. */
static int64_t end_of_polling(struct traced_thread *thread, enum api api, int status) {
    if (thread->polling.last_ns != thread->clock.last_ns ||
        thread->polling.launches != thread->frame_launches)
        thread->polling.start_ns = 0;
    int64_t start_ns = thread->polling.start_ns;
    if (status == CUDA_SUCCESS) {
        thread->polling.start_ns = 0;
        return start_ns || api == API_cuEventQuery ? start_ns : quick_clock_now_ns(&thread->clock);
    }
    if (status == CUDA_ERROR_NOT_READY && !start_ns) {
        thread->polling.start_ns = thread->polling.last_ns = quick_clock_now_ns(&thread->clock);
        thread->polling.launches = thread->frame_launches;
    }
    return 0;
}

static int poll_call(const struct entry *entry, const word *words) {
    int status = unrecorded_call(entry, words);
    struct traced_thread *thread = this_traced_thread;
    if (!thread || !thread->frame_launches || thread->in_cufft || thread->in_tool)
        return status;
    struct begin_record begin = {.record.time_ns = end_of_polling(thread, entry->api, status),
                                 .first = words[0]};
    struct call call;
    if (!begin.record.time_ns || !call_enter(&call, entry, false))
        return status;
    end_frame(thread, &begin);
    begin.stack_slot = take_site(&call, ROLE_SYNC);
    call_begin(&call, &begin, URGENCY_FREQUENT);
    call_returned(&call, status);
    if (thread->light.has_uncollected)
        light_collect(&thread->light);
    call_leave(&call, NULL);
    return status;
}

static int make_call(const struct entry *entry, const word *words) {
    const struct api_entry *api = &api_entries[entry->api];
    if (api->role == ROLE_UNRECORDED || cache_settings.mode == CACHE_ALONE)
        return unrecorded_call(entry, words);
    if (api->form == FORM_POLL)
        return poll_call(entry, words);
    struct call call;
    bool is_recorded = call_enter(&call, entry, false);
    const struct driver_request request = {entry, call.target.function, words};
    if (!is_recorded)
        return pass_on(&request);

    struct begin_record begin = {0};
    read_arguments(api->form, words, &begin);
    if (api->form == FORM_LAUNCH)
        note_launch(call.thread);
    if (api_asks_for_callback(entry->api))
        begin.plan = (uint32_t)(clock_thread_ns() / MICROSECOND);
    if (api->role == ROLE_SYNC)
        end_frame(call.thread, &begin);
    if (!call.thread->in_cufft && (api->role == ROLE_LOAD || entry->api == API_cuMemFree))
        begin.may_wait = call.thread->frame_launches != 0;
    if (entry->api == API_cuDevicePrimaryCtxRetain)
        device_announce(call.thread, (int)words[1]);
    begin.stack_slot = take_site(&call, api->role);
    call_begin(&call, &begin, is_frequent(api->role) ? URGENCY_FREQUENT : URGENCY_RARE);

    int status =
        api->form == FORM_LAUNCH ? pass_on_launch(call.thread, &request) : pass_on(&request);

    call_returned(&call, status);
    struct end_record end = {.device = -1};
    bool in_full = status == CUDA_SUCCESS && read_results(&call, words, &end);
    if (status != CUDA_SUCCESS && api->role == ROLE_ALLOC) {
        end.bytes = api->form == FORM_PITCH ? words[2] * words[3] : words[1];
        in_full = true;
    }
    if (api->role == ROLE_ORDER)
        captures_count(entry->api, status);
    struct traced_thread *thread = call.thread;
    if (thread->light.has_uncollected && (api->role == ROLE_SYNC || api->role == ROLE_FREE))
        light_collect(&thread->light);
    call_leave(&call, in_full ? &end : NULL);
    if (status == CUDA_SUCCESS && !is_frequent(api->role))
        device_note_driver(call.target.function);
    if (status == CUDA_SUCCESS && thread->ring &&
        (!is_frequent(api->role) || entry->api == API_cuStreamEndCapture))
        device_start_tracing(thread);
    return status;
}

/* It keeps up only what a later recording, or the checks of its data, must know. */
static int pass_outside_window(struct traced_thread *thread, const struct entry *entry,
                               const word *words) {
    const struct api_entry *api = &api_entries[entry->api];
    void *function = route_resolve(&thread->routes, entry).function;
    bool seen = !thread->in_tool && !thread->in_driver;
    if (api->form == FORM_PROFILER)
        return profiler_call(thread, &(const struct driver_request){entry, function, words});
    if (sanitize_is_on && entry->api == API_cuStreamDestroy)
        streams_note_destroyed((CUstream)words[0]);
    int status = pass_on(&(const struct driver_request){entry, function, words});
    if (!seen || status != CUDA_SUCCESS)
        return status;
    if (api->role == ROLE_ORDER)
        captures_count(entry->api, status);
    if (entry->api >= API_cuGraphInstantiate && entry->api <= API_cuGraphInstantiateWithParams)
        gpu_tracing_note_earlier_graphs();
    if (api->form == FORM_END_CONTEXT)
        device_context_ended();
    if (!is_frequent(api->role))
        device_note_driver(function);
    return status;
}

/* The window's own GPU work may begin with a launch, which is no recorded call. */
NOINLINE static bool is_outside_window(struct traced_thread *thread, enum api api) {
    if (!traced_thread_is_in_window(thread))
        return true;
    if (!thread->joined && api_entries[api].form == FORM_LAUNCH)
        call_join_now();
    return false;
}

static int mark_capture_range(const struct entry *entry, const word *words) {
    if (entry->api == API_cuProfilerStop)
        triggers_end_range(CAPTURE_PROFILER_CALLS);
    int status = unrecorded_call(entry, words);
    if (entry->api == API_cuProfilerStart && triggers_begin_range(CAPTURE_PROFILER_CALLS, NULL))
        call_join_now();
    return status;
}

int driver_call(const struct entry *entry, const word *words) {
    if (RARELY(window_turn_now()) && api_entries[entry->api].form != FORM_LOOKUP) {
        if (api_entries[entry->api].form == FORM_CAPTURE_RANGE)
            return mark_capture_range(entry, words);
        struct traced_thread *thread = traced_thread();
        if (thread && is_outside_window(thread, entry->api))
            return pass_outside_window(thread, entry, words);
    }
    if (USUALLY(!sanitize_is_on))
        return make_call(entry, words);
    operations_before(entry, words);
    int status = make_call(entry, words);
    if (status == CUDA_SUCCESS)
        operations_after(entry, words);
    return status;
}
