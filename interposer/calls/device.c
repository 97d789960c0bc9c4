#include "interposer/calls/device.h"

#include "cuda/driver.h"
#include "cupti/tracing.h"
#include "interposer/calls/captures.h"
#include "interposer/checks/data.h"
#include "interposer/checks/probes.h"
#include "interposer/light/functions.h"
#include "platform/clock.h"
#include "platform/lock.h"
#include "platform/own_stack.h"

static struct driver driver;
static const void *_Atomic known_function;
static atomic_bool driver_is_up;
static atomic_bool started;
static struct lock start_lock = LOCK_INITIALIZER;
static _Atomic uint64_t announced_devices;
static _Atomic uint64_t described_devices;
static _Atomic uint64_t ended_contexts;

/* Other threads wait, so that their first kernels are traced too; but not for ever, since one of
 * them may hold the loader's lock, which loading CUPTI needs. */
#define START_PATIENCE_NS (2 * SECOND)

static bool bind_driver(void) {
    static bool has_light_functions;
    if (!driver_is_up && driver_bind(&driver, known_function)) {
        probes_bind(&driver);
        has_light_functions = light_driver_bind(&driver);
        driver_is_up = true;
    }
    return driver_is_up && has_light_functions;
}

static void start(struct ring *ring) {
    int64_t start_ns = clock_now_ns();
    bool can_use_events = bind_driver();
    int version = driver_is_up ? driver_version(&driver) : 0;
    if (version)
        spool_write_setting(ring, "driver_version", "%d", version);
    if (can_use_events && gpu_tracing_prefers_events() && light_start(ring))
        return;
    gpu_tracing_start(ring, driver_is_up ? &driver : NULL);
    spool_write_span(ring, SPAN_CUPTI_START, start_ns);
}

struct first_use {
    struct ring *ring;
    int ordinal;
};

static void start_once(void *ring) {
    if (!lock_take_within(&start_lock, START_PATIENCE_NS))
        return;
    if (!started)
        start(ring);
    started = true;
    lock_release(&start_lock);
}

void device_note_driver(const void *driver_function) {
    if (!known_function)
        known_function = driver_function;
}

bool device_has_driver(void) {
    return known_function != NULL;
}

void device_start_tracing(struct traced_thread *thread) {
    if (started || !known_function || captures_open)
        return;
    bool was_in_tool = thread->in_tool;
    thread->in_tool = true;
    own_stack_run(start_once, thread->ring);
    thread->in_tool = was_in_tool;
}

static bool is_first_time(_Atomic uint64_t *devices, int ordinal) {
    uint64_t bit = UINT64_C(1) << (ordinal & 63);
    return !(*devices & bit) && !(atomic_fetch_or(devices, bit) & bit);
}

static void announce(void *argument) {
    const struct first_use *use = argument;
    struct device_wanted_record record = {.record = RECORD(DEVICE_WANTED, record, 0, 0)};
    if (driver_read_uuid(&driver, use->ordinal, record.uuid))
        spool_write(use->ring, &record.record, sizeof record, URGENCY_RARE);
}

void device_announce(const struct traced_thread *thread, int ordinal) {
    if (driver_is_up && thread->ring && is_first_time(&announced_devices, ordinal))
        own_stack_run(announce, &(struct first_use){thread->ring, ordinal});
}

static void describe(void *argument) {
    const struct first_use *use = argument;
    int64_t start_ns = clock_now_ns();
    struct device_record record = {.record = RECORD(DEVICE, record, use->ordinal, 0)};
    driver_describe(&driver, use->ordinal, &record.device);
    if (!spool_write(use->ring, &record.record, sizeof record, URGENCY_RARE))
        spool_count_loss(LOSS_DETAIL, 1);
    spool_write_span(use->ring, SPAN_TOOL_START, start_ns);
}

void device_current(const struct traced_thread *thread, struct end_record *end) {
    struct ring *ring = thread->turn == window_turn_now() ? thread->ring : NULL;
    void *context = NULL;
    int ordinal = 0;
    if (!driver_is_up || driver.cuCtxGetCurrent(&context) != 0 || !context ||
        driver.cuCtxGetDevice(&ordinal) != 0)
        return;
    end->device = ordinal;
    /* Before CUDA 12 a context has no id, and its address may be given to the next. */
    unsigned long long id = 0;
    bool has_id = driver.cuCtxGetId && driver.cuCtxGetId(context, &id) == 0;
    end->context = has_id ? id + 1 : (uintptr_t)context ^ ended_contexts << 48;
    if (ring && is_first_time(&described_devices, ordinal))
        own_stack_run(describe, &(struct first_use){ring, .ordinal = ordinal});
}

void device_await_default_stream(void) {
    if (driver_is_up)
        driver.cuStreamSynchronize(NULL);
}

void device_context_ended(void) {
    ended_contexts++;
}

void device_start_afresh(void) {
    started = false;
    announced_devices = described_devices = 0;
}

void device_after_fork(void) {
    lock_reset(&start_lock);
    device_start_afresh();
    known_function = NULL;
    driver_is_up = false;
    light_after_fork();
    data_after_fork();
}
