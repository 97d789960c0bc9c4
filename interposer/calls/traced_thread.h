/* What fftscope keeps for a thread that calls CUDA. It lies in memory of its own, apart from the
 * program's allocator and thread stacks, and passes to another thread when this one ends. */
#pragma once

#include "interposer/cache/allocations.h"
#include "interposer/cache/sharing/module_uses.h"
#include "interposer/calls/repeats.h"
#include "interposer/checks/data.h"
#include "interposer/hooks/routes.h"
#include "interposer/light/light.h"
#include "interposer/nvtx/phases.h"
#include "interposer/stacks/call_site.h"
#include "interposer/window/window.h"
#include "platform/quick_clock.h"
#include "platform/thread.h"
#include "spool/writer.h"

struct traced_thread {
    struct traced_thread *next_idle;
    struct ring *ring; /* NULL if nothing is being recorded */
    bool joined;       /* it has asked for a ring */
    uint32_t turn;     /* of the window, when it last looked */

    /* Calls made inside a call of the same family, or by fftscope itself, pass through. */
    bool in_cufft;
    bool in_driver;
    bool in_tool;

    struct quick_clock clock;
    int64_t frame_start_ns; /* 0 until something is launched */
    uint32_t frame_launches;
    uint32_t awaited_launches; /* those of them that planning or destroying has waited for */
    bool follows_exec;
    bool has_cufft_copied; /* to the device, in the call that is open */
    struct {
        int64_t start_ns; /* of a run of queries that found the GPU busy, or 0 */
        int64_t last_ns;
        uint32_t launches;
    } polling;
    struct light_thread light;

    struct repeat repeats[REPEATS];
    struct route_cache routes;
    struct call_sites sites;
    uint64_t autograd_nodes; /* how many it had made at its last execution */
    struct xla_ranges xla;
    struct phase_stack phases;
    struct allocations allocations; /* of a planning call, for the plan cache */
    struct module_uses modules;
    struct data_check data_check; /* of the execution that is open */
};

extern THREAD_LOCAL struct traced_thread *this_traced_thread;

/* NULL if there is no memory for it. It keeps errno. */
struct traced_thread *traced_thread_create(void);

static inline struct traced_thread *traced_thread(void) {
    return this_traced_thread ? this_traced_thread : traced_thread_create();
}

/* Lets go of all that it kept for the last recording. */
bool traced_thread_take_turn(struct traced_thread *thread);

/* Whether its calls are recorded now. Inside another call, a change of the window makes it false.
 */
static inline bool traced_thread_is_in_window(struct traced_thread *thread) {
    return USUALLY(thread->turn == window_turn_now()) ? window_is_open(thread->turn)
                                                      : traced_thread_take_turn(thread);
}

static inline void traced_thread_note_execution(struct traced_thread *thread, int64_t now_ns) {
    if (!thread->frame_launches++)
        thread->frame_start_ns = now_ns;
    thread->follows_exec = true;
}

/* For a call that waits for all the work on the GPU. Says whether there may be some. */
static inline bool traced_thread_drain(struct traced_thread *thread) {
    bool may_wait = thread->frame_launches != thread->awaited_launches;
    thread->awaited_launches = thread->frame_launches;
    return may_wait;
}

void traced_thread_after_fork(void);
