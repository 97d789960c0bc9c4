#include "platform/clock.h"

int64_t clock_unix_ns(void) {
    return clock_read_ns(CLOCK_REALTIME);
}

int64_t clock_thread_ns(void) {
    return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

void clock_sleep(int64_t duration_ns) {
    struct timespec duration = clock_timespec(duration_ns);
    nanosleep(&duration, NULL);
}
