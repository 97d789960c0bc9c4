/* The one clock of a recording. It is the same in every process of a machine and never steps. */
#pragma once

#include "platform/system.h"

#include <stdint.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline int64_t clock_now_ns(void) {
    return native_now_ns();
}

/* The calendar's time, which may step. */
int64_t clock_unix_ns(void);

/* The calendar time of a reading of clock_now_ns(). */
static inline int64_t clock_to_unix_ns(int64_t time_ns) {
    /* A thread can lose the processor between two readings, which only ever makes this early. */
    int64_t latest_ns = INT64_MIN;
    for (int tries = 0; tries < 3; tries++) {
        int64_t unix_ns = clock_unix_ns();
        unix_ns -= clock_now_ns() - time_ns;
        latest_ns = unix_ns > latest_ns ? unix_ns : latest_ns;
    }
    return latest_ns;
}

/* How long the calling thread has run. Some systems count that only in ticks of milliseconds. */
int64_t clock_thread_ns(void);

void clock_sleep(int64_t duration_ns);
