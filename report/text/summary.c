/* The summary as text, a section to a function. A section with nothing to say is left out. */
#include "report/text/parts.h"

#include "base/units.h"

#include <math.h>
#include <string.h>

enum { ROWS_SHOWN = 12, PRECISION_SETS_SHOWN = 5, BAR_COLUMNS = 30, VALUE_COLUMN = 20 };

static void add_time(struct table *table, const char *name, int64_t time_ns, int64_t whole_ns) {
    if (time_ns == 0)
        return;
    double share = RATIO(time_ns, whole_ns);
    char bar[BAR_COLUMNS + 1] = "";
    if (name[0] != ' ')
        memset(bar, '#', (size_t)lround(BAR_COLUMNS * fmin(share, 1)));
    table_add(table, name, DURATION(time_ns), PERCENT(share), bar, NULL);
}

static void print_bound(struct page *page, const struct summary *summary) {
    if (!summary->bound)
        return;
    bool is_copies = strcmp(summary->bound, "copies") == 0;
    page_begin(page, LINE_PARAGRAPH, 2, 2);
    page_put(page, INK_PLAIN,
             "The %s bound%s the run: if GPU work took no time, the %s from the first execution on "
             "would be %s.",
             summary->bound, is_copies ? "" : "s", DURATION(summary->working_ns),
             DURATION(fmax(0, (double)(summary->working_ns - summary->gpu_bound_ns))));
    page_end(page);
}

static void print_time(struct page *page, const struct summary *summary) {
    const struct time_split *time = &summary->time;
    const struct {
        const char *name;
        int64_t time_ns;
    } rows[] = {
        {"starting the driver", time->startup_ns},
        {"planning", time->planning.total_ns},
        {"  loading modules", time->planning.module_ns},
        {"  JIT", time->planning.jit_ns},
        {"  allocating", time->planning.alloc_ns},
        {"  waiting for the GPU", time->planning.wait_ns},
        {"  behind other threads", time->planning.serialised_ns},
        {"  the rest", time->planning.rest_ns},
        {"destroying plans", time->destroy_ns},
        {"launching executions", time->exec_ns},
        {"synchronising", time->sync_ns},
        {"fftscope and CUPTI", time->tool_ns},
        {"GPU: FFT", time->gpu_fft_ns},
        {"GPU: copies", time->gpu_copy_ns},
        {"GPU: other kernels", time->gpu_other_ns},
    };
    struct table table = {.alignment = "lrrl"};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        add_time(&table, rows[i].name, rows[i].time_ns, summary->process_ns);
    if (table.cell_count == 0)
        return;
    page_heading(page, summary->process_count > 1 ? "Where the time went, over all processes"
                                                  : "Where the time went");
    page_table(page, &table);
    table_free(&table);
    print_bound(page, summary);
}

static void print_rest(struct page *page, int64_t count, const char *noun) {
    if (count <= ROWS_SHOWN)
        return;
    page_begin(page, LINE_ITEM, 2, 2);
    page_put(page, INK_DIM, "and %s", COUNTED(count - ROWS_SHOWN, noun));
    page_end(page);
}

static void print_lines(struct page *page, const struct summary *summary) {
    if (summary->line_count == 0)
        return;
    bool has_glue = false;
    for (size_t i = 0; i < summary->line_count && i < ROWS_SHOWN; i++)
        has_glue |= summary->lines[i].glue_ns > 0;
    /* Without glue the shape takes its place, and a NULL ends the row a cell sooner. */
    struct table table = {
        .alignment = has_glue ? "lrrrrrrl" : "lrrrrrl", .has_header = true, .wraps = true};
    table_add(&table, "line", "of run", "plans", "planning", "runs", "GPU time",
              has_glue ? "glue" : "shape", has_glue ? "shape" : NULL, NULL);
    for (size_t i = 0; i < summary->line_count && i < ROWS_SHOWN; i++) {
        const struct line_summary *line = &summary->lines[i];
        struct quantity shapes = counted_text((double)line->shape_count, "shape");
        struct quantity glue_time = duration_text((double)line->glue_ns);
        const char *shape = line->shape_count > 1 ? shapes.text
                            : line->shapes[0]     ? line->shapes[0]
                                                  : "";
        const char *glue = line->glue_ns ? glue_time.text : "";
        table_add(&table, line->site.label ? line->site.label : "an unknown site",
                  line->share > 0 ? PERCENT(line->share) : "",
                  line->plans ? NUMBER(line->plans) : "",
                  line->planning_ns ? DURATION(line->planning_ns) : "",
                  line->executions ? NUMBER(line->executions) : "",
                  line->gpu_ns ? DURATION(line->gpu_ns) : "", has_glue ? glue : shape,
                  has_glue ? shape : NULL, NULL);
    }
    page_heading(page, "Lines");
    page_table(page, &table);
    table_free(&table);
    print_rest(page, summary->all_lines, "more line");
}

static void print_shapes(struct page *page, const struct summary *summary) {
    if (summary->shape_count == 0)
        return;
    struct table table = {.alignment = "lrrrrrrrl", .has_header = true};
    table_add(&table, "shape", "plans", "repeats", "runs", "GPU time", "GFLOP/s", "GB/s", "of peak",
              "bound by", NULL);
    for (size_t i = 0; i < summary->shape_count && i < ROWS_SHOWN; i++) {
        const struct shape_summary *shape = &summary->shapes[i];
        table_add(&table, shape->label, NUMBER(shape->plans), NUMBER(shape->repeats),
                  NUMBER(shape->executions), NULL);
        if (shape->bound)
            table_add(&table, DURATION(shape->gpu_ns), NUMBER(shape->gflops),
                      NUMBER(shape->gigabytes_per_s),
                      shape->bandwidth_share > 0 ? PERCENT(shape->bandwidth_share) : "",
                      shape->bound, NULL);
        else
            table_add(&table, "", "", "", "", "", NULL);
    }
    page_heading(page, "Shapes");
    page_table(page, &table);
    table_free(&table);
    print_rest(page, (int64_t)summary->shape_count, "more shape");
}

static void print_precisions(struct page *page, const struct summary *summary) {
    if (summary->precision_set_count == 0)
        return;
    struct table table = {.alignment = "llrrrr", .has_header = true};
    table_add(&table, "shape", "precision", "each run", "speed", "GFLOP/s", "GB/s", NULL);
    for (size_t i = 0; i < summary->precision_set_count && i < PRECISION_SETS_SHOWN; i++) {
        const struct precision_set *set = &summary->precision_sets[i];
        for (size_t s = 0; s < set->shape_count; s++) {
            const struct shape_summary *shape = set->shapes[s];
            char speed[32];
            snprintf(speed, sizeof speed, "%.2fx",
                     RATIO(set->shapes[0]->gpu_each_ns, shape->gpu_each_ns));
            table_add(&table, s ? "" : set->label, shape->precision, DURATION(shape->gpu_each_ns),
                      speed, NUMBER(shape->gflops), NUMBER(shape->gigabytes_per_s), NULL);
        }
    }
    page_heading(page, "Precisions");
    page_table(page, &table);
    table_free(&table);
}

static void print_memory(struct page *page, const struct work_memory *memory) {
    if (memory->peak_bytes == 0)
        return;
    page_heading(page, "Work areas");
    page_begin(page, LINE_ITEM, 2, 2);
    page_put(page, INK_PLAIN, "The peak was %s", BYTES(memory->peak_bytes));
    if (memory->device_bytes)
        page_put(page, INK_PLAIN, " (%s of the GPU's memory)",
                 PERCENT(RATIO(memory->peak_bytes, memory->device_bytes)));
    page_put(page, INK_PLAIN, ", %s into the recording.", DURATION(memory->peak_ns));
    page_end(page);
    for (size_t i = 0; i < memory->owner_count; i++) {
        const struct memory_owner *owner = &memory->owners[i];
        page_begin(page, LINE_ITEM, 2, 12);
        page_put(page, INK_PLAIN, "%8s  %s from %s", BYTES(owner->bytes),
                 COUNTED(owner->plans, "plan"),
                 owner->site.label ? owner->site.label : "an unknown site");
        if (owner->shape)
            page_put(page, INK_PLAIN, "%s %s", owner->shape_count > 1 ? ", the largest" : ":",
                     owner->shape);
        page_end(page);
    }
}

static void add_distribution(struct table *table, const char *name, const struct distribution *of) {
    if (of->count)
        table_add(table, name, NUMBER(of->count), DURATION(of->p50_ns), DURATION(of->p99_ns),
                  DURATION(of->p999_ns), DURATION(of->max_ns), NULL);
}

void print_deadline(struct page *page, const struct latency *latency, int indent) {
    if (latency->deadline_ns == 0)
        return;
    page_begin(page, LINE_ITEM, indent, indent);
    page_put(page, latency->deadline_misses ? INK_YELLOW : INK_PLAIN,
             "%s%s of %s (%s) missed the deadline of %s%s.", latency->misses_exact ? "" : "About ",
             NUMBER(latency->deadline_misses), COUNTED(latency->frames.count, "frame"),
             PERCENT(RATIO(latency->deadline_misses, latency->frames.count)),
             DURATION(latency->deadline_ns),
             latency->misses_exact ? "" : "; this is approximate, from histograms");
    page_end(page);
}

static void print_latency(struct page *page, const struct latency *latency) {
    if (!latency->frames.count && !latency->gaps.count && !latency->deadline_ns)
        return;
    struct table table = {.alignment = "lrrrrr", .has_header = true};
    table_add(&table, "", "count", "p50", "p99", "p99.9", "max", NULL);
    add_distribution(&table, "frame (launch to synchronised)", &latency->frames);
    add_distribution(&table, "gap (launch to GPU start)", &latency->gaps);
    add_distribution(&table, "stall (gap less own queue)", &latency->stalls);
    page_heading(page, "Latency");
    page_table(page, &table);
    table_free(&table);
    print_deadline(page, latency, 2);
    if (latency->worst_frame_count == 0)
        return;

    table = (struct table){.alignment = "lrrl", .has_header = true};
    table_add(&table, "ending at", "took", "began at", "cause", NULL);
    for (size_t i = 0; i < latency->worst_frame_count; i++) {
        const struct slow_frame *frame = &latency->worst_frames[i];
        char start[32];
        snprintf(start, sizeof start, "%.6f s", (double)frame->start_ns / 1e9);
        table_add(&table, frame->site.label ? frame->site.label : "", DURATION(frame->duration_ns),
                  start, frame->cause ? frame->cause : "", NULL);
    }
    page_heading(page, "Worst frames");
    page_table(page, &table);
    table_free(&table);
}

static void print_environment(struct page *page, const struct summary *summary) {
    if (summary->setting_count)
        page_heading(page, "Environment");
    for (size_t i = 0; i < summary->setting_count; i++) {
        const struct setting *setting = &summary->environment[i];
        page_begin(page, LINE_ITEM, 2, VALUE_COLUMN);
        if (i == 0 || strcmp(setting->key, setting[-1].key) != 0)
            page_put(page, INK_DIM, "%s", setting->key);
        page_tab(page, VALUE_COLUMN);
        page_put(page, INK_PLAIN, "%s", setting->value);
        if (setting->process_count < summary->process_count)
            page_put(page, INK_DIM, " (%s)", COUNTED(setting->process_count, "process"));
        page_end(page);
    }
}

void print_summary(struct page *page, const struct summary *summary) {
    print_time(page, summary);
    print_lines(page, summary);
    print_shapes(page, summary);
    print_precisions(page, summary);
    print_memory(page, &summary->memory);
    print_latency(page, &summary->latency);
    print_environment(page, summary);
}
