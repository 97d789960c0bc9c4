/* The rules about how fast the transforms themselves run. */
#include "tests/analyzer/builder.h"

static void put_runs_of(int length) {
    sql("DELETE FROM plan");
    put("plan", "shape_id = %d, exec_count = 200, gpu_ns = 200 * 2870000",
        put_length(length, 4096));
    analyzed();
}

static void a_large_prime_is_a_slow_size(void **state) {
    (void)state;
    put_runs_of(10007);
    const struct finding *slow = only_finding("slow-size");
    assert_int_equal(slow->severity, SEVERITY_CRITICAL);
    assert_true(says(slow, "Pad to 10080, or cut to 10000") && says(slow, "changes the result"));
    assert_true(says(slow, "10007 is prime;"));
    assert_int_equal(count_findings("low-throughput"), 0);
    put_runs_of(2 * 4099);
    assert_true(says(only_finding("slow-size"), "8198 has the factor 4099;"));
    put_runs_of(131 * 137);
    assert_true(says(only_finding("slow-size"), "17947 has no small factor;"));
    assert_false(says(only_finding("slow-size"), "Any other size"));
    put("plan", "shape_id = %d, exec_count = 200, gpu_ns = 200 * 2870000", put_length(1021, 4096));
    analyzed();
    assert_true(says(only_finding("slow-size"), "Any other size"));
}

static void a_real_axis_is_padded_to_an_even_size(void **state) {
    (void)state;
    put_runs_of(2018);
    assert_true(says(only_finding("slow-size"), "Pad to 2025, or cut to 2016."));
    sql("UPDATE shape SET type = 'R2C', transform = 'R2C'");
    analyzed();
    assert_true(says(only_finding("slow-size"), "Pad to 2048, or cut to 2016."));
    put_runs_of(2027);
    sql("UPDATE shape SET type = 'C2R', transform = 'C2R'");
    analyzed();
    assert_true(says(only_finding("slow-size"), "Pad to 2048, or cut to 2016."));
}

/* The times are those of an H200, for the slow size and for the padded one. */
static void the_spared_time_is_near_the_measured_one(void **state) {
    (void)state;
    static const struct {
        int length, batch, slow_ns, padded_ns;
    } cases[] = {{1021, 1, 5500, 1800},        {21001, 1, 20300, 12900},
                 {10007, 256, 213100, 20600},  {47981, 256, 921200, 202300},
                 {65521, 256, 692700, 155700}, {16000057, 1, 1461100, 266400}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sql("DELETE FROM plan");
        put("plan", "shape_id = %d, exec_count = 1000, gpu_ns = 1000 * %d, work_bytes = 1",
            put_length(cases[i].length, cases[i].batch), cases[i].slow_ns);
        analyzed();
        int64_t spared_ns = INT64_C(1000) * (cases[i].slow_ns - cases[i].padded_ns);
        assert_in_range(only_finding("slow-size")->spared_gpu_ns, spared_ns * 7 / 10,
                        spared_ns * 11 / 10);
    }
}

static void small_factors_are_no_fault(void **state) {
    (void)state;
    put_runs_of(1000);
    assert_int_equal(count_findings("slow-size"), 0);
    put_runs_of(1025);
    assert_int_equal(only_finding("slow-size")->severity, SEVERITY_INFO);
    assert_int_equal(count_warnings(), 0);
}

static void a_strided_loop_is_unbatched(void **state) {
    (void)state;
    put("plan",
        "shape_id = %d, exec_count = 100000, exec_ns = 370000000, gpu_ns = 200000000, "
        "strided_execs = 100000, strided_runs = 1, longest_run = 100000, in_step_bytes = 56, "
        "out_step_bytes = 56",
        put_length(7, 1));
    analyzed();
    assert_near(only_finding("unbatched")->cost_ns, 370e6);
    assert_true(says(only_finding("unbatched"),
                     "cufftPlanMany(&plan, 1, n, NULL, 1, 7, NULL, 1, 7, CUFFT_C2C, 100000)"));

    assert_true(says(only_finding("unbatched"), "Each took 3.70 us"));
    assert_false(says(only_finding("unbatched"), "longest"));

    sql("UPDATE process SET exec_tool_ns = 1e8; UPDATE plan SET strided_runs = 2, "
        "longest_run = 80000");
    analyzed();
    assert_true(says(only_finding("unbatched"), "Each took 2.70 us"));
    assert_true(says(only_finding("unbatched"), "runs of up to 80,000"));
    assert_true(says(only_finding("unbatched"), "for the longest loop"));
    assert_true(says(only_finding("unbatched"), "CUFFT_C2C, 80000)"));

    sql("UPDATE shape SET type = 'R2C', transform = 'R2C'");
    analyzed();
    assert_true(says(only_finding("unbatched"),
                     "out[] = {4}; cufftPlanMany(&plan, 1, n, in, 1, 14, out, 1, 7,"));

    sql("UPDATE shape SET precision = 'FP16'");
    analyzed();
    assert_true(says(only_finding("unbatched"), "cufftXtMakePlanMany"));

    sql("UPDATE plan SET shape_id = 1");
    analyzed();
    assert_int_equal(count_findings("unbatched"), 0);
}

static const struct finding *loop_of(const char *shape, int step_bytes, int in_place) {
    sql("DELETE FROM plan");
    put("plan",
        "shape_id = %d, exec_count = 5120, exec_ns = 50000000, strided_execs = 5120, "
        "strided_runs = 10, longest_run = 512, in_step_bytes = %d, out_step_bytes = %d, "
        "in_place_execs = %d",
        put("shape", "%s", shape), step_bytes, step_bytes, 5120 * in_place);
    analyzed();
    return only_finding("unbatched");
}

#define STRIDED(stride, distance)                                                                  \
    "nx = 64, batch = 32, layout = '', in_stride = " #stride ", out_stride = " #stride             \
    ", in_distance = " #distance ", out_distance = " #distance

static void the_batched_call_is_one_that_can_exist(void **state) {
    (void)state;
    const char *real = "rank = 2, nx = 16, ny = 16, type = 'R2C', transform = 'R2C'";
    assert_true(says(loop_of(real, 2048, 1),
                     "in[] = {16, 18}, out[] = {16, 9}; cufftPlanMany(&plan, "
                     "2, n, in, 1, 512, out, 1, 256, CUFFT_R2C, 512);"));
    assert_true(
        says(loop_of(real, 16 * 18 * 4, 1), "n, NULL, 1, 288, NULL, 1, 144, CUFFT_R2C, 512"));
    assert_true(says(loop_of(real, 2048, 0), "in[] = {16, 16}, out[] = {16, 9};"));
    assert_true(says(loop_of(STRIDED(16384, 1), 32 * 8, 0),
                     "in, 16384, 1, out, 16384, 1, CUFFT_C2C, 16384"));
    assert_true(
        says(loop_of(STRIDED(1, 32768), 64 * 8, 0), "in, 1, 64, out, 1, 64, CUFFT_C2C, 16384"));
    const struct finding *middle_axis = loop_of(STRIDED(32, 1), 64 * 32 * 8, 0);
    assert_null(middle_axis->fix_code);
    assert_true(says(middle_axis, "No single plan") && says(middle_axis, "CUDA graph"));
}

static void copies_that_outlast_the_fft_bound_it(void **state) {
    (void)state;
    put("plan", "exec_count = 1000, gpu_ns = 10000000");
    put("work_kind", "within = 'exec', total_ns = 10000000");
    int copy =
        put("work_kind",
            "kind = 'memcpy', name = 'HtoD', pageable = 1, total_ns = 400000000, total_size = 4e9");
    assert_string_equal(analyzed()->summary.shapes[0].bound, "copies");
    assert_true(says(only_finding("transfer-bound"), "10.0 GB/s"));
    assert_true(says(only_finding("transfer-bound"), "cudaMallocHost"));
    assert_int_equal(count_warnings(), 0);

    sql("UPDATE device SET integrated = 1");
    analyzed();
    assert_true(says(only_finding("transfer-bound"), "cudaMallocManaged"));

    sql("UPDATE work_kind SET name = 'DtoD' WHERE id = %d", copy);
    assert_string_equal(analyzed()->summary.shapes[0].bound, "memory");
    assert_int_equal(count_findings("transfer-bound"), 0);
}

static void throughput_is_judged_against_the_device(void **state) {
    (void)state;
    put("plan", "shape_id = %d, exec_count = 10000, gpu_ns = 10000 * 71800",
        put_length(4096, 4096));
    analyzed();
    assert_int_equal(count_findings("low-throughput"), 0);
    sql("UPDATE plan SET exec_count = 1000; UPDATE shape SET layout = 'in 4096 stride 4096 dist "
        "1'");
    analyzed();
    assert_true(says(only_finding("low-throughput"), "contiguously"));
    assert_int_equal(count_warnings(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TRACE_TEST(a_large_prime_is_a_slow_size),
        TRACE_TEST(a_real_axis_is_padded_to_an_even_size),
        TRACE_TEST(the_spared_time_is_near_the_measured_one),
        TRACE_TEST(small_factors_are_no_fault),
        TRACE_TEST(a_strided_loop_is_unbatched),
        TRACE_TEST(the_batched_call_is_one_that_can_exist),
        TRACE_TEST(copies_that_outlast_the_fft_bound_it),
        TRACE_TEST(throughput_is_judged_against_the_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
