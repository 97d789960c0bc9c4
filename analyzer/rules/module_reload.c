/* module-reload: an image loaded into a context that had loaded it before. Inside plans that
 * another rule blames it is a symptom, and points there. */
#include "analyzer/findings/rule.h"

#include "analyzer/findings/remedy.h"
#include "analyzer/rules/cache_offer.h"

extern const char module_reload_sql[];

static const struct remedy remedies[] = {
    {"cupy", "Make each RawModule or RawKernel once and keep it.", NULL},
    {"jax",
     "XLA loads modules for each function that it compiles. Keep jitted functions, and their "
     "shapes, the same from call to call.",
     NULL},
    {NULL,
     "Load the module once and keep it. If cuFFT is linked statically, these are its plans: "
     "create each once and keep it.",
     NULL},
};

static bool describe(struct blame *blame) {
    const char *covered_by = blame_text(blame, "covered_by");
    if (covered_by) {
        add_evidence(blame, "%s reloaded modules %s: %s in each plan, %s a load.", blame->site,
                     TIMES(blame->finding.count),
                     COUNTED(ratio(blame_sum(blame, "count"), blame_sum(blame, "plans")), "load"),
                     DURATION(blame_each(blame, "time_ns")));
        set_fix(blame,
                "Follow the fix for %s at this site; cuFFT loads its modules anew for every plan.",
                covered_by);
        finding_cover(&blame->finding, covered_by);
        return true;
    }
    double bytes = blame_lead(blame, "image_bytes");
    add_evidence(blame, "%s loaded a module that its context had loaded before, %s.", blame->site,
                 TIMES(blame->finding.count));
    add_evidence(blame, "Each %s took %s%s.", text_or(blame_text(blame, "api"), "load"),
                 DURATION(blame_each(blame, "time_ns")),
                 bytes > 0 ? arena_text(blame->context->arena, ", for an image of %s", BYTES(bytes))
                           : "");
    choose_remedy(blame, remedies, NULL);
    offer_cache(blame);
    return true;
}

const struct rule module_reload_rule = {"module-reload", module_reload_sql, describe};
