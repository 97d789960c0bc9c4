/* warm-up: what a process pays once: cuFFT's start in its first plan, and a cold JIT cache. */
#include "analyzer/findings/rule.h"

#include "analyzer/findings/caveats.h"
#include "analyzer/findings/remedy.h"

extern const char warm_up_sql[];

static const struct remedy remedies[] = {
    {"pytorch", "Run each shape once at start-up, and leave that out of timings.$", NULL},
    {"cupy", "Run each shape once at start-up, and leave that out of timings.$", NULL},
    {"jax", "Call each jitted function once at start-up, and leave that out of timings.$", NULL},
    {NULL, "Plan at start-up, and leave the first plan out of timings.$", NULL},
};

static bool describe(struct blame *blame) {
    double seen_ns = blame_sum(blame, "seen_ns");
    if (seen_ns < 1)
        return false;
    double usual_ns = blame_lead(blame, "usual_ns");
    add_evidence(blame, "%s paid for cuFFT's start: the first plan took %s%s.", blame->site,
                 DURATION(blame_max(blame, "first_ns")),
                 usual_ns > 0
                     ? arena_text(blame->context->arena, ", later ones %s", DURATION(usual_ns))
                     : "");
    double compiles = blame_sum(blame, "compiles");
    if (compiles > 0)
        add_evidence(blame, "The driver's JIT cache was cold: %s took %s.",
                     COUNTED(compiles, "compile"), DURATION(blame_sum(blame, "cold_ns")));
    if (blame_sum(blame, "cost_ns") < NOTABLE_SHARE * seen_ns)
        add_evidence(blame, "Other work hid part of that, so the run would end %s sooner.",
                     how_little(blame, (double)blame->finding.cost_ns));
    choose_remedy(blame, remedies,
                  compiles > 0 ? " Keep the JIT cache (CUDA_CACHE_PATH) between runs." : "");
    blame->finding.severity = SEVERITY_INFO;
    return true;
}

const struct rule warm_up_rule = {"warm-up", warm_up_sql, describe};
