/* When each kernel, copy and memset would run. */
#include "recorder/measure/model/parts.h"

#include "platform/clock.h"

#include <math.h>

/* From the end of a launch call, and from the end of the work before it, to the start of work. */
#define LAUNCH_LATENCY_NS (2 * MICROSECOND)
#define QUEUE_LATENCY_NS MICROSECOND

/* What CUPTI adds to a launch, as a share of the quickest that the thread has lately made under it.
 * That is forgotten over some hundred launches, because CUPTI's cost follows the host's speed. */
#define CUPTI_SHARE_OF_LAUNCH 0.4
#define SLOWING_FOR_EACH_LAUNCH (1 + 1.0 / 256)
#define MOST_CUPTI_NS (3.0 * MICROSECOND)

static void retire(struct model *model, size_t index) {
    struct running_work *work = &model->running[index];
    moment_join(&model->engines[work->device % DEVICE_SLOTS][work->engine], &work->end);
    moment_join(&model->streams[work->stream % STREAM_SLOTS], &work->end);
    moment_join(&model->done, &work->end);
    if (work->host)
        moment_join(&work->host->done, &work->end);
    *work = model->running[--model->running_count];
}

/* GPU times are interpolated, so work can seem to end just after what waited for it. */
void device_retire(struct model *model, int64_t time_ns) {
    for (size_t i = model->running_count; i-- > 0;)
        if (model->running[i].end.recorded_ns <= time_ns + QUEUE_LATENCY_NS)
            retire(model, i);
}

static enum engine engine_of(const struct work *work) {
    return work->type == WORK_HOST_TO_DEVICE   ? ENGINE_TO_DEVICE
           : work->type == WORK_DEVICE_TO_HOST ? ENGINE_TO_HOST
                                               : ENGINE_COMPUTE;
}

/* Work waits for its stream and its engine, and where there are events perhaps for any other. */
static struct moment work_before(const struct model *model, const struct work *work) {
    if (model->waits_on_events || work->in_graph)
        return model->done;
    struct moment before = model->streams[work->stream % STREAM_SLOTS];
    moment_join(&before, &model->engines[work->device % DEVICE_SLOTS][engine_of(work)]);
    return before;
}

/* A launch that a transform of a good size would not have made takes `own_ns` from the host, and
 * some more for cuFFT to prepare it. If that is longer than the launch, something else held it up.
 */
static void follow_bluestein(struct model *model, struct host *host, const struct event *event,
                             double own_ns) {
    const struct cufft_call *call = event->work.within;
    if (!call || !call->good_kernels || call->launches <= call->good_kernels)
        return;
    own_ns += fmin((double)event->work.preparing_ns, own_ns);
    host->launch_lead.ns[NO_BLUESTEIN] += own_ns;
    savings_claim(
        &model->savings, model->process,
        (struct claim){PIECE_FFT, call->plan_stack_id, call->shape_id, .wait_ns = (int64_t)own_ns});
}

/* Behind a deep queue, a launch that is slow has waited for room. Its wait is taken from the host,
 * since the order of the work already holds the run back by as much. */
static void take_launch(struct model *model, struct host *host, const struct event *event,
                        bool in_loop) {
    const struct work *work = event->work.work;
    const struct launch *launch = &work->launch;
    if (launch->correlation == host->last_correlation)
        return;
    host->last_correlation = launch->correlation;
    int64_t took_ns = length_ns(launch->time);
    int64_t quickest_ns = host->quickest_launch_ns = least(host->quickest_launch_ns, took_ns);
    bool is_deep = launch->time.end_ns < model->starts_ns[model->work_count % DEEP_QUEUE];
    double cupti_ns = host->cupti_launch_ns =
        fmin(host->cupti_launch_ns * (is_deep ? 1 : SLOWING_FOR_EACH_LAUNCH),
             fmin(CUPTI_SHARE_OF_LAUNCH * (double)most(1, took_ns), MOST_CUPTI_NS));
    if (event->work.within && !work->in_graph)
        add_to(&model->process->row->exec_tool_ns, (int64_t)cupti_ns);
    double lost_ns = cupti_ns + (double)(is_deep ? most(0, took_ns - 2 * quickest_ns) : 0);
    FOR_SCENARIOS (s)
        host->launch_lead.ns[s] += s == NO_LOOPS && in_loop ? 0 : lost_ns;
    if (!work->in_graph)
        follow_bluestein(model, host, event, fmax(0, (double)took_ns - lost_ns));
    if (only_moves_data(event->work.movement) && !work->in_graph) {
        host->launch_lead.ns[NO_GLUE] += (double)took_ns - lost_ns;
        host->launch_lead.ns[HALF_GLUE] += ((double)took_ns - lost_ns) / 2;
    }
}

/* The share of the work's time that each scenario keeps. */
static struct clocks claim(struct model *model, const struct event *event, bool in_loop) {
    const struct work *work = event->work.work;
    const struct cufft_call *call = event->work.within;
    struct clocks kept;
    FOR_SCENARIOS (s)
        kept.ns[s] = s != NO_GPU_WORK && !(s == NO_LOOPS && in_loop);
    kept.ns[HALF_GPU_WORK] = 0.5;
    struct claim claim = {.piece = PIECE_GPU_WORK, .time_ns = length_ns(work->time)};
    savings_claim(&model->savings, model->process, claim);
    if (call && call->role == ROLE_EXEC) {
        kept.ns[NO_FFT] = kept.ns[NO_BLUESTEIN] = 0;
        kept.ns[HALF_FFT] = 0.5;
        claim = (struct claim){PIECE_FFT, call->plan_stack_id, call->shape_id,
                               .time_ns = claim.time_ns};
    } else if (only_moves_data(event->work.movement)) {
        /* Whose glue it is, if anyone's, is not known yet. */
        kept.ns[NO_GLUE] = 0;
        kept.ns[HALF_GLUE] = 0.5;
        claim.piece = PIECE_GLUE;
    } else if (engine_of(work) != ENGINE_COMPUTE) {
        kept.ns[NO_TRANSFERS] = 0;
        claim.piece = PIECE_TRANSFER;
    }
    if (claim.piece != PIECE_GPU_WORK)
        savings_claim(&model->savings, model->process, claim);
    return kept;
}

/* Work that starts late beside other work has waited for that to get as far as it had. */
static void wait_for_room(const struct model *model, const struct work *work,
                          struct moment *before) {
    for (const struct running_work *other = model->running;
         other < model->running + model->running_count; other++) {
        if (other->device != work->device || other->engine != engine_of(work))
            continue;
        struct moment then = {.recorded_ns = work->time.start_ns};
        double left_ns = (double)(other->end.recorded_ns - then.recorded_ns);
        FOR_SCENARIOS (s)
            then.at.ns[s] = other->end.at.ns[s] - other->kept.ns[s] * left_ns;
        moment_join(before, &then);
    }
}

static struct running_work replay(struct model *model, const struct event *event,
                                  struct host *host) {
    const struct work *work = event->work.work;
    const struct launch *launch = &work->launch;
    const struct mark *mark = host ? host_mark_at(host, launch->time.start_ns) : NULL;
    bool in_loop = mark && mark->in_loop && event->work.within && !work->in_graph;
    if (host)
        take_launch(model, host, event, in_loop);
    struct moment before = work_before(model, work);
    /* A copy of pageable memory begins inside its call, and the call is part of its time. */
    int64_t start_ns = work->time.start_ns;
    int64_t launched_ns = least(
        work->pageable ? launch->time.start_ns : launch->time.end_ns + LAUNCH_LATENCY_NS, start_ns);
    if (start_ns > most(launched_ns, before.recorded_ns) + LAUNCH_LATENCY_NS)
        wait_for_room(model, work, &before);
    int64_t cleared_ns = least(before.recorded_ns + QUEUE_LATENCY_NS, start_ns);
    double stall_ns = (double)(start_ns - most(launched_ns, cleared_ns));
    double gap_ns = (double)(cleared_ns - before.recorded_ns);
    struct clocks kept = claim(model, event, in_loop);
    struct moment end = {.recorded_ns = work->time.end_ns};
    FOR_SCENARIOS (s) {
        bool exists = kept.ns[s] > 0;
        double ready_ns = before.at.ns[s] + (exists ? gap_ns : 0);
        if (mark)
            ready_ns =
                later(ready_ns, (double)launched_ns - mark->lead.ns[s] - host->launch_lead.ns[s]);
        end.at.ns[s] = ready_ns + (exists || !host ? stall_ns : 0) +
                       kept.ns[s] * (double)length_ns(work->time);
    }
    return (struct running_work){end, kept, host, work->stream, work->device, engine_of(work)};
}

/* The call that copies pageable memory ends with the copy, after moving the last of the data. */
static void end_blocking_copy(struct host *host, const struct work *work,
                              const struct running_work *copy) {
    struct moment end = copy->end;
    end.recorded_ns = most(end.recorded_ns, work->launch.time.end_ns);
    FOR_SCENARIOS (s)
        end.at.ns[s] += copy->kept.ns[s] * (double)(end.recorded_ns - copy->end.recorded_ns);
    host_move_to(host, &end, work->launch.time.end_ns);
}

void model_take_work(struct measures *measures, const struct event *event) {
    struct model *model = measures->model;
    const struct work *work = event->work.work;
    const struct launch *launch = &work->launch;
    /* It needs the calls, and all of the work. What planning launches is part of its own time. */
    if (!model->events || model->process->row->sampled ||
        (event->work.within && event->work.within->role != ROLE_EXEC))
        return;
    device_retire(model, least(launch->time.start_ns, work->time.start_ns));
    struct host *host =
        launch->correlation ? host_at(model, launch->tid, launch->time.start_ns) : NULL;
    device_retire(model, work->time.start_ns);
    if (model->running_count == MOST_RUNNING)
        retire(model, 0);
    struct running_work running = replay(model, event, host);
    model->running[model->running_count++] = running;
    moment_join(&model->last_work, &running.end);
    model->starts_ns[model->work_count++ % DEEP_QUEUE] = work->time.start_ns;
    if (host) {
        host->is_worker = true;
        host->callbacks.work_launch_ns = launch->time.start_ns;
        host->callbacks.work_end_ns = work->time.end_ns;
        host->last_ns = most(host->last_ns, launch->time.end_ns);
    }
    if (host && work->pageable && launch->time.end_ns > work->time.start_ns)
        end_blocking_copy(host, work, &running);
    model_move_on(model, work->time.start_ns);
}
