#include "interposer/stacks/call_site.h"

#include "base/compiler.h"
#include "interposer/hooks/routes.h"
#include "interposer/stacks/autograd.h"
#include "interposer/stacks/hash_mix.h"
#include "interposer/stacks/python_stack.h"
#include "platform/clock.h"
#include "platform/libraries.h"
#include "platform/own_stack.h"
#include "platform/stack.h"
#include "spool/writer.h"

#include <stdio.h>

enum { MOST_PYTHON_FRAMES = 48, WAYS = 4 };

/* Unwinding that takes longer gets a span, so that no spike of our own is blamed on the program. */
#define NOTABLE_NS (20 * MICROSECOND)

static void announce_library(struct call_sites *sites, struct ring *ring, const void *address) {
    for (uint32_t i = 0; i < sites->library_count; i++)
        if ((uintptr_t)address >= sites->libraries[i].start &&
            (uintptr_t)address < sites->libraries[i].end)
            return;
    struct library library;
    if (!library_containing(address, &library))
        return;
    autograd_notice_library(&library);
    char path[PATH_BYTES];
    library_path(&library, path);
    struct library_record record = {RECORD(LIBRARY, record, 0, 0), library.bias, library.start,
                                    library.end};
    if (!spool_write_text(ring, &record.record, path, strlen(path)))
        return;
    sites->library_count %= CALL_SITE_LIBRARIES;
    sites->libraries[sites->library_count].start = library.start;
    sites->libraries[sites->library_count++].end = library.end;
}

struct python_frames {
    struct call_sites *sites;
    uint32_t count;
    bool full;
};

static void append_python_frame(const struct python_frame *frame, void *context) {
    struct python_frames *frames = context;
    struct call_sites *sites = frames->sites;
    size_t room = sizeof sites->stack - sites->stack_bytes;
    size_t bytes = (size_t)snprintf(sites->stack + sites->stack_bytes, room, "%d%c%s%c%s",
                                    frame->line, 0, frame->file, 0, frame->function) +
                   1;
    frames->full |= bytes > room;
    if (!frames->full) {
        sites->stack_bytes += bytes;
        frames->count++;
    }
}

/* An address means something else once its library has been unloaded. */
static void forget_if_unloaded(struct call_sites *sites) {
    uint32_t unloads = routes_unloads();
    if (RARELY(sites->unloads != unloads)) {
        sites->unloads = unloads;
        sites->library_count = 0;
        memset(sites->keys, 0, sizeof sites->keys);
        memset(&sites->recent, 0, sizeof sites->recent);
    }
}

static bool write_stack(struct call_sites *sites, struct ring *ring,
                        const struct native_stack *stack, const struct xla_ranges *xla,
                        uint32_t slot, int64_t start_ns) {
    for (int i = 0; i < stack->count; i++)
        announce_library(sites, ring, stack->returns[i]);
    sites->stack_bytes = (size_t)stack->count * sizeof *stack->returns;
    memcpy(sites->stack, stack->returns, sites->stack_bytes);
    struct python_frames python = {.sites = sites};
    if (xla)
        xla_walk(xla, append_python_frame, &python);
    python_stack_walk(append_python_frame, &python, MOST_PYTHON_FRAMES);
    int64_t walk_ns = clock_now_ns() - start_ns;
    struct stack_record record = {RECORD(STACK, record, slot, 0), (uint32_t)stack->count,
                                  python.count, walk_ns > NOTABLE_NS ? 0 : walk_ns};
    bool written = spool_write_text(ring, &record.record, sites->stack, sites->stack_bytes);
    if (walk_ns > NOTABLE_NS)
        spool_write_span(ring, SPAN_TOOL_STACK, start_ns);
    return written;
}

/* A stack to be taken, and the slot that it went in. */
struct stack_request {
    struct call_sites *sites;
    struct ring *ring;
    const void *caller;
    const struct xla_ranges *xla;
    uint64_t path;
    const void *const *frame;
    int steps;
    uint16_t slot;
};

static void take_whole_stack(void *argument) {
    struct stack_request *request = argument;
    int64_t start_ns = clock_now_ns();
    struct native_stack stack;
    recent_stacks_unwind(&request->sites->recent, request->caller, request->frame, &stack);
    if (write_stack(request->sites, request->ring, &stack, request->xla, STACK_SLOT_ONCE, start_ns))
        request->slot = STACK_SLOT_ONCE;
}

COLD uint16_t call_site_whole(struct call_sites *sites, struct ring *ring, const void *caller,
                              struct framework_site framework) {
    forget_if_unloaded(sites);
    struct stack_request request = {
        sites, ring, caller, framework.xla, .frame = FRAME_ADDRESS(), .slot = STACK_SLOT_NONE};
    own_stack_run(take_whole_stack, &request);
    return request.slot;
}

/* The link for this path, or the free place for it, or NULL. */
static struct frame_link *link_at(struct call_sites *sites, uint64_t path) {
    struct frame_link *set = &sites->links[(path >> 32) % (FRAME_LINKS / WAYS) * WAYS];
    for (struct frame_link *link = set; link < set + WAYS; link++)
        if (link->path == (uint32_t)path || !link->words)
            return link;
    return NULL;
}

/* A link is followed only while the path matches, so the frame that it points into is there. */
NO_ADDRESS_SANITIZER static uint64_t follow_links(struct call_sites *sites, uint64_t path,
                                                  struct return_chain *chain, int steps) {
    const struct frame_link *link = NULL;
    for (; chain->steps < steps && (link = link_at(sites, path)) && link->words; chain->steps++) {
        chain->words[chain->steps] = (uint16_t)link->words;
        chain->returns[chain->steps] = chain->frame[link->words];
        path = hash_mix(path, (uintptr_t)chain->returns[chain->steps]);
    }
    return path;
}

/* Likewise, each address is read only if those before it were as expected. */
NO_ADDRESS_SANITIZER static bool chain_holds(const struct return_chain *chain) {
    for (int step = 0; step < chain->steps; step++)
        if (RARELY(chain->frame[chain->words[step]] != chain->returns[step]))
            return false;
    return true;
}

/* The path takes the word as it lies on the stack, where aarch64 may have signed it. */
NO_ADDRESS_SANITIZER static uint64_t save_links(struct call_sites *sites, uint64_t path,
                                                const void *const *frame,
                                                const struct native_stack *stack, int steps) {
    for (int i = 1; i <= steps && i < stack->count && i < STACK_LOCATIONS; i++) {
        struct frame_link *link = link_at(sites, path);
        if (!link)
            memset(sites->links, 0, sizeof sites->links);
        if (!link || !lies_above(stack->locations[i], frame))
            break;
        *link = (struct frame_link){(uint32_t)path, (uint32_t)(stack->locations[i] - frame)};
        path = hash_mix(path, (uintptr_t)*stack->locations[i]);
    }
    return path;
}

static uint32_t slot_for(const struct call_sites *sites, uint64_t key) {
    uint32_t set = (uint32_t)(key >> 32) % (STACK_SLOTS / WAYS) * WAYS;
    for (uint32_t slot = set; slot < set + WAYS; slot++)
        if (sites->keys[slot] == key || !sites->keys[slot])
            return slot;
    return set + sites->calls % WAYS;
}

static void take_stack(void *argument) {
    struct stack_request *request = argument;
    struct call_sites *sites = request->sites;
    int64_t start_ns = clock_now_ns();
    struct native_stack stack;
    recent_stacks_unwind(&request->sites->recent, request->caller, request->frame, &stack);
    uint64_t key = save_links(sites, request->path, request->frame, &stack, request->steps) | 1;
    uint32_t slot = slot_for(sites, key);
    if (!write_stack(sites, request->ring, &stack, request->xla, slot, start_ns))
        return;
    sites->keys[slot] = key;
    request->slot = (uint16_t)slot;
}

/* It leaves a chain, unless the site is one of Python's or a framework's. */
NOINLINE static uint16_t find_site(struct call_sites *sites, struct ring *ring,
                                   struct return_chain *chain, uint64_t python,
                                   const struct xla_ranges *xla, int steps, bool afresh) {
    uint64_t path = hash_mix(hash_mix(python, (uintptr_t)chain->caller), (uintptr_t)chain->frame);
    uint64_t key = follow_links(sites, path, chain, steps) | 1;
    uint32_t slot = slot_for(sites, key);
    if (sites->keys[slot] != key || afresh) {
        struct stack_request request = {sites, ring,         chain->caller, xla,
                                        path,  chain->frame, steps,         STACK_SLOT_NONE};
        own_stack_run(take_stack, &request);
        return request.slot;
    }
    chain->slot = (uint16_t)slot;
    chain->key = python ? 0 : key;
    return chain->slot;
}

uint16_t call_site_frequent(struct call_sites *sites, struct ring *ring, const void *caller,
                            struct framework_site framework, int callers_above, bool afresh) {
    forget_if_unloaded(sites);
    /* A Python program's site is exact without a look at the native stack. */
    uint64_t python = python_stack_fingerprint();
    if (RARELY(framework.key))
        python = hash_mix(python, framework.key) | 1;
    const void *const *frame = FRAME_ADDRESS();
    if (RARELY(++sites->calls >= SAMPLE_EVERY)) {
        sites->calls = 0;
        afresh = true;
    }
    afresh = RARELY(afresh) && !python;
    struct return_chain *chain =
        &sites->chains[hash_mix((uintptr_t)frame, (uintptr_t)caller) % RETURN_CHAINS];
    sites->last_chain = chain;
    if (USUALLY(!python && !afresh && chain->caller == caller && chain->frame == frame &&
                chain->key && sites->keys[chain->slot] == chain->key && chain_holds(chain)))
        return chain->slot;
    chain->caller = caller;
    chain->frame = frame;
    chain->key = 0;
    chain->steps = 0;
    return find_site(sites, ring, chain, python, framework.xla, python ? 0 : callers_above, afresh);
}

bool call_site_last_known(const struct call_sites *sites, struct known_site *site) {
    static const void *const nothing = NULL;
    const struct return_chain *chain = sites->last_chain;
    if (!chain || !chain->key)
        return false;
    *site = (struct known_site){.key = chain->key, .slot = chain->slot};
    for (int step = 0; step < CUFFT_CALLERS_ABOVE; step++) {
        site->locations[step] = step < chain->steps ? chain->frame + chain->words[step] : &nothing;
        site->returns[step] = step < chain->steps ? chain->returns[step] : NULL;
    }
    return true;
}
