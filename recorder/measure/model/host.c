/* What each call does to its thread's clocks. */
#include "recorder/measure/model/parts.h"

#include "platform/clock.h"
#include "recorder/state/plans.h"

#define JUST_BEFORE_NS (100 * MICROSECOND)

#define IN(scenario) (1U << (scenario))

/* A call that may wait for the GPU, or that some scenario does without. */
struct effect {
    enum { WAITS_FOR_NOTHING, WAITS_FOR_OWN_WORK, WAITS_FOR_ALL_WORK } wait;
    unsigned without_work; /* the scenarios in which it takes no time of its own */
    unsigned without_wait;
    enum piece piece; /* that it counts for, or PIECE_COUNT */
};

static struct effect removed_in(enum scenario scenario, bool waits, enum piece piece) {
    return (struct effect){waits ? WAITS_FOR_ALL_WORK : WAITS_FOR_NOTHING, IN(scenario),
                           IN(scenario), piece};
}

static struct effect effect_of(const struct model *model, const struct call *call) {
    enum role role = call->role;
    if ((role_is_planning(role) || role == ROLE_DESTROY) && model->planned_ns)
        return (struct effect){
            role == ROLE_CREATE ? WAITS_FOR_NOTHING : WAITS_FOR_ALL_WORK,
            IN(NO_PLANNING) | IN(NO_PLANNING_WORK) |
                (call->time.start_ns < model->planned_ns ? IN(NO_FIRST_PLAN) : 0),
            IN(NO_PLANNING) | IN(NO_PLANNING_WAIT), PIECE_PLANNING};
    if (role == ROLE_PLAN || role == ROLE_CREATE)
        return (struct effect){role == ROLE_CREATE ? WAITS_FOR_NOTHING : WAITS_FOR_ALL_WORK,
                               IN(NO_FIRST_PLAN), .piece = PIECE_FIRST_PLAN};
    if (call_is_size_query(call) && model->planned_ns)
        return removed_in(NO_SIZE_QUERIES, true, PIECE_SIZE_QUERY);
    if ((role == ROLE_LOAD && call->is_reload) || role == ROLE_UNLOAD)
        return removed_in(NO_RELOADS, true, role == ROLE_LOAD ? PIECE_RELOAD : PIECE_COUNT);
    if (call->api == API_cuMemAlloc || call->api == API_cuMemFree ||
        api_manages_virtual_memory(call->api))
        return removed_in(NO_ALLOCATIONS, call->api == API_cuMemFree,
                          role == ROLE_ALLOC ? PIECE_ALLOCATION : PIECE_COUNT);
    bool drains = call->api == API_cuCtxSynchronize || call->api == API_cuMemFreeHost ||
                  role == ROLE_LOAD || call_is_size_query(call);
    return (struct effect){drains              ? WAITS_FOR_ALL_WORK
                           : role == ROLE_SYNC ? WAITS_FOR_OWN_WORK
                                               : WAITS_FOR_NOTHING,
                           .piece = PIECE_COUNT};
}

/* NULL if it did not wait. One thread may also wait for work that another has launched. */
static const struct moment *awaited_by(const struct model *model, const struct host *host,
                                       const struct call *call, struct effect effect) {
    if (effect.wait == WAITS_FOR_NOTHING)
        return NULL;
    if (effect.wait == WAITS_FOR_OWN_WORK)
        return host->done.recorded_ns > call->time.start_ns ||
                       (host->is_worker && model->done.recorded_ns <= call->time.start_ns)
                   ? &host->done
                   : &model->done;
    /* Work that was launched before the call and outlasts it shows that it made no wait. */
    return model->running_count && call->gpu_busy_ns == length_ns(call->time) ? NULL : &model->done;
}

static void replay(struct host *host, const struct call *call, struct effect effect,
                   const struct moment *awaited) {
    struct moment start = host_moment(host, call->time.start_ns);
    struct moment end = {.recorded_ns = call->time.end_ns};
    int64_t free_ns = most(call->time.start_ns, awaited ? awaited->recorded_ns : 0);
    double work_ns = (double)most(0, call->time.end_ns - free_ns - host->tool_ns);
    /* While the GPU was idle, it waited for something else, such as another thread's lock. */
    double held_ns = (double)most(0, free_ns - call->time.start_ns - call->gpu_busy_ns);
    FOR_SCENARIOS (s) {
        bool waits = awaited && !(effect.without_wait & IN(s));
        end.at.ns[s] = (waits ? later(start.at.ns[s], awaited->at.ns[s]) : start.at.ns[s]) +
                       (effect.without_work & IN(s) ? 0 : work_ns + (waits ? 0 : held_ns));
    }
    if (call->role == ROLE_SYNC && api_entries[call->api].form != FORM_LAUNCH) {
        host->sync_ns = end.at.ns[NO_ALLOCATIONS] - start.at.ns[NO_ALLOCATIONS];
        host->synced_ns = end.recorded_ns;
    }
    host_move_to(host, &end, end.recorded_ns);
}

static void claim(struct model *model, const struct host *host, const struct call *call,
                  enum piece piece) {
    int64_t all_ns = most(0, length_ns(call->time) - host->tool_ns);
    int64_t time_ns = most(0, all_ns - call->gpu_busy_ns);
    /* cufftCreate comes before the stack that its plan will go by. */
    if (piece == PIECE_COUNT || call->role == ROLE_CREATE)
        return;
    bool is_of_plan = call->plan && (piece == PIECE_PLANNING || piece == PIECE_FIRST_PLAN);
    savings_claim(&model->savings, model->process,
                  (struct claim){piece, is_of_plan ? call->plan->stack_id : call->stack_id,
                                 call->shape_id, time_ns, all_ns - time_ns,
                                 call->begin.may_wait ? 0 : time_ns});
}

/* An execution whose input lies as far past the last one's as that did past the one before. */
static void follow_loop(struct model *model, struct host *host, const struct call *call) {
    uint64_t step = call->begin.first - host->last_exec.in;
    bool in_loop = call->plan && call->begin.follows_exec && (int64_t)step > 0 &&
                   call->plan_key == host->last_exec.plan_key && step == host->last_exec.step;
    int64_t period_ns = most(0, call->time.start_ns - host->last_exec.start_ns);
    host->last_exec =
        (__typeof__(host->last_exec)){call->plan_key, call->time.start_ns, call->begin.first, step};
    if (in_loop) {
        host->lead.ns[NO_LOOPS] += (double)period_ns;
        savings_claim(
            &model->savings, model->process,
            (struct claim){PIECE_LOOP, call->plan->stack_id, call->shape_id, .time_ns = period_ns});
    }
    if (in_loop || host_mark_at(host, INT64_MAX)->in_loop)
        host_mark(host, call->time.start_ns, in_loop);
}

/* Time of fftscope's own that lay between two calls, and ended at `end_ns`. */
static void skip_tool_time(struct host *host, int64_t tool_ns, int64_t end_ns) {
    FOR_SCENARIOS (s)
        host->lead.ns[s] += (double)tool_ns;
    add_to(&host->last_exec.start_ns, tool_ns);
    host_mark(host, end_ns, false);
}

/* Unlike cuMemFree, cuMemUnmap does not wait, so a synchronise just before is part of the free. */
static void follow_unmapping(struct host *host, const struct call *call) {
    if (call->api == API_cuMemUnmap &&
        call->time.start_ns - call->walk_ns - host->synced_ns < JUST_BEFORE_NS) {
        host->lead.ns[NO_ALLOCATIONS] += host->sync_ns;
        host_mark(host, call->time.start_ns, false);
    }
    host->sync_ns = 0;
}

void model_begin_call(struct measures *measures, const struct event *event) {
    struct model *model = measures->model;
    const struct call *call = event->call;
    if (call->depth)
        return;
    device_retire(model, call->time.start_ns);
    if (call->forward_tid)
        hosts_pair(model, call->forward_tid, call->tid);
    struct host *host = host_at(model, call->tid, call->time.start_ns);
    if (call->walk_ns)
        skip_tool_time(host, call->walk_ns, call->time.start_ns);
    follow_unmapping(host, call);
    host->in_call = true;
    /* Without GPU times, only the last two show that it has launched work. */
    host->is_worker |= role_is_cufft(call->role) || call->frame_lead_ns || call->begin.may_wait;
    host->tool_ns = 0;
    model->waits_on_events |= api_entries[call->api].form == FORM_STREAM_OBJECT;
    host->awaits_callback = api_asks_for_callback(call->api);
    model->has_callbacks |= host->awaits_callback;
    if (host->awaits_callback)
        callbacks_take(model, host, call);
    if (call->role == ROLE_EXEC && !model->first_exec.recorded_ns)
        model->first_exec = host_moment(host, call->time.start_ns);
    if (call->role == ROLE_EXEC)
        follow_loop(model, host, call);
}

void model_end_call(struct measures *measures, const struct event *event) {
    struct model *model = measures->model;
    const struct call *call = event->call;
    if (call->depth && !call->tool_ns)
        return;
    device_retire(model, call->time.end_ns);
    struct host *host = host_at(model, call->tid, call->time.end_ns);
    add_to(&host->tool_ns, call->tool_ns);
    if (call->depth)
        return;
    struct effect effect = effect_of(model, call);
    if (effect.wait || effect.without_work || host->tool_ns)
        replay(host, call, effect, awaited_by(model, host, call, effect));
    claim(model, host, call, effect.piece);
    host->in_call = false;
    if (!model->planned_ns && (call->role == ROLE_PLAN || call_is_size_query(call)))
        model->planned_ns = most(1, call->time.end_ns);
    if (call->role == ROLE_PLAN && length_ns(call->time) - call->gpu_busy_ns >= SLOW_PLAN_NS)
        model->slow_plan_ns = call->time.end_ns;
    if (call->role == ROLE_SYNC && !host->is_worker)
        model->helper_woke_ns = call->time.end_ns;
    model_move_on(model, call->time.end_ns);
}

void model_take_span(struct measures *measures, const struct event *event) {
    const struct call *span = event->call;
    if (span->role != ROLE_TOOL || !span->tid)
        return;
    struct host *host = host_at(measures->model, span->tid, span->time.start_ns);
    if (host->in_call) {
        add_to(&host->tool_ns, length_ns(span->time));
        return;
    }
    host->last_ns = most(host->last_ns, span->time.end_ns);
    skip_tool_time(host, length_ns(span->time), span->time.end_ns);
}
