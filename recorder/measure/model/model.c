#include "recorder/measure/model/parts.h"

#include "platform/clock.h"

#include <math.h>

#define SETTLING_PERIOD_NS (5 * MILLISECOND)

static int64_t whole(double time_ns) {
    return llround(fmax(0, fmin(time_ns, 0x1p62)));
}

static void settle(struct model *model) {
    struct moment end = model_end(model);
    savings_settle(&model->savings, &end.at);
    struct process_row *row = model->process->row;
    row->tool_ns = whole((double)end.recorded_ns - end.at.ns[AS_IT_IS]);
    store_changed(&row->entity);
    if (!model->first_exec.recorded_ns || !model->last_work.recorded_ns)
        return;
    struct clocks working;
    FOR_SCENARIOS (s)
        working.ns[s] = model->last_work.at.ns[s] - model->first_exec.at.ns[s];
    row->working_ns = whole(working.ns[AS_IT_IS]);
    row->gpu_bound_ns = whole(working.ns[AS_IT_IS] - working.ns[NO_GPU_WORK]);
}

void model_move_on(struct model *model, int64_t time_ns) {
    model->events++;
    if (time_ns - model->settled_ns < SETTLING_PERIOD_NS)
        return;
    model->settled_ns = time_ns;
    settle(model);
}

void model_checkpoint(struct measures *measures, const struct event *event) {
    (void)event;
    /* A finished trace that is given the GPU times of Nsight Systems keeps what it has. */
    if (measures->model->events)
        settle(measures->model);
}

void model_create(struct measures *measures, const struct event *event) {
    (void)event;
    measures->model = memory_allocate(sizeof *measures->model);
    measures->model->process = measures->process;
}

void model_close(struct measures *measures, const struct event *event) {
    (void)event;
    struct model *model = measures->model;
    savings_clear(&model->savings);
    for (size_t i = 0; i < model->host_count; i++) {
        host_clear(model->hosts[i]);
        free(model->hosts[i]);
    }
    free(model);
}
