/* shared-plan: executions that can use one work area on two streams at the same time. */
#include "analyzer/findings/rule.h"

#include "analyzer/findings/remedy.h"

extern const char shared_plan_sql[];

static const struct remedy remedies[] = {
    {"pytorch", "Order the streams with Stream.wait_stream, or run this shape on one stream.",
     NULL},
    {"cupy",
     "CuPy's cache gives every stream of a thread the same plan, even through get_fft_plan. Make "
     "one for each stream, and run that stream's transforms under `with plan:`. Give the axes "
     "that they use:",
     "cupy.fft.config.get_plan_cache().clear(); $"},
    {NULL,
     "Make a plan for each stream, give each stream its own work area with cufftSetWorkArea, or "
     "order the streams with cudaStreamWaitEvent.",
     NULL},
};

static void explain_order(struct blame *blame) {
    struct call_site plan_site = blame_site(blame, "plan_stack_id");
    blame->finding.other_site = blame_site(blame, "other_stack_id");
    add_evidence(blame,
                 "%s runs a transform in a work area that the one at %s uses on another stream.",
                 blame->site, text_or(blame->finding.other_site.label, "an unknown line"));
    add_evidence(blame, "Nothing orders the two, so results can be wrong. This was seen %s.",
                 TIMES(blame->finding.count));
    if (plan_site.id)
        add_evidence(blame, "The plan, from %s, is %s.", plan_site.label, blame->shape->label);
}

static void explain_overlaps(struct blame *blame) {
    add_evidence(blame, "%s made a plan that ran on two streams at once: %s.", blame->site,
                 blame_shapes(blame));
    add_evidence(blame,
                 "%s of %s overlapped another in the same work area, so results can be wrong.",
                 NUMBER(blame->finding.count), COUNTED(blame_sum(blame, "execs"), "execution"));
}

static bool describe(struct blame *blame) {
    (blame_sum(blame, "execs") > 0 ? explain_overlaps : explain_order)(blame);
    choose_remedy(blame, remedies, cupy_plan_code(blame));
    blame->finding.changes_result = true;
    warn_at_least(blame);
    return true;
}

const struct rule shared_plan_rule = {"shared-plan", shared_plan_sql, describe};
