/* What the files of the model share. */
#pragma once

#include "recorder/measure/model/model.h"
#include "recorder/measure/model/savings.h"

enum { MOST_HOSTS = 64, MOST_RUNNING = 32, STREAM_SLOTS = 64, DEVICE_SLOTS = 8, DEEP_QUEUE = 256 };
enum { SLOW_PLAN_NS = 10000000 };
enum engine { ENGINE_COMPUTE, ENGINE_TO_DEVICE, ENGINE_TO_HOST, ENGINE_COUNT };

/* A thread's lead from some time on, for the work that it launched then. */
struct mark {
    int64_t time_ns;
    struct clocks lead;
    bool in_loop;
};

/* The callbacks that a thread has asked for. A step is from one to the next. */
struct callbacks {
    struct history asked;      /* when it asked for each, as int64_t */
    struct history free_steps; /* the lengths of the latest in which it was not held back */
    struct clocks lead;        /* the thread's, at its latest callback */
    uint32_t ran_us;           /* its processor time then, which wraps round */
    struct clocks presumed;    /* what it has gained since, from waits that were not seen */
    int64_t doubtful_ns;       /* the length of one that only its sleep can confirm, or 0 */
    int64_t work_launch_ns;    /* these two are of its work that started last */
    int64_t work_end_ns;
};

/* A thread. In a scenario it is `lead` plus `launch_lead` ahead of the recording. The second is
 * what its launches lost to CUPTI and to a full queue, which is learnt only when their work comes.
 */
struct host {
    uint32_t tid;
    uint32_t backward_tid; /* runs its backward passes while it waits, so counts as itself; or 0 */
    bool is_worker; /* it has called cuFFT, or launched work; the others do not hold up the end */
    bool in_call;
    bool awaits_callback; /* its last call asked a stream to tell the host when it gets there */
    int64_t last_ns;
    uint64_t last_event; /* the model's count of events then */
    struct clocks lead;
    struct clocks launch_lead;
    struct history marks;
    struct callbacks callbacks;
    struct moment done; /* the end of its work that is over */
    int64_t tool_ns;    /* inside its open call */
    double sync_ns;     /* what its last call took in NO_ALLOCATIONS, if that was a synchronise */
    int64_t synced_ns;  /* when that ended */
    int64_t quickest_launch_ns;
    double cupti_launch_ns; /* what CUPTI added to its last launch */
    uint32_t last_correlation;
    struct {
        int64_t plan_key;
        int64_t start_ns;
        uint64_t in;
        uint64_t step;
    } last_exec;
};

struct running_work {
    struct moment end;
    struct clocks kept; /* the share of its time that each scenario keeps */
    struct host *host;  /* or NULL */
    uint32_t stream;
    uint16_t device;
    enum engine engine;
};

struct model {
    struct process *process;
    struct savings savings;
    int64_t settled_ns;
    uint64_t events;
    int64_t planned_ns; /* when the first plan or size query ended, or 0 */

    struct host *hosts[MOST_HOSTS];
    size_t host_count;
    struct host *latest;
    int64_t newest_host_ns;
    struct moment forgotten; /* the ends of threads that made way for others */
    int64_t slow_plan_ns;    /* when a plan last ended that was slow by its own work */
    int64_t helper_woke_ns;  /* when a thread that is no worker last ended a wait */

    struct running_work running[MOST_RUNNING];
    size_t running_count;
    struct moment engines[DEVICE_SLOTS][ENGINE_COUNT]; /* these three are of work that is over */
    struct moment streams[STREAM_SLOTS];
    struct moment done;
    struct moment first_exec;
    struct moment last_work;
    int64_t starts_ns[DEEP_QUEUE]; /* of the latest work */
    size_t work_count;
    bool waits_on_events;
    bool has_callbacks; /* streams tell the host when they get somewhere */
};

/* The thread, which is doing something at `time_ns`. It may have waited unseen until then. */
struct host *host_at(struct model *model, uint32_t tid, int64_t time_ns);

/* Frees what it holds. */
void host_clear(struct host *host);

/* From now on the two are one thread, unless either is already paired. */
void hosts_pair(struct model *model, uint32_t forward_tid, uint32_t backward_tid);

struct moment host_moment(const struct host *host, int64_t time_ns);

/* From `time_ns` on, the thread is as far ahead as it is at that moment. */
void host_move_to(struct host *host, const struct moment *moment, int64_t time_ns);

/* Call it whenever `lead` has changed. */
void host_mark(struct host *host, int64_t time_ns, bool in_loop);
const struct mark *host_mark_at(const struct host *host, int64_t time_ns);

struct callbacks callbacks_start(void);

/* The thread asks for a callback, and may have slept since the last until the GPU caught up. */
void callbacks_take(const struct model *model, struct host *host, const struct call *call);

/* When all that the workers and the GPU have done so far is over. */
struct moment model_end(const struct model *model);

/* Settles the savings, if it is time to. */
void model_move_on(struct model *model, int64_t time_ns);

/* Takes the work that has ended by then as over. */
void device_retire(struct model *model, int64_t time_ns);
