#include "recorder/measure/check/parts.h"

#include "recorder/state/stacks.h"

#include <stdio.h>

/* Where the work areas that cuFFT holds are taken to lie: one byte for each plan. */
#define OWN_WORK_AREAS (UINT64_C(1) << 63)

static struct facts *facts_of(struct checker *checker, uint32_t ring) {
    if (!checker->facts[ring])
        checker->facts[ring] = memory_allocate(sizeof(struct facts));
    return checker->facts[ring];
}

void checker_take_fact(struct measures *measures, const struct event *event) {
    const struct fact_record *record = (const void *)event->record;
    struct facts *facts = facts_of(measures->checker, event->ring);
    if (record->record.value >= FACT_COUNT)
        return;
    facts->told |= 1U << record->record.value;
    facts->of[record->record.value].first = record->first;
    facts->of[record->record.value].second = record->second;
}

void checker_take_operation(struct measures *measures, const struct event *event) {
    struct checker *checker = measures->checker;
    const struct operation_record *operation = (const void *)event->record;
    struct facts *facts = facts_of(checker, event->ring);
    if (operation->record.value < API_COUNT && !checker->process->has_lost_calls) {
        struct culprit culprit = {
            (enum api)operation->record.value,
            recording_time(checker->process->recording, operation->record.time_ns),
            .stack_id =
                stacks_in_slot(measures->state->stacks, event->ring, operation->stack_slot)};
        races_take_operation(checker, operation, &culprit, event->ring);
        contents_take_operation(checker, operation, &culprit, facts);
    }
    facts->told = 0;
}

static void blame_stale_handle(struct checker *checker, struct culprit culprit,
                               const struct facts *facts) {
    const struct plan *plan =
        plans_find(checker->state->plans, (int64_t)facts->of[FACT_STALE_HANDLE].first);
    culprit.shape_id = plan ? plan->shape_id : 0;
    culprit.plan_stack_id = plan ? plan->stack_id : 0;
    mistakes_add(checker, &culprit,
                 (struct mistake){"stale-handle",
                                  facts->of[FACT_STALE_HANDLE].second ? "reused" : "destroyed",
                                  .other_stack_id = plan ? plan->destroy_stack_id : 0});
}

static const struct footprint *layout_of(struct checker *checker, const struct plan *plan,
                                         bool is_padded) {
    struct known_layout *known = &checker->layouts[(uint64_t)plan->shape_id % KNOWN_LAYOUTS];
    if (known->is_padded != is_padded ||
        memcmp(&known->shape, &plan->shape, sizeof plan->shape) != 0)
        *known = (struct known_layout){plan->shape,
                                       is_padded,
                                       {footprint_of_side(&plan->shape, SIDE_INPUT, is_padded),
                                        footprint_of_side(&plan->shape, SIDE_OUTPUT, is_padded)}};
    return known->sides;
}

static bool find_sides(struct checker *checker, struct execution *execution) {
    const struct plan *plan = execution->plan;
    const struct begin_record *begin = &execution->call->begin;
    struct footprint *sides = execution->sides;
    execution->is_in_place = begin->first == begin->second;
    const struct footprint *layout =
        layout_of(checker, plan, execution->is_in_place && !plan->has_embeds);
    for (enum side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
        sides[side] = layout[side];
        sides[side].start = side == SIDE_INPUT ? begin->first : begin->second;
    }
    if (plan->work_bytes)
        sides[SIDE_WORK_AREA] =
            plan->work_area ? footprint_of_range(plan->work_area, (uint64_t)plan->work_bytes)
                            : footprint_of_range(OWN_WORK_AREAS + (uint64_t)plan->key, 1);
    return sides[SIDE_INPUT].bytes && sides[SIDE_OUTPUT].bytes;
}

static void check_execution(struct checker *checker, const struct call *call,
                            const struct culprit *culprit, const struct facts *facts) {
    const struct plan *plan = call->plan;
    struct execution execution = {*culprit, call, plan, .facts = facts};
    bool has_shape = plan && plan->shape.rank && api_runs_on_pointers(call->api);
    bool has_run = call->status == NONE || call_succeeded(call);
    checker->executions += has_run;
    if (checker->process->has_lost_calls) {
        checker->unchecked[UNCHECKED_LOST] += has_run;
    } else if (has_shape && !api_fits_shape(call->api, &plan->shape)) {
        mistakes_add(checker, culprit, (struct mistake){.cause = "type-mismatch"});
    } else if (!has_shape || plan->hides_buffers || !find_sides(checker, &execution)) {
        checker->unchecked[UNCHECKED_BUFFERS] += has_run;
        races_note_barrier(checker->races);
    } else {
        bool is_known = bounds_check(checker, &execution);
        checker->unchecked[UNCHECKED_BOUNDS] += has_run && !is_known;
        if (has_run)
            races_check(checker, &execution);
        if (has_run && checker->process->is_sanitized) {
            contents_check(checker, &execution);
            surveys_add(checker, &execution);
        }
    }
}

/* A call that failed has done nothing, but its arguments may show why it failed. One that never
 * returned may be why the process died. */
static void check_call(struct checker *checker, const struct call *call,
                       const struct facts *facts) {
    struct culprit culprit = {call->api, call->time.start_ns, call->stack_id, call->shape_id,
                              call->plan ? call->plan->stack_id : 0};
    bool has_failed = call->status != NONE && !call_succeeded(call);
    if (has_failed)
        failures_add(checker, call, facts);
    if (facts_tell(facts, FACT_STALE_HANDLE))
        blame_stale_handle(checker, culprit, facts);
    else if (call->role == ROLE_EXEC)
        check_execution(checker, call, &culprit, facts);
    else if (!has_failed && call->api == API_cufftSetWorkArea && call->plan &&
             call->plan->work_bytes)
        bounds_check_work_area(checker, &culprit, facts);
}

void checker_end_call(struct measures *measures, const struct event *event) {
    struct checker *checker = measures->checker;
    const struct call *call = event->call;
    struct facts *facts = facts_of(checker, call->ring);
    bool is_cufft = role_is_cufft(call->role);
    if (!is_cufft && call->depth)
        failures_note_inner_call(facts, call);
    if (call->role == ROLE_ALLOC && !call->depth && call_succeeded(call)) {
        struct footprint allocated = footprint_of_range(call->end.object, call->end.bytes);
        races_forget(checker->races, &allocated);
        contents_forget(checker->contents, &allocated);
    }
    if (is_cufft) {
        check_call(checker, call, facts);
        facts->told = 0;
        facts->refused_bytes = facts->refusal = 0;
    }
    /* Planning and destroying wait for all work. */
    if (is_cufft ? call->role == ROLE_PLAN || call->role == ROLE_DESTROY || call_is_size_query(call)
                 : !checker->process->is_sanitized && !call->depth)
        races_note_barrier(checker->races);
}

void checker_create(struct measures *measures, const struct event *event) {
    (void)event;
    struct checker *checker = measures->checker = memory_allocate(sizeof *checker);
    checker->process = measures->process;
    checker->state = measures->state;
    checker->races = races_create();
    checker->contents = contents_create();
}

static void set_count(struct process *process, const char *key, int64_t count) {
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)count);
    if (count && process->is_sanitized)
        process_set(process, key, text);
}

void checker_close(struct measures *measures, const struct event *event) {
    static const char *const keys[UNCHECKED_COUNT] = {
        "sanitize_unchecked.buffers", "sanitize_unchecked.bounds", "sanitize_unchecked.data",
        "sanitize_unchecked.lost"};
    (void)event;
    struct checker *checker = measures->checker;
    set_count(checker->process, "sanitize_executions", checker->executions);
    for (int reason = 0; reason < UNCHECKED_COUNT; reason++)
        set_count(checker->process, keys[reason], checker->unchecked[reason]);
    for (uint32_t ring = 0; ring < SPOOL_RINGS; ring++)
        free(checker->facts[ring]);
    map_clear(&checker->mistakes, store_release);
    map_clear(&checker->failed_kinds, NULL);
    map_clear(&checker->surveys, store_release);
    races_free(checker->races);
    free(checker->contents);
    free(checker);
}
