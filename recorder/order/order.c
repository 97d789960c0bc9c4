#include "recorder/order/order.h"

#include "platform/clock.h"
#include "platform/process.h"
#include "recorder/drain/gpu_monitor.h"
#include "recorder/order/calls.h"
#include "recorder/order/gpu_records.h"

#define LONGEST_WAIT_NS (10 * SECOND)

/* CUPTI collects page faults from the driver now and then, and a flush does not wait for that. */
#define PAGE_FAULT_LAG_NS SECOND

/* Events are read at a thread's next wait or window, and nothing marks how far that has got. */
#define EVENT_LAG_NS (250 * MILLISECOND)

#define LAUNCH_WAIT_NS (2 * SECOND)
enum { MOST_WAITING_BYTES = 64 << 20 };

/* The records of one ring that have not had their turn. */
struct ring_queue {
    struct chunk *first;
    struct chunk *last;
    size_t offset;
    struct caller caller;
};

struct order {
    struct receivers receivers;
    struct gpu_records gpu;
    enum gpu_source gpu_source;
    bool has_managed_memory;
    struct ring_queue *queues[SPOOL_RINGS];
    uint32_t queue_count;
    size_t waiting_bytes;
    uint64_t losses[SPOOL_LOSS_COUNT];
    uint64_t damaged;
};

static void describe_machine(struct process *process) {
    char text[MACHINE_NAME_BYTES];
    machine_name(text);
    process->row->host = memory_copy_text(text);
    machine_describe(text, sizeof text);
    process_set(process, "os", text);
    machine_preemption(text, sizeof text);
    process_set(process, "preemption", text);
}

struct order *order_create(struct recording *recording, const struct batch *batch) {
    struct process_row *row = STORE_NEW(recording->store, process);
    row->pid = batch->pid;
    row->rank = row->gpu_until_ns = row->peak_work_ns = row->working_ns = row->gpu_bound_ns = NONE;
    row->name = memory_copy_text("");
    row->command = memory_copy_text("");
    row->ending = memory_copy_text("running");
    row->gpu_source = memory_copy_text("none");
    row->start_ns = row->end_ns = recording_time(recording, least(batch->start_ns, batch->cut_ns));
    struct order *order = memory_allocate(sizeof *order);
    receivers_start(&order->receivers, recording, row);
    describe_machine(&order->receivers.process);
    return order;
}

static const struct record *record_at(const struct chunk *chunk, size_t offset) {
    return (const void *)((const char *)chunk->records + offset);
}

/* These cannot wait for their turn, which may come after the context is made. */
static void expect_devices(const struct order *order, const struct chunk *chunk) {
    for (size_t offset = 0; offset < chunk->bytes; offset += record_at(chunk, offset)->bytes) {
        const struct device_wanted_record *wanted = (const void *)record_at(chunk, offset);
        if (record_at(chunk, offset)->type == RECORD_DEVICE_WANTED)
            gpu_monitor_expect(order->receivers.process.recording->monitor, wanted->uuid);
    }
}

static void take_chunk(struct order *order, struct chunk *chunk) {
    if (chunk->ring == SPOOL_GPU_RING) {
        for (size_t offset = 0; offset < chunk->bytes; offset += record_at(chunk, offset)->bytes)
            gpu_records_take(&order->gpu, &order->receivers, record_at(chunk, offset));
        free(chunk);
        return;
    }
    expect_devices(order, chunk);
    struct ring_queue *queue = order->queues[chunk->ring];
    if (!queue) {
        queue = order->queues[chunk->ring] = memory_allocate(sizeof *queue);
        queue->caller.ring = chunk->ring;
    }
    if (chunk->ring >= order->queue_count)
        order->queue_count = chunk->ring + 1;
    chunk->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = chunk;
    queue->last = chunk;
    order->waiting_bytes += chunk->bytes;
}

/* Records that only describe later ones have time 0, and so go at once. */
static int64_t next_ns(const struct order *order, const struct ring_queue *queue) {
    return queue && queue->first ? recording_time(order->receivers.process.recording,
                                                  record_at(queue->first, queue->offset)->time_ns)
                                 : INT64_MAX;
}

static void pass_on(struct order *order, struct ring_queue *queue) {
    struct chunk *chunk = queue->first;
    const struct record *record = record_at(chunk, queue->offset);
    if (record->type == RECORD_GPU_SOURCE && record->value < GPU_SOURCE_COUNT)
        order->gpu_source = (enum gpu_source)record->value;
    order->has_managed_memory |=
        record->type == RECORD_BEGIN && record->value == API_cuMemAllocManaged;
    caller_take(&order->receivers, &queue->caller, record);
    queue->offset += record->bytes;
    if (queue->offset == chunk->bytes) {
        order->waiting_bytes -= chunk->bytes;
        queue->first = chunk->next;
        queue->offset = 0;
        free(chunk);
    }
}

static bool is_overfull(const struct order *order) {
    return order->waiting_bytes + gpu_records_bytes(&order->gpu) > MOST_WAITING_BYTES;
}

/* Whether GPU records are on their way, so that host events must wait for them. */
static bool awaits_gpu(const struct order *order) {
    return order->gpu_source != GPU_SOURCE_NONE && order->gpu_source != GPU_SOURCE_HANDED_OVER;
}

/* The time up to which all that happened has come, or is no longer waited for. */
static int64_t horizon_ns(struct order *order, int64_t cut_ns) {
    if (!awaits_gpu(order) || cut_ns == INT64_MAX || is_overfull(order))
        return cut_ns;
    int64_t delivered_ns =
        order->gpu.delivered_ns - (order->has_managed_memory ? PAGE_FAULT_LAG_NS : 0);
    int64_t known_ns = least(cut_ns, most(delivered_ns, cut_ns - LONGEST_WAIT_NS));
    /* Work can be delivered while its thread is still inside the launch call. */
    if (order->receivers.process.row->sampled || !gpu_records_next_lacks_launch(&order->gpu))
        return known_ns;
    return least(known_ns, most(gpu_records_next_ns(&order->gpu) - 1, cut_ns - LAUNCH_WAIT_NS));
}

/* `time_ns` may lie in the past, or be the 0 of a record that has no time. */
static void move_to(struct order *order, int64_t time_ns) {
    struct process *process = &order->receivers.process;
    process->row->end_ns = most(process->row->end_ns, time_ns);
    recording_note_time(process->recording, process->row->end_ns);
    dispatch(&order->receivers, &(struct event){.type = EVENT_TIME, .time_ns = time_ns});
}

static void advance(struct order *order, int64_t cut_ns) {
    for (;;) {
        struct ring_queue *earliest = NULL;
        int64_t earliest_ns = gpu_records_next_ns(&order->gpu);
        for (uint32_t ring = 0; ring < order->queue_count; ring++) {
            int64_t queue_ns = next_ns(order, order->queues[ring]);
            if (queue_ns < earliest_ns || (queue_ns == earliest_ns && queue_ns != INT64_MAX)) {
                earliest = order->queues[ring];
                earliest_ns = queue_ns;
            }
        }
        if (earliest_ns == INT64_MAX || earliest_ns > horizon_ns(order, cut_ns))
            return;
        move_to(order, earliest_ns);
        if (earliest)
            pass_on(order, earliest);
        else
            gpu_records_pass_on(&order->gpu, &order->receivers);
    }
}

static void take_losses(struct order *order, const struct batch *batch) {
#define LOSS(id, name) name,
    static const char *const names[SPOOL_LOSS_COUNT] = {SPOOL_LOSSES(LOSS)};
#undef LOSS
    for (int loss = 0; loss < SPOOL_LOSS_COUNT; loss++) {
        if (batch->losses[loss] != order->losses[loss])
            process_set_loss(&order->receivers.process, names[loss], (int64_t)batch->losses[loss]);
        order->losses[loss] = batch->losses[loss];
    }
    order->receivers.process.has_lost_calls =
        batch->losses[LOSS_CUFFT_CALL] || batch->losses[LOSS_DRIVER_CALL] ||
        batch->losses[LOSS_DETAIL] || batch->losses[LOSS_UNWRAPPED] || batch->damaged;
    for (; order->damaged < batch->damaged; order->damaged++)
        process_count_loss(&order->receivers.process, LOSS_DAMAGED);
}

static void take_delays(struct order *order, const struct batch *batch) {
    const struct recording *recording = order->receivers.process.recording;
    for (size_t i = 0; i < batch->delay_count; i++) {
        const struct delay *delay = &batch->delays[i];
        struct interval time = {recording_time(recording, delay->readings.start_ns),
                                recording_time(recording, delay->readings.end_ns)};
        dispatch(&order->receivers, &(struct event){.type = EVENT_DELAY,
                                                    .delay = {time, delay->delay_ns, delay->tid}});
    }
}

static void note_ending(struct order *order, const char *ending) {
    struct process_row *row = order->receivers.process.row;
    memory_replace_text(&row->ending, ending);
    if (!awaits_gpu(order) || order->gpu.delivered_ns == INT64_MAX)
        return;
    row->gpu_until_ns = most(order->gpu.delivered_ns, row->start_ns);
    if (!row->gpu_note && strcmp(ending, "died") == 0)
        row->gpu_note = memory_copy_text("the last moments are missing, since the process ended "
                                         "before CUPTI had delivered them");
}

void order_take(struct order *order, struct batch *batch) {
    struct process *process = &order->receivers.process;
    while (batch->chunks) {
        struct chunk *chunk = batch->chunks;
        batch->chunks = chunk->next;
        take_chunk(order, chunk);
    }
    take_losses(order, batch);
    take_delays(order, batch);
    int64_t cut_ns = recording_time(process->recording, batch->cut_ns);
    if (order->gpu_source == GPU_SOURCE_EVENTS)
        gpu_records_sort(&order->gpu, batch->ending ? INT64_MAX : cut_ns - EVENT_LAG_NS);
    else if (batch->ending || horizon_ns(order, cut_ns) > order->gpu.delivered_ns)
        gpu_records_sort(&order->gpu, cut_ns - LONGEST_WAIT_NS);
    advance(order, batch->ending ? INT64_MAX : cut_ns);
    move_to(order, batch->ending ? cut_ns : horizon_ns(order, cut_ns));
    dispatch(&order->receivers,
             &(struct event){.type = EVENT_BATCH_END, .is_last = batch->ending != NULL});
    if (batch->ending)
        note_ending(order, batch->ending);
}

void order_checkpoint(struct order *order) {
    for (uint32_t ring = 0; ring < order->queue_count; ring++)
        if (order->queues[ring])
            caller_report_overdue(&order->receivers, &order->queues[ring]->caller);
    dispatch(&order->receivers, &(struct event){.type = EVENT_CHECKPOINT});
    store_changed(&order->receivers.process.row->entity);
}

void order_close(struct order *order) {
    advance(order, INT64_MAX);
    dispatch(&order->receivers, &(struct event){.type = EVENT_TIME, .time_ns = INT64_MAX});
    for (uint32_t ring = 0; ring < order->queue_count; ring++) {
        if (order->queues[ring])
            caller_end_thread(&order->receivers, &order->queues[ring]->caller);
        free(order->queues[ring]);
    }
    dispatch(&order->receivers, &(struct event){.type = EVENT_CHECKPOINT});
    receivers_close(&order->receivers);
    gpu_records_clear(&order->gpu);
    free(order);
}
