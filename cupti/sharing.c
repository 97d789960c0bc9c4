#include "cupti/sharing.h"

/* CUPTI 13.3 has one clock for all subscribers, which another may replace, and its first release
 * can crash when two trace at once. Driver 610 is that of CUDA 13.3. */
enum { OLDEST_CUPTI = 130400, OLDEST_DRIVER = 13030 };

/* These are newer than the oldest supported headers. */
enum { OWN_RECORDS = 11, HARDWARE_TRACE = 13, WHOLE_GRAPHS = 20, THREAD_ID_TYPE = 21 };

struct subscription {
    size_t bytes;
    const char *name;
    char *other_name;
    size_t other_name_bytes;
    uint8_t allows_others;
    uint8_t padding[7];
};

#if CUPTI_API_VERSION >= 130200
_Static_assert(OWN_RECORDS == (int)CUPTI_ACTIVITY_ATTR_USER_DEFINED_RECORDS &&
                   HARDWARE_TRACE == (int)CUPTI_ACTIVITY_ATTR_ENABLE_HES &&
                   THREAD_ID_TYPE == (int)CUPTI_ACTIVITY_ATTR_THREAD_ID_TYPE &&
                   offsetof(struct subscription, allows_others) ==
                       offsetof(CUpti_SubscriberParams, allowMultipleSubscribers),
               "as NVIDIA declares them");
#endif

#define FUNCTIONS(FUNCTION)                                                                        \
    FUNCTION(cuptiSubscribe, CUpti_SubscriberHandle *, CUpti_CallbackFunc, void *, void *)         \
    FUNCTION(cuptiGetTimestamp, void *, uint64_t *)                                                \
    FUNCTION(cuptiActivityEnable, void *, CUpti_ActivityKind, void *)                              \
    FUNCTION(cuptiActivityDisable, void *, CUpti_ActivityKind, void *)                             \
    FUNCTION(cuptiActivityEnableDriverApi, void *, CUpti_CallbackId, uint8_t)                      \
    FUNCTION(cuptiActivityEnableRuntimeApi, void *, CUpti_CallbackId, uint8_t)                     \
    FUNCTION(cuptiActivityGetAttribute, void *, int, size_t *, void *)                             \
    FUNCTION(cuptiActivitySetAttribute, void *, int, size_t *, void *)                             \
    FUNCTION(cuptiActivityRegisterCallbacks, void *,                                               \
             void (*)(uint8_t **, size_t *, size_t *, void *),                                     \
             void (*)(uint8_t *, size_t, size_t, void *))                                          \
    FUNCTION(cuptiActivityGetNextRecord, void *, uint8_t *, size_t, CUpti_Activity **)             \
    FUNCTION(cuptiActivityGetNumDroppedRecords, void *, CUcontext, uint32_t, size_t *)

static struct {
#define MEMBER(name, ...)                                                                          \
    CUptiResult (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses)                        \
                                       */
    FUNCTIONS(MEMBER)
} v2;

static struct cupti plain;
static _Atomic(CUpti_SubscriberHandle) ours;
static CUpti_BuffersCallbackRequestFunc lend_buffer;
static CUpti_BuffersCallbackCompleteFunc take_buffer;

bool sharing_is_allowed_by(const void *parameters) {
    const struct subscription *theirs = parameters;
    return theirs && theirs->bytes > offsetof(struct subscription, allows_others) &&
           theirs->allows_others;
}

bool sharing_hinders_attribute(uint32_t attribute) {
    return attribute == HARDWARE_TRACE || attribute == WHOLE_GRAPHS;
}

static bool is_off(int attribute) {
    uint8_t on = 1;
    CUptiResult result = v2.cuptiActivityGetAttribute(ours, attribute, &(size_t){sizeof on}, &on);
    return result == CUPTI_SUCCESS && !on;
}

static CUptiResult unsubscribe(CUpti_SubscriberHandle handle) {
    CUptiResult result = plain.cuptiUnsubscribe(handle);
    ours = NULL;
    return result;
}

/* The records are of use only in their usual layout, for each kernel, and with its thread. */
static CUptiResult subscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                             void *argument) {
    struct subscription subscription = {sizeof subscription, "fftscope", .allows_others = 1};
    CUptiResult result = v2.cuptiSubscribe(handle, callback, argument, &subscription);
    if (result != CUPTI_SUCCESS)
        return result;
    ours = *handle;
    CUpti_ActivityThreadIdType type = CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM;
    if (is_off(OWN_RECORDS) && is_off(WHOLE_GRAPHS) &&
        v2.cuptiActivitySetAttribute(ours, THREAD_ID_TYPE, &(size_t){sizeof type}, &type) ==
            CUPTI_SUCCESS)
        return CUPTI_SUCCESS;
    unsubscribe(*handle);
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
}

static void lend(uint8_t **records, size_t *bytes, size_t *most_records, void *details) {
    (void)details;
    lend_buffer(records, bytes, most_records);
}

static void take(uint8_t *records, size_t bytes, size_t used_bytes, void *details) {
    (void)details;
    take_buffer(NULL, 0, records, bytes, used_bytes);
}

static CUptiResult register_callbacks(CUpti_BuffersCallbackRequestFunc request,
                                      CUpti_BuffersCallbackCompleteFunc complete) {
    lend_buffer = request;
    take_buffer = complete;
    return v2.cuptiActivityRegisterCallbacks(ours, lend, take);
}

/* A buffer may come back after the subscription has ended. */
#define FOR_US(name, ...) (ours ? v2.name(ours, __VA_ARGS__) : CUPTI_ERROR_NOT_INITIALIZED)

static CUptiResult get_timestamp(uint64_t *time) {
    return FOR_US(cuptiGetTimestamp, time);
}

static CUptiResult enable(CUpti_ActivityKind kind) {
    return FOR_US(cuptiActivityEnable, kind, NULL);
}

static CUptiResult disable(CUpti_ActivityKind kind) {
    return FOR_US(cuptiActivityDisable, kind, NULL);
}

static CUptiResult switch_driver_call(CUpti_CallbackId id, uint8_t on) {
    return FOR_US(cuptiActivityEnableDriverApi, id, on);
}

static CUptiResult switch_runtime_call(CUpti_CallbackId id, uint8_t on) {
    return FOR_US(cuptiActivityEnableRuntimeApi, id, on);
}

static CUptiResult next_record(uint8_t *records, size_t used_bytes, CUpti_Activity **record) {
    return FOR_US(cuptiActivityGetNextRecord, records, used_bytes, record);
}

static CUptiResult count_dropped(CUcontext context, uint32_t stream, size_t *count) {
    return FOR_US(cuptiActivityGetNumDroppedRecords, context, stream, count);
}

bool sharing_bind(const void *their_function, int driver_version) {
    struct library library;
    char path[PATH_BYTES];
    if (driver_version < OLDEST_DRIVER || !library_containing(their_function, &library))
        return false;
    library_path(&library, path);
    if (!library_load(path, &library))
        return false;
    size_t missing = 0;
#define NEED(name, ...) missing += !(v2.name = library_export(&library, #name "_v2"));
    FUNCTIONS(NEED)
    if (missing || !cupti_bind(&library) || cupti.version < OLDEST_CUPTI)
        return false;
    plain = cupti;
    cupti.cuptiSubscribe = subscribe;
    cupti.cuptiUnsubscribe = unsubscribe;
    cupti.cuptiGetTimestamp = get_timestamp;
    cupti.cuptiActivityEnable = enable;
    cupti.cuptiActivityDisable = disable;
    cupti.cuptiActivityEnableDriverApi = switch_driver_call;
    cupti.cuptiActivityEnableRuntimeApi = switch_runtime_call;
    cupti.cuptiActivityRegisterCallbacks = register_callbacks;
    cupti.cuptiActivityGetNextRecord = next_record;
    cupti.cuptiActivityGetNumDroppedRecords = count_dropped;
    cupti.cuptiActivityConfigureUnifiedMemoryCounter = NULL; /* it would act for all */
    cupti.is_shared = true;
    return true;
}
