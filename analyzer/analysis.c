#include "analyzer/analysis.h"

#include "analyzer/findings/overlaps.h"
#include "analyzer/findings/phase.h"
#include "analyzer/findings/suppress.h"
#include "analyzer/plans/plan_sums.h"
#include "analyzer/spikes/spikes.h"
#include "analyzer/summary/sections.h"
#include "cuda/sizes.h"

#include <math.h>
#include <stdlib.h>

extern const char plan_groups_sql[], gains_sql[], cacheable_sql[], line_runs_sql[], line_glue_sql[];

static void sql_largest_factor(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    sqlite3_result_int64(context, largest_factor(sqlite3_value_int64(arguments[0])));
}

/* padded_ns(type, nx, ny, nz, moving_ns): about how long an execution takes after padding to good
 * sizes, given the time to move its data once at the memory's peak speed. */
static void sql_padded_ns(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    struct shape shape = {0};
    const char *type = (const char *)sqlite3_value_text(arguments[0]);
    while (shape.rank < SHAPE_MAX_RANK &&
           (shape.sizes[shape.rank] = sqlite3_value_int64(arguments[1 + shape.rank])))
        shape.rank++;
    struct execution_estimate padded = {0};
    if (type && shape_read_type(type, &shape))
        padded = estimate_padded(&shape);
    sqlite3_result_double(
        context, fmax(padded.least_ns, padded.traffic * sqlite3_value_double(arguments[4])));
}

/* gpu_saving(spared_ns, all_ns, gain, half_gain): what the run gains when a piece of GPU work gets
 * shorter. It gains at the rate of the first half, until something else bounds it. */
static void sql_gpu_saving(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    double spared_ns = sqlite3_value_double(arguments[0]);
    if (sqlite3_value_type(arguments[2]) != SQLITE_NULL)
        spared_ns = fmin(2 * spared_ns * sqlite3_value_double(arguments[3]),
                         sqlite3_value_double(arguments[1]) * sqlite3_value_double(arguments[2]));
    sqlite3_result_double(context, spared_ns);
}

static void prepare(struct analysis_context *context) {
    sum_plans(context);
    reader_run(context->reader, plan_groups_sql);
    reader_run(context->reader, gains_sql);
    reader_run(context->reader, cacheable_sql);
    reader_run(context->reader, line_runs_sql);
    reader_run(context->reader, line_glue_sql);
    find_spikes(context->reader);
    phases_prepare(context);
}

static void summarize_latency_as_asked(struct analysis_context *context) {
    summarize_latency(context, context->options.deadline_ns);
}

static void take_steps(struct analysis_context *context) {
    static void (*const steps[])(struct analysis_context *) = {prepare,
                                                               summarize_run,
                                                               summarize_time,
                                                               summarize_shapes,
                                                               summarize_lines,
                                                               summarize_memory,
                                                               summarize_latency_as_asked,
                                                               summarize_environment,
                                                               summarize_notes,
                                                               find_all,
                                                               suppress_findings,
                                                               rank_shapes};
    const size_t count = sizeof steps / sizeof *steps;
    for (size_t done = 0; done <= count; done++) {
        if (context->options.progress)
            context->options.progress(done, count);
        if (done < count)
            steps[done](context);
    }
}

struct analysis *analyze(sqlite3 *trace, const char *path, const struct analysis_options *options,
                         struct failure *failure) {
    struct analysis *analysis = calloc(1, sizeof *analysis);
    struct first_error error = {.path = path, .failure = failure};
    if (!analysis) {
        first_error_no_memory(&error);
        return NULL;
    }
    struct arena arena = {&analysis->memory, &error};
    struct trace_reader reader = {trace, &error, &arena};
    struct analysis_context context = {&reader, &arena, &error, .analysis = analysis};
    if (options)
        context.options = *options;
    sqlite3_create_function(trace, "largest_factor", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                            sql_largest_factor, NULL, NULL);
    sqlite3_create_function(trace, "padded_ns", 5, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                            sql_padded_ns, NULL, NULL);
    sqlite3_create_function(trace, "gpu_saving", 4, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                            sql_gpu_saving, NULL, NULL);
    /* The working tables are temporary, and the rollback takes them away. */
    reader_run(&reader, "SAVEPOINT analysis");
    take_steps(&context);

    sqlite3_exec(trace, "ROLLBACK TO analysis; RELEASE analysis", NULL, NULL, NULL);
    if (!error.has_failed)
        return analysis;
    analysis_free(analysis);
    return NULL;
}

void analysis_free(struct analysis *analysis) {
    if (!analysis)
        return;
    arena_free(analysis->memory);
    free(analysis->findings);
    free(analysis);
}
