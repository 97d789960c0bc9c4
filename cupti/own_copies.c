#include "cupti/own_copies.h"

#include "platform/clock.h"
#include "platform/thread.h"

#include <stdatomic.h>

/* CUPTI's records come a tenth of a second late, and a copy takes at least some tens of us. */
enum { REMEMBERED = 1 << 13 };

static struct {
    _Atomic int64_t start_ns;
    _Atomic int64_t end_ns;
    _Atomic uint32_t tid;
} copies[REMEMBERED];
static _Atomic uint32_t count;

uint32_t own_copies_begin(void) {
    uint32_t ticket = count++ % REMEMBERED;
    copies[ticket].start_ns = clock_now_ns();
    copies[ticket].end_ns = INT64_MAX;
    copies[ticket].tid = thread_id();
    return ticket;
}

void own_copies_end(uint32_t ticket) {
    copies[ticket].end_ns = clock_now_ns();
}

bool own_copies_include(uint32_t tid, int64_t time_ns) {
    uint32_t last = count;
    for (uint32_t age = 1; age <= last && age <= REMEMBERED; age++) {
        uint32_t at = (last - age) % REMEMBERED;
        if (copies[at].tid == tid && copies[at].start_ns <= time_ns)
            return time_ns <= copies[at].end_ns;
    }
    return false;
}
