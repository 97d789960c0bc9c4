/* The rules that warn whatever the cost: leaks, failures and races. */
#include "tests/analyzer/builder.h"

#include <string.h>

static void replaced_plans_that_pile_up_leak(void **state) {
    (void)state;
    put("plan", "id = id");
    put("plan", "repeat = 2, count = 20, plan_ns = 1000");
    analyzed();
    assert_int_equal(only_finding("plan-leak")->count, 21);
    assert_int_equal(only_finding("plan-leak")->cost_ns, 1000);
    assert_int_equal(count_findings("plan-churn"), 0);
    assert_int_equal(count_warnings(), 1);

    sql("UPDATE stack SET framework = 'jax'");
    analyzed();
    assert_int_equal(count_findings("plan-leak"), 0);
}

static void unplanned_handles_leak(void **state) {
    (void)state;
    put("plan", "planned = 0, shape_id = NULL, exec_count = 0, count = 100");
    analyzed();
    assert_true(says(only_finding("plan-leak"), "100 handles"));
}

static void plans_kept_until_exit_do_not_leak(void **state) {
    (void)state;
    for (int batch = 1; batch <= 100; batch++)
        put("plan", "shape_id = %d, exec_count = id %% 2, work_bytes = 1 << 28",
            put_length(256, batch));
    put("plan", "count = 8, exec_count = 0");
    put("plan", "repeat = 2");
    analyzed();
    assert_int_equal(count_warnings(), 0);
}

static void put_failure(int status, const char *assignments) {
    sql("DELETE FROM event_kind");
    put("event_kind", "name = 'cufftPlan3d', role = 'plan', is_cufft = 1, status = %d, %s", status,
        assignments);
    analyzed();
}

static void a_leak_ends_in_a_failed_allocation(void **state) {
    (void)state;
    put("plan", "count = 139, exec_count = 0, work_bytes = 1 << 30");
    put_failure(2, "live_plans = 139, held_bytes = 139 << 30, shape_id = 1");
    assert_true(says(only_finding("plan-leak"), "139 GiB"));
    const struct finding *failed = only_finding("failed-call");
    assert_int_equal(failed->severity, SEVERITY_WARNING);
    assert_true(says(failed, "CUFFT_ALLOC_FAILED") && says(failed, "139 live plans held 139 GiB"));
}

static void failures_are_explained_from_context(void **state) {
    (void)state;
    put_failure(0, "count = 5");
    assert_int_equal(count_findings("failed-call"), 0);
    put_failure(1, "handle = 'destroyed'");
    assert_true(says(only_finding("failed-call"), "already been destroyed"));
    put_failure(999, "role = 'query'");
    assert_int_equal(only_finding("failed-call")->severity, SEVERITY_INFO);

    sql("INSERT INTO setting VALUES (1, 'cufft_version', '10401')");
    put_failure(5, "count = 1");
    assert_true(says(only_finding("failed-call"), "older than this GPU"));
    sql("DELETE FROM device");
    put_failure(5, "count = 1");
    assert_true(says(only_finding("failed-call"), "no CUDA device"));
}

static const char *cause_of(int status, const char *call, const char *circumstances) {
    sql("DELETE FROM failure; DELETE FROM event_kind");
    put("event_kind", "id = 1, name = 'cufftPlan3d', role = 'plan', is_cufft = 1, shape_id = 1");
    sql("UPDATE event_kind SET status = %d, %s", status, call);
    sql("INSERT INTO failure (event_kind_id, program_bytes) VALUES (1, 0); UPDATE failure SET %s",
        circumstances);
    analyzed();
    const struct finding *failure = only_finding("failed-call");
    assert_int_equal(failure->changes_result,
                     says(failure, "Use FP32") || says(failure, "changes the result"));
    return failure->cause;
}

/* Each cause, and then what is nearly that. */
static void each_failure_has_its_cause(void **state) {
    (void)state;
    static const struct {
        const char *cause;
        int status;
        const char *call;
        const char *circumstances;
        const char *change;
    } cases[] = {
        {"bad-handle", 1, "handle = 'unknown'", "id = 1", ""},
        {"unknown", 1, "handle = 'live'", "id = 1", ""},
        {"earlier-error", 6, "role = 'exec'", "driver_status = 700, context = 'other'", ""},
        {"unknown", 6, "role = 'exec'", "driver_status = 201", ""},
        {"wrong-context", 6, "role = 'exec'", "context = 'other'", ""},
        {"wrong-context", 6, "role = 'exec'", "context = 'none'", ""},
        {"wrong-context", 5, "count = 1", "driver_status = 709", ""},
        {"misaligned", 4, "role = 'exec', input_base = 1028", "context = 'other'", ""},
        {"unknown", 4, "role = 'exec', input_base = 1032", "id = 1", ""},
        {"callback-needs-static", 14, "name = 'cufftXtSetCallback', role = 'setting'", "id = 1",
         ""},
        {"unknown", 4, "name = 'cufftXtSetCallback', role = 'setting'", "id = 1", ""},
        {"out-of-memory", 5, "count = 1", "asked_bytes = 1 << 40", ""},
        {"unknown", 5, "count = 1", "id = 1", ""},
        {"out-of-memory", 5, "count = 1", "driver_status = 2", ""},
        {"unknown", 4, "count = 1", "driver_status = 2", ""},
        {"out-of-memory", 6, "role = 'exec'", "free_bytes = 3 << 20", ""},
        {"unknown", 6, "role = 'exec'", "free_bytes = 30 << 20", ""},
        {"unknown", 16, "count = 1", "id = 1", "UPDATE shape SET precision = 'BF16'"},
        {"gpu-too-old", 16, "count = 1", "id = 1", "UPDATE device SET compute_capability = 75"},
        {"unsupported-size", 16, "count = 1", "id = 1",
         "UPDATE shape SET precision = 'FP16', nx = 1000"},
        {"unknown", 8, "count = 1", "id = 1",
         "UPDATE shape SET precision = 'FP32', layout = 'x', in_stride = 1, out_stride = 1, "
         "in_embed_y = ny, out_embed_y = ny"},
        {"bad-layout", 8, "count = 1", "id = 1", "UPDATE shape SET in_embed_y = ny - 1"},
        {"gpu-too-new", 5, "count = 1", "id = 1",
         "UPDATE device SET compute_capability = 120; UPDATE shape SET layout = NULL; "
         "INSERT INTO setting VALUES (1, 'cufft_version', '11000')"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sql("%s", cases[i].change);
        assert_string_equal(cause_of(cases[i].status, cases[i].call, cases[i].circumstances),
                            cases[i].cause);
    }
}

static void a_prime_that_does_not_fit_needs_another_size(void **state) {
    (void)state;
    cause_of(2, "count = 1",
             "asked_bytes = 3 << 30, free_bytes = 1 << 30, program_bytes = 5 << 30");
    const struct finding *failed = only_finding("failed-call");
    assert_true(says(failed, "asked for 3.00 GiB") && says(failed, "1.00 GiB was free") &&
                says(failed, "allocated 5.00 GiB") && says(failed, "a smaller batch"));
    sql("UPDATE shape SET nx = 10007");
    analyzed();
    failed = only_finding("failed-call");
    assert_true(says(failed, "prime factor 10,007") && !says(failed, "a smaller batch"));
}

static bool advises(const char *call, const char *circumstances, const char *words) {
    assert_string_equal(cause_of(5, call, circumstances), "out-of-memory");
    const struct finding *failed = only_finding("failed-call");
    return strstr(failed->fix_code ? failed->fix_code : failed->fix, words) != NULL;
}

static void a_framework_makes_room_where_that_could_be_enough(void **state) {
    (void)state;
    const char *small = "asked_bytes = 3 << 30, free_bytes = 1 << 30, program_bytes = 5 << 30";
    const char *large = "asked_bytes = 7 << 30, free_bytes = 1 << 30, program_bytes = 5 << 30";
    sql("UPDATE shape SET nx = 10007; UPDATE stack SET framework = 'jax'");
    assert_true(advises("count = 1", small, "XLA_CLIENT_MEM_FRACTION"));
    sql("UPDATE stack SET framework = 'pytorch'");
    assert_true(advises("count = 1", small, "empty_cache()"));
    assert_false(advises("count = 1", small, "cufft_plan_cache"));
    assert_true(advises("live_plans = 3", small, "cufft_plan_cache.clear(); torch.cuda.empty"));
    assert_true(advises("live_plans = 3", large, "Use a size whose factors"));
}

static void memory_that_is_not_the_programs_points_to_other_processes(void **state) {
    (void)state;
    sql("UPDATE device SET memory_bytes = 16 << 30");
    assert_true(advises("count = 1", "asked_bytes = 2 << 30, free_bytes = 1 << 30", "nvidia-smi"));
    assert_false(advises("count = 1",
                         "asked_bytes = 2 << 30, free_bytes = 1 << 30, program_bytes = 14 << 30",
                         "nvidia-smi"));
    sql("DELETE FROM device");
    assert_true(advises("count = 1", "driver_status = 2", "another process"));
}

static void only_overlap_makes_a_shared_plan(void **state) {
    (void)state;
    put("plan", "exec_count = 1000");
    analyzed();
    assert_int_equal(count_findings("shared-plan"), 0);
    sql("UPDATE plan SET overlaps = 1");
    analyzed();
    assert_int_equal(only_finding("shared-plan")->severity, SEVERITY_WARNING);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TRACE_TEST(replaced_plans_that_pile_up_leak),
        TRACE_TEST(unplanned_handles_leak),
        TRACE_TEST(plans_kept_until_exit_do_not_leak),
        TRACE_TEST(a_leak_ends_in_a_failed_allocation),
        TRACE_TEST(failures_are_explained_from_context),
        TRACE_TEST(each_failure_has_its_cause),
        TRACE_TEST(a_prime_that_does_not_fit_needs_another_size),
        TRACE_TEST(memory_that_is_not_the_programs_points_to_other_processes),
        TRACE_TEST(a_framework_makes_room_where_that_could_be_enough),
        TRACE_TEST(only_overlap_makes_a_shared_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
