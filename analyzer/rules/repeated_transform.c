/* repeated-transform: a line that transforms the same data again and again. Only a sample of its
 * executions is read, and a benchmark does so on purpose, so it never warns. */
#include "analyzer/findings/rule.h"

#include "analyzer/findings/remedy.h"

extern const char repeated_transform_sql[];

#define HOIST "If that data never changes, transform it once, before the loop, and keep the result."

static const struct remedy remedies[] = {
    {"jax", HOIST " Pass it to the jitted function as an argument.", NULL},
    {NULL, HOIST, NULL},
};

static bool describe(struct blame *blame) {
    if (!blame_is_worth_a_change(blame))
        return false;
    blame->finding.severity = SEVERITY_INFO;
    add_evidence(blame, "%s transforms the same data again and again: %s.", blame->site,
                 blame_shapes(blame));
    add_evidence(
        blame, "The input was read in %s of its %s, and was the same each time, bit for bit.",
        NUMBER(blame_sum(blame, "reads")), COUNTED(blame_sum(blame, "execs"), "execution"));
    choose_remedy(blame, remedies, NULL);
    return true;
}

const struct rule repeated_transform_rule = {"repeated-transform", repeated_transform_sql,
                                             describe};
