/* What order/ hands on, one at a time and in order of time. The parts of state/ take an event
 * first, and fill in what they know of it. Then the parts of measure/ read it. dispatch/table.c
 * says which parts receive which events. All bear with events that come late or make no sense. */
#pragma once

#include "base/interval.h"
#include "cuda/api.h"
#include "recorder/state/movement.h"
#include "recorder/store/rows.h"
#include "spool/records.h"
#include "spool/spool.h"

/* Each names the members of struct event that it sets. */
enum event_type {
    EVENT_PROCESS_BEGIN,
    EVENT_SETTING,      /* record */
    EVENT_GPU_SOURCE,   /* record */
    EVENT_DEVICE,       /* record */
    EVENT_LIBRARY,      /* record */
    EVENT_KERNEL_NAME,  /* kernel */
    EVENT_THREAD_BEGIN, /* ring, record */
    EVENT_THREAD_END,   /* ring: its calls have been ended */
    EVENT_STACK,        /* ring, record */
    EVENT_SHAPE,        /* ring, record */
    EVENT_PHASE,        /* ring, record: one begins or ends */
    EVENT_CAPTURED,     /* ring, record */
    EVENT_FACT,         /* ring, record */
    EVENT_OPERATION,    /* ring, record */
    EVENT_EARLIER_PLAN, /* ring, record */
    EVENT_NODES,        /* ring, record */
    EVENT_CALL_BEGIN,   /* call */
    EVENT_CALL_OVERDUE, /* call: it has been open a while, and may never return */
    EVENT_CALL_END,     /* call: it has returned, or with a status of NONE never will */
    EVENT_SPAN,         /* call */
    EVENT_WORK,         /* work */
    EVENT_DELAY,        /* delay */
    EVENT_TIME,         /* time_ns: all that began before then has come */
    EVENT_BATCH_END,    /* is_last */
    EVENT_CHECKPOINT,   /* a commit follows */
    /* A call of a finished trace, played again beside GPU work from Nsight Systems. */
    EVENT_STORED_CALL_BEGIN, /* call */
    EVENT_STORED_CALL_END,   /* call: only for one that makes or destroys a plan */
    EVENT_PROCESS_END,
    EVENT_PROCESS_FREE,
    EVENT_TYPE_COUNT,
};

/* A cuFFT call, as what happens inside it needs to know it, then or later. */
struct cufft_call {
    struct interval time; /* it ends at INT64_MAX while it runs */
    int64_t id;
    int64_t stack_id;
    int64_t shape_id;
    int64_t stream;     /* an execution's; otherwise NONE */
    uint64_t work_area; /* that the program gave the plan, or 0 */
    int64_t plan_key;
    int64_t plan_stack_id;
    int64_t launched_ns; /* when the launch of its latest work to start ended, or 0 */
    uint32_t launches;   /* how much of its work has started */
    uint32_t captured;   /* how many of its launches a graph has captured so far */
    enum role role;
    uint8_t good_kernels; /* of its plan */
    bool spans_devices;
};

/* A cuFFT call, and a driver call inside it. */
enum { MOST_OPEN_CALLS = 2 };

/* A call or a span on the host. The same struct serves from a call's beginning to its end. */
struct call {
    enum api api;
    enum role role;
    struct interval time;
    int64_t status;        /* NONE until it returns */
    uint32_t ring;         /* not for a span */
    uint32_t tid;          /* 0 if it is not known */
    int depth;             /* 1 inside another call */
    int64_t plan_key;      /* the process's own number for the plan, or 0 */
    int64_t frame_lead_ns; /* for a synchronise that ends a frame: how long before it that began */
    int64_t walk_ns;       /* how long its stack took to read, just before it began */
    struct begin_record begin;
    struct end_record end;

    /* From state/. */
    struct row_id id;
    int64_t thread_id; /* 0 for a span that no thread can be found for */
    struct call *next_open;
    struct cufft_call within; /* its id is 0 if there is none */
    int64_t stack_id;
    int64_t shape_id;
    int64_t stream;             /* or NONE */
    const struct plan *plan;    /* at its beginning and end alone; NULL if it is not known */
    bool has_plan;              /* whose handle exists */
    int64_t forgotten_plan_key; /* of a plan of which nothing more will be heard, or 0 */
    int64_t gpu_busy_ns;        /* at its end: how long the GPU ran other calls' work meanwhile */
    uint64_t image_hash;        /* of the module that it loads or unloads, or 0 */
    int64_t image_bytes;
    int64_t tool_ns;          /* what CUPTI is taken to have added to it */
    int64_t forward_stack_id; /* of the execution that made the autograd node that is running */
    uint32_t forward_tid;     /* the thread of that execution */
    uint32_t running_node;    /* the slot of that node, if the call is tied to it; or 0 */
    uint32_t made_node;       /* the slot of the node that it may have made, or 0 */
    bool is_reload;
    bool asks_for_shape;
    bool has_embeds;  /* it is a real transform, and was given them */
    bool is_captured; /* an execution, by a graph */

    int64_t kind_id; /* from measure/host_events.c, once it has ended */
};

static inline bool call_succeeded(const struct call *call) {
    return call->status == 0;
}

/* cuFFT answers cufftEstimate* and cufftGetSize* by making the plan, and destroying it again. */
static inline bool call_is_size_query(const struct call *call) {
    return call->role == ROLE_QUERY && call->asks_for_shape;
}

/* A call that put work on the GPU. */
struct launch {
    struct interval time;
    uint32_t correlation; /* 0 if there is none */
    uint32_t tid;
    uint32_t window;
};

/* A moment that lies inside the launch call even if its clock is off by a little. */
static inline int64_t launch_moment_ns(const struct launch *launch) {
    return launch->time.start_ns + least(length_ns(launch->time) / 2, 2000);
}

/* A kernel, a copy or a memset. */
struct work {
    struct interval time;
    struct launch launch;
    int64_t size; /* bytes, or a kernel's threads */
    uint64_t name_hash;
    uint32_t stream;
    uint16_t device;
    uint8_t type; /* enum work_type */
    bool pageable : 1;
    bool in_graph : 1;
};

struct event {
    enum event_type type;
    uint32_t ring;
    union {
        const struct record *record;
        struct call *call;
        struct {
            const struct work *work;
            /* From state/. */
            int64_t thread_id;               /* that launched it, or 0 */
            const struct cufft_call *within; /* or NULL */
            int64_t preparing_ns;            /* since the launch before it in that call, or 0 */
            /* When it could have started, had nothing but the program's own work been in its way;
             * or NONE if that cannot be told. */
            int64_t ready_ns;
            enum movement movement; /* never of what a cuFFT call launched */
        } work;
        struct {
            uint64_t hash;
            const char *name; /* it may be mangled */
        } kernel;
        /* Somewhere in `time` the thread was runnable and off the processor for `delay_ns`. */
        struct {
            struct interval time;
            int64_t delay_ns;
            uint32_t tid;
        } delay;
        int64_t time_ns;
        bool is_last;
    };
};
