/* Where a call came from. Only slow calls have their whole stack taken every time. A
 * frequent call is known by its depth in the stack and its place in any Python code, or else its
 * first few return addresses; its stack is taken when that is new, and again now and then.
 *
 * Those addresses are read without unwinding. The last unwinding along the same path left a
 * link at each, which says where on the stack the next one lies. The usual call skips even
 * those: it is checked against the chain of the last one from the same place. */
#pragma once

#include "base/compiler.h"
#include "interposer/stacks/recent_stacks.h"
#include "interposer/stacks/xla.h"
#include "spool/records.h"
#include "spool/ring.h"

enum { CALL_SITE_LIBRARIES = 96, FRAME_LINKS = 2048, RETURN_CHAINS = 64, SAMPLE_EVERY = 16381 };

/* Enough to see past a thin library to the line that called it. The runtime puts a few more frames
 * between the user and the driver. */
enum { CUFFT_CALLERS_ABOVE = 3, MOST_CALLERS_ABOVE = 6 };

struct call_sites {
    uint64_t keys[STACK_SLOTS];
    struct frame_link {
        uint32_t path;
        uint32_t words; /* above the reader's own frame; 0 if it is free */
    } links[FRAME_LINKS];
    struct return_chain {
        const void *caller;
        const void *const *frame;
        uint64_t key; /* 0 if it led nowhere */
        uint16_t slot;
        uint16_t steps;
        uint16_t words[MOST_CALLERS_ABOVE];
        const void *returns[MOST_CALLERS_ABOVE];
    } chains[RETURN_CHAINS];
    const struct return_chain *last_chain;
    struct recent_stacks recent;
    uint32_t calls; /* since a stack was last taken to make sure */
    uint32_t unloads;
    uint32_t library_count; /* of those that the recorder has been told of, on this ring */
    struct {
        uintptr_t start;
        uintptr_t end;
    } libraries[CALL_SITE_LIBRARIES];
    size_t stack_bytes;
    _Alignas(8) char stack[RECORD_MAX_BYTES - sizeof(struct stack_record) - 8];
};

/* What a framework knows of a call, and its stack does not show. */
struct framework_site {
    uint64_t key; /* tells apart calls from the same place; 0 if the framework knows nothing */
    const struct xla_ranges *xla; /* whose frames lie inside the thread's Python ones, or NULL */
};

#define NO_FRAMEWORK_SITE ((struct framework_site){0})

/* Each returns the slot that holds the stack, or STACK_SLOT_NONE. */
uint16_t call_site_whole(struct call_sites *sites, struct ring *ring, const void *caller,
                         struct framework_site framework);

/* Calls are told apart by the caller and `callers_above` more. `afresh` takes the stack even if it
 * is known. */
uint16_t call_site_frequent(struct call_sites *sites, struct ring *ring, const void *caller,
                            struct framework_site framework, int callers_above, bool afresh);

/* A cuFFT call's chain, in the form that is quickest to check. */
struct known_site {
    uint64_t key;
    uint16_t slot;
    const void *const *locations[CUFFT_CALLERS_ABOVE];
    const void *returns[CUFFT_CALLERS_ABOVE];
};

/* That of the last call_site_frequent, if it left one. */
bool call_site_last_known(const struct call_sites *sites, struct known_site *site);

/* For a call with the same caller, at the same depth. */
NO_ADDRESS_SANITIZER static inline bool call_site_holds(struct call_sites *sites,
                                                        const struct known_site *site) {
    return *site->locations[0] == site->returns[0] && *site->locations[1] == site->returns[1] &&
           *site->locations[2] == site->returns[2] && sites->keys[site->slot] == site->key &&
           ++sites->calls < SAMPLE_EVERY;
}

_Static_assert(CUFFT_CALLERS_ABOVE == 3, "call_site_holds checks each");
