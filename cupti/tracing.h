/* The GPU's side of a recording: starts CUPTI, has it deliver its records, and gives it up when
 * another profiler wants it. The program's own always comes first, and may let us stay.
 *
 * A `ring` is the calling thread's. What became of GPU tracing is told through it. */
#pragma once

#include "cuda/driver.h"
#include "spool/ring.h"

/* `chosen` is FFTSCOPE_CUPTI: NULL, "auto", "on", "off" or the path of a libcupti. If `light` is
 * set, GPU work is timed only in short windows. */
void gpu_tracing_configure(const char *chosen, bool light, bool jit);

/* Whether those windows should do without CUPTI, if they can. */
bool gpu_tracing_prefers_events(void);

/* Call it in each recording, once the driver is initialised. `bound` is NULL if it could not be. */
void gpu_tracing_start(struct ring *ring, const struct driver *bound);

/* The recording has stopped, and later work is not traced. CUPTI stays attached. If this returns
 * true, our own thread calls spool_mark_exit when the work launched so far has been delivered. */
bool gpu_tracing_pause(void);

/* Another recording begins. */
void gpu_tracing_allow(void);

/* The program has made a graph outside any recording, or may have. */
void gpu_tracing_note_earlier_graphs(void);

bool gpu_tracing_is_on(void);

/* The process is about to end without its exit handlers, perhaps from a signal handler. Our own
 * thread delivers what CUPTI holds, and this waits for that a short while at most. */
void gpu_tracing_flush_from_anywhere(void);

/* The same with more patience, and then tracing is turned off: Windows tears CUPTI down before the
 * DLLs that were loaded earlier, and those may still call CUDA. */
void gpu_tracing_finish(void);

/* The process is ending and its other threads are dead, so CUPTI must not be called again. */
void gpu_tracing_abandon(void);

/* The program has allocated managed memory. */
void gpu_tracing_watch_page_faults(void);

/* The program is about to call `their_function` of CUPTI. Tracing ends, or never starts; it is not
 * taken up again, since reattaching CUPTI has crashed programs that use graphs. The exception is a
 * subscription that `allows_others`: if this returns true, call gpu_tracing_share after theirs. */
bool gpu_tracing_hand_over(struct ring *ring, const void *their_function, bool allows_others);

/* Tracing goes on as a second subscriber, if CUPTI and the driver can serve one. */
void gpu_tracing_share(struct ring *ring, const void *their_function, bool has_subscribed);

/* Whether such a subscription has been made. */
bool gpu_tracing_is_invited(void);

void gpu_tracing_after_fork(void);
