#include "recorder/state/threads.h"

#include "recorder/state/plans.h"

/* The driver queues about a thousand launches on a stream before it makes the caller wait. */
enum { CALLS_KEPT = 1 << 14, ENDED_KEPT = 256 };

struct thread {
    int64_t id; /* of its row, which threads share when there is no room for their own */
    uint32_t tid;
    struct history calls; /* of struct cufft_call */
};

struct threads {
    struct map by_tid;
    struct thread *by_ring[SPOOL_RINGS];
    struct thread *latest; /* found or added */
    struct history ended;  /* of struct thread *, kept for their GPU work that is yet to come */
    struct call *open_calls;
    int64_t last_id;
    int64_t shared_id;
    bool have_called_cufft;
};

void threads_create(struct state *state, struct event *event) {
    (void)event;
    state->threads = memory_allocate(sizeof *state->threads);
    state->threads->ended = HISTORY(struct thread *, ENDED_KEPT);
}

static void free_thread(void *thread) {
    if (thread)
        history_clear(&((struct thread *)thread)->calls);
    free(thread);
}

void threads_free(struct state *state, struct event *event) {
    (void)event;
    map_clear(&state->threads->by_tid, free_thread);
    history_clear(&state->threads->ended);
    free(state->threads);
}

/* NULL for a thread that made no recorded call, or ended long ago. */
static struct thread *find(struct threads *threads, uint32_t tid) {
    if (!threads->latest || threads->latest->tid != tid)
        threads->latest = map_find(&threads->by_tid, &tid, sizeof tid);
    return threads->latest;
}

static struct thread *adopt(struct threads *threads, uint32_t tid, int64_t id) {
    struct thread *thread = find(threads, tid);
    if (!thread) {
        thread = memory_allocate(sizeof *thread);
        *thread = (struct thread){id, tid, HISTORY(struct cufft_call, CALLS_KEPT)};
        map_add(&threads->by_tid, &tid, sizeof tid, thread);
    }
    threads->last_id = thread->id;
    return thread;
}

static int64_t add_row(struct process *process, uint32_t tid, const char *name) {
    struct thread_row *row = STORE_NEW(process->recording->store, thread);
    int64_t id = row->id;
    row->process_id = process->row->id;
    row->tid = tid;
    row->name = memory_copy_text(name);
    store_release(row);
    return id;
}

/* Adds a thread, or takes back an ended one of that tid. */
static struct thread *add(struct threads *threads, struct process *process, uint32_t tid,
                          const char *name) {
    struct thread *known = find(threads, tid);
    if (known) {
        for (size_t i = 0; i < threads->ended.count; i++) {
            struct thread **ended = history_at(&threads->ended, i);
            *ended = *ended == known ? NULL : *ended;
        }
        return known;
    }
    if (recording_has_room_for_kinds(process->recording))
        return adopt(threads, tid, add_row(process, tid, name));
    process_count_loss(process, LOSS_NO_ROOM);
    if (!threads->shared_id)
        threads->shared_id = add_row(process, 0, "other threads");
    return adopt(threads, tid, threads->shared_id);
}

/* A damaged spool can give one tid to two rings. */
static bool has_ring(const struct threads *threads, const struct thread *thread) {
    for (uint32_t ring = 0; ring < SPOOL_RINGS; ring++)
        if (threads->by_ring[ring] == thread)
            return true;
    return false;
}

static void retire(struct threads *threads, struct thread *thread) {
    if (threads->ended.count == ENDED_KEPT) {
        const struct thread *oldest = *(struct thread **)history_at(&threads->ended, 0);
        if (oldest && !has_ring(threads, oldest))
            free_thread(map_remove(&threads->by_tid, &oldest->tid, sizeof oldest->tid));
        threads->latest = NULL;
    }
    *(struct thread **)history_add(&threads->ended) = thread;
}

static struct cufft_call *call_of_age(const struct thread *thread, size_t age) {
    return history_back(&thread->calls, age);
}

/* The call is nearly always one of the last few, so the search widens from there. */
static struct cufft_call *call_at(const struct thread *thread, int64_t time_ns) {
    size_t count = thread ? thread->calls.count : 0;
    size_t young = 0;
    size_t old = 0;
    while (old < count && call_of_age(thread, old)->time.start_ns > time_ns) {
        young = old + 1;
        old = 2 * old + 1;
    }
    for (old = old < count ? old : count; young < old;) {
        size_t middle = (young + old) / 2;
        if (call_of_age(thread, middle)->time.start_ns > time_ns)
            young = middle + 1;
        else
            old = middle;
    }
    struct cufft_call *call = old < count ? call_of_age(thread, old) : NULL;
    return call && call->time.end_ns >= time_ns ? call : NULL;
}

void threads_begin(struct state *state, struct event *event) {
    struct threads *threads = state->threads;
    const struct thread_record *record = (const void *)event->record;
    struct thread *before = threads->by_ring[event->ring];
    threads->by_ring[event->ring] = NULL;
    if (before && before->tid != record->record.value && !has_ring(threads, before))
        retire(threads, before);
    char name[THREAD_NAME_BYTES + 1] = "";
    memcpy(name, record->name, THREAD_NAME_BYTES);
    threads->by_ring[event->ring] = add(threads, state->process, record->record.value, name);
}

/* It takes the site and shape of the cuFFT call around it. */
static void put_within(struct call *call, const struct cufft_call *within) {
    if (within) {
        call->within = *within;
        call->stack_id = within->stack_id;
        call->shape_id = within->shape_id;
    }
}

static void remember(struct threads *threads, struct thread *thread, const struct call *call,
                     int64_t end_ns) {
    threads->have_called_cufft = true;
    *(struct cufft_call *)history_add(&thread->calls) =
        (struct cufft_call){.time = {call->time.start_ns, end_ns},
                            .id = call->id.id,
                            .stack_id = call->stack_id,
                            .shape_id = call->shape_id,
                            .stream = call->stream,
                            .work_area = call->plan ? call->plan->work_area : 0,
                            .plan_key = call->plan_key,
                            .plan_stack_id = call->plan ? call->plan->stack_id : 0,
                            .role = call->role,
                            .good_kernels = call->plan ? call->plan->good_kernels : 0,
                            .spans_devices = call->plan && call->plan->spans_devices};
}

/* The thread's cuFFT call that has not ended, or NULL. */
static struct cufft_call *running(const struct thread *thread) {
    struct cufft_call *latest = history_back(&thread->calls, 0);
    return latest && latest->time.end_ns == INT64_MAX ? latest : NULL;
}

void threads_begin_call(struct state *state, struct event *event) {
    struct threads *threads = state->threads;
    struct call *call = event->call;
    struct thread *thread = threads->by_ring[call->ring];
    call->thread_id = thread->id;
    call->id = rows_next_id(&state->process->events, call->time.start_ns, 0);
    call->next_open = threads->open_calls;
    threads->open_calls = call;
    if (role_is_cufft(call->role))
        remember(threads, thread, call, INT64_MAX);
    else if (call->depth)
        put_within(call, running(thread));
}

void threads_end_call(struct state *state, struct event *event) {
    struct call *call = event->call;
    struct call **link = &state->threads->open_calls;
    while (*link != call)
        link = &(*link)->next_open;
    *link = call->next_open;
    struct cufft_call *cufft = running(state->threads->by_ring[call->ring]);
    if (cufft && role_is_cufft(call->role)) {
        cufft->time.end_ns = call->time.end_ns;
        call->is_captured = cufft->captured > 0;
    }
}

const struct cufft_call *threads_note_captured(struct threads *threads, uint32_t ring) {
    struct cufft_call *call = running(threads->by_ring[ring]);
    if (call)
        call->captured++;
    return call;
}

void threads_take_stored_call(struct state *state, struct event *event) {
    const struct call *call = event->call;
    struct thread *thread = adopt(state->threads, call->tid, call->thread_id);
    if (role_is_cufft(call->role))
        remember(state->threads, thread, call, call->time.end_ns);
}

/* CUPTI does not always name the thread of a span. One that lies in a call is taken to be that
 * call's, and page faults are no thread's. */
static const struct thread *thread_of_span(struct threads *threads, const struct call *span) {
    const struct thread *thread = find(threads, span->tid);
    if (thread || span->api == SPAN_PAGE_FAULTS || span->role == ROLE_TOOL)
        return thread;
    for (const struct call *call = threads->open_calls; call; call = call->next_open)
        if (call->role == ROLE_LOAD || role_is_planning(call->role))
            return threads->by_ring[call->ring];
    return NULL;
}

void threads_locate_span(struct state *state, struct event *event) {
    struct call *span = event->call;
    const struct thread *thread = thread_of_span(state->threads, span);
    span->thread_id = thread ? thread->id : state->threads->last_id;
    span->id = rows_next_id(&state->process->events, span->time.start_ns, 0);
    put_within(span, call_at(thread, span->time.start_ns));
}

void threads_locate_work(struct state *state, struct event *event) {
    const struct launch *launch = &event->work.work->launch;
    const struct thread *thread = launch->correlation ? find(state->threads, launch->tid) : NULL;
    event->work.thread_id = thread ? thread->id : 0;
    struct cufft_call *call = call_at(thread, launch_moment_ns(launch));
    event->work.within = call;
    if (!call)
        return;
    event->work.preparing_ns =
        call->launches++ ? most(0, launch->time.start_ns - call->launched_ns) : 0;
    call->launched_ns = launch->time.end_ns;
}

int64_t threads_id(const struct threads *threads, uint32_t ring) {
    return threads->by_ring[ring]->id;
}

const struct call *threads_open_calls(const struct threads *threads) {
    return threads->open_calls;
}

bool threads_have_called_cufft(const struct threads *threads) {
    return threads->have_called_cufft;
}
