/* The _v2 functions, as NVIDIA documents them for several subscribers. Each has one buffer. They
 * work from STANDIN_CUPTI_VERSION 130200 on, and not beside a subscriber of the older kind.
 *
 * Older headers lack them and newer ones declare them, so they get their names as labels. */
#include "tests/standin/clock.h"
#include "tests/standin/cupti/parts.h"
#include "tests/standin/lock.h"
#include "tests/standin/system.h"

#include <string.h>

#define V2(name, ...)                                                                              \
    CUptiResult v2_##name(__VA_ARGS__) __asm__(#name "_v2");                                       \
    CUptiResult v2_##name(__VA_ARGS__)

enum { CLIENTS = 3, WHOLE_GRAPHS = 20, THREAD_ID_TYPE = 21 };

typedef void lender(uint8_t **records, size_t *bytes, size_t *most_records, void *details);
typedef void taker(uint8_t *records, size_t bytes, size_t used_bytes, void *details);

static struct client {
    bool is_subscribed;
    bool allows_others;
    bool has_system_thread_ids;
    bool kinds[CUPTI_ACTIVITY_KIND_COUNT];
    bool calls[CUPTI_DRIVER_TRACE_CBID_SIZE];
    lender *lend;
    taker *take;
    uint8_t *records;
    size_t bytes;
    size_t used_bytes;
    int64_t complete_ns;
} clients[CLIENTS];
static uint8_t has_whole_graphs;

#define FOR_CLIENTS(client)                                                                        \
    for (struct client * (client) = clients; (client) < clients + CLIENTS; (client)++)             \
        if ((client)->is_subscribed)

int shared_count(void) {
    int count = 0;
    FOR_CLIENTS(client) count++;
    return count;
}

void shared_reset(void) {
    memset(clients, 0, sizeof clients);
}

bool shared_unsubscribe(const void *handle) {
    bool is_found = false;
    lock();
    FOR_CLIENTS(client) {
        is_found |= (const void *)client == handle;
        client->is_subscribed = (const void *)client != handle;
    }
    unlock();
    return is_found;
}

void shared_put(const void *record, int64_t complete_ns) {
    const CUpti_ActivityAPI *call = record;
    bool is_call = call->kind == CUPTI_ACTIVITY_KIND_DRIVER;
    size_t bytes = record_bytes(call->kind);
    lock();
    FOR_CLIENTS(client) {
        if (!client->lend || !(is_call ? client->calls[call->cbid] : client->kinds[call->kind]))
            continue;
        if (!client->records)
            client->lend(&client->records, &client->bytes, &(size_t){0}, NULL);
        if (!client->records || client->bytes - client->used_bytes < bytes)
            continue;
        CUpti_ActivityAPI *copy = memcpy(client->records + client->used_bytes, record, bytes);
        if (is_call && client->has_system_thread_ids)
            copy->threadId = system_thread_id();
        client->used_bytes += bytes;
        client->complete_ns = complete_ns > client->complete_ns ? complete_ns : client->complete_ns;
    }
    unlock();
}

/* A flush acts for all. */
void shared_flush(bool forced) {
    FOR_CLIENTS(client) {
        lock();
        struct client full = *client;
        bool is_due = full.records && (forced || full.complete_ns <= now_ns());
        if (is_due) {
            client->records = NULL;
            client->used_bytes = 0;
        }
        unlock();
        CUpti_Activity *record = NULL;
        while (is_due && buffer_next(full.records, full.used_bytes, &record) == CUPTI_SUCCESS)
            record_clear_times_after(record, session_time(now_ns()));
        if (is_due)
            full.take(full.records, full.bytes, full.used_bytes, NULL);
    }
}

V2(cuptiSubscribe, struct client **handle, void *callback, void *argument, const uint8_t *options) {
    if (standin_get(STANDIN_CUPTI_VERSION) < 130200)
        return CUPTI_ERROR_NOT_SUPPORTED;
    bool allows_others = options && options[4 * sizeof(size_t)];
    bool is_refused =
        callback_has_subscriber() || shared_count() >= standin_get(STANDIN_SUBSCRIBERS);
    FOR_CLIENTS(client) is_refused |= !allows_others || !client->allows_others;
    is_refused |= allows_others && callback_was_used; /* as CUPTI 13.2 does */
    struct client *spare = clients;
    while (spare < clients + CLIENTS && spare->is_subscribed)
        spare++;
    if (is_refused || spare == clients + CLIENTS)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    lock();
    *spare = (struct client){.is_subscribed = true, .allows_others = allows_others};
    unlock();
    *handle = spare;
    return session_start();
}

V2(cuptiActivityRegisterCallbacks, struct client *client, lender *lend, taker *take) {
    client->take = take;
    client->lend = lend;
    return CUPTI_SUCCESS;
}

static CUptiResult want(struct client *client, CUpti_ActivityKind kind, bool on) {
    client->kinds[kind] = on;
    if (kind == CUPTI_ACTIVITY_KIND_DRIVER)
        memset(client->calls, on, sizeof client->calls);
    return CUPTI_SUCCESS;
}

V2(cuptiActivityEnable, struct client *client, CUpti_ActivityKind kind, void *fields) {
    return want(client, kind, true);
}

V2(cuptiActivityDisable, struct client *client, CUpti_ActivityKind kind, void *fields) {
    return want(client, kind, false);
}

V2(cuptiActivityEnableDriverApi, struct client *client, CUpti_CallbackId id, uint8_t on) {
    if (id >= CUPTI_DRIVER_TRACE_CBID_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    client->calls[id] = on;
    return CUPTI_SUCCESS;
}

V2(cuptiActivityEnableRuntimeApi, struct client *client, CUpti_CallbackId id, uint8_t on) {
    return CUPTI_SUCCESS;
}

V2(cuptiActivitySetAttribute, struct client *own, int attribute, size_t *bytes, void *value) {
    FOR_CLIENTS(client)
    if (attribute == WHOLE_GRAPHS && client->kinds[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL])
        return CUPTI_ERROR_INVALID_OPERATION;
    if (attribute == WHOLE_GRAPHS)
        has_whole_graphs = *(uint8_t *)value;
    if (attribute == THREAD_ID_TYPE)
        own->has_system_thread_ids = *(int *)value == CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM;
    return CUPTI_SUCCESS;
}

V2(cuptiActivityGetAttribute, struct client *client, int attribute, size_t *bytes, uint8_t *value) {
    *value = attribute == WHOLE_GRAPHS && has_whole_graphs;
    return CUPTI_SUCCESS;
}

V2(cuptiGetTimestamp, struct client *client, uint64_t *time) {
    *time = session_time(now_ns());
    return CUPTI_SUCCESS;
}

V2(cuptiActivityGetNextRecord, struct client *client, uint8_t *records, size_t used_bytes,
   CUpti_Activity **record) {
    return buffer_next(records, used_bytes, record);
}

V2(cuptiActivityGetNumDroppedRecords, struct client *client, CUcontext context, uint32_t stream,
   size_t *count) {
    *count = 0;
    return CUPTI_SUCCESS;
}
