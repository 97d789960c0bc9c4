/* The tables of schema/tables.sql as structs: `struct plan_row` and so on. Each list makes both a
 * struct and the statement that stores it. */
#pragma once

#include "schema/store/histogram.h"

#define NONE INT64_MIN

typedef int64_t column_NUMBER;    /* NONE is stored as NULL */
typedef int64_t column_REFERENCE; /* 0 is stored as NULL */
typedef const char *column_WORD;  /* text that is never freed */
typedef char *column_TEXT;        /* text that the row owns */
typedef struct histogram column_HISTOGRAM;

/* clang-format off */
#define process_COLUMNS(C) C(NUMBER, id) C(NUMBER, pid) C(REFERENCE, parent_pid) C(TEXT, host) \
    C(NUMBER, rank) C(TEXT, name) C(TEXT, command) C(NUMBER, start_ns) C(NUMBER, end_ns) \
    C(TEXT, ending) C(TEXT, gpu_source) C(TEXT, gpu_note) C(NUMBER, gpu_until_ns) \
    C(NUMBER, peak_work_bytes) C(NUMBER, peak_work_ns) C(NUMBER, sampled) C(NUMBER, tool_ns) \
    C(NUMBER, exec_tool_ns) C(NUMBER, working_ns) C(NUMBER, gpu_bound_ns)
#define setting_COLUMNS(C) C(NUMBER, process_id) C(TEXT, key) C(TEXT, value)
#define device_COLUMNS(C) C(NUMBER, process_id) C(NUMBER, ordinal) C(TEXT, uuid) C(TEXT, name) \
    C(REFERENCE, compute_capability) C(REFERENCE, memory_bytes) \
    C(REFERENCE, bandwidth_bytes_per_s) C(REFERENCE, l2_bytes) C(NUMBER, integrated) \
    C(NUMBER, display) C(TEXT, power_mode)
#define thread_COLUMNS(C) C(NUMBER, id) C(NUMBER, process_id) C(NUMBER, tid) C(TEXT, name)
#define shape_COLUMNS(C) C(NUMBER, id) C(TEXT, label) C(NUMBER, rank) C(NUMBER, nx) \
    C(NUMBER, ny) C(NUMBER, nz) C(NUMBER, batch) C(WORD, type) C(WORD, transform) \
    C(WORD, precision) C(TEXT, layout) C(NUMBER, in_embed_y) C(NUMBER, in_embed_z) \
    C(NUMBER, in_stride) C(NUMBER, in_distance) C(NUMBER, out_embed_y) C(NUMBER, out_embed_z) \
    C(NUMBER, out_stride) C(NUMBER, out_distance)
#define site_COLUMNS(C) C(NUMBER, id) C(TEXT, function) C(TEXT, file) C(REFERENCE, line) \
    C(TEXT, module)
#define stack_COLUMNS(C) C(NUMBER, id) C(REFERENCE, site_id) C(WORD, framework)
#define stack_frame_COLUMNS(C) C(NUMBER, stack_id) C(NUMBER, depth) C(NUMBER, site_id)

/* The columns of `plan` that are added up when plans are folded. */
#define PLAN_SUMS(C) C(NUMBER, count) C(NUMBER, plan_ns) C(NUMBER, module_ns) C(NUMBER, alloc_ns) \
    C(NUMBER, jit_ns) C(NUMBER, tool_ns) C(NUMBER, plan_busy_ns) C(NUMBER, contended_ns) \
    C(NUMBER, destroy_ns) C(NUMBER, unload_ns) C(NUMBER, destroy_busy_ns) \
    C(NUMBER, module_loads) C(NUMBER, module_reloads) C(NUMBER, reload_ns) \
    C(NUMBER, jit_compiles) C(NUMBER, exec_count) C(NUMBER, exec_ns) C(NUMBER, gpu_ns) \
    C(NUMBER, strided_execs) C(NUMBER, strided_runs) C(NUMBER, overlaps) \
    C(NUMBER, captured_execs) C(NUMBER, replayed_execs) C(NUMBER, in_place_execs)
#define PLAN_MAXIMA(C) C(NUMBER, destroyed_ns) C(NUMBER, live_plans) C(NUMBER, lru_entries) \
    C(NUMBER, lru_bytes) C(NUMBER, last_exec_ns) C(NUMBER, allocated_bytes) \
    C(NUMBER, longest_run)
#define plan_COLUMNS(C) C(NUMBER, id) C(NUMBER, folded) C(NUMBER, process_id) \
    C(NUMBER, thread_id) C(NUMBER, device) C(REFERENCE, shape_id) C(REFERENCE, stack_id) \
    C(NUMBER, planned) C(NUMBER, work_bytes) C(NUMBER, owns_work) C(NUMBER, created_ns) \
    C(NUMBER, repeat) C(NUMBER, first_in_process) C(NUMBER, in_step_bytes) \
    C(NUMBER, out_step_bytes) PLAN_SUMS(C) PLAN_MAXIMA(C)

#define event_kind_COLUMNS(C) C(NUMBER, id) C(NUMBER, thread_id) C(TEXT, name) C(WORD, role) \
    C(NUMBER, is_cufft) C(WORD, within) C(NUMBER, status) C(WORD, handle) \
    C(REFERENCE, stack_id) C(REFERENCE, shape_id) C(NUMBER, stream) C(REFERENCE, direction) \
    C(TEXT, image_hash) C(REFERENCE, image_bytes) C(NUMBER, reload) C(NUMBER, live_plans) \
    C(NUMBER, held_bytes) C(NUMBER, input_base) C(NUMBER, output_base) \
    C(NUMBER, object_base) C(NUMBER, count) \
    C(NUMBER, total_ns) C(NUMBER, max_ns) C(NUMBER, first_ns) C(NUMBER, first_duration_ns) \
    C(NUMBER, last_ns)
#define work_kind_COLUMNS(C) C(NUMBER, id) C(NUMBER, process_id) C(WORD, kind) C(TEXT, name) \
    C(NUMBER, pageable) C(NUMBER, in_graph) C(NUMBER, device) C(NUMBER, stream) C(WORD, within) \
    C(REFERENCE, stack_id) C(REFERENCE, shape_id) C(NUMBER, size_base) C(NUMBER, count) \
    C(NUMBER, total_ns) C(NUMBER, total_size) C(NUMBER, first_ns) C(NUMBER, last_ns)
#define glue_COLUMNS(C) C(NUMBER, id) C(NUMBER, work_kind_id) C(REFERENCE, stack_id) \
    C(REFERENCE, shape_id) C(WORD, kind) C(NUMBER, is_before) C(NUMBER, count) C(NUMBER, total_ns)
#define series_COLUMNS(C) C(NUMBER, id) C(NUMBER, process_id) C(WORD, metric) \
    C(REFERENCE, work_kind_id) C(REFERENCE, stack_id) C(REFERENCE, shape_id) C(NUMBER, mixed) \
    C(NUMBER, count) C(NUMBER, total_ns) C(NUMBER, min_ns) C(NUMBER, max_ns) \
    C(NUMBER, first_value_ns) C(NUMBER, over_deadline) C(HISTOGRAM, histogram)
#define series_window_COLUMNS(C) C(NUMBER, rowid) C(NUMBER, process_id) C(WORD, metric) \
    C(NUMBER, start_ns) C(NUMBER, length_ns) C(NUMBER, max_ns) C(HISTOGRAM, histogram)
#define outlier_COLUMNS(C) C(NUMBER, id) C(NUMBER, series_id) C(REFERENCE, thread_id) \
    C(NUMBER, ordinal) C(NUMBER, start_ns) C(NUMBER, value_ns) C(NUMBER, host_ns) \
    C(NUMBER, own_work_ns) C(REFERENCE, blocker_kind_id) C(NUMBER, blocker_ns) \
    C(NUMBER, descheduled_ns)
#define gpu_sample_COLUMNS(C) C(NUMBER, id) C(NUMBER, process_id) C(NUMBER, device) \
    C(NUMBER, start_ns) C(NUMBER, end_ns) C(NUMBER, min_sm_mhz) C(NUMBER, max_sm_mhz) \
    C(NUMBER, max_celsius) C(NUMBER, max_milliwatts) C(WORD, throttle) \
    C(NUMBER, other_processes) C(TEXT, other_names)
#define saving_COLUMNS(C) C(NUMBER, id) C(NUMBER, process_id) C(WORD, piece) \
    C(REFERENCE, stack_id) C(REFERENCE, shape_id) C(NUMBER, time_ns) C(NUMBER, wait_ns) \
    C(NUMBER, certain_ns) C(NUMBER, saved_ns) C(NUMBER, half_saved_ns) C(NUMBER, work_saved_ns) \
    C(NUMBER, wait_saved_ns)
#define mistake_COLUMNS(C) C(NUMBER, id) C(NUMBER, process_id) C(WORD, cause) C(WORD, detail) \
    C(WORD, name) C(REFERENCE, stack_id) C(REFERENCE, shape_id) C(REFERENCE, plan_stack_id) \
    C(WORD, buffer) C(WORD, other) C(REFERENCE, other_stack_id) C(REFERENCE, amount) \
    C(REFERENCE, other_amount) C(NUMBER, count) C(NUMBER, first_ns) C(NUMBER, last_ns)
#define failure_COLUMNS(C) C(NUMBER, id) C(NUMBER, event_kind_id) C(REFERENCE, plan_stack_id) \
    C(WORD, context) C(REFERENCE, driver_status) C(REFERENCE, asked_bytes) \
    C(REFERENCE, free_bytes) C(NUMBER, program_bytes)
#define survey_COLUMNS(C) C(NUMBER, id) C(NUMBER, process_id) C(REFERENCE, stack_id) \
    C(REFERENCE, shape_id) C(NUMBER, count) C(NUMBER, repeats) C(NUMBER, real_inputs) \
    C(NUMBER, real_outputs)
#define loss_COLUMNS(C) C(NUMBER, process_id) C(WORD, kind) C(NUMBER, count)

#define TABLES(T) T(process) T(setting) T(device) T(thread) T(shape) T(site) T(stack) \
    T(stack_frame) T(plan) T(event_kind) T(work_kind) T(glue) T(series) T(series_window) \
    T(outlier) T(gpu_sample) T(saving) T(mistake) T(failure) T(survey) T(loss)
/* clang-format on */

enum table {
#define TABLE_NAME(table) TABLE_##table,
    TABLES(TABLE_NAME)
#undef TABLE_NAME
        TABLE_COUNT
};

/* What the store keeps in each row that lives in memory. */
struct entity {
    struct store *store;
    struct entity *next_changed;
    enum table table;
    bool changed;
    bool stored;
    bool withheld; /* it is not written while this is set */
    bool released;
};

#define FIELD(type, name) column_##type name;
#define ROW_STRUCT(table)                                                                          \
    struct table##_row {                                                                           \
        struct entity entity;                                                                      \
        table##_COLUMNS(FIELD)                                                                     \
    };
TABLES(ROW_STRUCT)
#undef ROW_STRUCT
#undef FIELD
