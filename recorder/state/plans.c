#include "recorder/state/plans.h"

#include "cuda/sizes.h"
#include "recorder/state/shapes.h"

enum { DESTROYED_KEPT = 1024 };

struct plans {
    struct map by_key;
    struct plan *latest;
    struct history destroyed; /* their keys; they are kept for records that come late */
    int64_t live_count;
    int64_t held_bytes;
};

static struct plan *find(struct plans *plans, int64_t key) {
    if (key && (!plans->latest || plans->latest->key != key))
        plans->latest = map_find(&plans->by_key, &key, sizeof key);
    return key ? plans->latest : NULL;
}

static struct plan *add(struct plans *plans, int64_t key) {
    struct plan *plan = memory_allocate(sizeof *plan);
    plan->key = key;
    map_add(&plans->by_key, &key, sizeof key, plan);
    return plan;
}

static void forget(struct plans *plans, int64_t key, struct call *call) {
    free(map_remove(&plans->by_key, &key, sizeof key));
    plans->latest = NULL;
    call->forgotten_plan_key = key;
}

static void set_shape(struct plan *plan, const struct shape *shape) {
    plan->shape = shape_is_valid(shape) ? *shape : (struct shape){0};
    bool needs_bluestein = false;
    for (uint32_t axis = 0; axis < plan->shape.rank; axis++)
        needs_bluestein |= largest_factor(shape->sizes[axis]) > LARGEST_DIRECT_FACTOR;
    plan->good_kernels = needs_bluestein ? (uint8_t)estimate_padded(shape).kernels : 0;
}

void plans_take_earlier(struct state *state, struct event *event) {
    const struct earlier_plan_record *told = (const void *)event->record;
    struct plans *plans = state->plans;
    if (!told->record.value || find(plans, told->record.value))
        return;
    struct plan *plan = add(plans, told->record.value);
    *plan =
        (struct plan){.key = told->record.value,
                      .shape_id = shapes_id(state->process->recording, &told->shape),
                      .context = told->context,
                      .device = told->device,
                      .work_bytes = most((int64_t)told->work_bytes, 0),
                      .stream = told->stream,
                      .stream_set_ns = told->stream != 0,
                      .work_area = told->work_area,
                      .exists = true,
                      .is_earlier = true,
                      .is_planned = told->is_planned,
                      .owns_work = told->is_planned && !told->caller_allocates && !told->work_area,
                      .caller_allocates = told->caller_allocates,
                      .spans_devices = told->spans_devices,
                      .has_embeds = told->has_embeds,
                      .hides_buffers = told->hides_buffers};
    set_shape(plan, &told->shape);
    plans->live_count += plan->is_planned;
    add_to(&plans->held_bytes, plan->owns_work ? plan->work_bytes : 0);
}

void plans_begin_call(struct state *state, struct event *event) {
    struct call *call = event->call;
    struct plan *plan = find(state->plans, call->plan_key);
    if (!plan && call->plan_key && role_is_planning(call->role))
        plan = add(state->plans, call->plan_key);
    call->plan = plan;
    call->has_plan = plan && plan->exists;
    if (plan && call->role != ROLE_PLAN && !call->asks_for_shape)
        call->shape_id = plan->shape_id;
    if (plan && call->role == ROLE_EXEC && plan->stream != STREAM_UNKNOWN)
        call->stream = (int64_t)plan->stream;
}

static void give_up_work_area(struct plans *plans, const struct plan *plan) {
    if (plan->owns_work)
        plans->held_bytes = most(0, plans->held_bytes - plan->work_bytes);
}

static void take_planned(struct plans *plans, struct plan *plan, const struct call *call,
                         const struct shape *asked) {
    set_shape(plan, call->asks_for_shape ? asked : &(struct shape){0});
    plan->has_embeds = call->has_embeds;
    plan->context = call->end.context;
    plan->device = call->end.device;
    give_up_work_area(plans, plan);
    plans->live_count += !plan->is_planned;
    plan->is_planned = true;
    plan->shape_id = call->shape_id;
    plan->stack_id = call->stack_id;
    plan->variant = 2 * plan->variant + call->has_embeds;
    plan->work_bytes = most((int64_t)call->end.bytes, 0);
    plan->owns_work = !plan->caller_allocates;
    add_to(&plans->held_bytes, plan->owns_work ? plan->work_bytes : 0);
}

static void take_setting(struct plans *plans, struct plan *plan, const struct call *call) {
    plan->hides_buffers |= api_hides_buffers(call->api);
    if (call->api == API_cufftSetStream) {
        plan->stream = call->begin.first;
        plan->stream_set_ns = most(1, call->time.start_ns);
    } else if (call->api == API_cufftSetAutoAllocation) {
        plan->caller_allocates = call->begin.first == 0;
    } else if (call->api == API_cufftXtSetGPUs) {
        plan->spans_devices = true;
    } else if (call->api == API_cufftSetWorkArea || call->api == API_cufftXtSetWorkArea) {
        give_up_work_area(plans, plan);
        plan->owns_work = false;
        plan->work_area = call->begin.first;
    } else if (!plan->is_planned) {
        plan->variant =
            (plan->variant + call->api + call->begin.first + (call->begin.second << 32)) *
            UINT64_C(0x9e3779b97f4a7c15);
    }
}

static void take_destroy(struct plans *plans, struct plan *plan, struct call *call) {
    give_up_work_area(plans, plan);
    plans->live_count -= plan->is_planned;
    plan->is_destroyed = true;
    plan->destroy_stack_id = call->stack_id;
    if (plans->destroyed.count == DESTROYED_KEPT)
        forget(plans, *(int64_t *)history_at(&plans->destroyed, 0), call);
    *(int64_t *)history_add(&plans->destroyed) = plan->key;
}

void plans_end_call(struct state *state, struct event *event) {
    struct call *call = event->call;
    struct plans *plans = state->plans;
    struct plan *plan = find(plans, call->plan_key);
    call->plan = plan;
    if (!plan || plan->is_destroyed || call->status == NONE)
        return;
    if (role_is_planning(call->role) && call_succeeded(call)) {
        call->has_plan = plan->exists = true;
    } else if (role_is_planning(call->role) && !plan->exists) {
        call->plan = NULL;
        forget(plans, plan->key, call);
        return;
    }
    if (!call_succeeded(call) || !plan->exists)
        return;
    if (call->role == ROLE_PLAN)
        take_planned(plans, plan, call, shapes_asked(state->shapes, call->ring));
    else if (call->role == ROLE_SETTING)
        take_setting(plans, plan, call);
    else if (call->role == ROLE_DESTROY)
        take_destroy(plans, plan, call);
}

void plans_begin_stored_call(struct state *state, struct event *event) {
    struct call *call = event->call;
    if (!call->plan_key)
        return;
    struct plan *plan = find(state->plans, call->plan_key);
    call->plan = plan = plan ? plan : add(state->plans, call->plan_key);
    take_setting(state->plans, plan, call);
}

const struct plan *plans_find(const struct plans *plans, int64_t key) {
    return map_find(&plans->by_key, &key, sizeof key);
}

int64_t plans_live_count(const struct plans *plans) {
    return plans->live_count;
}

int64_t plans_held_bytes(const struct plans *plans) {
    return plans->held_bytes;
}

void plans_create(struct state *state, struct event *event) {
    (void)event;
    state->plans = memory_allocate(sizeof *state->plans);
    state->plans->destroyed = HISTORY(int64_t, DESTROYED_KEPT);
}

void plans_free(struct state *state, struct event *event) {
    (void)event;
    map_clear(&state->plans->by_key, free);
    history_clear(&state->plans->destroyed);
    free(state->plans);
}
