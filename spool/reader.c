#include "spool/reader.h"

#include "platform/clock.h"
#include "platform/mapping.h"

#include <stdlib.h>

static const struct {
    size_t bytes;
    bool has_text;
} layouts[RECORD_TYPE_COUNT] = {
    [RECORD_THREAD] = {sizeof(struct thread_record), false},
    [RECORD_SETTING] = {sizeof(struct record), true},
    [RECORD_GPU_SOURCE] = {sizeof(struct record), false},
    [RECORD_DEVICE_WANTED] = {sizeof(struct device_wanted_record), false},
    [RECORD_DEVICE] = {sizeof(struct device_record), false},
    [RECORD_LIBRARY] = {sizeof(struct library_record), true},
    [RECORD_STACK] = {sizeof(struct stack_record), true},
    [RECORD_SHAPE] = {sizeof(struct shape_record), false},
    [RECORD_BEGIN] = {sizeof(struct begin_record), false},
    [RECORD_END] = {sizeof(struct record), false},
    [RECORD_PHASE_BEGIN] = {sizeof(struct record), true},
    [RECORD_PHASE_END] = {sizeof(struct record), false},
    [RECORD_CAPTURED] = {sizeof(struct captured_record), false},
    [RECORD_FACT] = {sizeof(struct fact_record), false},
    [RECORD_OPERATION] = {sizeof(struct operation_record), false},
    [RECORD_EARLIER_PLAN] = {sizeof(struct earlier_plan_record), false},
    [RECORD_NODES] = {sizeof(struct nodes_record), false},
    [RECORD_SPAN] = {sizeof(struct span_record), false},
    [RECORD_KERNEL_NAME] = {sizeof(struct kernel_name_record), true},
    [RECORD_LAUNCH] = {sizeof(struct launch_record), false},
    [RECORD_WORK] = {sizeof(struct work_record), false},
    [RECORD_DELIVERED] = {sizeof(struct record), false},
};

bool spool_reader_open(struct spool_reader *reader, int descriptor) {
    *reader = (struct spool_reader){.spool = mapping_open_shared(descriptor, SPOOL_BYTES)};
    if (!reader->spool || reader->spool->version != SPOOL_VERSION) {
        spool_reader_close(reader);
        return false;
    }
    for (uint32_t index = 0; index < SPOOL_RINGS; index++) {
        reader->rings[index] = spool_ring(reader->spool, index);
        reader->rings[index].position = reader->spool->controls[index].tail; /* see spool_renew */
    }
    return true;
}

void spool_reader_close(struct spool_reader *reader) {
    mapping_close(reader->spool, SPOOL_BYTES);
    reader->spool = NULL;
}

uint32_t spool_reader_rings_used(const struct spool_reader *reader) {
    uint32_t used = reader->spool->rings_used;
    return used < SPOOL_RINGS ? used : SPOOL_RINGS;
}

static bool is_sound(const struct record *record, size_t available, int64_t latest_ns) {
    if (available < sizeof *record || record->type == 0 || record->type >= RECORD_TYPE_COUNT)
        return false;
    bool has_text = layouts[record->type].has_text;
    return record->bytes % 8 == 0 && record->bytes <= available &&
           record->bytes >= layouts[record->type].bytes + has_text &&
           record->bytes <= RECORD_MAX_BYTES && record->time_ns >= 0 &&
           record->time_ns <= latest_ns &&
           (!has_text || ((const char *)record)[record->bytes - 1] == '\0');
}

struct chunk *spool_reader_take(struct spool_reader *reader, uint32_t index, int64_t cut_ns) {
    struct ring *ring = &reader->rings[index];
    uint64_t unread = ring_unread(ring);
    if (unread > ring->capacity) {
        reader->damaged++;
        ring_consume(ring, unread);
        return NULL;
    }
    struct chunk *chunk = unread ? malloc(sizeof *chunk + unread) : NULL;
    if (!chunk)
        return NULL;
    *chunk = (struct chunk){.ring = index};
    ring_peek(ring, chunk->records, unread);
    int64_t latest_ns = clock_now_ns() + SECOND;
    uint64_t skipped = 0;
    while (chunk->bytes < unread) {
        const struct record *record = (const void *)((const char *)chunk->records + chunk->bytes);
        if (!is_sound(record, unread - chunk->bytes, latest_ns)) {
            reader->damaged++;
            skipped = unread - chunk->bytes;
            break;
        }
        if (record->time_ns > cut_ns)
            break;
        chunk->bytes += record->bytes;
    }
    ring_consume(ring, chunk->bytes + skipped);
    if (chunk->bytes)
        return chunk;
    free(chunk);
    return NULL;
}
