#include "recorder/state/allocations.h"

/* Further ones are not known, once the freed ones have been forgotten to make room. */
enum { MOST_ALLOCATIONS = 1 << 16 };

struct allocations {
    struct allocation *sorted; /* by start; they do not overlap */
    size_t count;
    size_t room;
    size_t freed_count;
    int64_t mapped_bytes; /* by cuMemMap, which the pools of JAX and PyTorch can use */
};

/* The first that ends after `address`. */
static size_t position_of(const struct allocations *allocations, uint64_t address) {
    size_t low = 0;
    for (size_t high = allocations->count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct allocation *allocation = &allocations->sorted[middle];
        if (allocation->start + allocation->bytes > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const struct allocation *allocations_find(const struct allocations *allocations, uint64_t address) {
    size_t at = position_of(allocations, address);
    return at < allocations->count && allocations->sorted[at].start <= address
               ? &allocations->sorted[at]
               : NULL;
}

int64_t allocations_device_bytes(const struct allocations *allocations) {
    int64_t bytes = allocations->mapped_bytes;
    for (size_t i = 0; i < allocations->count; i++)
        if (!allocations->sorted[i].is_freed && !allocations->sorted[i].is_on_host)
            add_to(&bytes, (int64_t)allocations->sorted[i].bytes);
    return bytes;
}

static void forget_freed(struct allocations *allocations) {
    if (!allocations->freed_count)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < allocations->count; i++)
        if (!allocations->sorted[i].is_freed)
            allocations->sorted[kept++] = allocations->sorted[i];
    allocations->count = kept;
    allocations->freed_count = 0;
}

/* Takes out whatever had its addresses, and puts it in their place if it `is_kept`. */
static void replace(struct allocations *allocations, struct allocation made, bool is_kept) {
    if (allocations->count == MOST_ALLOCATIONS)
        forget_freed(allocations);
    if (allocations->count == allocations->room && allocations->room < MOST_ALLOCATIONS) {
        allocations->room = allocations->room ? 2 * allocations->room : 64;
        allocations->sorted = memory_resize(allocations->sorted, allocations->room, sizeof made);
    }
    struct allocation *sorted = allocations->sorted;
    size_t first = position_of(allocations, made.start);
    size_t end = first;
    for (; end < allocations->count && sorted[end].start < made.start + made.bytes; end++)
        allocations->freed_count -= sorted[end].is_freed;
    size_t added = is_kept && allocations->count < MOST_ALLOCATIONS;
    if (first + added != end)
        memmove(sorted + first + added, sorted + end, (allocations->count - end) * sizeof made);
    allocations->count = allocations->count + added - (end - first);
    if (added)
        sorted[first] = made;
}

/* At its beginning, since another thread may be given the address before it returns. */
void allocations_begin_call(struct state *state, struct event *event) {
    const struct call *call = event->call;
    struct allocations *allocations = state->allocations;
    if (call->role != ROLE_FREE || call->api == API_cuMemRelease)
        return;
    size_t at = position_of(allocations, call->begin.first);
    if (at == allocations->count || allocations->sorted[at].start != call->begin.first ||
        allocations->sorted[at].is_freed)
        return;
    allocations->sorted[at].is_freed = true;
    allocations->sorted[at].stack_id = call->stack_id;
    allocations->freed_count++;
}

/* An unmapping may be of what was mapped before the recording began. */
static void count_mapping(struct allocations *allocations, const struct call *call) {
    int64_t bytes = most(0, (int64_t)call->begin.second);
    if (call->api == API_cuMemMap)
        add_to(&allocations->mapped_bytes, bytes);
    else
        allocations->mapped_bytes = most(0, allocations->mapped_bytes - bytes);
}

/* What is mapped in, or a module's globals, may lie where a freed allocation did. */
void allocations_end_call(struct state *state, struct event *event) {
    const struct call *call = event->call;
    struct allocations *allocations = state->allocations;
    enum api api = call->api;
    if (role_is_cufft(call->role) || !call_succeeded(call))
        return;
    if (api_entries[api].form == FORM_RANGE && !call->depth)
        count_mapping(allocations, call);
    if (call->role == ROLE_MAP || (call->role == ROLE_LOAD && !call->depth))
        forget_freed(allocations);
    else if (api_entries[api].form == FORM_END_CONTEXT)
        allocations->count = allocations->freed_count = 0;
    else if (call->role == ROLE_ALLOC && api != API_cuMemCreate && call->end.bytes &&
             call->end.bytes < INT64_MAX && call->end.object < INT64_MAX)
        replace(allocations,
                (struct allocation){
                    call->end.object, call->end.bytes, call->stack_id,
                    .is_pooled = api == API_cuMemAllocAsync || api == API_cuMemAllocFromPoolAsync,
                    .is_on_host = api == API_cuMemAllocHost || api == API_cuMemHostAlloc},
                !call->depth);
}

void allocations_create(struct state *state, struct event *event) {
    (void)event;
    state->allocations = memory_allocate(sizeof *state->allocations);
}

void allocations_free(struct state *state, struct event *event) {
    (void)event;
    free(state->allocations->sorted);
    free(state->allocations);
}
