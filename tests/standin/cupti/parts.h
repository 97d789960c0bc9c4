/* The parts of the stand-in libcupti.so.13. It watches the stand-in driver from the first
 * subscription or enabled activity until cuptiFinalize; a forked child starts with neither. */
#pragma once

#include "tests/standin/cupti_compat.h"
#include "tests/standin/observer.h"
#include "tests/standin/standin.h"

#include <cupti.h>
#include <stdbool.h>

/* session.c. The first fails as STANDIN_CUPTI_STATUS says. */
CUptiResult session_start(void);
uint64_t session_time(int64_t driver_ns);
uint32_t session_thread_id(void);

/* callback.c */
void callback_fire(struct driver_call *call, CUpti_ApiCallbackSite site);
void callback_reset(void);
bool callback_has_subscriber(void);
extern _Atomic bool callback_was_used; /* since CUPTI was last finalised */

/* record.c. The size of a kind that is never recorded is 0. */
void record_call(const struct driver_call *call);
void record_activity(const struct driver_activity *activity);
size_t record_bytes(CUpti_ActivityKind kind);
void record_clear_times_after(CUpti_Activity *record, uint64_t time);
void record_reset(void);

/* buffer.c */
void buffer_put(const void *record, int64_t complete_ns);
void buffer_reset(bool forked);
CUptiResult buffer_next(uint8_t *records, size_t used_bytes, CUpti_Activity **record);

/* shared.c. While it has subscribers, the older functions are refused. */
int shared_count(void);
bool shared_unsubscribe(const void *handle);
void shared_put(const void *record, int64_t complete_ns);
void shared_flush(bool forced);
void shared_reset(void);
