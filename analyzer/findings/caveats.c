#include "analyzer/findings/caveats.h"

#include <math.h>

const char *how_little(struct blame *blame, double saving_ns) {
    return saving_ns < 1 ? "no" : arena_text(blame->context->arena, "only %s", DURATION(saving_ns));
}

void describe_cost(struct blame *blame) {
    struct finding *finding = &blame->finding;
    double cost_ns = (double)finding->cost_ns;
    double all_ns = blame_sum(blame, "cost_ns");
    double certain = blame_has(blame, "certain_ns") && all_ns > 0
                         ? fmin(1, blame_sum(blame, "certain_ns") / all_ns)
                         : 1;
    bool is_gpu_time = blame_has(blame, "spared_gpu_ns");
    finding->least_cost_ns = amount_of(certain * cost_ns);
    if (is_gpu_time)
        finding->spared_gpu_ns = amount_of(blame_sum(blame, "spared_gpu_ns") * blame->wall_share);
    if (cost_ns > 0 && certain < NOTABLE_SHARE)
        add_evidence(blame, "The saving is between %s and %s: %s.",
                     DURATION(finding->least_cost_ns), DURATION(cost_ns),
                     is_gpu_time
                         ? "this trace cannot show whether the host or the GPU bounds the run"
                         : "without all the GPU's times, the rest may be waits for the GPU");
    else if (cost_ns < NOTABLE_SHARE * (double)finding->spared_gpu_ns)
        add_evidence(blame,
                     "The fix would spare the GPU %s, but the run would end %s sooner: the host or "
                     "other work bounds it there.",
                     DURATION(finding->spared_gpu_ns), how_little(blame, cost_ns));
}
