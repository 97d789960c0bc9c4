#include "recorder/order/gpu_records.h"

#include "recorder/order/calls.h"

struct gpu_item {
    int64_t turn_ns;
    enum api span; /* 0 for work. A span uses the work's time, and its launch's tid. */
    uint32_t correlation;
    struct work work;
};

static struct gpu_item *add_item(struct gpu_records *records) {
    if (records->end == records->capacity) {
        records->capacity = records->capacity ? 2 * records->capacity : 256;
        records->items = memory_resize(records->items, records->capacity, sizeof *records->items);
    }
    return &records->items[records->end++];
}

static struct interval time_of(const struct process *process, const struct record *record,
                               int64_t end_ns) {
    int64_t start_ns = recording_time(process->recording, record->time_ns);
    return (struct interval){start_ns, most(start_ns, recording_time(process->recording, end_ns))};
}

static void take_work(struct gpu_records *records, struct process *process,
                      const struct work_record *work) {
    if (work->type >= WORK_TYPE_COUNT) {
        process_count_loss(process, LOSS_DAMAGED);
        return;
    }
    *add_item(records) =
        (struct gpu_item){.correlation = work->record.value,
                          .work = {.time = time_of(process, &work->record, work->end_ns),
                                   .size = most((int64_t)work->size, 0),
                                   .name_hash = work->name_hash,
                                   .stream = work->stream,
                                   .device = work->device,
                                   .type = work->type,
                                   .pageable = work->pageable,
                                   .in_graph = work->in_graph}};
}

void gpu_records_take(struct gpu_records *records, struct receivers *receivers,
                      const struct record *record) {
    struct process *process = &receivers->process;
    const struct launch_record *launch = (const void *)record;
    const struct span_record *span = (const void *)record;
    const struct kernel_name_record *name = (const void *)record;
    if (record->type == RECORD_WORK) {
        take_work(records, process, (const void *)record);
    } else if (record->type == RECORD_LAUNCH) {
        launches_add(&records->launches,
                     &(struct launch){time_of(process, record, launch->end_ns), launch->correlation,
                                      record->value, launch->window});
    } else if (record->type == RECORD_SPAN && api_is_span(record->value)) {
        *add_item(records) =
            (struct gpu_item){.span = (enum api)record->value,
                              .work = {.time = time_of(process, record, span->end_ns),
                                       .launch.tid = (uint32_t)span->tid}};
    } else if (record->type == RECORD_KERNEL_NAME) {
        dispatch(receivers, &(struct event){.type = EVENT_KERNEL_NAME,
                                            .kernel = {name->hash, (const char *)(name + 1)}});
    } else if (record->type == RECORD_DELIVERED) {
        gpu_records_sort(records, record->value == DELIVERED_FOR_GOOD
                                      ? INT64_MAX
                                      : recording_time(process->recording, record->time_ns));
    }
}

/* The GPU's clock can put work a little before its launch; its turn still comes after it. */
static void join(struct gpu_records *records, struct gpu_item *item) {
    struct work *work = &item->work;
    if (!item->span && !work->launch.correlation) {
        const struct launch *launch =
            launches_claim(&records->launches, item->correlation, work->in_graph);
        if (launch)
            work->launch = *launch;
    }
    item->turn_ns = most(work->time.start_ns, launch_moment_ns(&work->launch));
}

static int compare_turns(const void *one, const void *other) {
    int64_t one_ns = ((const struct gpu_item *)one)->turn_ns;
    int64_t other_ns = ((const struct gpu_item *)other)->turn_ns;
    return (one_ns > other_ns) - (one_ns < other_ns);
}

void gpu_records_sort(struct gpu_records *records, int64_t delivered_ns) {
    records->delivered_ns = most(records->delivered_ns, delivered_ns);
    if (records->sorted_end == records->end)
        return;
    size_t count = records->end - records->first;
    memmove(records->items, records->items + records->first, count * sizeof *records->items);
    records->first = 0;
    records->sorted_end = records->end = count;
    bool in_order = true;
    for (size_t i = 0; i < count; i++) {
        join(records, &records->items[i]);
        in_order &= i == 0 || records->items[i - 1].turn_ns <= records->items[i].turn_ns;
    }
    if (!in_order)
        qsort(records->items, count, sizeof *records->items, compare_turns);
    launches_forget_before(&records->launches, records->delivered_ns);
}

int64_t gpu_records_next_ns(const struct gpu_records *records) {
    return records->first < records->sorted_end ? records->items[records->first].turn_ns
                                                : INT64_MAX;
}

bool gpu_records_next_lacks_launch(struct gpu_records *records) {
    struct gpu_item *item =
        records->first < records->sorted_end ? &records->items[records->first] : NULL;
    if (!item || item->span || item->work.launch.correlation)
        return false;
    join(records, item);
    return !item->work.launch.correlation;
}

void gpu_records_pass_on(struct gpu_records *records, struct receivers *receivers) {
    struct gpu_item *item = &records->items[records->first++];
    if (item->span) {
        span_dispatch(receivers, item->span, item->work.time, item->work.launch.tid);
        return;
    }
    join(records, item);
    if (item->work.launch.window == LAUNCHED_BY_CHECKS)
        return;
    if (item->work.launch.correlation || !receivers->process.row->sampled)
        dispatch(receivers, &(struct event){.type = EVENT_WORK, .work.work = &item->work});
}

size_t gpu_records_bytes(const struct gpu_records *records) {
    return (records->end - records->first) * sizeof *records->items;
}

void gpu_records_clear(struct gpu_records *records) {
    free(records->items);
    launches_clear(&records->launches);
}
