/* What rules share in putting a blame into words. */
#include "analyzer/findings/rule.h"

#include "analyzer/summary/sections.h"

#include <math.h>
#include <string.h>

enum { SHAPES_NAMED = 3 };

/* A cost must be large both in itself and for the run. */
static const struct {
    double cost_ns;
    double share;
} thresholds[] = {[SEVERITY_WARNING] = {10e6, 0.02}, [SEVERITY_CRITICAL] = {100e6, 0.20}};

const char *severity_name(enum severity severity) {
    static const char *const names[] = {"info", "warning", "critical"};
    return names[severity];
}

enum severity severity_of_cost(const struct analysis_context *context, double cost_ns) {
    double share = RATIO(cost_ns, context->analysis->summary.run_ns);
    enum severity severity = SEVERITY_CRITICAL;
    while (severity > SEVERITY_INFO &&
           (cost_ns < thresholds[severity].cost_ns || share < thresholds[severity].share))
        severity--;
    return severity;
}

static double least_warning_within(double whole_ns) {
    return fmax(thresholds[SEVERITY_WARNING].cost_ns,
                thresholds[SEVERITY_WARNING].share * whole_ns);
}

double least_warning_ns(const struct analysis_context *context) {
    return least_warning_within((double)context->analysis->summary.run_ns);
}

bool blame_is_notable(const struct blame *blame) {
    return blame->finding.severity > SEVERITY_INFO ||
           severity_of_cost(blame->context, blame_sum(blame, "spared_gpu_ns") * blame->wall_share);
}

/* Importing and compiling can outlast a short trial, but are no part of a long job's steps. */
bool is_worth_a_change(const struct analysis_context *context, double saved_ns) {
    const struct summary *summary = &context->analysis->summary;
    double share = summary->working_ns && summary->working_ns < summary->process_ns
                       ? RATIO(summary->working_ns, summary->process_ns)
                       : 1;
    return saved_ns >= least_warning_within(share * (double)summary->run_ns);
}

bool blame_is_worth_a_change(const struct blame *blame) {
    return blame->finding.severity > SEVERITY_INFO ||
           is_worth_a_change(blame->context, blame_sum(blame, "spared_gpu_ns") * blame->wall_share);
}

void warn_at_least(struct blame *blame) {
    if (blame->finding.severity < SEVERITY_WARNING)
        blame->finding.severity = SEVERITY_WARNING;
}

void finding_cover(struct finding *finding, const char *rule) {
    finding->covered_by = rule;
    finding->covered_ns = finding->cost_ns;
    finding->cost_ns = finding->least_cost_ns = 0;
    finding->severity = SEVERITY_INFO;
}

const char *blame_shapes(const struct blame *blame) {
    const struct finding *finding = &blame->finding;
    const char *text = blame->shape->label;
    size_t named = 1;
    for (size_t i = 0; i < finding->shape_count && named < SHAPES_NAMED; i++) {
        const struct shape_summary *shape = shape_by_id(blame->context, finding->shape_ids[i]);
        if (shape != blame->shape) {
            text = arena_text(blame->context->arena, "%s; %s", text, shape->label);
            named++;
        }
    }
    if (finding->shape_count <= named)
        return text;
    return arena_text(blame->context->arena, "%s; and %s more", text,
                      NUMBER(finding->shape_count - named));
}

const char *blame_work_name(const struct blame *blame, const char *name) {
    const char *text = text_or(blame_text(blame, name), "");
    if (text_is(text, "DtoD"))
        return "copies within the device";
    if (strncmp(text, "void ", strlen("void ")) == 0)
        text += strlen("void ");
    /* A bracket after "::" opens an anonymous namespace. */
    size_t length = strcspn(text, "<(");
    while (text[length] == '(' && (!length || text[length - 1] == ':'))
        length += 1 + strcspn(text + length + 1, "<(");
    return arena_text(blame->context->arena, "%.*s", (int)length, text);
}

void add_evidence(struct blame *blame, const char *format, ...) {
    struct finding *finding = &blame->finding;
    va_list arguments;
    va_start(arguments, format);
    if (finding->evidence_count < MAX_EVIDENCE)
        finding->evidence[finding->evidence_count++] =
            arena_vtext(blame->context->arena, format, arguments);
    va_end(arguments);
}

void set_fix(struct blame *blame, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    blame->finding.fix = arena_vtext(blame->context->arena, format, arguments);
    va_end(arguments);
}

bool finding_is_spike(const struct finding *finding) {
    return text_is(finding->rule, "latency-spike");
}

bool finding_is_mistake(const struct finding *finding) {
    return text_is(finding->rule, "misuse") || text_is(finding->rule, "shared-plan") ||
           text_is(finding->rule, "failed-call");
}

struct call_site blame_site(const struct blame *blame, const char *name) {
    return site_of_stack(blame->context->reader, amount_of(blame_lead(blame, name)), NULL);
}
