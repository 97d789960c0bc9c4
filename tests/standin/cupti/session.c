/* Attaching to the driver and letting go, and CUPTI's clock and thread ids. */
#include "tests/standin/clock.h"
#include "tests/standin/cupti/parts.h"
#include "tests/standin/system.h"

#include <pthread.h>

static _Atomic int64_t clock_offset_ns;
static _Atomic CUpti_ActivityThreadIdType thread_id_type;
static _Thread_local uint32_t thread_id;

static void enter(struct driver_call *call) {
    call->start_ns = now_ns();
    callback_fire(call, CUPTI_API_ENTER);
}

static void leave(struct driver_call *call) {
    record_call(call);
    callback_fire(call, CUPTI_API_EXIT);
}

CUptiResult session_start(void) {
    static const struct driver_observer observer = {enter, leave, record_activity};
    CUptiResult status = (CUptiResult)standin_get(STANDIN_CUPTI_STATUS);
    if (status == CUPTI_SUCCESS)
        standin_observe(&observer);
    return status;
}

static uint64_t real_time_ns(void) {
    return (uint64_t)read_clock_ns(CLOCK_REALTIME);
}

/* The clock must count nanoseconds. Of several readings, the least disturbed one is kept. */
CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc read_ns) {
    if (!read_ns)
        return CUPTI_ERROR_INVALID_PARAMETER;
    int64_t best_ns = INT64_MAX;
    for (int i = 0; i < 16; i++) {
        int64_t before_ns = now_ns();
        int64_t theirs_ns = (int64_t)read_ns();
        int64_t took_ns = now_ns() - before_ns;
        if (took_ns < best_ns) {
            best_ns = took_ns;
            clock_offset_ns = theirs_ns - before_ns - took_ns / 2;
        }
    }
    return CUPTI_SUCCESS;
}

uint64_t session_time(int64_t driver_ns) {
    return (uint64_t)(driver_ns + clock_offset_ns);
}

CUptiResult cuptiGetTimestamp(uint64_t *time) {
    if (!time)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *time = session_time(now_ns());
    return CUPTI_SUCCESS;
}

uint32_t session_thread_id(void) {
    if (thread_id_type == CUPTI_ACTIVITY_THREAD_ID_TYPE_DEFAULT)
        return (uint32_t)pthread_self();
    if (!thread_id)
        thread_id = system_thread_id();
    return thread_id;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type) {
    if (type >= CUPTI_ACTIVITY_THREAD_ID_TYPE_SIZE)
        return CUPTI_ERROR_NOT_SUPPORTED;
    thread_id_type = type;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetThreadIdType(CUpti_ActivityThreadIdType *type) {
    if (!type)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *type = thread_id_type;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version) {
    if (!version)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *version = STANDIN_JETPACK_5 ? 14 : (uint32_t)standin_get(STANDIN_CUPTI_VERSION) ?: CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text) {
#define NAMED(name) [name] = #name
    static const char *const names[] = {
        NAMED(CUPTI_SUCCESS),
        NAMED(CUPTI_ERROR_INVALID_PARAMETER),
        NAMED(CUPTI_ERROR_INVALID_OPERATION),
        NAMED(CUPTI_ERROR_INVALID_KIND),
        NAMED(CUPTI_ERROR_MAX_LIMIT_REACHED),
        NAMED(CUPTI_ERROR_NOT_INITIALIZED),
        NAMED(CUPTI_ERROR_NOT_SUPPORTED),
        NAMED(CUPTI_ERROR_PARAMETER_SIZE_NOT_SUFFICIENT),
        NAMED(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES),
        NAMED(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED),
    };
    if (!text || result >= sizeof names / sizeof *names || !names[result])
        return CUPTI_ERROR_INVALID_PARAMETER;
    *text = names[result];
    return CUPTI_SUCCESS;
}

static void stop(bool forked) {
    standin_observe(NULL);
    shared_reset();
    callback_reset();
    record_reset();
    buffer_reset(forked);
    thread_id_type = CUPTI_ACTIVITY_THREAD_ID_TYPE_DEFAULT;
    cuptiActivityRegisterTimestampCallback(real_time_ns);
}

CUptiResult cuptiFinalize(void) {
    callback_was_used = false;
    if (shared_count() <= 1)
        stop(false);
    return CUPTI_SUCCESS;
}

static void stop_in_child(void) {
    thread_id = 0;
    stop(true);
}

__attribute__((constructor)) static void load(void) {
    cuptiActivityRegisterTimestampCallback(real_time_ns);
    system_on_fork(NULL, NULL, stop_in_child);
}
