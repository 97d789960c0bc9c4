/* The run as a whole: its command, how it ended, and how long its processes used CUDA. */
#include "analyzer/summary/sections.h"

#include "analyzer/support/wall_clock.h"
#include "base/interval.h"
#include "base/units.h"

static void read_meta(struct analysis_context *context, struct summary *summary) {
    sqlite3_stmt *row = reader_query(context->reader, "SELECT key, value FROM meta");
    while (reader_row(context->reader, row)) {
        const char *key = (const char *)sqlite3_column_text(row, 0);
        if (text_is(key, "command"))
            summary->command = column_text(context->reader, row, "value");
        else if (text_is(key, "state"))
            summary->complete = !text_is(column_text(context->reader, row, "value"), "recording");
        else if (text_is(key, "duration_ns"))
            summary->duration_ns = column_amount(row, "value");
        else if (text_is(key, "exit_code"))
            summary->exit_code = column_amount(row, "value");
        else if (text_is(key, "exit_signal"))
            summary->exit_signal = column_amount(row, "value");
    }
    sqlite3_finalize(row);
}

/* Copies that run beside kernels bound the run if they take longer. */
static void find_bound(struct analysis_context *context, struct summary *summary) {
    summary->working_ns = reader_amount(context->reader, "SELECT total(working_ns) FROM process");
    summary->gpu_bound_ns =
        reader_amount(context->reader, "SELECT total(gpu_bound_ns) FROM process");
    bool copies_lead = reader_amount(
        context->reader,
        "SELECT total(CASE WHEN kind = 'memcpy' AND name IN ('HtoD', 'DtoH') THEN total_ns "
        "ELSE -1.0 * total_ns END) > 0 FROM work_kind WHERE last_ns >= "
        "(SELECT min(first_ns) FROM event_kind WHERE role = 'exec')");
    /* A host that would be the next limit is not yet the limit. */
    int64_t by_half_ns = reader_amount(
        context->reader, "SELECT 2 * total(half_saved_ns) FROM saving WHERE piece = 'GPU work'");
    bool is_host = most(by_half_ns, summary->gpu_bound_ns) < summary->working_ns / 2;
    if (summary->working_ns &&
        reader_amount(context->reader, "SELECT count(gpu_bound_ns) AND NOT EXISTS "
                                       "(SELECT 1 FROM sanitized) FROM process"))
        summary->bound = is_host ? "host" : copies_lead ? "copies" : "GPU";
}

void summarize_run(struct analysis_context *context) {
    struct summary *summary = &context->analysis->summary;
    summary->complete = true;
    summary->exit_code = -1;
    read_meta(context, summary);

    struct wall_clock lives = {0};
    sqlite3_stmt *row =
        reader_query(context->reader, "SELECT start_ns, end_ns, gpu_source <> 'none' AS timed "
                                      "FROM process ORDER BY start_ns");
    while (reader_row(context->reader, row)) {
        wall_clock_add(&lives, column_amount(row, "start_ns"), column_amount(row, "end_ns"));
        summary->has_gpu_times |= column_amount(row, "timed") != 0;
        summary->process_count++;
    }
    sqlite3_finalize(row);
    double wall_share = RATIO(lives.covered_ns, lives.summed_ns);
    int64_t gaps_ns =
        reader_amount(context->reader, "SELECT value FROM meta WHERE key = 'slice_gaps_ns'");
    summary->recorded_ns = amount_of((double)lives.covered_ns - (double)gaps_ns * wall_share);
    int64_t tool_ns =
        reader_amount(context->reader, "SELECT total(max(0, min(tool_ns, end_ns - start_ns))) + "
                                       "(SELECT total(tracing_ns) FROM plan_group) FROM process");
    summary->process_ns = amount_of((double)(lives.summed_ns - gaps_ns - tool_ns));
    summary->run_ns = amount_of((double)summary->process_ns * wall_share);
    find_bound(context, summary);
}

const char *process_label(struct trace_reader *reader, int64_t process_id) {
    sqlite3_stmt *row = reader_query(
        reader,
        "SELECT coalesce('rank ' || rank || ' on ' || host, name || ' (pid ' || pid || ')') "
        "AS name FROM process WHERE id = ?");
    sqlite3_bind_int64(row, 1, process_id);
    const char *name = reader_row(reader, row) ? column_text(reader, row, "name") : NULL;
    sqlite3_finalize(row);
    return text_or(name, "an unknown process");
}
