/* Who receives which event, and in what order. A new measurement is a file in measure/, a pointer
 * in struct measures, and its name in the lines here. */
#include "recorder/dispatch/table.h"

#include "recorder/measure/check/checker.h"
#include "recorder/measure/description.h"
#include "recorder/measure/devices.h"
#include "recorder/measure/frames.h"
#include "recorder/measure/glue.h"
#include "recorder/measure/gpu_work.h"
#include "recorder/measure/host_events.h"
#include "recorder/measure/model/model.h"
#include "recorder/measure/outliers.h"
#include "recorder/measure/phases.h"
#include "recorder/measure/plans/totals.h"
#include "recorder/state/allocations.h"
#include "recorder/state/backward.h"
#include "recorder/state/graphs.h"
#include "recorder/state/kernels.h"
#include "recorder/state/modules.h"
#include "recorder/state/plans.h"
#include "recorder/state/shapes.h"
#include "recorder/state/stacks.h"
#include "recorder/state/streams.h"
#include "recorder/state/threads.h"

enum { MOST_RECEIVERS = 12 };

/* clang-format off */
static const struct {
    tracker *state[MOST_RECEIVERS + 1];
    measurer *measures[MOST_RECEIVERS + 1];
} table[EVENT_TYPE_COUNT] = {
    [EVENT_PROCESS_BEGIN] = {
        {threads_create, stacks_create, shapes_create, plans_create, modules_create, streams_create,
         kernels_create, graphs_create, allocations_create, backward_create},
        {host_events_create, plan_totals_create, phases_create, frames_create, gpu_work_create,
         glue_create, outliers_create, devices_create, model_create, checker_create}},
    [EVENT_SETTING] = {{0}, {description_take_setting}},
    [EVENT_GPU_SOURCE] = {{0}, {description_take_gpu_source, gpu_work_take_source}},
    [EVENT_DEVICE] = {{0}, {devices_add}},
    [EVENT_LIBRARY] = {{stacks_take_library}, {0}},
    [EVENT_KERNEL_NAME] = {{kernels_take_name}, {0}},
    [EVENT_THREAD_BEGIN] = {{threads_begin}, {0}},
    [EVENT_THREAD_END] = {
        {stacks_end_thread, shapes_end_thread},
        {phases_end_thread, frames_end_thread, plan_totals_end_thread}},
    [EVENT_STACK] = {{stacks_take_stack}, {0}},
    [EVENT_SHAPE] = {{shapes_take_shape}, {0}},
    [EVENT_PHASE] = {{0}, {phases_take_record}},
    [EVENT_CAPTURED] = {{graphs_take_captured}, {0}},
    [EVENT_FACT] = {{0}, {checker_take_fact}},
    [EVENT_OPERATION] = {{0}, {checker_take_operation}},
    [EVENT_EARLIER_PLAN] = {{plans_take_earlier}, {0}},
    [EVENT_NODES] = {{backward_take_nodes}, {0}},
    [EVENT_CALL_BEGIN] = {
        {stacks_begin_call, backward_begin_call, shapes_begin_call, plans_begin_call,
         streams_begin_call, threads_begin_call, allocations_begin_call},
        {plan_totals_begin_call, model_begin_call}},
    [EVENT_CALL_OVERDUE] = {{0}, {host_events_show_call}},
    [EVENT_CALL_END] = {
        {threads_end_call, stacks_end_call, backward_end_call, modules_end_call, streams_end_call,
         plans_end_call, allocations_end_call},
        {host_events_add_call, outliers_take_call, plan_totals_end_call, frames_end_call,
         phases_end_call, model_end_call, checker_end_call}},
    [EVENT_SPAN] = {
        {threads_locate_span},
        {host_events_add_call, outliers_take_call, plan_totals_add_inner_time, model_take_span}},
    [EVENT_WORK] = {
        {threads_locate_work, streams_take_work, graphs_locate_work, kernels_take_work},
        {plan_totals_add_work, outliers_take_work, gpu_work_add, glue_take_work, model_take_work}},
    [EVENT_DELAY] = {{0}, {outliers_take_delay}},
    [EVENT_TIME] = {{0}, {outliers_write_ended}},
    [EVENT_BATCH_END] = {{0}, {devices_sample}},
    [EVENT_CHECKPOINT] = {{0}, {description_note_static_cufft, model_checkpoint}},
    [EVENT_STORED_CALL_BEGIN] = {
        {plans_begin_stored_call, streams_begin_stored_call, threads_take_stored_call},
        {plan_totals_load, outliers_take_call}},
    [EVENT_STORED_CALL_END] = {{streams_end_call}, {plan_totals_end_stored_call}},
    [EVENT_PROCESS_END] = {
        {0},
        {outliers_close, glue_close, gpu_work_close, devices_close, frames_close, plan_totals_close,
         phases_close, host_events_close, model_close, checker_close}},
    [EVENT_PROCESS_FREE] = {
        {kernels_free, streams_free, modules_free, plans_free, shapes_free, stacks_free,
         threads_free, graphs_free, allocations_free, backward_free},
        {0}},
};
/* clang-format on */

void dispatch(struct receivers *receivers, struct event *event) {
    for (tracker *const *track = table[event->type].state; *track; track++)
        (*track)(&receivers->state, event);
    for (measurer *const *measure = table[event->type].measures; *measure; measure++)
        (*measure)(&receivers->measures, event);
}

void receivers_start(struct receivers *receivers, struct recording *recording,
                     struct process_row *row) {
    process_start(&receivers->process, recording, row);
    receivers->state = (struct state){.process = &receivers->process};
    receivers->measures =
        (struct measures){.process = &receivers->process, .state = &receivers->state};
    dispatch(receivers, &(struct event){.type = EVENT_PROCESS_BEGIN});
}

void receivers_close(struct receivers *receivers) {
    dispatch(receivers, &(struct event){.type = EVENT_PROCESS_END});
    dispatch(receivers, &(struct event){.type = EVENT_PROCESS_FREE});
    process_close(&receivers->process);
}
