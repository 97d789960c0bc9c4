#include "cupti/tracing.h"

#include "cuda/jetson.h"
#include "cuda/toolkit.h"
#include "cupti/activity.h"
#include "cupti/buffers.h"
#include "cupti/decode.h"
#include "cupti/functions.h"
#include "cupti/sampling.h"
#include "cupti/sharing.h"
#include "platform/clock.h"
#include "platform/last_error.h"
#include "platform/own_stack.h"
#include "platform/thread.h"
#include "platform/variables.h"
#include "spool/writer.h"

#include <stdio.h>
#include <stdlib.h>

/* CUPTI's own periodic flush returns only full buffers. */
#define FLUSH_PERIOD_NS (100 * MILLISECOND)
#define PAUSING_PERIOD_NS (2 * MILLISECOND)
#define PATIENCE_NS (5 * SECOND)
#define HASTY_PATIENCE_NS (250 * MILLISECOND)

enum { CUPTI_OF_CUDA_12 = 19 };

enum state { IDLE, ON, TAKEN_BY_PROGRAM, USED_BY_PARENT, OVER };

static char choice[PATH_BYTES];
static struct lock lock = LOCK_INITIALIZER; /* held while CUPTI is being controlled */
static _Atomic(enum state) state;
static CUpti_SubscriberHandle subscriber;
static const struct driver *driver;
static bool is_light;
static bool takes_jit;
static bool is_left_to_us;
static atomic_bool has_earlier_graphs;
static atomic_bool has_asked_for_page_faults;
static _Atomic int64_t paused_ns;      /* 0 during a recording */
static bool is_delivered;              /* all that came before the pause */
static const void *_Atomic invitation; /* cuptiSubscribe_v2 of a profiler that allows others */
static bool awaits_invitation;         /* tracing has stopped, and the recorder has not been told */
static bool has_gpu_ring;
static bool is_flushing;
static struct semaphore flush_wanted;
static atomic_bool is_last_flush_wanted;
static atomic_bool must_let_go; /* after that flush */

void gpu_tracing_configure(const char *chosen, bool light, bool jit) {
    takes_jit = jit;
    is_light = light;
    is_left_to_us = !chosen || !*chosen || strcmp(chosen, "auto") == 0;
    snprintf(choice, sizeof choice, "%s", is_left_to_us || strcmp(chosen, "on") == 0 ? "" : chosen);
}

static bool has_other_profiler(void) {
    const char *injected = variable_get("CUDA_INJECTION64_PATH");
    return injected && *injected;
}

bool gpu_tracing_prefers_events(void) {
    return is_light && is_left_to_us && !has_other_profiler();
}

bool gpu_tracing_is_on(void) {
    return state == ON;
}

static void CUPTIAPI lend_buffer(uint8_t **records, size_t *bytes, size_t *most_records) {
    struct last_error saved_error = last_error_save();
    *records = buffers_lend(bytes);
    *most_records = 0;
    last_error_restore(saved_error);
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *records, size_t bytes,
                                 size_t used_bytes) {
    (void)bytes;
    decode_buffer(records, used_bytes);
    buffers_take_back(records, used_bytes);
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS)
        spool_count_loss(LOSS_GPU_RECORD, dropped);
}

static void flush(bool forced) {
    if (is_delivered)
        return;
    int64_t now_ns = clock_now_ns();
    decode_compare_clocks();
    /* A flush acts for all subscribers. Force would cut their unfinished records short, and a
     * profiler that is taking over may hold a lock that its own buffer callback needs. */
    if (!cupti.is_shared || state != TAKEN_BY_PROGRAM)
        cupti.cuptiActivityFlushAll(forced && !cupti.is_shared ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED
                                                               : 0);
    int64_t until_ns = buffers_delivered_until(now_ns);
    if (forced && cupti.is_shared && until_ns < now_ns)
        spool_count_loss(LOSS_GPU_UNFINISHED, 1);
    decode_mark_delivered(forced ? now_ns : until_ns, forced && !awaits_invitation);
}

/* CUPTI keeps a buffer until all the work in it has ended, so no call needs to wait for the GPU. */
static void complete_pause_if_due(void) {
    int64_t now_ns = clock_now_ns();
    if (buffers_delivered_until(now_ns) < paused_ns && now_ns < paused_ns + PATIENCE_NS)
        return;
    flush(true);
    is_delivered = true;
    spool_mark_exit();
}

static void *flush_regularly(void *unused) {
    (void)unused;
    int64_t pause_ns = is_light ? 0 : FLUSH_PERIOD_NS;
    for (bool goes_on = true; goes_on;) {
        /* A process whose main thread has left ends with its last thread, which must not be this.
         */
        semaphore_wait(&flush_wanted, pause_ns);
        bool is_last = is_last_flush_wanted || thread_is_last();
        lock_take(&lock);
        pause_ns = paused_ns && !is_delivered ? PAUSING_PERIOD_NS : FLUSH_PERIOD_NS;
        if (state == ON && is_light && !is_last && !paused_ns) {
            int64_t now_ns = clock_now_ns();
            if (windows_switch_if_due(now_ns))
                decode_add_own_span(SPAN_CUPTI_SET_UP, now_ns);
            pause_ns = windows_pause_ns(FLUSH_PERIOD_NS);
        }
        if (state == ON)
            flush(is_last);
        if (state == ON && paused_ns && !is_delivered)
            complete_pause_if_due();
        if (state == ON && is_last && must_let_go) {
            activity_stop();
            cupti.cuptiUnsubscribe(subscriber);
        }
        if (is_last)
            state = OVER;
        goes_on = is_flushing = state == ON;
        lock_release(&lock);
        buffers_top_up();
    }
    return NULL;
}

static void await_last_flush(int64_t patience_ns) {
    if (state != ON)
        return;
    is_last_flush_wanted = true;
    semaphore_post(&flush_wanted);
    for (int64_t end_ns = clock_now_ns() + patience_ns; state == ON && clock_now_ns() < end_ns;)
        clock_sleep(100 * MICROSECOND);
}

void gpu_tracing_flush_from_anywhere(void) {
    await_last_flush(HASTY_PATIENCE_NS);
}

void gpu_tracing_finish(void) {
    if (!atomic_exchange(&must_let_go, true))
        await_last_flush(PATIENCE_NS);
}

void gpu_tracing_abandon(void) {
    if (atomic_exchange(&state, OVER) == ON)
        spool_count_loss(LOSS_GPU_UNFINISHED, 1);
}

static void flush_for_good(void *unused) {
    (void)unused;
    if (state != ON || !lock_take_within(&lock, PATIENCE_NS))
        return;
    if (atomic_exchange(&state, OVER) == ON)
        flush(true);
    lock_release(&lock);
}

/* Registered after the driver's exit handlers, so it runs before them. */
static void flush_at_exit(void) {
    if (state == ON)
        own_stack_run(flush_for_good, NULL);
}

/* Only this callback is ever enabled, and only for this: CUPTI may be finalised safely from the
 * exit of an API call, with no need to wait for the GPU. */
static THREAD_LOCAL bool finalising;

static void CUPTIAPI finalise_on_exit(void *unused, CUpti_CallbackDomain domain,
                                      CUpti_CallbackId id, const void *data) {
    (void)unused;
    (void)id;
    if (finalising && domain == CUPTI_CB_DOMAIN_DRIVER_API &&
        ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_EXIT) {
        finalising = false;
        cupti.cuptiFinalize();
        subscriber = NULL;
    }
}

static CUptiResult begin_tracing(void) {
    CUptiResult result = cupti.cuptiSubscribe(&subscriber, finalise_on_exit, NULL);
    if (result != CUPTI_SUCCESS)
        return result;
    if (!has_gpu_ring)
        decode_into(spool_claim_gpu_ring());
    has_gpu_ring = true;
    decode_compare_clocks();
    if (is_light)
        windows_start();
    void *context = NULL;
    if (cupti.is_shared || (driver->cuCtxGetCurrent(&context) == 0 && context))
        activity_note_earlier_contexts();
    activity_choose_buffers();
    result = cupti.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer);
    if (result == CUPTI_SUCCESS)
        result = activity_start(takes_jit);
    if (result != CUPTI_SUCCESS) {
        activity_stop();
        cupti.cuptiUnsubscribe(subscriber);
    }
    return result;
}

static void explain_refusal(struct ring *ring, CUptiResult result, const char *path) {
    const char *name = "an error";
    cupti.cuptiGetResultString(result, &name);
    const char *remedy =
        result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED ? "Run without the other profiler"
        : result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
            ? WORDS_FOR("Run as root, as tracing on Jetson needs", "Run as administrator")
            : "Set FFTSCOPE_CUPTI to a CUPTI that fits this driver and GPU";
    spool_write_setting(ring, SETTING_GPU_NOTE, "%s answered %s. %s", path, name, remedy);
}

static const char *reason_to_stay_off(void) {
    if (strcmp(choice, "off") == 0)
        return "CUPTI was turned off. Record without --cupti off to get them";
    if (has_other_profiler())
        return "another profiler has CUPTI (CUDA_INJECTION64_PATH is set). If it is Nsight "
               "Systems, "
               "run `nsys export --type sqlite` and give the result to `fftscope report --nsys`";
    if (state == TAKEN_BY_PROGRAM)
        return "the program's own profiler has CUPTI. Run without it to get them";
    if (state == USED_BY_PARENT)
        return "CUPTI cannot be used after a fork. Start the process with exec or spawn";
    if (!driver)
        return "the CUDA driver's library was not recognised";
    /* Some versions of CUPTI crash when they are refused a buffer. */
    return buffers_top_up() ? NULL : "there was no memory for CUPTI. Raise the program's limits";
}

static bool load_cupti(struct ring *ring) {
    struct library library;
    bool loaded = choice[0] ? library_load(choice, &library)
                            : cuda_load_cupti(driver_version(driver), &library);
    if (loaded && cupti_bind(&library))
        return true;
    char example[CUPTI_EXAMPLE_BYTES];
    cuda_cupti_example(driver_version(driver), example);
    spool_write_setting(ring, SETTING_GPU_NOTE, "cannot load %s. Set FFTSCOPE_CUPTI=%s",
                        choice[0] ? choice : "CUPTI", example);
    return false;
}

static void start_flushing(void) {
    if (!is_flushing)
        semaphore_create(&flush_wanted);
    state = ON;
    struct thread_handle flusher;
    if (!is_flushing && thread_start(&flusher, "fftscope-flush", flush_regularly, NULL)) {
        thread_detach(flusher);
        is_flushing = true;
    }
    if (atexit(flush_at_exit) != 0)
        spool_count_loss(LOSS_GPU_UNFINISHED, 1);
}

static void start_locked(struct ring *ring) {
    bool resumes = state == ON;
    if (state == IDLE && invitation && !reason_to_stay_off() &&
        !sharing_bind(invitation, driver_version(driver)))
        state = TAKEN_BY_PROGRAM;
    const char *reason = reason_to_stay_off();
    if (reason)
        spool_write_setting(ring, SETTING_GPU_NOTE, "%s", reason);
    if (reason || (!resumes && !invitation && !load_cupti(ring)))
        return;
    char path[PATH_BYTES];
    library_path(&cupti.library, path);
    spool_write_setting(ring, "cupti_path", "%s", path);
    spool_write_setting(ring, "cupti_version", "%u", cupti.version);
    if (jetson_denies_cupti(cupti.version)) {
        spool_write_setting(
            ring, SETTING_GPU_NOTE,
            "CUPTI cannot open /dev/nvgpu/*/prof*. Run as root, or join their group");
        return;
    }
    if (!resumes && has_earlier_graphs && is_left_to_us && cupti.version < CUPTI_OF_CUDA_12) {
        spool_write_setting(
            ring, SETTING_GPU_NOTE,
            "the CUPTI of CUDA 11 can crash graphs that were made before it started. "
            "If the program has none, set FFTSCOPE_CUPTI=on");
        return;
    }
    CUptiResult result = resumes ? activity_switch_work(true) : begin_tracing();
    if (result != CUPTI_SUCCESS) {
        explain_refusal(ring, result, path);
        return;
    }
    is_delivered = false;
    spool_write_gpu_source(ring, is_light ? GPU_SOURCE_CUPTI_SAMPLES : GPU_SOURCE_CUPTI);
    if (cupti.is_shared)
        spool_write_setting(ring, "cupti_shared", "on");
    if (takes_jit)
        spool_write_setting(ring, SETTING_JIT_RECORDS, "on");
    if (!resumes)
        start_flushing();
}

void gpu_tracing_start(struct ring *ring, const struct driver *bound) {
    lock_take(&lock);
    driver = bound;
    if (!paused_ns)
        start_locked(ring);
    lock_release(&lock);
}

bool gpu_tracing_pause(void) {
    paused_ns = clock_now_ns();
    if (!lock_take_within(&lock, PATIENCE_NS))
        return false;
    bool has_more = state == ON && !is_delivered;
    if (state == ON)
        activity_pause();
    if (has_more)
        semaphore_post(&flush_wanted);
    lock_release(&lock);
    return has_more;
}

void gpu_tracing_allow(void) {
    activity_note_earlier_contexts();
    paused_ns = 0;
    has_asked_for_page_faults = false;
}

void gpu_tracing_note_earlier_graphs(void) {
    has_earlier_graphs = true;
}

void gpu_tracing_watch_page_faults(void) {
    if (state != ON || atomic_exchange(&has_asked_for_page_faults, true) ||
        !lock_take_within(&lock, PATIENCE_NS))
        return;
    if (state == ON && !paused_ns)
        activity_watch_page_faults();
    lock_release(&lock);
}

static void finalise(void) {
    void *context = NULL;
    finalising = true;
    cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                              CUPTI_DRIVER_TRACE_CBID_cuCtxGetCurrent);
    driver->cuCtxGetCurrent(&context);
    finalising = false;
}

/* Has our own thread flush, and waits a short while at most. */
static void await_delivery(void) {
    int64_t asked_ns = clock_now_ns();
    semaphore_post(&flush_wanted);
    while (buffers_delivered_until(asked_ns) < asked_ns &&
           clock_now_ns() < asked_ns + HASTY_PATIENCE_NS)
        clock_sleep(100 * MICROSECOND);
}

static void tell_of_hand_over(struct ring *ring) {
    spool_write_gpu_source(ring, GPU_SOURCE_HANDED_OVER);
    spool_write_setting(ring, SETTING_GPU_NOTE,
                        "the program's own profiler took CUPTI. Run without it to get them all");
}

bool gpu_tracing_is_invited(void) {
    return invitation != NULL;
}

bool gpu_tracing_hand_over(struct ring *ring, const void *their_function, bool allows_others) {
    if ((state != IDLE && state != ON) || (allows_others && invitation == their_function))
        return false;
    if (state == ON && invitation)
        await_delivery();
    if (!lock_take_within(&lock, PATIENCE_NS))
        return false;
    enum state before = atomic_exchange(&state, TAKEN_BY_PROGRAM);
    bool may_share = allows_others && !invitation && (before == IDLE || before == ON);
    if (before == ON) {
        awaits_invitation = may_share && !paused_ns;
        activity_stop();
        flush(true);
        /* Another copy of libcupti can attach to the driver only when this one has let go. And once
         * the older API has been used, a subscriber that allows others is refused until then. */
        if (!cupti.is_shared && (cupti.version >= SEVERAL_SUBSCRIBERS_FROM_VERSION ||
                                 !library_holds(&cupti.library, their_function)))
            finalise();
        if (subscriber)
            cupti.cuptiUnsubscribe(subscriber);
        if (paused_ns)
            spool_mark_exit();
        else if (!awaits_invitation)
            tell_of_hand_over(ring);
    }
    lock_release(&lock);
    return may_share;
}

void gpu_tracing_share(struct ring *ring, const void *their_function, bool has_subscribed) {
    lock_take(&lock);
    if (has_subscribed && state == TAKEN_BY_PROGRAM) {
        invitation = their_function;
        state = IDLE;
        if (awaits_invitation && !paused_ns)
            start_locked(ring);
    }
    if (awaits_invitation && state != ON) {
        state = TAKEN_BY_PROGRAM;
        decode_mark_delivered(clock_now_ns(), true);
        tell_of_hand_over(ring);
    }
    awaits_invitation = false;
    lock_release(&lock);
}

void gpu_tracing_after_fork(void) {
    lock_reset(&lock);
    if (state == ON || state == OVER)
        state = USED_BY_PARENT;
    else if (state == IDLE && invitation)
        state = TAKEN_BY_PROGRAM;
}
