#include "recorder/measure/plans/patterns.h"

/* GPU times are interpolated, so work that was in order can seem to overlap a little. */
enum { SHORTEST_RUN = 3, OVERLAP_TOLERANCE_NS = 1000 };

void stride_follow(struct stride *stride, const struct call *execution, bool follows_own,
                   struct plan_row *row) {
    uint64_t in = execution->begin.first;
    uint64_t out = execution->begin.second;
    uint64_t in_step = in - stride->in;
    uint64_t out_step = out - stride->out;
    bool advances =
        follows_own && stride->length > 0 && (int64_t)in_step > 0 && (int64_t)out_step > 0;
    bool keeps_step = in_step == stride->in_step && out_step == stride->out_step;
    int64_t length = !advances ? 1 : keeps_step ? stride->length + 1 : 2;
    *stride = (struct stride){in, out, in_step, out_step, length};
    if (length < SHORTEST_RUN)
        return;
    row->strided_runs += length == SHORTEST_RUN;
    row->strided_execs += length == SHORTEST_RUN ? SHORTEST_RUN : 1;
    row->longest_run = most(row->longest_run, length);
    row->in_step_bytes = (int64_t)in_step;
    row->out_step_bytes = (int64_t)out_step;
}

/* Two executions clash if their kernels run at once, or take turns. */
void overlaps_follow(struct overlaps *overlaps, const struct cufft_call *execution,
                     const struct work *work, struct plan_row *row) {
    /* A plan with no work area has nothing to share; one on many GPUs has an area on each. */
    if (row->work_bytes <= 0 || execution->spans_devices)
        return;
    struct plan_run run = {execution->id, work->time.end_ns, execution->work_area, work->stream};
    struct plan_run *other = &overlaps->runs[overlaps->runs[0].call_id == run.call_id];
    bool takes_turns = overlaps->runs[1].call_id == run.call_id;
    if (other->call_id && other->stream != run.stream && other->work_area == run.work_area &&
        (takes_turns || work->time.start_ns + OVERLAP_TOLERANCE_NS < other->end_ns)) {
        int64_t later_id = most(run.call_id, other->call_id);
        row->overlaps += later_id > overlaps->counted_call_id;
        overlaps->counted_call_id = most(later_id, overlaps->counted_call_id);
    }
    overlaps->runs[1] = *other;
    overlaps->runs[0] = run;
}
