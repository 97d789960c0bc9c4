/* Costs against the time that the fixed form really takes, on the simulator's machine. */
#include "tests/model/simulator.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define ROOMY (INT64_C(1) << 30)

static struct {
    int rounds;
    int64_t gpu_us;
    int64_t host_us;
    int waits_every; /* 0 for never */
} how;

static const struct finding *finding_of(const struct analysis *analysis, const char *rule) {
    static const struct finding none;
    for (size_t i = 0; i < analysis->finding_count; i++)
        if (strcmp(analysis->findings[i].rule, rule) == 0)
            return &analysis->findings[i];
    return &none;
}

/* To within 3% of the run. */
static const struct finding *assert_predicts(void (*program)(bool), const char *rule,
                                             int64_t max_bytes) {
    int64_t run_ns = time_program(program, false);
    int64_t saved_ns = run_ns - time_program(program, true);
    const struct finding *finding = finding_of(record_program(program, true, max_bytes), rule);
    if (llabs(finding->cost_ns - saved_ns) > run_ns * 3 / 100)
        fail_msg("%s: %lld predicted, %lld saved, with %lld us on the GPU, %lld on the host and a "
                 "wait every %d",
                 rule, (long long)finding->cost_ns, (long long)saved_ns, (long long)how.gpu_us,
                 (long long)how.host_us, how.waits_every);
    return finding;
}

static void end_round(int round) {
    compute(how.host_us);
    if (how.waits_every && round % how.waits_every == 0)
        synchronise();
}

static void churn(bool fixed) {
    uint32_t key = 0;
    for (int round = 0; round < how.rounds; round++) {
        if (!round || !fixed)
            key = plan(1024, 400);
        execute(key, 0, how.gpu_us);
        end_round(round);
        if (!fixed)
            destroy(key, 100);
    }
}

/* The rule takes a good size to be four times as fast. */
static void slow_size(bool fixed) {
    uint32_t key = plan(fixed ? 1024 : 1021, 400);
    for (int round = 0; round < how.rounds; round++) {
        execute(key, 0, fixed ? how.gpu_us : 4 * how.gpu_us);
        end_round(round);
    }
}

static void any_mix_of_host_and_gpu_is_priced_right(void **state) {
    (void)state;
    uint32_t seed = 1;
    for (int trial = 0; trial < 24; trial++) {
        seed = seed * 1664525 + 1013904223;
        how = (__typeof__(how)){200, 5 << (seed >> 8) % 8, (seed >> 14) % 4 * (seed >> 18) % 150,
                                (int[]){0, 1, 10}[(seed >> 26) % 3]};
        assert_predicts(churn, "plan-churn", ROOMY);
        assert_predicts(slow_size, "slow-size", ROOMY);
    }
}

/* A prime takes four kernels, and a good size one. Another plan of a good size needs three. */
static void bluestein(bool fixed) {
    launches_take(200); /* so that the 3 us which the model puts down to CUPTI are little */
    uint32_t key = plan(fixed ? 1024 : 1021, 400);
    uint32_t other = plan(1 << 24, 400);
    for (int round = 0; round < how.rounds; round++) {
        execute_in_parts(key, fixed ? 1 : 4, how.gpu_us);
        execute_in_parts(other, 3, 1);
        end_round(round);
    }
}

static void bluestein_on_streams(bool fixed) {
    launches_take(200);
    uint32_t key = plan_before_recording(fixed ? 1024 : 1021);
    for (int round = 0; round < 1000; round++) {
        on_stream(round % 4);
        execute_in_parts(key, fixed ? 1 : 4, 600);
    }
}

static void a_good_size_also_saves_the_launches_of_bluesteins_algorithm(void **state) {
    (void)state;
    for (int waits = 0; waits < 2; waits++)
        for (int64_t gpu_us = 30; gpu_us < 10000; gpu_us *= 10)
            for (int64_t host_us = 0; host_us <= 2000; host_us += 2000) {
                how = (__typeof__(how)){1000, gpu_us, host_us, waits};
                assert_predicts(bluestein, "slow-size", ROOMY);
            }
    assert_predicts(bluestein_on_streams, "slow-size", ROOMY);
}

static void mapped_scratch(bool fixed) {
    uint32_t key = plan(1024, 400);
    for (int round = 0; round < how.rounds; round++) {
        if (!round || !fixed)
            map_block();
        execute(key, 0, how.gpu_us);
        if (how.waits_every)
            synchronise();
        if (!fixed || round == how.rounds - 1) {
            synchronise();
            unmap_block();
        }
        compute(how.host_us);
    }
}

static void mapped_results(bool fixed) {
    uint32_t key = plan(1024, 400);
    for (int round = 0; round < 500; round++) {
        if (!round || !fixed)
            map_block();
        execute(key, 0, 1000);
        synchronise();
        compute(1000);
        if (!fixed)
            unmap_block();
    }
}

static void copied_results(bool fixed) {
    uint32_t key = plan(1024, 400);
    for (int round = 0; round < 500; round++) {
        if (!round || !fixed)
            map_block();
        execute(key, 0, 1000);
        copy_to_host(500);
        if (!fixed)
            unmap_block();
        compute(1500);
    }
}

static void the_wait_before_an_unmapping_is_part_of_the_free(void **state) {
    (void)state;
    for (int waits = 0; waits < 2; waits++)
        for (int64_t gpu_us = 10; gpu_us < 1000; gpu_us *= 6) {
            how = (__typeof__(how)){1000, gpu_us, 150, waits};
            assert_true(assert_predicts(mapped_scratch, "scratch-churn", ROOMY)->cost_ns > 0);
        }
    assert_predicts(mapped_results, "scratch-churn", ROOMY);
    assert_predicts(copied_results, "scratch-churn", ROOMY);
}

static void gpu_time_behind_the_host_is_given_as_that(void **state) {
    (void)state;
    how = (__typeof__(how)){1000, 50, .host_us = 1000};
    const struct finding *slow = assert_predicts(slow_size, "slow-size", ROOMY);
    assert_int_equal(slow->severity, SEVERITY_INFO);
    assert_int_equal(slow->spared_gpu_ns, 150000000);
    assert_non_null(strstr(slow->evidence[slow->evidence_count - 1], "spare the GPU 150 ms"));
    assert_null(strstr(slow->evidence[slow->evidence_count - 1], "only 0 ns"));
    assert_string_equal(record_program(slow_size, true, ROOMY)->summary.bound, "host");
    how.host_us = 0;
    assert_string_equal(record_program(slow_size, true, ROOMY)->summary.bound, "GPU");
    /* Here the host would be the limit if the GPU were much faster. */
    how.host_us = 120;
    assert_string_equal(record_program(slow_size, true, ROOMY)->summary.bound, "GPU");
}

static void a_full_queue_and_a_thinned_trace_change_nothing(void **state) {
    (void)state;
    how = (__typeof__(how)){40000, .gpu_us = 20};
    assert_predicts(slow_size, "slow-size", 1 << 20);
}

static void two_phases(bool fixed) {
    how = (__typeof__(how)){500, 50, .host_us = 1000};
    slow_size(fixed);
    uint32_t key = plan(fixed ? 2048 : 2039, 400);
    for (int round = 0; round < 500; round++)
        execute(key, 0, fixed ? 100 : 400);
}

static void each_part_of_a_run_has_its_own_bound(void **state) {
    (void)state;
    assert_predicts(two_phases, "slow-size", ROOMY);
}

/* As JAX does, with or without block_until_ready. */
static void told_by_callback(bool fixed) {
    uint32_t key = plan(fixed ? 1024 : 1021, 400);
    for (int round = 0; round < how.rounds; round++) {
        execute(key, 0, fixed ? how.gpu_us : 4 * how.gpu_us);
        call_back(how.waits_every);
        compute(how.host_us);
    }
}

static void a_wait_for_a_callback_is_a_wait(void **state) {
    (void)state;
    how = (__typeof__(how)){200, 200, .host_us = 500, .waits_every = 1};
    assert_true(assert_predicts(told_by_callback, "slow-size", ROOMY)->cost_ns > 100000000);
    how = (__typeof__(how)){200, 200, .host_us = 3000};
    assert_int_equal(assert_predicts(told_by_callback, "slow-size", ROOMY)->severity,
                     SEVERITY_INFO);
}

static void sleeps_after_a_callback(bool fixed) {
    uint32_t key = plan(fixed ? 1024 : 1021, 400);
    for (int round = 0; round < 200; round++) {
        execute(key, 0, fixed ? 250 : 1000);
        call_back(false);
        sleep_for(2500);
    }
}

static void work_after_a_callback_is_no_wait(void **state) {
    (void)state;
    for (int waits = 0; waits < 2; waits++)
        for (int64_t host_us = 300; host_us < 2000; host_us += 300) {
            how = (__typeof__(how)){200, 250, host_us, waits};
            assert_predicts(told_by_callback, "slow-size", ROOMY);
        }
    assert_predicts(sleeps_after_a_callback, "slow-size", ROOMY);
}

static uint32_t most_in_flight;

/* As JAX does, when nothing waits for the results until the end. */
static void held_back(bool fixed) {
    uint32_t key = plan(fixed ? 1024 : 1021, 400);
    for (int round = 0; round < how.rounds; round++) {
        compute(round % 4 ? how.host_us : 3 * how.host_us);
        keep_within(most_in_flight, 100);
        execute(key, 0, fixed ? how.gpu_us : 4 * how.gpu_us);
        call_back(false);
    }
    synchronise();
    compute(50000);
}

static void a_thread_that_is_held_to_the_pace_of_the_gpu_does_not_bound_the_run(void **state) {
    (void)state;
    for (int64_t host_us = 10; host_us < 1000; host_us *= 3) {
        how = (__typeof__(how)){900, 65, .host_us = host_us};
        most_in_flight = 32;
        assert_predicts(held_back, "slow-size", ROOMY);
        most_in_flight = 900; /* which is never reached */
        assert_predicts(held_back, "slow-size", ROOMY);
    }
}

/* As JAX reads a value: a thread of a pool wakes, and at once launches behind the queue. */
static void read_by_a_pool(bool fixed) {
    uint32_t key = plan(fixed ? 1024 : 1021, 400);
    for (int round = 0; round < 30; round++) {
        for (int step = 0; step < 20; step++) {
            compute(50);
            execute(key, 0, fixed ? 200 : 800);
            call_back(false);
        }
        on_thread(1 + round % 2);
        join_thread(0);
        launch_kernel(2);
        compute(10);
        call_back(false);
        on_thread(0);
        join_thread(1 + round % 2);
        call_back(true);
    }
}

static void a_thread_that_wakes_to_launch_does_not_hold_back_the_gpu(void **state) {
    (void)state;
    assert_predicts(read_by_a_pool, "slow-size", ROOMY);
}

static void churn_on_another_thread(bool fixed) {
    on_thread(1);
    uint32_t key = 0;
    for (int round = 0; round < 200; round++) {
        if (!round || !fixed)
            key = plan(1024, 400);
        if (!fixed)
            destroy(key, 100);
    }
    on_thread(0);
    uint32_t own = how.rounds ? plan(64, 100) : 0;
    for (int round = 0; round < how.rounds; round++) {
        compute(1000);
        execute(own, 0, 5);
    }
    join_thread(1);
}

static void a_thread_counts_if_the_run_waits_for_it(void **state) {
    (void)state;
    how.rounds = 0;
    assert_true(assert_predicts(churn_on_another_thread, "plan-churn", ROOMY)->cost_ns > 90000000);
    how.rounds = 150;
    assert_int_equal(assert_predicts(churn_on_another_thread, "plan-churn", ROOMY)->severity,
                     SEVERITY_INFO);
}

static void strided_loop(bool fixed) {
    uint32_t key = plan(16, 100);
    for (uint64_t row = 1; row <= (fixed ? 1 : 5000); row++) {
        execute(key, 128 * row, 2);
        compute(10);
    }
}

static void a_loop_costs_what_lies_between_its_calls_too(void **state) {
    (void)state;
    assert_predicts(strided_loop, "unbatched", ROOMY);
}

static void loops_of_two_lengths(bool fixed) {
    (void)fixed;
    uint32_t key = plan(16, 100);
    for (uint64_t row = 0; row < 5000; row++)
        execute(key, 128 * (1 + row % 4000), 2);
}

static void the_batch_is_that_of_a_loop_that_ran(void **state) {
    (void)state;
    const struct analysis *analysis = record_program(loops_of_two_lengths, true, ROOMY);
    assert_non_null(strstr(finding_of(analysis, "unbatched")->fix_code, "CUFFT_C2C, 4000);"));
}

static void the_time_to_read_stacks_is_in_no_cost(void **state) {
    (void)state;
    stack_walk_us = 18;
    how = (__typeof__(how)){200, .gpu_us = 540, .host_us = 400};
    assert_predicts(churn, "plan-churn", ROOMY);
    assert_predicts(strided_loop, "unbatched", ROOMY);
    stack_walk_us = 0;
}

static void loop_on_a_host_that_slows(bool fixed) {
    uint32_t key = plan(16, 100);
    for (uint64_t row = 1; row <= (fixed ? 1 : 10000); row++) {
        launches_take(row <= 10 ? 2 : how.host_us);
        execute(key, 128 * row, 1);
    }
}

/* An execution is 3 us and its launch. CUPTI's part of that launch is 40%, and at most 3 us. */
static void cuptis_part_of_a_launch_follows_the_speed_of_the_host(void **state) {
    (void)state;
    static const int64_t launch_us[] = {2, 5, 20};
    static const int64_t cost_ms[] = {42, 60, 200};
    for (size_t i = 0; i < sizeof launch_us / sizeof *launch_us; i++) {
        how.host_us = launch_us[i];
        const struct analysis *analysis = record_program(loop_on_a_host_that_slows, true, ROOMY);
        assert_in_range(finding_of(analysis, "unbatched")->cost_ns / 1000000, cost_ms[i] - 1,
                        cost_ms[i] + 1);
    }
}

static void planning_behind_a_kernel(bool fixed) {
    execute(plan(64, 400), 0, 10);
    synchronise();
    uint32_t key = fixed ? plan(1024, 400) : 0;
    launch_kernel(how.gpu_us);
    key = fixed ? key : plan(1024, 400);
    compute(how.host_us);
    execute(key, 0, 10);
    synchronise();
}

static void a_hidden_wait_costs_the_host_work_that_it_holds_up(void **state) {
    (void)state;
    for (int64_t host_us = 20000; host_us <= 80000; host_us += 60000) {
        how = (__typeof__(how)){.gpu_us = 50000, .host_us = host_us};
        assert_predicts(planning_behind_a_kernel, "hidden-sync", ROOMY);
    }
}

/* As behind a lock, each destroy lasts until the other thread has planned and run its kernel. */
static void threads_that_take_turns(bool fixed) {
    (void)fixed;
    for (int round = 0; round < 200; round++) {
        on_thread(round % 2);
        uint32_t key = plan(1024, 2000);
        execute(key, 0, 100);
        destroy(key, 2150);
    }
}

static void a_hidden_wait_is_no_longer_than_the_gpus_work(void **state) {
    (void)state;
    const struct finding *finding =
        finding_of(record_program(threads_that_take_turns, true, ROOMY), "hidden-sync");
    assert_in_range(finding->cost_ns + finding->covered_ns, 1, 200 * 110000);
}

static void without_gpu_times_the_saving_is_a_range(void **state) {
    (void)state;
    how = (__typeof__(how)){200, .gpu_us = 800};
    int64_t saved_ns = time_program(churn, false) - time_program(churn, true);
    const struct analysis *analysis = record_program(churn, false, ROOMY);
    const struct finding *finding = finding_of(analysis, "plan-churn");
    assert_in_range(saved_ns, finding->least_cost_ns, finding->cost_ns);
    assert_non_null(strstr(finding->evidence[finding->evidence_count - 1], "is between"));
    assert_null(analysis->summary.bound);

    how.waits_every = 1;
    finding = finding_of(record_program(churn, false, ROOMY), "plan-churn");
    assert_int_equal(finding->least_cost_ns, finding->cost_ns);
}

static void transposed(bool fixed) {
    uint32_t key = plan(1024, 400);
    for (int round = 0; round < how.rounds; round++) {
        if (!fixed)
            launch_named("wrapped_transpose", how.gpu_us);
        execute(key, 0, how.gpu_us);
        launch_named("loop_multiply_fusion", how.gpu_us);
        end_round(round);
    }
}

/* A host that goes on just after the GPU's 300 us is taken to have waited, so none does here. */
static void glue_costs_what_the_host_does_not_hide(void **state) {
    (void)state;
    for (int64_t host_us = 0; host_us <= 500; host_us += 250)
        for (int waits_every = 0; waits_every <= 1; waits_every++) {
            how = (__typeof__(how)){1000, 100, host_us, waits_every};
            assert_int_equal(assert_predicts(transposed, "fft-glue", ROOMY)->spared_gpu_ns,
                             100000000);
        }
    how = (__typeof__(how)){40000, .gpu_us = 20};
    assert_int_equal(assert_predicts(transposed, "fft-glue", 1 << 20)->count, 40000);
}

/* Meanwhile the first thread keeps the GPU busy for how.gpu_us, and then itself for how.host_us. */
static void compile_on_another_thread(bool fixed) {
    launch_kernel(how.gpu_us);
    on_thread(1);
    compute(10);
    uint32_t key = plan_and_compile(1024, fixed ? 0 : 200000);
    on_thread(0);
    compute(100);
    synchronise();
    for (int64_t spent_us = 0; spent_us < how.host_us; spent_us += 1000) {
        compute(1000);
        launch_kernel(5);
    }
    join_thread(1);
    execute(key, 0, 10);
}

static void a_warm_up_costs_what_other_work_does_not_hide(void **state) {
    (void)state;
    for (int cold = 1; cold >= 0; cold--)
        for (int64_t hidden_us = 0; hidden_us <= 300000; hidden_us += 150000) {
            starts_cold = cold;
            how = (__typeof__(how)){.gpu_us = 5, .host_us = hidden_us};
            assert_non_null(assert_predicts(compile_on_another_thread, "warm-up", ROOMY)->rule);
            how = (__typeof__(how)){.gpu_us = 5 + hidden_us};
            assert_non_null(assert_predicts(compile_on_another_thread, "warm-up", ROOMY)->rule);
        }
}

static void compile_beside_silent_work(bool fixed) {
    on_thread(1);
    uint32_t key = plan_and_compile(1024, fixed ? 0 : 200000);
    on_thread(0);
    compute(10);
    launch_kernel(5);
    compute(how.host_us);
    join_thread(1);
    execute(key, 0, 10);
}

static void a_thread_that_wakes_long_after_a_plan_did_not_wait_for_it(void **state) {
    (void)state;
    how.host_us = 400000;
    assert_true(assert_predicts(compile_beside_silent_work, "warm-up", ROOMY)->cost_ns < 1000000);
}

/* The second thread waits for the start that the first is making. */
static void start_on_two_threads(bool fixed) {
    on_thread(1);
    plan(1024, fixed ? 100 : 200000);
    on_thread(0);
    compute(10);
    plan(2048, fixed ? 200 : 200100);
    join_thread(1);
    for (int length = 1; length <= 100; length++)
        plan(length, 100);
}

static void a_start_that_holds_up_two_threads_is_not_hidden(void **state) {
    (void)state;
    starts_cold = true;
    const struct analysis *analysis = record_program(start_on_two_threads, true, ROOMY);
    starts_cold = false;
    assert_in_range(finding_of(analysis, "warm-up")->cost_ns, 90000000, 200000000);
}

static void late_frames(bool fixed) {
    on_thread(1);
    uint32_t key = plan(1024, 400);
    for (int round = 0; round < 1000; round++) {
        execute(key, 0, !fixed && round % 50 == 25 ? 5000 : 100);
        synchronise();
    }
    on_thread(0);
    compute(how.host_us);
    join_thread(1);
}

/* The limit that docs/rules.md states. */
static void spikes_cost_their_delay_even_if_the_run_does_not_wait(void **state) {
    (void)state;
    how.host_us = 0;
    int64_t delay_ns = assert_predicts(late_frames, "latency-spike", ROOMY)->cost_ns;
    how.host_us = 500000;
    assert_int_equal(time_program(late_frames, false), time_program(late_frames, true));
    assert_int_equal(finding_of(record_program(late_frames, true, ROOMY), "latency-spike")->cost_ns,
                     delay_ns);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_mix_of_host_and_gpu_is_priced_right),
        cmocka_unit_test(a_good_size_also_saves_the_launches_of_bluesteins_algorithm),
        cmocka_unit_test(the_wait_before_an_unmapping_is_part_of_the_free),
        cmocka_unit_test(gpu_time_behind_the_host_is_given_as_that),
        cmocka_unit_test(a_full_queue_and_a_thinned_trace_change_nothing),
        cmocka_unit_test(each_part_of_a_run_has_its_own_bound),
        cmocka_unit_test(a_wait_for_a_callback_is_a_wait),
        cmocka_unit_test(work_after_a_callback_is_no_wait),
        cmocka_unit_test(a_thread_that_wakes_to_launch_does_not_hold_back_the_gpu),
        cmocka_unit_test(a_thread_that_is_held_to_the_pace_of_the_gpu_does_not_bound_the_run),
        cmocka_unit_test(a_thread_counts_if_the_run_waits_for_it),
        cmocka_unit_test(a_loop_costs_what_lies_between_its_calls_too),
        cmocka_unit_test(cuptis_part_of_a_launch_follows_the_speed_of_the_host),
        cmocka_unit_test(the_time_to_read_stacks_is_in_no_cost),
        cmocka_unit_test(a_hidden_wait_costs_the_host_work_that_it_holds_up),
        cmocka_unit_test(a_hidden_wait_is_no_longer_than_the_gpus_work),
        cmocka_unit_test(the_batch_is_that_of_a_loop_that_ran),
        cmocka_unit_test(glue_costs_what_the_host_does_not_hide),
        cmocka_unit_test(without_gpu_times_the_saving_is_a_range),
        cmocka_unit_test(spikes_cost_their_delay_even_if_the_run_does_not_wait),
        cmocka_unit_test(a_warm_up_costs_what_other_work_does_not_hide),
        cmocka_unit_test(a_thread_that_wakes_long_after_a_plan_did_not_wait_for_it),
        cmocka_unit_test(a_start_that_holds_up_two_threads_is_not_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
