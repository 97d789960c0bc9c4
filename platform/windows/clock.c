#include "platform/clock.h"

#include "platform/windows/win32.h"

#include <stdatomic.h>

/* The calendar counts in 100 ns from 1601. */
#define UNIX_EPOCH_TICKS UINT64_C(116444736000000000)

/* What nearly every machine has. Its readings need no division. */
enum { USUAL_TICKS_PER_S = 10000000 };

static int64_t ticks_per_s(void) {
    static _Atomic int64_t known;
    int64_t rate = atomic_load_explicit(&known, memory_order_relaxed);
    if (!rate) {
        LARGE_INTEGER frequency;
        QueryPerformanceFrequency(&frequency);
        known = rate = frequency.QuadPart;
    }
    return rate;
}

int64_t native_now_ns(void) {
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    int64_t rate = ticks_per_s();
    if (rate == USUAL_TICKS_PER_S)
        return now.QuadPart * (SECOND / USUAL_TICKS_PER_S);
    return now.QuadPart / rate * SECOND + now.QuadPart % rate * SECOND / rate;
}

int64_t calendar_unix_ns(FILETIME time) {
    return (int64_t)((file_time_ticks(time) - UNIX_EPOCH_TICKS) * FILE_TIME_TICK_NS);
}

int64_t clock_unix_ns(void) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return calendar_unix_ns(now);
}

int64_t clock_thread_ns(void) {
    FILETIME unused;
    FILETIME kernel = {0};
    FILETIME user = {0};
    GetThreadTimes(GetCurrentThread(), &unused, &unused, &kernel, &user);
    return (int64_t)((file_time_ticks(kernel) + file_time_ticks(user)) * FILE_TIME_TICK_NS);
}

void clock_sleep(int64_t duration_ns) {
    wait_precisely(NULL, duration_ns);
}
