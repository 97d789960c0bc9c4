/* The model's threads, and the waits that no call shows: for another thread, or for the GPU by way
 * of a callback or a helper thread. */
#include "recorder/measure/model/parts.h"

#include "platform/clock.h"

#include <math.h>

/* The driver queues about a thousand launches on a stream before it makes the caller wait. */
enum { MARKS_KEPT = 1 << 11, EVENTS_MISSED_EACH = 64 };

#define SHORTEST_UNSEEN_WAIT_NS (200 * MICROSECOND)
#define LONG_BACKLOG_NS (2 * MILLISECOND)
#define DORMANT_NS (10 * MILLISECOND)

struct moment host_moment(const struct host *host, int64_t time_ns) {
    struct moment moment = {.recorded_ns = time_ns};
    FOR_SCENARIOS (s)
        moment.at.ns[s] = (double)time_ns - host->lead.ns[s] - host->launch_lead.ns[s];
    return moment;
}

void host_mark(struct host *host, int64_t time_ns, bool in_loop) {
    *(struct mark *)history_add(&host->marks) = (struct mark){time_ns, host->lead, in_loop};
}

const struct mark *host_mark_at(const struct host *host, int64_t time_ns) {
    size_t young = 0;
    size_t old = host->marks.count - 1;
    /* It is nearly always the newest. */
    for (size_t age = 0; young < old; age = (young + old) / 2) {
        if (((const struct mark *)history_back(&host->marks, age))->time_ns > time_ns)
            young = age + 1;
        else
            old = age;
    }
    return history_back(&host->marks, young);
}

void host_move_to(struct host *host, const struct moment *moment, int64_t time_ns) {
    FOR_SCENARIOS (s)
        host->lead.ns[s] = (double)moment->recorded_ns - moment->at.ns[s] - host->launch_lead.ns[s];
    host_mark(host, time_ns, false);
}

struct moment model_end(const struct model *model) {
    struct moment end = model->forgotten;
    moment_join(&end, &model->last_work);
    for (size_t i = 0; i < model->host_count; i++)
        if (model->hosts[i]->is_worker) {
            struct moment last = host_moment(model->hosts[i], model->hosts[i]->last_ns);
            moment_join(&end, &last);
        }
    return end;
}

void host_clear(struct host *host) {
    history_clear(&host->marks);
    history_clear(&host->callbacks.asked);
    history_clear(&host->callbacks.free_steps);
}

/* The thread that has been silent longest makes way. */
static struct host *free_host(struct model *model) {
    if (model->host_count < MOST_HOSTS)
        return model->hosts[model->host_count++] = memory_allocate(sizeof(struct host));
    struct host *oldest = model->hosts[0];
    for (size_t i = 1; i < MOST_HOSTS; i++)
        oldest = model->hosts[i]->last_ns < oldest->last_ns ? model->hosts[i] : oldest;
    struct moment last = host_moment(oldest, oldest->last_ns);
    if (oldest->is_worker)
        moment_join(&model->forgotten, &last);
    host_clear(oldest);
    return oldest;
}

/* A new thread starts as far ahead as the process is. */
static struct host *add_host(struct model *model, uint32_t tid, int64_t time_ns) {
    struct moment start = model_end(model);
    if (!start.recorded_ns && model->latest)
        start = host_moment(model->latest, 0);
    struct host *host = free_host(model);
    *host = (struct host){.tid = tid,
                          .last_ns = time_ns,
                          .marks = HISTORY(struct mark, MARKS_KEPT),
                          .callbacks = callbacks_start(),
                          .quickest_launch_ns = INT64_MAX,
                          .cupti_launch_ns = INFINITY};
    host_move_to(host, &start, time_ns);
    model->newest_host_ns = time_ns;
    return host;
}

static bool goes_by(const struct host *host, uint32_t tid) {
    return host->tid == tid || (host->backward_tid && host->backward_tid == tid);
}

static struct host *find_host(struct model *model, uint32_t tid) {
    if (model->latest && goes_by(model->latest, tid))
        return model->latest;
    for (size_t i = 0; i < model->host_count; i++)
        if (goes_by(model->hosts[i], tid))
            return model->hosts[i];
    return NULL;
}

void hosts_pair(struct model *model, uint32_t forward_tid, uint32_t backward_tid) {
    struct host *forward = find_host(model, forward_tid);
    struct host *backward = find_host(model, backward_tid);
    if (!forward || forward == backward || forward->backward_tid || forward->in_call ||
        (backward && backward->backward_tid))
        return;
    forward->backward_tid = backward_tid;
    if (backward) {
        backward->tid = 0;
        backward->is_worker = false;
    }
}

/* As a main thread is, between starting its workers and joining them. */
static bool was_dormant(const struct model *model, const struct host *host, int64_t silence_ns) {
    return model->newest_host_ns > host->last_ns ||
           (silence_ns >= DORMANT_NS &&
            model->events - host->last_event >= EVENTS_MISSED_EACH * model->host_count);
}

/* One slow plan on another thread is few events. The thread has waited for that one if it woke soon
 * after the others' work ended at `end_ns`. */
static bool awaited_plan(const struct model *model, const struct host *host, int64_t end_ns,
                         int64_t time_ns) {
    return model->slow_plan_ns - host->last_ns >= DORMANT_NS &&
           end_ns - host->last_ns >= 3 * (time_ns - end_ns);
}

/* Its own work ran out while it was silent, and it woke soon after. Where a callback or a helper
 * thread can have woken it, it is enough that the GPU kept it waiting until then, or for long. */
static bool awaited_gpu(const struct model *model, const struct host *host, int64_t time_ns) {
    bool is_told = model->has_callbacks || model->helper_woke_ns > host->last_ns;
    int64_t done_ns = (is_told ? &model->done : &host->done)->recorded_ns;
    int64_t waited_ns = done_ns - host->last_ns;
    bool is_prompt = waited_ns >= 3 * (time_ns - done_ns);
    return waited_ns > 0 && (is_told ? is_prompt || waited_ns >= LONG_BACKLOG_NS
                                     : is_prompt && !model->running_count);
}

/* It has just asked for a callback, and stayed silent until the GPU was idle. Its processor time
 * must bear that out, and a pair of threads has none. */
static bool may_have_awaited_callback(const struct model *model, const struct host *host) {
    return host->awaits_callback && !host->backward_tid && !model->running_count &&
           model->done.recorded_ns - host->last_ns >= SHORTEST_UNSEEN_WAIT_NS;
}

static void end_silence(struct model *model, struct host *host, int64_t time_ns) {
    struct moment woke = host_moment(host, host->last_ns);
    struct moment end = model_end(model);
    bool others_ran = false;
    for (size_t i = 0; i < model->host_count; i++)
        others_ran |= model->hosts[i]->is_worker && model->hosts[i]->last_ns > host->last_ns;
    if (others_ran && (was_dormant(model, host, time_ns - host->last_ns) ||
                       awaited_plan(model, host, end.recorded_ns, time_ns)))
        moment_join(&woke, &end);
    else if (awaited_gpu(model, host, time_ns))
        moment_join(&woke, &model->done);
    else if (may_have_awaited_callback(model, host)) {
        host->callbacks.doubtful_ns = model->done.recorded_ns - host->last_ns;
        moment_join(&woke, &model->done);
    } else
        return;
    struct clocks before = host->lead;
    /* A launch is seen only when its work starts, so the thread may have made one since it woke. */
    host_move_to(host, &woke, host->last_ns + (time_ns - host->last_ns) / 2);
    FOR_SCENARIOS (s)
        host->callbacks.presumed.ns[s] += host->lead.ns[s] - before.ns[s];
}

struct host *host_at(struct model *model, uint32_t tid, int64_t time_ns) {
    struct host *host = find_host(model, tid);
    if (!host)
        host = add_host(model, tid, time_ns);
    else if (!host->in_call && time_ns - host->last_ns >= SHORTEST_UNSEEN_WAIT_NS)
        end_silence(model, host, time_ns);
    host->last_ns = most(host->last_ns, time_ns);
    host->last_event = model->events;
    return model->latest = host;
}
