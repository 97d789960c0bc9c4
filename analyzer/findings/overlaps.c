#include "analyzer/findings/overlaps.h"

#include "analyzer/findings/rule.h"
#include "analyzer/summary/sections.h"
#include "base/interval.h"

#include <stdlib.h>
#include <string.h>

/* A group of plans has two times that can be claimed, each by one rule: the first here that blames
 * it. A script may read planning_claim; it then holds the claims of the rules above its own, or all
 * of them for a rule that is not listed. */
static const struct {
    const char *rule;
    const char *table;
    bool pools_sites;
} claimants[] = {
    {"cache-thrash", "planning_claim", false}, {"plan-leak", "planning_claim", false},
    {"plan-churn", "planning_claim", true},    {"workspace-pressure", "planning_claim", false},
    {"plan-bound", "planning_claim", false},   {"unbatched", "execution_claim", false},
    {"slow-size", "execution_claim", true},    {"low-throughput", "execution_claim", false},
};

enum { CLAIMANT_COUNT = sizeof claimants / sizeof *claimants };

/* Spikes of such a cause are a symptom of such a rule, if that costs over half as much as they do.
 */
static const struct {
    const char *cause;
    const char *rule;
} symptoms[] = {
    {"planning", "plan-churn"},    {"planning", "cache-thrash"},
    {"planning", "plan-bound"},    {"planning", "workspace-pressure"},
    {"planning", "jit-recompile"}, {"planning", "hidden-sync"},
    {"planning", "plan-leak"},     {"module-load", "module-reload"},
    {"first-use", "warm-up"},
};

/* CLAIMANT_COUNT for a rule that claims nothing. */
static size_t precedence_of(const struct rule *rule) {
    size_t index = 0;
    while (index < CLAIMANT_COUNT && !text_is(claimants[index].rule, rule->name))
        index++;
    return index;
}

static void settle_claims(struct analysis_context *context, const char *rule, const char *table) {
    reader_run(
        context->reader,
        arena_text(context->arena,
                   "DELETE FROM blame WHERE group_id IN (SELECT group_id FROM %s);"
                   "INSERT OR IGNORE INTO %s SELECT group_id, '%s' FROM blame WHERE group_id",
                   table, table, rule));
}

/* Sites that are each too cheap to warn of are one finding, if together they are not. */
static void pool_lesser_sites(struct analysis_context *context) {
    double least_ns = least_warning_ns(context);
    reader_run(context->reader,
               arena_text(context->arena,
                          "WITH lesser AS (SELECT key, total(cost_ns) AS ns FROM blame "
                          "GROUP BY key HAVING ns < %.0f) UPDATE blame SET key = 'lesser' "
                          "WHERE key IN (SELECT key FROM lesser) "
                          "AND (SELECT total(ns) FROM lesser) >= %.0f",
                          least_ns, least_ns));
}

static int64_t rule_cost_ns(const struct analysis *analysis, const char *rule) {
    double cost_ns = 0;
    for (size_t i = 0; i < analysis->finding_count; i++)
        if (text_is(analysis->findings[i].rule, rule))
            cost_ns += (double)analysis->findings[i].cost_ns;
    return amount_of(cost_ns);
}

/* No more can be counted under a rule than that rule costs. */
static void cover_if_mostly(const struct analysis *analysis, struct finding *finding,
                            const char *rule) {
    int64_t rule_ns = rule_cost_ns(analysis, rule);
    if (rule_ns <= finding->cost_ns / 2)
        return;
    finding_cover(finding, rule);
    finding->covered_ns = least(finding->covered_ns, rule_ns);
}

static void cover_if_symptom(const struct analysis *analysis, struct finding *finding) {
    for (size_t i = 0; !finding->covered_by && i < sizeof symptoms / sizeof *symptoms; i++)
        if (text_is(finding->cause, symptoms[i].cause))
            cover_if_mostly(analysis, finding, symptoms[i].rule);
}

/* For a large FP64 shape, the fix of low-throughput is that of double-precision. */
static void cover_if_precision(const struct analysis_context *context, struct finding *finding) {
    if (text_is(finding->rule, "low-throughput") && finding->changes_result &&
        finding->shape_count &&
        text_is(shape_by_id(context, finding->shape_ids[0])->precision, "FP64"))
        cover_if_mostly(context->analysis, finding, "double-precision");
}

static int compare_findings(const void *left, const void *right) {
    const struct finding *a = left;
    const struct finding *b = right;
    if (a->severity != b->severity)
        return a->severity > b->severity ? -1 : 1;
    if (a->cost_ns != b->cost_ns)
        return a->cost_ns > b->cost_ns ? -1 : 1;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    int by_rule = strcmp(a->rule, b->rule);
    return by_rule ? by_rule : strcmp(a->evidence[0], b->evidence[0]);
}

/* Warm-up and spikes are no part of the run that a choice of the user's would shorten. */
static bool is_opportunity(const struct analysis_context *context, const struct finding *finding) {
    return finding->severity == SEVERITY_INFO && !finding_is_spike(finding) &&
           !text_is(finding->rule, "warm-up") &&
           is_worth_a_change(context, (double)finding->cost_ns);
}

/* The host and the GPU lose time side by side, but together they cannot lose more than the run. */
static void rank_findings(const struct analysis_context *context) {
    struct analysis *analysis = context->analysis;
    if (analysis->finding_count == 0)
        return;
    qsort(analysis->findings, analysis->finding_count, sizeof *analysis->findings,
          compare_findings);
    int64_t left_ns = analysis->summary.run_ns;
    for (size_t i = 0; i < analysis->finding_count; i++) {
        struct finding *finding = &analysis->findings[i];
        if (finding->cost_ns > left_ns)
            finding->cost_ns = left_ns;
        if (finding->least_cost_ns > finding->cost_ns)
            finding->least_cost_ns = finding->cost_ns;
        left_ns -= finding->cost_ns;
        finding->is_opportunity = is_opportunity(context, finding);
    }
}

void find_all(struct analysis_context *context) {
    reader_run(context->reader,
               "CREATE TEMP TABLE planning_claim (group_id INTEGER PRIMARY KEY, rule);"
               "CREATE TEMP TABLE execution_claim (group_id INTEGER PRIMARY KEY, rule)");
    for (size_t turn = 0; turn <= CLAIMANT_COUNT; turn++)
        for (const struct rule *const *rule = all_rules; *rule; rule++) {
            if (precedence_of(*rule) != turn)
                continue;
            reader_run(context->reader, (*rule)->sql);
            if (turn < CLAIMANT_COUNT)
                settle_claims(context, (*rule)->name, claimants[turn].table);
            if (turn < CLAIMANT_COUNT && claimants[turn].pools_sites)
                pool_lesser_sites(context);
            blame_add_findings(context, *rule);
        }
    struct analysis *analysis = context->analysis;
    for (size_t i = 0; i < analysis->finding_count; i++) {
        cover_if_symptom(analysis, &analysis->findings[i]);
        cover_if_precision(context, &analysis->findings[i]);
    }
    if (!context->error->has_failed)
        rank_findings(context);
}
