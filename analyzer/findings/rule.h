/* A rule is a script and a function.
 *
 * The script, NAME.sql beside NAME.c, makes the table `blame`. Each row blames something on one
 * process, in the columns key, process_id, stack_id, shape_id, count, cost_ns, start_ns and end_ns,
 * and any others that the rule wants. Rows with one key are one root cause. They are added up
 * across threads and processes into a struct blame, and the function puts that into words.
 *
 * cost_ns is what the run gains, by the tables of gains.sql. Where the trace leaves that open,
 * certain_ns is the part that is sure. A fix that spares the GPU says how much in spared_gpu_ns.
 *
 * The row that costs most leads its finding. Between equals the count decides, or a column
 * `weight`.
 *
 * A script changes no table but its own. One that blames the planning or the executions of a
 * plan_group gives its rowid as group_id, and overlaps.c decides which rule counts that time.
 * Such a finding lists its lines, as does that of a script with the column lists_sites. */
#pragma once

#include "analyzer/context.h"
#include "analyzer/support/site.h"
#include "base/units.h"

struct blame {
    struct analysis_context *context;
    /* Filled in but for the evidence and the fix, with the severity that its cost earns. */
    struct finding finding;
    const char *site;                  /* as the subject of a sentence */
    const struct shape_summary *shape; /* of the leading row, the one that cost most; never NULL */
    double blamed_ns;  /* the cost that the rows add up to, whatever the rule then makes of it */
    double wall_share; /* turns a sum over processes into wall-clock time */
    struct figures *figures;
};

struct rule {
    const char *name;
    const char *sql;
    /* Returns false to drop the finding. */
    bool (*describe)(struct blame *blame);
};

/* Ends with NULL. */
extern const struct rule *const all_rules[];

/* Turns the table `blame`, which the rule's script has made, into findings, and drops it. */
void blame_add_findings(struct analysis_context *context, const struct rule *rule);

bool blame_has(const struct blame *blame, const char *name);

/* A column of `blame`: summed, at its largest, and in the leading row. */
double blame_sum(const struct blame *blame, const char *name);
double blame_max(const struct blame *blame, const char *name);
double blame_lead(const struct blame *blame, const char *name);
const char *blame_text(const struct blame *blame, const char *name);

/* The site of a stack that the leading row names. */
struct call_site blame_site(const struct blame *blame, const char *name);

/* A column's sum for each thing counted. */
double blame_each(const struct blame *blame, const char *name);

/* The finding's shapes by name, or the first few of them. */
const char *blame_shapes(const struct blame *blame);

/* The work that the leading row names: a kernel, without its arguments, or a copy. */
const char *blame_work_name(const struct blame *blame, const char *name);

void add_evidence(struct blame *blame, const char *format, ...) PRINTF_LIKE(2);
void set_fix(struct blame *blame, const char *format, ...) PRINTF_LIKE(2);

/* Moves the whole cost to the finding of another rule that already counts it. */
void finding_cover(struct finding *finding, const char *rule);

enum severity severity_of_cost(const struct analysis_context *context, double cost_ns);

/* The lowest cost that is a warning. */
double least_warning_ns(const struct analysis_context *context);

/* Whether it would warn if all the GPU time that it spares made the run shorter. */
bool blame_is_notable(const struct blame *blame);

/* The same for a choice that is no fault, which is held against the run from its first execution
 * on. */
bool is_worth_a_change(const struct analysis_context *context, double saved_ns);
bool blame_is_worth_a_change(const struct blame *blame);

/* For risks, which warn whatever they cost. */
void warn_at_least(struct blame *blame);
