/* A trace from a stranger: whatever its columns hold, the analysis ends, keeps its promises (the
 * builder checks them) and can be reported. The sanitizers make this test sharp. */
#include "platform/file.h"
#include "tests/analyzer/builder.h"

#include "report/html/html.h"
#include "report/json/json.h"
#include "report/text/text.h"

static void put_some_of_everything(void) {
    put_churn();
    sql("UPDATE process SET peak_work_bytes = 9, peak_work_ns = 9");
    put("process", "rank = 1");
    put("plan",
        "process_id = 2, shape_id = %d, repeat = 2, count = 50, overlaps = 1, work_bytes = 9, "
        "gpu_ns = 5e8, exec_count = 900, plan_busy_ns = 4e7, plan_ns = 9e7, jit_ns = 1e7, "
        "jit_compiles = 1",
        put_length(10007, 1));
    put("plan",
        "shape_id = %d, exec_count = 900, exec_ns = 9e7, strided_execs = 900, "
        "strided_runs = 1, longest_run = 900, in_step_bytes = 64, out_step_bytes = 64",
        put_length(7, 1));
    for (int i = 0; i < 40; i++)
        put("plan",
            "stack_id = 3, shape_id = %d, work_bytes = 1 << 24, created_ns = id * 2e7, "
            "last_exec_ns = id * 2e7 + 1",
            put_length(100 + i, 1));
    put("event_kind", "role = 'plan', is_cufft = 1, status = 2, live_plans = 3, held_bytes = 9");
    put("event_kind", "role = 'load', reload = 1, total_ns = 9e7");
    put("work_kind", "within = 'exec', total_ns = 1e6");
    put("work_kind", "kind = 'memcpy', name = 'HtoD', total_ns = 2e8");
    put("work_kind", "within = 'exec', shape_id = 1, total_ns = 9e7");
    put("glue",
        "work_kind_id = %d, stack_id = 1, shape_id = 1, kind = 'cast', is_before = 1, count = 9, "
        "total_ns = 9e7",
        put("work_kind", "name = 'cupy_copy__float32_complex128', total_ns = 9e7"));
    put("event_kind", "role = 'exec', is_cufft = 1, shape_id = 1, count = 1000");
    put("survey", "process_id = 1, stack_id = 1, shape_id = 1, count = 3, real_inputs = 3");
    put("gpu_sample", "other_processes = 1");
    int frames = put_series("frame", 110000, 1000);
    for (int64_t i = 0; i < 15; i++)
        put_outlier(frames, i * 16000000, 900000, "");
    sql("INSERT INTO event_block VALUES (0, 9); INSERT INTO work_block VALUES (0, 9, 0);"
        "INSERT INTO driver_event VALUES (1, %d, 9, 9, NULL, 0, NULL, 5);"
        "INSERT INTO call VALUES (2, 1, 9, NULL, NULL, 0, 0, 0);"
        "INSERT INTO work VALUES (1, 1, 9, 9, 5, 1, 1, NULL, 0);"
        "INSERT INTO series_window SELECT 1, metric, 0, 1e6, 9, histogram FROM series;"
        "INSERT INTO meta VALUES ('thinned_from_ns', 99)",
        put("event_kind", "role = 'sync', count = 9"));
}

static void report_every_way(void) {
    const struct analysis *analysis = analyzed_with_deadline(500000);
    FILE *out = file_open_to_write(WORDS_FOR("/dev/null", "NUL"));
    report_text(out, analysis, &(struct text_style){0});
    assert_true(report_json(out, analysis));
    struct failure failure;
    struct timeline *timeline = timeline_read(built_trace(), "test", analysis, &failure);
    assert_non_null(timeline);
    assert_true(report_html(out, analysis, timeline, &(struct html_options){.shows_source = true}));
    timeline_free(timeline);
    fclose(out);
}

static void odd_values_in_every_column_are_survived(void **state) {
    (void)state;
    static const char *const values[] = {
        "NULL",   "0",      "-9223372036854775808", "9223372036854775807", "9e999", "1e-300",
        "'text'", "x'ff80'"};
    enum { VALUE_COUNT = sizeof values / sizeof *values };
    put_some_of_everything();
    sqlite3_stmt *columns = NULL;
    sqlite3_prepare_v2(built_trace(),
                       "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c "
                       "WHERE m.type = 'table' AND NOT c.pk",
                       -1, &columns, NULL);
    static char targets[256][96];
    size_t count = 0;
    while (count < sizeof targets / sizeof *targets && sqlite3_step(columns) == SQLITE_ROW)
        snprintf(targets[count++], sizeof *targets, "%s SET \"%s\"",
                 sqlite3_column_text(columns, 0), sqlite3_column_text(columns, 1));
    sqlite3_finalize(columns);
    assert_true(count > 100);

    /* Each column takes each value once, together with a few of the other columns. */
    enum { ROUNDS = 23 };
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t value = 0; value < VALUE_COUNT; value++) {
            sql("SAVEPOINT odd");
            for (size_t target = round; target < count; target += ROUNDS)
                sql("UPDATE OR IGNORE %s = %s", targets[target],
                    values[(value + target) % VALUE_COUNT]);
            report_every_way();
            sql("ROLLBACK TO odd; RELEASE odd");
        }
}

static void dangling_references_are_survived(void **state) {
    (void)state;
    static const char *const tables[] = {"site",      "stack",  "shape",  "thread",
                                         "work_kind", "series", "process"};
    put_some_of_everything();
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        sql("DELETE FROM %s", tables[i]);
        report_every_way();
    }
    assert_int_equal(analyzed()->finding_count, 0);
}

static void a_missing_table_is_a_failure(void **state) {
    (void)state;
    sql("DROP TABLE outlier");
    struct failure failure;
    assert_null(analyze(built_trace(), "odd.sqlite", NULL, &failure));
    assert_string_equal(failure.message, "cannot use odd.sqlite: no such table: outlier");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TRACE_TEST(odd_values_in_every_column_are_survived),
        TRACE_TEST(dangling_references_are_survived),
        TRACE_TEST(a_missing_table_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
