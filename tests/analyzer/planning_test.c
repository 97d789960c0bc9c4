/* The rules about time spent planning, and how they share it out. */
#include "tests/analyzer/builder.h"

static void churn_costs_what_keeping_the_plan_saves(void **state) {
    (void)state;
    put_churn();
    const struct finding *churn = analyzed()->findings;
    assert_string_equal(churn->rule, "plan-churn");
    assert_int_equal(churn->severity, SEVERITY_CRITICAL);
    assert_int_equal(churn->count, 999);
    assert_int_equal(churn->cost_ns, 999 * 566000);
    assert_int_equal(churn->site.line, 42);
    assert_int_equal(churn->shape_count, 1);
    assert_int_equal(churn->start_ns, 9100000);
    assert_int_equal(churn->end_ns, 900000000);
    assert_int_equal(count_warnings(), 1);

    const struct finding *reload = only_finding("module-reload");
    assert_int_equal(reload->count, 1998);
    assert_int_equal(reload->cost_ns, 0);
    assert_string_equal(reload->covered_by, "plan-churn");
    assert_true(says(reload, "2 loads in each plan"));
    assert_int_equal(only_finding("warm-up")->cost_ns, 5500000 - 466000);
}

static void single_plans_add_up_to_what_each_would_give(void **state) {
    (void)state;
    for (int i = 1; i <= 100; i++)
        put("plan",
            "repeat = 1, created_ns = %d, destroyed_ns = %d, plan_ns = 1000000, "
            "module_ns = 500000, jit_ns = (%d <> 11) * 300000, destroy_ns = 100000, plan_busy_ns = "
            "%d",
            i * 2000000, i * 2000000 + 1500000, i,
            i <= 10   ? 400000
            : i == 11 ? 5000000
                      : 0);
    analyzed();
    const struct finding *churn = only_finding("plan-churn");
    assert_int_equal(churn->count, 100);
    assert_int_equal(churn->cost_ns, 100 * 1100000 - 10 * 400000 - 1000000 - 99 * 300000);
    assert_int_equal(churn->start_ns, 2000000);
    assert_int_equal(churn->end_ns, 201500000);
    assert_int_equal(only_finding("hidden-sync")->count, 11);
}

static void replacing_a_live_plan_is_churn(void **state) {
    (void)state;
    put("plan", "repeat = 2, count = 100, plan_ns = 50000000, destroyed_ns = 9, live_plans = 1");
    analyzed();
    assert_int_equal(only_finding("plan-churn")->severity, SEVERITY_WARNING);
    assert_int_equal(count_findings("plan-leak"), 0);
}

static void a_trivial_repeat_is_no_warning(void **state) {
    (void)state;
    put("plan", "repeat = 1, count = 3, plan_ns = 1500000, destroyed_ns = 9");
    analyzed();
    assert_int_equal(only_finding("plan-churn")->severity, SEVERITY_INFO);
}

static void a_kept_plan_for_each_thread_is_healthy(void **state) {
    (void)state;
    for (int thread = 1; thread <= 16; thread++)
        put("plan",
            "thread_id = %d, first_in_process = id = 1, plan_ns = 5000000, "
            "plan_busy_ns = 4000000, module_reloads = 2, reload_ns = 400000, gpu_ns = 20000000, "
            "exec_count = 2000, last_exec_ns = 900000000",
            thread);
    analyzed();
    assert_int_equal(count_warnings(), 0);
    assert_int_equal(count_findings("module-reload"), 0);
}

static void neighbouring_sites_are_one_churn(void **state) {
    (void)state;
    put_churn();
    put("plan",
        "repeat = 1, count = 100, plan_ns = 50000000, destroyed_ns = 9, live_plans = 1, "
        "lru_entries = 2, stack_id = 2, shape_id = %d",
        put_length(1920, 1));
    analyzed();
    assert_int_equal(only_finding("plan-churn")->shape_count, 2);
    sql("UPDATE site SET line = 400 WHERE id = 2");
    analyzed();
    assert_int_equal(count_findings("plan-churn"), 2);
}

static void threads_that_plan_at_once_share_the_clock(void **state) {
    (void)state;
    for (int thread = 1; thread <= 4; thread++)
        put("plan",
            "thread_id = %d, repeat = 1, count = 100, destroyed_ns = 9, "
            "plan_ns = 800000000, contended_ns = 600000000",
            thread);
    assert_int_equal(analyzed()->summary.time.planning.serialised_ns, 2400000000);
    assert_int_equal(only_finding("plan-churn")->cost_ns, 800000000);
    assert_true(says(only_finding("plan-churn"), "queued behind"));
}

static void ranks_are_one_finding_that_names_the_worst(void **state) {
    (void)state;
    for (int rank = 0; rank < 4; rank++)
        put("plan", "process_id = %d, repeat = 1, count = 100, destroyed_ns = 9, plan_ns = %d",
            put("process", "rank = %d", rank), rank == 2 ? 600000000 : 100000000);
    analyzed();
    const struct finding *churn = only_finding("plan-churn");
    assert_int_equal(churn->process_count, 4);
    assert_int_equal(churn->cost_ns, 600000000);
    assert_string_equal(churn->standout, "rank 2 on node");

    sql("UPDATE plan SET plan_ns = 100000000");
    analyzed();
    assert_null(only_finding("plan-churn")->standout);
    assert_int_equal(only_finding("plan-churn")->cost_ns, 100000000);

    sql("UPDATE process SET start_ns = id * 1000000000, end_ns = (id + 1) * 1000000000");
    analyzed();
    assert_int_equal(only_finding("plan-churn")->cost_ns, 400000000);
}

static void put_cycle(int live_plans) {
    for (int batch = 1; batch <= 24; batch++)
        put("plan",
            "shape_id = %d, repeat = 1, count = 10, plan_ns = 10000000, created_ns = 1000, "
            "destroyed_ns = 9000, live_plans = %d, lru_entries = 24, lru_bytes = 48 << 20",
            put_length(256, batch), live_plans);
}

static void thrash_is_not_also_churn(void **state) {
    (void)state;
    put_cycle(16);
    sql("UPDATE stack SET framework = 'cupy'");
    analyzed();
    const struct finding *thrash = only_finding("cache-thrash");
    assert_int_equal(thrash->cost_ns, 240000000);
    assert_true(says(thrash, "get_plan_cache().set_size(24)") && says(thrash, "48.0 MiB"));
    assert_int_equal(count_findings("plan-churn"), 0);
}

static void churn_beside_kept_plans_is_not_thrash(void **state) {
    (void)state;
    put_cycle(5);
    for (int kept = 1; kept <= 5; kept++)
        put("plan", "stack_id = 3, shape_id = %d", put_length(512, kept));
    analyzed();
    assert_int_equal(count_findings("cache-thrash"), 0);
    assert_int_equal(only_finding("plan-churn")->shape_count, 24);
}

static void put_new_shapes(void) {
    for (int i = 0; i < 200; i++)
        put("plan",
            "shape_id = %d, created_ns = id * 4000000, last_exec_ns = id * 4000000 + 2100000, "
            "destroyed_ns = id * 4000000 + 3000000, plan_ns = 2000000, gpu_ns = 90000, "
            "work_bytes = 4 << 20",
            put_length(1030 + 5 * i, 64));
}

static void ever_new_shapes_are_plan_bound(void **state) {
    (void)state;
    put_new_shapes();
    analyzed();
    const struct finding *bound = only_finding("plan-bound");
    assert_near(bound->cost_ns, 196 * 2000000);
    assert_true(bound->changes_result);
    assert_true(says(bound, "1280, 1536, 1792, 2048") && says(bound, "changes the result"));
    assert_int_equal(count_warnings(), 1);
    assert_int_equal(count_findings("slow-size"), 0);
}

static void a_padded_batch_leaves_the_results_alone(void **state) {
    (void)state;
    put_new_shapes();
    sql("UPDATE shape SET batch = nx - 1000, nx = 512 << id %% 2");
    analyzed();
    const struct finding *bound = only_finding("plan-bound");
    assert_false(bound->changes_result || says(bound, "changes the result"));
    assert_true(says(bound, "Pad the batch to 7 sizes: 32, 64, 128, 256, 512, 1024, 2048."));
}

static void one_cause_at_several_lines_is_judged_as_a_whole(void **state) {
    (void)state;
    put_new_shapes();
    sql("UPDATE plan SET plan_ns = 150000, gpu_ns = 0, stack_id = 1 + 2 * (id %% 2)");
    analyzed();
    assert_int_equal(only_finding("plan-bound")->severity, SEVERITY_WARNING);
    assert_int_equal(only_finding("plan-bound")->site_count, 2);
    sql("UPDATE plan SET shape_id = 1, repeat = 1");
    analyzed();
    assert_int_equal(only_finding("plan-churn")->severity, SEVERITY_WARNING);
    assert_true(says(only_finding("plan-churn"), "main.c:10") &&
                says(only_finding("plan-churn"), "filter.c:42"));
    sql("UPDATE plan SET plan_ns = 1000000");
    analyzed();
    assert_int_equal(count_findings("plan-churn"), 2);
}

static void repeated_size_queries_are_churn_and_no_reloads(void **state) {
    (void)state;
    put("event_kind", "name = 'cufftEstimate2d', role = 'query', is_cufft = 1, shape_id = 1, "
                      "count = 400, total_ns = 400 * 580000, first_duration_ns = 580000");
    put("event_kind", "name = 'cuModuleLoadData', role = 'load', within = 'query', reload = 1, "
                      "count = 798, total_ns = 200000000");
    analyzed();
    assert_int_equal(only_finding("plan-churn")->cost_ns, 399 * 580000);
    assert_true(says(only_finding("plan-churn"), "Ask once"));
    assert_int_equal(count_findings("module-reload"), 0);
    sql("UPDATE event_kind SET count = 1, first_duration_ns = total_ns");
    analyzed();
    assert_int_equal(count_findings("plan-churn"), 0);
}

static void memory_freed_round_each_transform_is_scratch_churn(void **state) {
    (void)state;
    put("event_kind", "role = 'exec', count = 800, first_ns = 20, last_ns = 900");
    put("event_kind", "name = 'cuMemAlloc', role = 'alloc', count = 400, total_ns = 40000000, "
                      "first_ns = 10, last_ns = 880");
    int frees = put("event_kind", "name = 'cuMemFree', role = 'free', count = 400, first_ns = 30");
    analyzed();
    assert_int_equal(only_finding("scratch-churn")->severity, SEVERITY_WARNING);
    sql("UPDATE event_kind SET first_ns = 950 WHERE id = %d", frees);
    analyzed();
    assert_int_equal(count_findings("scratch-churn"), 0);
}

static void mapped_memory_is_churn_by_its_blocks_and_once_it_is_unmapped(void **state) {
    (void)state;
    put("event_kind", "role = 'exec', count = 100, first_ns = 20, last_ns = 900");
    put("event_kind", "name = 'cuMemCreate', role = 'alloc', count = 1000, total_ns = 40000000, "
                      "first_ns = 10, last_ns = 880");
    put("event_kind", "name = 'cuMemRelease', role = 'free', count = 1000, first_ns = 15");
    int access =
        put("event_kind", "name = 'cuMemSetAccess', role = 'map', count = 100, first_ns = 12");
    analyzed();
    assert_int_equal(count_findings("scratch-churn"), 0);
    put("event_kind", "name = 'cuMemUnmap', role = 'map', count = 1000, first_ns = 30");
    analyzed();
    assert_int_equal(only_finding("scratch-churn")->count, 100);
    /* A pool of many pages that was mapped once. */
    put("event_kind",
        "name = 'cuMemCreate', role = 'alloc', count = 6000, first_ns = 1, last_ns = 4");
    put("event_kind", "name = 'cuMemSetAccess', role = 'map', count = 1, first_ns = 5");
    analyzed();
    assert_int_equal(only_finding("scratch-churn")->count, 100);
    sql("UPDATE event_kind SET count = 2 WHERE id = %d", access);
    analyzed();
    assert_int_equal(count_findings("scratch-churn"), 0);
}

static void plans_that_never_ran_cost_their_planning(void **state) {
    (void)state;
    put("plan", "count = 500, exec_count = 0, plan_ns = 500 * 500000");
    analyzed();
    assert_int_equal(only_finding("plan-leak")->cost_ns, 499 * 500000);
}

static void many_shapes_at_start_up_are_healthy(void **state) {
    (void)state;
    put_new_shapes();
    sql("UPDATE plan SET destroyed_ns = NULL, last_exec_ns = 900000000, gpu_ns = 5000");
    analyzed();
    assert_int_equal(count_warnings(), 0);

    sql("UPDATE plan SET last_exec_ns = created_ns + 1; UPDATE process SET end_ns = 3e9");
    put("plan", "stack_id = 3, last_exec_ns = 3e9");
    analyzed();
    assert_int_equal(count_warnings(), 0);
}

static void ever_new_shapes_that_are_kept_press_on_memory(void **state) {
    (void)state;
    put_new_shapes();
    sql("UPDATE plan SET destroyed_ns = 990000000");
    analyzed();
    assert_true(says(only_finding("workspace-pressure"), "803 MiB"));
    assert_int_equal(count_warnings(), 1);

    sql("UPDATE plan SET work_bytes = 0");
    analyzed();
    assert_int_equal(count_findings("workspace-pressure"), 0);
}

static void a_cold_jit_cache_is_warm_up_and_a_broken_one_is_not(void **state) {
    (void)state;
    put("plan", "first_in_process = 1, plan_ns = 305000000, module_ns = 302000000, "
                "jit_ns = 300000000, jit_compiles = 2, module_loads = 2");
    analyzed();
    assert_int_equal(count_warnings(), 0);
    assert_int_equal(only_finding("warm-up")->cost_ns, 305000000);

    sql("INSERT INTO setting VALUES (1, 'jit_cache_state', 'unwritable'), (1, 'jit_cache_path', "
        "'/ro')");
    analyzed();
    assert_int_equal(only_finding("jit-recompile")->cost_ns, 300000000);
    assert_true(says(only_finding("jit-recompile"), "/ro"));
    assert_int_equal(only_finding("warm-up")->cost_ns, 5000000);

    sql("UPDATE process SET gpu_source = 'none'; UPDATE plan SET jit_ns = 0, jit_compiles = 0");
    analyzed();
    assert_true(says(only_finding("jit-recompile"), "inferred"));
}

static void jit_in_churned_plans_counts_once(void **state) {
    (void)state;
    sql("INSERT INTO setting VALUES (1, 'jit_cache_state', 'disabled')");
    put("plan", "repeat = 1, count = 5, destroyed_ns = 9, plan_ns = 755000000, "
                "module_ns = 752000000, jit_ns = 750000000, jit_compiles = 10");
    analyzed();
    const struct finding *jit = only_finding("jit-recompile");
    assert_int_equal(only_finding("plan-churn")->cost_ns + jit->cost_ns, 755000000);
    assert_int_equal(jit->severity, SEVERITY_CRITICAL);
    assert_int_equal(jit->covered_ns, 750000000);
    assert_true(says(jit, "CUDA_CACHE_DISABLE"));
}

static void waiting_is_hidden_sync_and_not_planning(void **state) {
    (void)state;
    put("plan", "repeat = 1, count = 10, destroyed_ns = 9, plan_ns = 555000000, "
                "module_ns = 553000000, plan_busy_ns = 550000000, gpu_ns = 200000");
    assert_int_equal(analyzed()->summary.time.planning.wait_ns, 550000000);
    assert_int_equal(only_finding("hidden-sync")->cost_ns, 550000000);
    assert_int_equal(only_finding("plan-churn")->cost_ns, 5000000);
    assert_int_equal(count_warnings(), 1);
}

static void destroying_after_a_deep_queue_is_healthy(void **state) {
    (void)state;
    put("plan", "exec_count = 1000000, last_exec_ns = 500000000, gpu_ns = 100000000, "
                "destroyed_ns = 990000000, destroy_ns = 400000000, destroy_busy_ns = 399000000");
    analyzed();
    assert_int_equal(count_findings("hidden-sync"), 0);
}

static void the_programs_own_reloads_have_their_own_cost(void **state) {
    (void)state;
    put("event_kind", "name = 'cuModuleLoadData', role = 'load', count = 500, total_ns = 90000000");
    analyzed();
    assert_int_equal(count_findings("module-reload"), 0);
    sql("UPDATE event_kind SET reload = 1");
    analyzed();
    assert_int_equal(only_finding("module-reload")->severity, SEVERITY_WARNING);
    assert_int_equal(only_finding("module-reload")->cost_ns, 90000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TRACE_TEST(churn_costs_what_keeping_the_plan_saves),
        TRACE_TEST(single_plans_add_up_to_what_each_would_give),
        TRACE_TEST(replacing_a_live_plan_is_churn),
        TRACE_TEST(a_trivial_repeat_is_no_warning),
        TRACE_TEST(a_kept_plan_for_each_thread_is_healthy),
        TRACE_TEST(neighbouring_sites_are_one_churn),
        TRACE_TEST(threads_that_plan_at_once_share_the_clock),
        TRACE_TEST(ranks_are_one_finding_that_names_the_worst),
        TRACE_TEST(thrash_is_not_also_churn),
        TRACE_TEST(churn_beside_kept_plans_is_not_thrash),
        TRACE_TEST(ever_new_shapes_are_plan_bound),
        TRACE_TEST(a_padded_batch_leaves_the_results_alone),
        TRACE_TEST(one_cause_at_several_lines_is_judged_as_a_whole),
        TRACE_TEST(repeated_size_queries_are_churn_and_no_reloads),
        TRACE_TEST(memory_freed_round_each_transform_is_scratch_churn),
        TRACE_TEST(mapped_memory_is_churn_by_its_blocks_and_once_it_is_unmapped),
        TRACE_TEST(plans_that_never_ran_cost_their_planning),
        TRACE_TEST(many_shapes_at_start_up_are_healthy),
        TRACE_TEST(ever_new_shapes_that_are_kept_press_on_memory),
        TRACE_TEST(a_cold_jit_cache_is_warm_up_and_a_broken_one_is_not),
        TRACE_TEST(jit_in_churned_plans_counts_once),
        TRACE_TEST(waiting_is_hidden_sync_and_not_planning),
        TRACE_TEST(destroying_after_a_deep_queue_is_healthy),
        TRACE_TEST(the_programs_own_reloads_have_their_own_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
