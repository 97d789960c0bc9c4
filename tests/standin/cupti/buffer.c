/* The client's buffers. One is asked for inside the driver call that needs room, and they come back
 * only in a flush, on the flushing thread: there is no worker that returns full ones by itself. */
#include "tests/standin/clock.h"
#include "tests/standin/cupti/parts.h"
#include "tests/standin/lock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct buffer {
    struct buffer *next;
    uint8_t *records;
    size_t bytes;
    size_t used_bytes;
    size_t records_left;
    int64_t complete_ns; /* when the last of its work ends */
};

static struct buffer *oldest;
static struct buffer *newest;
static _Atomic CUpti_BuffersCallbackRequestFunc request;
static _Atomic CUpti_BuffersCallbackCompleteFunc complete;
static _Atomic size_t dropped;
static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;

static void append(struct buffer *buffer) {
    buffer->next = NULL;
    *(newest ? &newest->next : &oldest) = buffer;
    newest = buffer;
}

static bool has_room(const struct buffer *buffer, size_t bytes) {
    return buffer && buffer->records_left && buffer->bytes - buffer->used_bytes >= bytes;
}

/* Lets go of the lock meanwhile. */
static void ask_for_buffer(void) {
    CUpti_BuffersCallbackRequestFunc ask = request;
    unlock();
    struct buffer *buffer = ask ? calloc(1, sizeof *buffer) : NULL;
    if (buffer) {
        ask(&buffer->records, &buffer->bytes, &buffer->records_left);
        buffer->records_left = buffer->records_left ?: SIZE_MAX;
    }
    lock();
    if (buffer && buffer->records)
        append(buffer);
    else
        free(buffer);
}

static bool drop_is_planted(void) {
    int64_t drops = standin_get(STANDIN_NEXT_CUPTI_DROPS);
    if (drops > 0)
        standin_set(STANDIN_NEXT_CUPTI_DROPS, drops - 1);
    return drops > 0;
}

void buffer_put(const void *record, int64_t complete_ns) {
    if (shared_count()) {
        shared_put(record, complete_ns);
        return;
    }
    size_t bytes = record_bytes(((const CUpti_Activity *)record)->kind);
    lock();
    if (!has_room(newest, bytes))
        ask_for_buffer();
    if (drop_is_planted() || !has_room(newest, bytes)) {
        dropped++;
    } else {
        memcpy(newest->records + newest->used_bytes, record, bytes);
        newest->used_bytes += bytes;
        newest->records_left--;
        if (newest->complete_ns < complete_ns)
            newest->complete_ns = complete_ns;
    }
    unlock();
}

/* Takes out, oldest first, the buffers whose work has ended by then. */
static struct buffer *take_complete(int64_t time_ns) {
    struct buffer *taken = NULL;
    struct buffer **end = &taken;
    lock();
    struct buffer *rest = oldest;
    oldest = newest = NULL;
    while (rest) {
        struct buffer *buffer = rest;
        rest = buffer->next;
        if (buffer->complete_ns > time_ns) {
            append(buffer);
        } else {
            *end = buffer;
            end = &buffer->next;
        }
    }
    unlock();
    *end = NULL;
    return taken;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
    CUpti_BuffersCallbackCompleteFunc deliver = complete;
    if (!deliver && !shared_count())
        return CUPTI_ERROR_INVALID_OPERATION;
    pthread_mutex_lock(&flushing);
    bool forced = flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED;
    shared_flush(forced);
    struct buffer *taken = deliver ? take_complete(forced ? INT64_MAX : now_ns()) : NULL;
    uint64_t time = session_time(now_ns());
    while (taken) {
        struct buffer *buffer = taken;
        taken = buffer->next;
        CUpti_Activity *record = NULL;
        while (forced && cuptiActivityGetNextRecord(buffer->records, buffer->used_bytes, &record) ==
                             CUPTI_SUCCESS)
            record_clear_times_after(record, time);
        deliver(NULL, 0, buffer->records, buffer->bytes, buffer->used_bytes);
        free(buffer);
    }
    pthread_mutex_unlock(&flushing);
    return CUPTI_SUCCESS;
}

/* A child must not deliver its parent's records. */
void buffer_reset(bool forked) {
    request = NULL;
    if (forked) {
        oldest = newest = NULL;
        pthread_mutex_init(&flushing, NULL);
    }
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    complete = NULL;
    dropped = 0;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
                                           CUpti_BuffersCallbackCompleteFunc completed) {
    if (!requested || !completed)
        return CUPTI_ERROR_INVALID_PARAMETER;
    complete = completed;
    request = requested;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *records, size_t used_bytes,
                                       CUpti_Activity **record) {
    return shared_count() ? CUPTI_ERROR_NOT_COMPATIBLE : buffer_next(records, used_bytes, record);
}

CUptiResult buffer_next(uint8_t *records, size_t used_bytes, CUpti_Activity **record) {
    if (!records || !record)
        return CUPTI_ERROR_INVALID_PARAMETER;
    uint8_t *next = *record ? (uint8_t *)*record + record_bytes((*record)->kind) : records;
    if (next >= records + used_bytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return record_bytes((*record)->kind) ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_KIND;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count) {
    if (!count)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *count = atomic_exchange(&dropped, 0);
    return CUPTI_SUCCESS;
}

/* Attributes are kept, to be read back, and have no effect. */
static size_t attributes[32];

static CUptiResult copy_attribute(CUpti_ActivityAttribute attribute, size_t *bytes, void *value,
                                  bool set) {
    if (attribute >= sizeof attributes / sizeof *attributes || !bytes || !value)
        return CUPTI_ERROR_INVALID_PARAMETER;
    bool is_flag = attribute == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER ||
                   attribute == CUPTI_ACTIVITY_ATTR_MEM_ALLOCATION_TYPE_HOST_PINNED ||
                   attribute == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER;
    size_t needed_bytes = is_flag ? sizeof(uint8_t) : sizeof(size_t);
    if (*bytes < needed_bytes)
        return CUPTI_ERROR_PARAMETER_SIZE_NOT_SUFFICIENT;
    *bytes = needed_bytes;
    lock();
    memcpy(set ? &attributes[attribute] : value, set ? value : &attributes[attribute], *bytes);
    unlock();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, size_t *bytes,
                                      void *value) {
    return copy_attribute(attribute, bytes, value, true);
}

CUptiResult cuptiActivityGetAttribute(CUpti_ActivityAttribute attribute, size_t *bytes,
                                      void *value) {
    return copy_attribute(attribute, bytes, value, false);
}
