/* XLA asks for a callback after each computation, and its threads wait in no recorded call. So how
 * much of the step from one callback to the next was a wait has to be worked out afterwards. */
#include "recorder/measure/model/parts.h"

#include "platform/clock.h"

#include <math.h>

/* XLA lets a thread get 32 computations ahead of the GPU. Transfers have callbacks too, and a
 * computation may launch nothing, so any number in this band counts as that. */
enum { FEWEST_AT_LIMIT = 28, FEWEST_PAST_LIMIT = 40 };
enum { KEPT_CALLBACKS = 64, STEPS_IN_PACE = 16 };

#define SLOWEST_WAKING_NS MILLISECOND

struct callbacks callbacks_start(void) {
    return (struct callbacks){.asked = HISTORY(int64_t, KEPT_CALLBACKS),
                              .free_steps = HISTORY(int64_t, STEPS_IN_PACE)};
}

/* When it asked for the callback `age` before its latest, or 0. */
static int64_t asked_ns(const struct callbacks *callbacks, size_t age) {
    const int64_t *time_ns = history_back(&callbacks->asked, age);
    return time_ns ? *time_ns : 0;
}

static double pace_ns(const struct callbacks *callbacks) {
    double sum_ns = 0;
    for (size_t i = 0; i < callbacks->free_steps.count; i++)
        sum_ns += (double)*(const int64_t *)history_at(&callbacks->free_steps, i);
    return sum_ns / STEPS_IN_PACE;
}

static bool is_at_limit(const struct callbacks *callbacks) {
    return callbacks->work_end_ns > asked_ns(callbacks, 1) &&
           asked_ns(callbacks, FEWEST_AT_LIMIT - 1) > callbacks->work_launch_ns &&
           asked_ns(callbacks, FEWEST_PAST_LIMIT - 1) <= callbacks->work_launch_ns;
}

/* A silence that outlasted the GPU's work was taken for a wait, but may have been work. A sleep
 * that went on for long after the GPU's work was for something else. */
static void keep_to_sleep(struct host *host, double slept_ns) {
    int64_t doubtful_ns = host->callbacks.doubtful_ns;
    if (doubtful_ns && slept_ns > (double)doubtful_ns + SLOWEST_WAKING_NS)
        slept_ns = 0;
    FOR_SCENARIOS (s)
        host->lead.ns[s] -= fmax(0, host->callbacks.presumed.ns[s] - slept_ns);
}

/* At the limit, a thread seems to be as slow as the GPU. It needs only as long for a step as it did
 * for those with which it got there, but cannot get ahead of the work that it has waited for. */
static void keep_to_pace(const struct model *model, struct host *host, int64_t step_ns) {
    const struct callbacks *callbacks = &host->callbacks;
    struct moment now = host_moment(host, asked_ns(callbacks, 0));
    double held_ns = (double)step_ns - pace_ns(callbacks);
    FOR_SCENARIOS (s) {
        double lead_ns = callbacks->lead.ns[s] + held_ns;
        host->lead.ns[s] +=
            fmax(0, fmin(lead_ns - host->lead.ns[s], now.at.ns[s] - model->done.at.ns[s]));
    }
}

void callbacks_take(const struct model *model, struct host *host, const struct call *call) {
    struct callbacks *callbacks = &host->callbacks;
    *(int64_t *)history_add(&callbacks->asked) = call->time.start_ns;
    int64_t step_ns = call->time.start_ns - asked_ns(callbacks, 1);
    uint32_t ran_us = call->begin.plan - callbacks->ran_us;
    /* A backward thread has another processor time. */
    if (callbacks->asked.count > 1 && !host->backward_tid)
        keep_to_sleep(host, fmax(0, (double)step_ns - (double)ran_us * MICROSECOND));
    if (is_at_limit(callbacks))
        keep_to_pace(model, host, step_ns);
    else
        *(int64_t *)history_add(&callbacks->free_steps) = step_ns;
    host_mark(host, call->time.start_ns, false);
    callbacks->lead = host->lead;
    callbacks->ran_us = call->begin.plan;
    callbacks->presumed = (struct clocks){0};
    callbacks->doubtful_ns = 0;
}
