/* latency-spike, on a loop of 100,000 frames of 110 us. */
#include "tests/analyzer/builder.h"

#include <string.h>

static const int64_t run_ns = 11500000000;
static int frames;
static int stalls;
static uint64_t seed;

static int64_t draw(int64_t limit) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(seed >> 20) % limit;
}

static void put_loop(void) {
    sql("UPDATE process SET end_ns = %lld", (long long)run_ns);
    frames = put_series("frame", 110000, 100000);
    stalls = put_series("stall", 9000, 100000);
    seed = 1;
}

/* One incident, seen both as a frame and as a stall in it. */
static void put_spike(int64_t start_ns, int64_t excess_ns, const char *assignments) {
    put_outlier(frames, start_ns, 110000 + excess_ns, assignments);
    put_outlier(stalls, start_ns + 20000, 9000 + excess_ns, assignments);
}

static void put_strays(int count) {
    for (int i = 0; i < count; i++)
        put_spike(draw(run_ns), 50000 + draw(550000), "");
    put_spike(draw(run_ns), 9000000, "");
}

/* It sleeps between jobs, so it drifts. */
static void put_rival(void) {
    for (int64_t start_ns = 0, i = 0; i < 700; i++, start_ns += 15900000 + draw(200000))
        put_spike(start_ns, 450000 + draw(200000), "");
}

static const struct finding *with_cause(const struct analysis *analysis, const char *cause) {
    for (size_t i = 0; i < analysis->finding_count; i++)
        if (analysis->findings[i].cause && strcmp(analysis->findings[i].cause, cause) == 0)
            return &analysis->findings[i];
    fail_msg("no spike has the cause %s", cause);
    return analysis->findings;
}

static void a_sanitized_run_has_no_spikes(void **state) {
    (void)state;
    put_loop();
    put_rival();
    analyzed();
    assert_int_not_equal(count_findings("latency-spike"), 0);
    sql("INSERT INTO setting (process_id, key, value) VALUES (1, 'sanitize', 'on')");
    analyzed();
    assert_int_equal(count_findings("latency-spike"), 0);
}

static void strays_do_not_warn(void **state) {
    (void)state;
    put_loop();
    put_strays(400);
    assert_int_equal(with_cause(analyzed(), "unknown")->period_ns, 0);
    assert_int_equal(count_warnings(), 0);
    put("gpu_sample", "other_processes = 1");
    analyzed();
    assert_int_equal(count_warnings(), 0);
}

static void a_few_long_stalls_in_a_short_run_do_not_warn(void **state) {
    (void)state;
    put_loop();
    sql("UPDATE process SET end_ns = 200000000");
    put("gpu_sample", "other_processes = 1");
    for (int64_t i = 1; i <= 12; i++)
        put_spike(i * i * 1300000, i > 9 ? 9000000 : 100000, "");
    analyzed();
    assert_int_equal(only_finding("latency-spike")->severity, SEVERITY_INFO);
}

static void a_rival_warns_with_its_period(void **state) {
    (void)state;
    put_loop();
    put_rival();
    put("gpu_sample", "other_processes = 1, other_names = 'Xorg (7)'");
    const struct finding *spike = with_cause(analyzed(), "other-process");
    assert_int_equal(spike->severity, SEVERITY_WARNING);
    assert_int_equal(spike->count, 700);
    assert_int_equal(spike->spike_count, 700);
    assert_near(spike->cost_ns, 700 * 550e3);
    assert_near(spike->period_ns, 16e6);
    assert_true(says(spike, "Xorg (7)"));
    assert_true(says(spike, "us longer than usual on average"));
    assert_false(says(spike, "headless"));
    assert_int_equal(spike->site.line, 10);
    put("event_kind", "role = 'exec', shape_id = 1, stack_id = 2");
    sql("UPDATE series SET shape_id = 1 WHERE metric = 'frame'");
    assert_int_equal(with_cause(analyzed(), "other-process")->site.line, 44);

    sql("UPDATE device SET display = 1");
    const struct analysis *analysis = analyzed();
    assert_true(says(with_cause(analysis, "other-process"), "headless"));
    assert_string_equal(analysis->summary.latency.worst_frames[0].cause, "other-process");
}

static void a_rival_is_inferred_only_where_nvml_is_blind(void **state) {
    (void)state;
    put_loop();
    put_rival();
    put_strays(200);
    const struct finding *spike = with_cause(analyzed(), "other-process");
    assert_true(says(spike, "inferred from timing"));
    assert_near(spike->period_ns, 16e6);
    assert_int_equal(count_warnings(), 1);

    put("gpu_sample", "other_processes = 0");
    assert_int_equal(with_cause(analyzed(), "unknown")->severity, SEVERITY_WARNING);
    assert_int_equal(count_findings("latency-spike"), 1);
}

static void frames_alone_show_a_rival(void **state) {
    (void)state;
    put_loop();
    put_rival();
    sql("DELETE FROM outlier WHERE series_id = %d", stalls);
    assert_int_equal(with_cause(analyzed(), "other-process")->severity, SEVERITY_WARNING);
}

static void outliers_that_gave_way_still_count(void **state) {
    (void)state;
    put_loop();
    put_rival();
    sql("DELETE FROM outlier WHERE value_ns - CASE series_id WHEN %d THEN 110000 ELSE 9000 END < "
        "590000",
        frames);
    const struct finding *spike = with_cause(analyzed(), "other-process");
    assert_near(spike->count, 700);
    assert_near(spike->cost_ns, 700 * 550e3);
    assert_near(spike->period_ns, 16e6);

    put_outlier(frames, run_ns - 20000000, 9110000, "ordinal = 0");
    const struct analysis *analysis = analyzed();
    assert_int_equal(with_cause(analysis, "first-use")->count, 1);
    assert_near(with_cause(analysis, "first-use")->cost_ns, 9e6);
    assert_near(with_cause(analysis, "other-process")->cost_ns, 700 * 550e3);
}

static void a_deep_queue_is_healthy(void **state) {
    (void)state;
    put_values(put_series("gap", 4000000, 100000), 20000000, 5000);
    put_values(put_series("launch", 3000, 100000), 5000000, 150);
    put_outlier(put_series("stall", 1500, 100000), 1000, 30000, "host_ns = 30000");
    analyzed();
    assert_int_equal(count_findings("latency-spike"), 0);
}

static void each_cause_is_named(void **state) {
    (void)state;
    static const struct {
        const char *cause;
        const char *role;
        const char *assignments;
    } cases[] = {
        {"slow-launch", "sync", "host_ns = 900000"},
        {"descheduled", "sync", "host_ns = 900000, descheduled_ns = 800000"},
        {"own-work", "sync", "own_work_ns = 900000"},
        {"first-use", "sync", "ordinal = 0"},
        {"unknown", "alloc", "blocker_ns = 20000"},
        {"allocation", "alloc", "blocker_ns = 900000"},
        {"module-load", "lazy-load", "blocker_ns = 900000"},
        {"jit", "jit", "blocker_ns = 900000"},
        {"planning", "plan", "blocker_ns = 900000"},
        {"page-migration", "migration", "blocker_ns = 900000"},
        {"profiler", "tool", "blocker_ns = 900000"},
    };
    put_loop();
    put("event_kind", "name = 'blocker'");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sql("DELETE FROM outlier; UPDATE event_kind SET role = '%s'", cases[i].role);
        put_spike(5000000, 1000000, cases[i].assignments);
        sql("UPDATE outlier SET blocker_kind_id = 1");
        analyzed();
        assert_string_equal(only_finding("latency-spike")->cause, cases[i].cause);
        assert_int_equal(only_finding("latency-spike")->count, 1);
    }
    sql("DELETE FROM outlier");
    put_outlier(frames, 1000, 2000000, "host_ns = 1900000");
    put_outlier(put_series("duration", 200000, 1000), 9000000, 500000, "");
    put("gpu_sample", "throttle = 'thermal', other_processes = 0");
    const struct analysis *analysis = analyzed();
    assert_true(says(with_cause(analysis, "clocks"), "thermal"));
    assert_int_equal(with_cause(analysis, "host-delay")->count, 1);
}

static void two_peaks_are_noticed_and_do_not_warn(void **state) {
    (void)state;
    int kernels = put_series("duration", 200000, 600);
    for (int64_t i = 0; i < 300; i++)
        put_outlier(kernels, i * 3000000, 900000, "");
    assert_true(says(with_cause(analyzed(), "two-peaks"), "second peak at 897 us"));
    assert_int_equal(count_warnings(), 0);
}

static void frames_that_hold_churn_are_no_second_warning(void **state) {
    (void)state;
    put_churn();
    put("event_kind", "name = 'cufftPlan2d', role = 'plan'");
    frames = put_series("frame", 110000, 3000);
    for (int64_t i = 0; i < 200; i++)
        put_outlier(frames, i * 4000000, 700000, "blocker_kind_id = 1, blocker_ns = 466000");
    assert_string_equal(with_cause(analyzed(), "planning")->covered_by, "plan-churn");
    assert_int_equal(count_warnings(), 1);

    sql("UPDATE plan SET plan_ns = 1000, destroy_ns = 0");
    assert_int_equal(with_cause(analyzed(), "planning")->severity, SEVERITY_WARNING);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TRACE_TEST(a_sanitized_run_has_no_spikes),
        TRACE_TEST(strays_do_not_warn),
        TRACE_TEST(a_few_long_stalls_in_a_short_run_do_not_warn),
        TRACE_TEST(a_rival_warns_with_its_period),
        TRACE_TEST(a_rival_is_inferred_only_where_nvml_is_blind),
        TRACE_TEST(frames_alone_show_a_rival),
        TRACE_TEST(outliers_that_gave_way_still_count),
        TRACE_TEST(a_deep_queue_is_healthy),
        TRACE_TEST(each_cause_is_named),
        TRACE_TEST(two_peaks_are_noticed_and_do_not_warn),
        TRACE_TEST(frames_that_hold_churn_are_no_second_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
