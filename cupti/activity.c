#include "cupti/activity.h"

#include "cupti/jit_record.h"

#include <stdatomic.h>

static const CUpti_ActivityKind work_kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

static bool watches_page_faults;
static atomic_bool is_late;

static CUptiResult switch_kind(CUpti_ActivityKind kind, bool on) {
    return (on ? cupti.cuptiActivityEnable : cupti.cuptiActivityDisable)(kind);
}

static void switch_jit(bool on) {
    if (cupti.version >= JIT_FROM_VERSION)
        switch_kind((CUpti_ActivityKind)JIT_KIND, on);
}

/* Records of every call would cost more than all the rest, so launches are picked if CUPTI can.
 * Where a context is older than CUPTI, picking a call succeeds and gives no records. It works to
 * ask for all calls, and then to turn the others down. */
static void switch_launches(CUpti_CallbackDomain domain, CUpti_ActivityKind all,
                            cupti_api_switch *switch_one, bool on) {
    bool turns_down = is_late && on;
    if (!switch_one || is_late)
        switch_kind(all, on);
    for (CUpti_CallbackId id = 1; switch_one && id < CUPTI_CALLBACK_IDS; id++)
        if (cupti_is_launch(domain, id) != turns_down)
            switch_one(id, on && !turns_down);
}

void activity_note_earlier_contexts(void) {
    is_late = true;
}

CUptiResult activity_switch_work(bool on) {
    for (size_t i = 0; i < sizeof work_kinds / sizeof *work_kinds; i++) {
        CUptiResult result = switch_kind(work_kinds[i], on);
        if (on && result != CUPTI_SUCCESS)
            return result;
    }
    switch_kind(CUPTI_ACTIVITY_KIND_MEMCPY2, on);
    switch_kind(CUPTI_ACTIVITY_KIND_OVERHEAD, on);
    switch_launches(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_ACTIVITY_KIND_DRIVER,
                    cupti.cuptiActivityEnableDriverApi, on);
    switch_launches(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_ACTIVITY_KIND_RUNTIME,
                    cupti.cuptiActivityEnableRuntimeApi, on);
    return CUPTI_SUCCESS;
}

/* These two act for all subscribers. */
static void set_attribute(CUpti_ActivityAttribute attribute, uint8_t value) {
    if (!cupti.is_shared)
        cupti.cuptiActivitySetAttribute(attribute, &(size_t){sizeof value}, &value);
}

static void choose_thread_ids(CUpti_ActivityThreadIdType type) {
    if (!cupti.is_shared)
        cupti.cuptiSetThreadIdType(type);
}

/* One buffer for all threads costs a launch no more than one each, and takes less memory. CUPTI
 * before 12.3 has no other kind, and refuses the attribute. */
void activity_choose_buffers(void) {
    enum { PER_THREAD_BUFFERS = 9 };
    set_attribute((CUpti_ActivityAttribute)PER_THREAD_BUFFERS, false);
    set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, true);
}

CUptiResult activity_start(bool with_jit) {
    choose_thread_ids(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
    CUptiResult result = activity_switch_work(true);
    if (with_jit)
        switch_jit(true);
    return result;
}

void activity_pause(void) {
    activity_switch_work(false);
    switch_jit(false);
    if (watches_page_faults)
        switch_kind(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, false);
    watches_page_faults = false;
}

void activity_stop(void) {
    set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, false);
    activity_pause();
    choose_thread_ids(CUPTI_ACTIVITY_THREAD_ID_TYPE_DEFAULT);
}

void activity_watch_page_faults(void) {
    CUpti_ActivityUnifiedMemoryCounterConfig faults = {
        .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
        .kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
        .enable = 1};
    watches_page_faults =
        cupti.cuptiActivityConfigureUnifiedMemoryCounter &&
        cupti.cuptiActivityConfigureUnifiedMemoryCounter(&faults, 1) == CUPTI_SUCCESS &&
        switch_kind(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, true) == CUPTI_SUCCESS;
}
