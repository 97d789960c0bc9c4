/* The rules about what a program asks of its transforms, and does round them. */
#include "tests/analyzer/builder.h"

#include "report/text/text.h"

#include <string.h>

enum { POINTS = 1024 * 1024, BEFORE = 1, AFTER = 0 };

/* Stack 2 executes shape 1 a thousand times, in 200 ms that bound the run. */
static void put_transforms(const char *framework) {
    sql("UPDATE stack SET framework = '%s'", framework);
    put("plan", "exec_count = 1000, gpu_ns = 2e8, last_exec_ns = 9e8");
    put("event_kind", "role = 'exec', is_cufft = 1, stack_id = 2, shape_id = 1, count = 1000");
    put("work_kind", "within = 'exec', stack_id = 2, shape_id = 1, count = 1000, total_ns = 2e8");
    put("saving", "process_id = 1, piece = 'fft', stack_id = 1, shape_id = 1, time_ns = 2e8, "
                  "saved_ns = 2e8, half_saved_ns = 1e8");
    sql("UPDATE device SET bandwidth_bytes_per_s = 200e9");
}

static int put_kernel(const char *name, int threads, int count, int time_ms) {
    return put("work_kind",
               "name = '%s', stack_id = NULL, size_base = %d, count = %d, total_ns = %d * 1000000",
               name, threads, count, time_ms);
}

static void put_glue(const char *kind, int side, int kernel) {
    sql("INSERT INTO glue SELECT NULL, id, 2, 1, '%s', %d, count, total_ns FROM work_kind "
        "WHERE id = %d",
        kind, side, kernel);
}

static size_t found(const char *rule) {
    analyzed();
    return count_findings(rule);
}

static const struct finding *finding_of(const char *rule) {
    analyzed();
    return only_finding(rule);
}

static const char *text_report(void) {
    static char text[4096];
    FILE *out = tmpfile();
    report_text(out, analyzed(), &(struct text_style){0});
    rewind(out);
    text[fread(text, 1, sizeof text - 1, out)] = '\0';
    fclose(out);
    return text;
}

static void a_line_has_its_glue_by_kind(void **state) {
    (void)state;
    put_transforms("jax");
    put_glue("scale", AFTER, put_kernel("scal_kernel_val", POINTS, 1000, 40));
    put_glue("transpose", BEFORE, put_kernel("wrapped_transpose", POINTS, 1000, 30));
    put_glue("transpose", AFTER, put_kernel("wrapped_transpose_1", POINTS, 1000, 30));
    const struct line_summary *line = analyzed()->summary.lines;
    assert_true(line->site.line == 44 && line->glue_ns == 100000000 && line->glue_kinds == 2);
    assert_near((int64_t)(1000 * line->share), 300);
    assert_string_equal(line->glue[0].kind, "transpose");
    assert_int_equal(line->glue[0].gpu_ns, 60000000);

    const struct finding *glue = only_finding("fft-glue");
    assert_string_equal(glue->cause, "transpose");
    assert_true(glue->site.line == 44 && glue->cost_ns == 60000000 && glue->count == 2000);
    assert_true(glue->is_opportunity && !glue->changes_result && count_warnings() == 0);
    assert_true(says(glue, "one call") && says(glue, "jax.numpy.fft") && says(glue, "jax.jit"));
    assert_non_null(strstr(text_report(), "fft-glue (transpose) at filter.c:44"));
}

static void glue_that_is_slight_or_of_another_array_is_no_finding(void **state) {
    (void)state;
    put_transforms("pytorch");
    put_glue("shift", AFTER, put_kernel("void at::native::roll_cuda_kernel<f>(f)", POINTS, 9, 21));
    assert_true(says(finding_of("fft-glue"), "is at::native::roll_cuda_kernel."));
    sql("UPDATE work_kind SET total_ns = 3e8 WHERE within = 'exec'");
    assert_int_equal(found("fft-glue"), 0);
    sql("UPDATE glue SET total_ns = 1e8; UPDATE work_kind SET size_base = 5 * %d", POINTS);
    assert_int_equal(analyzed()->summary.lines[0].glue_ns, 0);
    assert_int_equal(count_findings("fft-glue"), 0);
}

static void cupy_shifts_by_copying_parts(void **state) {
    (void)state;
    put_transforms("cupy");
    put_glue("copy", AFTER, put_kernel("cupy_copy__complex64_complex64", POINTS / 4, 4000, 50));
    assert_string_equal(finding_of("fft-glue")->cause, "shift");
    assert_true(says(only_finding("fft-glue"), "cupy.fft.ifftshift(mask"));
    sql("UPDATE glue SET count = 1000");
    assert_string_equal(finding_of("fft-glue")->cause, "copy");
    sql("UPDATE glue SET count = 4000; UPDATE work_kind SET size_base = %d", POINTS);
    assert_string_equal(finding_of("fft-glue")->cause, "copy");
}

static void the_copy_that_guards_the_input_of_a_c2r_is_needed(void **state) {
    (void)state;
    put_transforms("pytorch");
    sql("UPDATE shape SET type = 'C2R', transform = 'C2R'");
    put_glue("copy", BEFORE, put_kernel("DtoD", 4 * POINTS, 1000, 80));
    sql("UPDATE work_kind SET kind = 'memcpy' WHERE name = 'DtoD'");
    assert_int_equal(analyzed()->summary.lines[0].glue_ns, 80000000);
    assert_int_equal(count_findings("fft-glue"), 0);
    sql("UPDATE glue SET count = 2000");
    assert_int_equal(finding_of("fft-glue")->cost_ns, 40000000);
}

static void a_small_copy_does_not_pass_for_the_one_that_guards_a_c2r(void **state) {
    (void)state;
    put_transforms("pytorch");
    sql("UPDATE shape SET type = 'C2R', transform = 'C2R'");
    put_glue("copy", BEFORE, put_kernel("whole", POINTS / 2, 1000, 80));
    put_glue("copy", BEFORE, put_kernel("corner", 1024, 1000, 1));
    assert_int_equal(found("fft-glue"), 0);
}

static void a_backward_pass_is_spared_what_its_forward_line_is(void **state) {
    (void)state;
    put_transforms("pytorch");
    int site = put("site", "module = 'autograd', function = 'FftC2CBackward0', line = 44, "
                           "file = (SELECT file FROM site WHERE line = 44)");
    int stack = put("stack", "site_id = %d, framework = 'pytorch'", site);
    sql("INSERT INTO stack_frame VALUES (%d, 0, %d)", stack, site);
    sql("UPDATE plan SET exec_count = 2000");
    put("event_kind", "role = 'exec', is_cufft = 1, stack_id = %d, shape_id = 1, count = 1000",
        stack);
    put_glue("scale", AFTER, put_kernel("scale", POINTS, 1000, 100));
    sql("UPDATE glue SET stack_id = %d", stack);
    assert_int_equal(found("fft-glue"), 0);
    put_glue("scale", AFTER, put_kernel("scale", POINTS, 1000, 30));
    assert_int_equal(finding_of("fft-glue")->cost_ns, 60000000);
}

static void a_long_start_hides_no_opportunity(void **state) {
    (void)state;
    put_transforms("pytorch");
    sql("UPDATE work_kind SET total_ns = 1e8");
    put_glue("scale", AFTER, put_kernel("scale", POINTS, 1000, 15));
    assert_int_equal(found("fft-glue"), 0);
    sql("UPDATE process SET working_ns = 3e8");
    assert_true(finding_of("fft-glue")->is_opportunity);
}

static void a_narrow_table_keeps_the_numbers_of_lines(void **state) {
    (void)state;
    put_transforms("c");
    sql("UPDATE site SET file = 'a_very_long_name_for_a_file_' || hex(zeroblob(60)) || '.c'");
    assert_non_null(strstr(strstr(text_report(), "\nLines\n"), "000.c:44\n"));
}

static void glue_inside_a_frameworks_own_function_is_not_the_users(void **state) {
    (void)state;
    put_transforms("pytorch");
    put_glue("scale", AFTER, put_kernel("scale", POINTS, 1000, 80));
    assert_true(says(finding_of("fft-glue"), "norm=\"forward\""));
    sql("INSERT INTO stack_frame VALUES (2, 0, %d)", put("site", "function = 'at::native::istft'"));
    assert_int_equal(found("fft-glue"), 0);
}

static void a_product_is_glue_only_as_the_window_of_an_stft(void **state) {
    (void)state;
    put_transforms("pytorch");
    put_glue("window", BEFORE, put_kernel("product", POINTS, 1000, 80));
    assert_int_equal(analyzed()->summary.lines[0].glue_ns, 0);
    sql("INSERT INTO stack_frame VALUES (2, 0, %d)", put("site", "function = 'at::native::stft'"));
    assert_int_equal(analyzed()->summary.lines[0].glue_ns, 80000000);
    assert_int_equal(count_findings("fft-glue"), 0);
}

static void only_half_a_spectrum_changes_the_result(void **state) {
    (void)state;
    put_transforms("pytorch");
    put_glue("mirror", AFTER, put_kernel("mirror", POINTS / 2, 1000, 80));
    assert_true(finding_of("fft-glue")->changes_result && says(only_finding("fft-glue"), "rfft"));
}

static void put_double_transforms(const char *framework) {
    put_transforms(framework);
    sql("UPDATE shape SET type = 'Z2Z', precision = 'FP64'");
}

static void a_kernel_that_is_bound_by_its_threads_gains_less_from_fp32(void **state) {
    (void)state;
    put_double_transforms("cupy");
    put_kernel("cupy_sqrt__float64_float64", 16000000, 1000, 100);
    assert_near(finding_of("double-precision")->cost_ns, 120e6);
    sql("UPDATE work_kind SET size_base = 1000000");
    assert_near(finding_of("double-precision")->cost_ns, 150e6);
}

static void double_precision_counts_where_it_bounds_the_run(void **state) {
    (void)state;
    put_double_transforms("c");
    const struct finding *wide = finding_of("double-precision");
    assert_true(wide->site.line == 44 && wide->cost_ns == 100000000 && wide->changes_result);
    assert_true(wide->is_opportunity && count_warnings() == 0);
    assert_true(says(wide, "fftscope tune") && !says(wide, "promoted"));
    sql("UPDATE process SET gpu_bound_ns = 3e7");
    assert_int_equal(finding_of("double-precision")->cost_ns, 30000000);
    sql("UPDATE saving SET half_saved_ns = 1e6");
    assert_int_equal(found("double-precision"), 0);
    sql("UPDATE saving SET half_saved_ns = 1e8; UPDATE shape SET precision = 'FP32'");
    assert_int_equal(found("double-precision"), 0);
}

static void a_promotion_is_named_and_other_double_work_counts(void **state) {
    (void)state;
    put_double_transforms("cupy");
    put_kernel("cupy_multiply__complex64_complex64_complex64", POINTS, 1000, 300);
    put_kernel("cupy_copy__float64_float32", POINTS, 1, 0);
    assert_false(says(finding_of("double-precision"), "promoted"));
    int kernel = put_kernel("cupy_multiply__complex64_float64_complex128", POINTS, 1000, 100);
    const struct finding *wide = finding_of("double-precision");
    assert_near(wide->cost_ns, 150e6);
    assert_true(says(wide, "FP32 data is promoted") && says(wide, "complex128 ran 1,000 times"));
    sql("UPDATE work_kind SET total_ns = 2e9 WHERE id = %d", kernel);
    assert_int_equal(found("double-precision"), 0);
}

static void a_cast_to_double_belongs_to_the_precision(void **state) {
    (void)state;
    put_double_transforms("pytorch");
    put_glue("cast", BEFORE, put_kernel("at::native::copy<lambda(double)#1>", POINTS, 1000, 60));
    assert_true(says(finding_of("double-precision"), "a cast to FP64 ran right before"));
    assert_int_equal(count_findings("fft-glue"), 0);
}

static void xla_is_as_double_as_all_its_transforms(void **state) {
    (void)state;
    put_double_transforms("jax");
    put_kernel("loop_multiply_fusion", POINTS, 1000, 100);
    assert_near(finding_of("double-precision")->cost_ns, 150e6);
    assert_true(says(only_finding("double-precision"), "taken to be in FP64"));
    put("work_kind", "within = 'exec', shape_id = %d, total_ns = 9", put_length(64, 1));
    assert_int_equal(finding_of("double-precision")->cost_ns, 100000000);
}

static void slow_arithmetic_in_double_is_counted_once(void **state) {
    (void)state;
    put_double_transforms("c");
    sql("UPDATE device SET bandwidth_bytes_per_s = 4800e9");
    assert_near(finding_of("double-precision")->cost_ns, 186e6);
    assert_string_equal(only_finding("low-throughput")->covered_by, "double-precision");
    sql("UPDATE shape SET nx = 1021");
    assert_true(found("slow-size") == 1 && count_findings("double-precision") == 0);
}

static void put_survey(const char *counts) {
    sql("DELETE FROM survey");
    put("survey", "process_id = 1, stack_id = 2, shape_id = 1, %s", counts);
}

static void real_data_is_proven_by_every_read(void **state) {
    (void)state;
    put_transforms("c");
    put_survey("count = 11, real_inputs = 11");
    const struct finding *real = finding_of("real-as-complex");
    assert_true(real->site.line == 44 && real->changes_result && real->is_opportunity);
    assert_near(real->cost_ns, 100e6);
    assert_true(says(real, "read in 11 of 1,000 executions, and the input") && says(real, "R2C"));
    put_survey("count = 11, real_outputs = 11");
    assert_true(says(finding_of("real-as-complex"), "to get real data"));
    put_survey("count = 11, real_inputs = 10, real_outputs = 10");
    assert_int_equal(found("real-as-complex"), 0);
    put_survey("count = 2, real_inputs = 2");
    assert_int_equal(found("real-as-complex"), 0);
}

static void a_cast_to_complex_is_a_suspicion_that_names_the_command(void **state) {
    (void)state;
    put_transforms("cupy");
    put_glue("cast", BEFORE, put_kernel("cupy_copy__float32_complex64", POINTS, 1000, 40));
    const struct finding *real = finding_of("real-as-complex");
    assert_true(says(real, "may run") && says(real, "fftscope record --sanitize"));
    assert_near(real->cost_ns, 140e6);
    assert_int_equal(count_findings("fft-glue"), 0);
    put_survey("count = 3, real_inputs = 3");
    assert_false(says(finding_of("real-as-complex"), "--sanitize"));
    put_survey("count = 2");
    assert_int_equal(found("real-as-complex"), 0);
    sql("DELETE FROM survey; UPDATE glue SET count = 500");
    assert_int_equal(found("real-as-complex"), 0);
    sql("UPDATE glue SET count = 1000;"
        "UPDATE work_kind SET name = 'cupy_copy__complex128_complex64' WHERE within IS NULL");
    assert_int_equal(found("real-as-complex"), 0);
    assert_string_equal(only_finding("fft-glue")->cause, "cast");
}

static void the_same_input_in_every_read_is_repeated(void **state) {
    (void)state;
    put_transforms("c");
    put_survey("count = 11, repeats = 10, real_inputs = 11");
    const struct finding *repeated = finding_of("repeated-transform");
    assert_true(repeated->site.line == 44 && repeated->count == 999 && !repeated->changes_result);
    assert_near(repeated->cost_ns, 199.8e6);
    assert_true(count_findings("real-as-complex") == 1 && count_warnings() == 0);
    sql("UPDATE saving SET saved_ns = 0; INSERT INTO setting VALUES (1, 'sanitize', 'on')");
    put_glue("shift", BEFORE, put_kernel("shift", POINTS, 1000, 50));
    assert_near(finding_of("repeated-transform")->spared_gpu_ns, 199.8e6);
    repeated = finding_of("repeated-transform");
    assert_true(repeated->least_cost_ns == 0 && repeated->cost_ns == repeated->spared_gpu_ns);
    put_survey("count = 11, repeats = 9");
    assert_int_equal(found("repeated-transform"), 0);
    put_survey("count = 2, repeats = 1");
    assert_int_equal(found("repeated-transform"), 0);
}

/* In a run of ten seconds, stack 3 made a plan that last ran in the first. */
static int put_idle_plan(const char *memory) {
    sql("UPDATE process SET end_ns = 1e10");
    put("plan", "exec_count = 1000, last_exec_ns = 9.9e9");
    return put("plan", "stack_id = 3, shape_id = %d, last_exec_ns = 9e8, %s", put_length(64, 1),
               memory);
}

static bool is_told_to_read_the_data(void) {
    return strstr(text_report(), "ran forward 1,000 times") != NULL;
}

static void more_forward_transforms_than_inverse_ones_are_a_note(void **state) {
    (void)state;
    put_transforms("cupy");
    sql("UPDATE event_kind SET direction = -1");
    assert_false(is_told_to_read_the_data());
    put("event_kind", "role = 'exec', stack_id = 1, shape_id = 1, direction = 1, count = 900");
    assert_false(is_told_to_read_the_data());
    sql("UPDATE event_kind SET count = 500 WHERE direction = 1");
    assert_true(is_told_to_read_the_data());
    assert_int_equal(count_findings("repeated-transform"), 0);
    sql("UPDATE work_kind SET total_ns = 1e6");
    assert_false(is_told_to_read_the_data());
    sql("UPDATE work_kind SET total_ns = 2e8; INSERT INTO setting VALUES (1, 'sanitize', 'on')");
    assert_false(is_told_to_read_the_data());
}

static void a_plan_that_has_long_stopped_is_idle(void **state) {
    (void)state;
    int plan = put_idle_plan("work_bytes = 2 << 30, destroyed_ns = 9.95e9");
    const struct finding *idle = finding_of("idle-plans");
    assert_true(idle->site.line == 10 && idle->count == 1 && idle->cost_ns == 0);
    assert_true(says(idle, "GiB") && says(idle, "cufftDestroy") && !idle->changes_result);
    assert_int_equal(count_warnings(), 0);
    static const char *const near_misses[] = {"last_exec_ns = 6e9", "destroyed_ns = 2e9",
                                              "work_bytes = 255 << 20", "owns_work = 0",
                                              "captured_execs = 1"};
    for (size_t i = 0; i < sizeof near_misses / sizeof *near_misses; i++) {
        sql("SAVEPOINT miss; UPDATE plan SET %s WHERE id = %d", near_misses[i], plan);
        assert_int_equal(found("idle-plans"), 0);
        sql("ROLLBACK TO miss");
    }
    put("plan", "stack_id = 2, work_bytes = 3 << 30, last_exec_ns = 9e8");
    assert_true(finding_of("idle-plans")->site.line == 44 &&
                only_finding("idle-plans")->count == 2);
    sql("INSERT INTO meta VALUES ('slice_from_ns', 0)");
    assert_int_equal(found("idle-plans"), 0);
}

static void leaked_plans_are_not_idle_too(void **state) {
    (void)state;
    int plan = put_idle_plan("work_bytes = 1 << 30");
    for (int i = 0; i < 8; i++)
        put("plan",
            "stack_id = 3, repeat = 2, work_bytes = 1 << 30, last_exec_ns = 8e8, "
            "shape_id = (SELECT shape_id FROM plan WHERE id = %d)",
            plan);
    assert_int_equal(found("plan-leak"), 1);
    assert_int_equal(count_findings("idle-plans"), 0);
}

static void a_frameworks_cache_holds_work_areas_or_tables(void **state) {
    (void)state;
    int plan = put_idle_plan("work_bytes = 1 << 30, owns_work = 0");
    sql("UPDATE stack SET framework = 'cupy'");
    assert_true(says(finding_of("idle-plans"), "get_plan_cache().clear()"));
    sql("UPDATE stack SET framework = 'pytorch'");
    assert_int_equal(found("idle-plans"), 0);
    sql("UPDATE plan SET allocated_bytes = 512 << 20 WHERE id = %d", plan);
    assert_true(says(finding_of("idle-plans"), "512 MiB"));
    assert_true(says(only_finding("idle-plans"), "cufft_plan_cache[device].clear()"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TRACE_TEST(a_line_has_its_glue_by_kind),
        TRACE_TEST(glue_that_is_slight_or_of_another_array_is_no_finding),
        TRACE_TEST(cupy_shifts_by_copying_parts),
        TRACE_TEST(the_copy_that_guards_the_input_of_a_c2r_is_needed),
        TRACE_TEST(a_small_copy_does_not_pass_for_the_one_that_guards_a_c2r),
        TRACE_TEST(a_backward_pass_is_spared_what_its_forward_line_is),
        TRACE_TEST(a_product_is_glue_only_as_the_window_of_an_stft),
        TRACE_TEST(a_kernel_that_is_bound_by_its_threads_gains_less_from_fp32),
        TRACE_TEST(a_long_start_hides_no_opportunity),
        TRACE_TEST(a_narrow_table_keeps_the_numbers_of_lines),
        TRACE_TEST(glue_inside_a_frameworks_own_function_is_not_the_users),
        TRACE_TEST(only_half_a_spectrum_changes_the_result),
        TRACE_TEST(double_precision_counts_where_it_bounds_the_run),
        TRACE_TEST(a_promotion_is_named_and_other_double_work_counts),
        TRACE_TEST(a_cast_to_double_belongs_to_the_precision),
        TRACE_TEST(xla_is_as_double_as_all_its_transforms),
        TRACE_TEST(slow_arithmetic_in_double_is_counted_once),
        TRACE_TEST(real_data_is_proven_by_every_read),
        TRACE_TEST(a_cast_to_complex_is_a_suspicion_that_names_the_command),
        TRACE_TEST(the_same_input_in_every_read_is_repeated),
        TRACE_TEST(more_forward_transforms_than_inverse_ones_are_a_note),
        TRACE_TEST(a_plan_that_has_long_stopped_is_idle),
        TRACE_TEST(leaked_plans_are_not_idle_too),
        TRACE_TEST(a_frameworks_cache_holds_work_areas_or_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
