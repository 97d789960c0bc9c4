/* What a trace lacks, said plainly, so that silence is never taken for health. */
#include "analyzer/summary/sections.h"

#include "analyzer/findings/rule.h"
#include "analyzer/support/site.h"
#include "base/units.h"
#include "schema/store/connection.h"

extern const char surplus_transforms_sql[];

/* " in 3 of 8 processes", or nothing if that is all of them. */
static const char *extent(struct analysis_context *context, int64_t processes) {
    int64_t all = context->analysis->summary.process_count;
    if (processes >= all)
        return "";
    return arena_text(context->arena, " in %s of %s", NUMBER(processes), COUNTED(all, "process"));
}

static void note_unreturned_calls(struct analysis_context *context) {
    sqlite3_stmt *row = reader_query(
        context->reader,
        "SELECT k.name, k.stack_id, h.label, total(k.count) AS count, "
        "       max(k.max_ns) AS max_ns, p.ending IN ('running', 'outlived') AS ongoing "
        "FROM event_kind k LEFT JOIN shape h ON h.id = k.shape_id "
        "LEFT JOIN thread t ON t.id = k.thread_id LEFT JOIN process p ON p.id = t.process_id "
        "WHERE k.status IS NULL AND k.count > 0 "
        "  AND k.role NOT IN ('jit', 'lazy-load', 'migration', 'tool') "
        "GROUP BY k.name, k.stack_id, ongoing ORDER BY k.is_cufft DESC, max_ns DESC LIMIT 8");
    while (reader_row(context->reader, row)) {
        struct call_site site = site_of_stack(context->reader, column_id(row, "stack_id"), NULL);
        const char *shape = column_text(context->reader, row, "label");
        int64_t count = column_amount(row, "count");
        add_note(context, "never-returned",
                 arena_text(context->arena, "%s%s%s %s, after %s%s.",
                            text_or(column_text(context->reader, row, "name"), "A call"),
                            shape ? arena_text(context->arena, " (%s)", shape) : "",
                            site.label ? arena_text(context->arena, " at %s", site.label) : "",
                            column_amount(row, "ongoing") ? "had not returned" : "never returned",
                            DURATION(column_amount(row, "max_ns")),
                            count > 1 ? arena_text(context->arena, " (%s)", COUNTED(count, "call"))
                                      : ""));
    }
    sqlite3_finalize(row);
}

static void note_gpu_times(struct analysis_context *context) {
    sqlite3_stmt *row = reader_query(
        context->reader,
        "SELECT gpu_source, gpu_note, min(gpu_until_ns) AS until_ns, count(*) AS processes, "
        "max(sampled) AS sampled FROM process WHERE gpu_source IN ('none', 'handed over') "
        "OR gpu_note IS NOT NULL "
        "GROUP BY gpu_source, gpu_note ORDER BY processes DESC LIMIT 4");
    while (reader_row(context->reader, row)) {
        const char *source = column_text(context->reader, row, "gpu_source");
        const char *why = column_text(context->reader, row, "gpu_note");
        const char *where = extent(context, column_amount(row, "processes"));
        const char *reason = why ? arena_text(context->arena, ": %s", why) : ".";
        if (text_is(source, "none"))
            add_note(context, "no-gpu-times",
                     arena_text(context->arena,
                                "GPU times are missing%s, so kernels, gaps, JIT and waits for the "
                                "GPU were not seen%s",
                                where, reason));
        else if (text_is(source, "handed over"))
            add_note(
                context, "handed-over",
                arena_text(
                    context->arena,
                    "GPU times end at %s%s, when CUPTI was handed to another "
                    "profiler%s%s",
                    DURATION(column_amount(row, "until_ns")), where,
                    column_id(row, "sampled")
                        ? ", and each plan's GPU time is an estimate from the samples until then"
                        : "",
                    reason));
        else
            add_note(context, "gpu-times",
                     arena_text(context->arena, "GPU times%s%s", where, reason));
    }
    sqlite3_finalize(row);
}

/* Returns false if the report is of the whole run. */
static bool note_slice(struct analysis_context *context) {
    sqlite3_stmt *row = reader_query(
        context->reader,
        "SELECT value AS from_ns, (SELECT value FROM meta WHERE key = 'slice_to_ns') AS to_ns, "
        "(SELECT value FROM meta WHERE key = 'slice_phase') AS phase "
        "FROM meta WHERE key = 'slice_from_ns'");
    bool is_sliced = reader_row(context->reader, row);
    if (is_sliced) {
        const char *phase = peek_text(row, "phase");
        int64_t from_ns = column_amount(row, "from_ns");
        int64_t to_ns = column_amount(row, "to_ns");
        add_note(context, "slice",
                 arena_text(context->arena, "This covers only %s%s from %s to %s.",
                            phase ? "the phase " : "the recording", text_or(phase, ""),
                            from_ns ? DURATION(from_ns) : "the start",
                            to_ns ? DURATION(to_ns) : "the end"));
    }
    sqlite3_finalize(row);
    return is_sliced;
}

static void note_cufft_use(struct analysis_context *context, const struct summary *summary,
                           bool is_sliced) {
    int64_t linked = reader_amount(
        context->reader, "SELECT count(*) FROM setting WHERE key = 'cufft_static' AND value = '1'");
    if (linked)
        add_note(context, "static-cufft",
                 arena_text(
                     context->arena,
                     "cuFFT is linked statically%s, so its plans and executions were not "
                     "seen; its modules, kernels and gaps were. To see all, relink with "
                     "$(pkg-config --libs fftscope) at the end of the link line, or in CMake with "
                     "find_package(fftscope) and the target fftscope::relink.",
                     extent(context, linked)));
    else if (reader_amount(context->reader, "SELECT count(*) FROM loss WHERE kind = 'processes'"))
        return; /* the lost ones may have called it */
    else if (is_sliced && summary->totals.cufft_calls == 0 && summary->totals.executions == 0)
        add_note(context, "no-cufft", "The program did not call cuFFT in this part of the run.");
    else if (summary->process_count == 0)
        add_note(context, "no-cufft", "The program never called cuFFT or CUDA.");
    else if (!is_sliced && summary->totals.cufft_calls == 0 && summary->totals.plans == 0)
        add_note(context, "no-cufft", "The program used CUDA but never called cuFFT.");
}

static int64_t setting_total(struct analysis_context *context, const char *key) {
    return reader_amount(context->reader, arena_text(context->arena,
                                                     "SELECT total(value) FROM setting WHERE key = "
                                                     "'sanitize_%s'",
                                                     key));
}

static void note_checks(struct analysis_context *context) {
    static const char *const gaps[][3] = {
        {"unchecked.lost", "anything", "since calls had been lost"},
        {"unchecked.buffers", "the buffers",
         "whose plans have callbacks, several GPUs or no shape"},
        {"unchecked.bounds", "the bounds", "whose allocations were not seen"},
        {"unchecked.data", "the data", "which were not sampled, too large or captured"}};
    if (!reader_amount(context->reader, "SELECT count(*) FROM setting WHERE key = 'sanitize'"))
        return;
    const char *text =
        arena_text(context->arena,
                   "The checks for misuse saw %s, and disturbed the times. Not checked: what "
                   "the program's own kernels touch",
                   COUNTED(setting_total(context, "executions"), "execution"));
    for (size_t i = 0; i < sizeof gaps / sizeof *gaps; i++) {
        int64_t count = setting_total(context, gaps[i][0]);
        if (count)
            text = arena_text(context->arena, "%s; %s of %s, %s", text, gaps[i][1], NUMBER(count),
                              gaps[i][2]);
    }
    add_note(context, "sanitized", arena_text(context->arena, "%s.", text));
}

static void note_unread_data(struct analysis_context *context) {
    sqlite3_stmt *row = reader_query(context->reader, surplus_transforms_sql);
    if (reader_row(context->reader, row) &&
        is_worth_a_change(context, (double)column_amount(row, "surplus_ns")))
        add_note(context, "unread-data",
                 arena_text(context->arena,
                            "Transforms of size %s ran forward %s times and back only %s. If one "
                            "input, such as a filter, never changes, its transform can be kept. "
                            "The data was not read: `fftscope record --sanitize` tells.",
                            peek_text(row, "size"), NUMBER(column_amount(row, "forward")),
                            NUMBER(column_amount(row, "inverse"))));
    sqlite3_finalize(row);
}

void summarize_notes(struct analysis_context *context) {
    struct summary *summary = &context->analysis->summary;
    summary->notes = arena_allocate(context->arena, MAX_NOTES, sizeof *summary->notes);
    if (!summary->complete && connection_lacks_log(context->reader->trace))
        add_note(
            context, "recording",
            "The trace was copied before its recorder had finished, and without its -wal file: "
            "this is the run so far. Copy that file too, which may hold more.");
    else if (!summary->complete)
        add_note(context, "recording",
                 "The trace is still being recorded, or its recorder was stopped: this is the run "
                 "so far.");
    bool has_window = note_window(context);
    bool is_sliced = note_slice(context);
    if (!has_window || summary->process_count)
        note_cufft_use(context, summary, is_sliced || has_window);
    note_unreturned_calls(context);
    note_gpu_times(context);
    note_checks(context);
    note_unread_data(context);

    int64_t outlived =
        reader_amount(context->reader, "SELECT count(*) FROM process WHERE ending = 'outlived'");
    if (outlived && !has_window)
        add_note(context, "outlived",
                 arena_text(context->arena, "%s outlived the recording; later calls are missing.",
                            COUNTED(outlived, "process")));
    else if (reader_amount(context->reader, "SELECT count(*) FROM meta WHERE key = 'left_running'"))
        add_note(
            context, "left-running",
            "The command left a process running that had not used CUDA when the "
            "recording ended. If it does later, as a daemon may, record with a longer --linger.");

    sqlite3_stmt *row =
        reader_query(context->reader, "SELECT value FROM meta WHERE key = 'thinned_from_ns'");
    if (reader_row(context->reader, row))
        add_note(context, "thinned",
                 arena_text(context->arena,
                            "Single events are thinned from %s on, to keep the trace within its "
                            "size limit. Counts and totals are exact.",
                            DURATION(column_amount(row, "value"))));
    sqlite3_finalize(row);
}
