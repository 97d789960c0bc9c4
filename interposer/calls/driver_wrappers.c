/* Turns driver_api.def into wrappers, all of which lead to driver_call(). */
#include "interposer/cache/in_cufft.h"
#include "interposer/calls/captures.h"
#include "interposer/calls/driver_call.h"
#include "interposer/calls/traced_thread.h"

/* The symbols that a function is exported under. */
#define PLAIN(SYMBOL, name) SYMBOL(name, name)
#define V2(SYMBOL, name) SYMBOL(name, name##_v2)
#define PLAIN_V2(SYMBOL, name) PLAIN(SYMBOL, name) V2(SYMBOL, name)
#define PTSZ(SYMBOL, name) PLAIN(SYMBOL, name) SYMBOL(name, name##_ptsz)
#define PTDS(SYMBOL, name) PLAIN(SYMBOL, name) SYMBOL(name, name##_ptds)
#define V2_PTSZ(SYMBOL, name) V2(SYMBOL, name) SYMBOL(name, name##_v2_ptsz)
#define PLAIN_V2_PTSZ(SYMBOL, name) PTSZ(SYMBOL, name) V2_PTSZ(SYMBOL, name)
#define V2_PTDS(SYMBOL, name) V2(SYMBOL, name) SYMBOL(name, name##_v2_ptds)
#define V2_V3_V4(SYMBOL, name) V2(SYMBOL, name) SYMBOL(name, name##_v3) SYMBOL(name, name##_v4)
#define CUPTI(SYMBOL, name) SYMBOL##_IN_ANY_VERSION(name, name)

#define CALL(entry) driver_call(entry, WORD_ARRAY)

#define LINKED(name, symbol)                                                                       \
    EXPORT_AS(linked_##symbol, #symbol, "FFTSCOPE_UNVERSIONED")                                    \
    EXPORTED int linked_##symbol WORD_PARAMETERS {                                                 \
        return CALL(ENTRY(name, UNVERSIONED, #symbol));                                            \
    }

/* CUPTI 11 has a symbol version for each release. A symbol with no version matches them all. */
#define LINKED_IN_ANY_VERSION(name, symbol)                                                        \
    EXPORTED int symbol WORD_PARAMETERS {                                                          \
        return CALL(ENTRY(name, UNVERSIONED, #symbol));                                            \
    }

/* A launch that cuFFT makes is part of a call that has been seen already, so it goes straight on,
 * unless it is to be timed or may be captured. */
static inline bool is_plain_cufft_launch(void) {
    const struct traced_thread *thread = this_traced_thread;
    return USUALLY(thread && thread->in_cufft) ? !thread->light.is_timing && !captures_open
                                               : cache_thread_in_cufft;
}

#define LOOKED_UP(route, version, name, only_launches)                                             \
    static int looked_up_##route##_##name WORD_PARAMETERS {                                        \
        if ((only_launches) && is_plain_cufft_launch())                                            \
            return (                                                                               \
                (int(*)                                                                            \
                     WORD_PARAMETERS)route_functions[API_##name][ROUTE_##route - ROUTE_LOOKUP_0])  \
                WORD_ARGUMENTS;                                                                    \
        return CALL(ENTRY(name, route, NULL));                                                     \
    }

#define DRIVER(name, role, form, SYMBOLS)                                                          \
    WHERE_PRELOADED(SYMBOLS(LINKED, name))                                                         \
    LOOKUP_ROUTES(LOOKED_UP, name,                                                                 \
                  ROLE_##role == ROLE_UNRECORDED && FORM_##form == FORM_LAUNCH &&                  \
                      API_##name != API_cuMemcpyHtoD)
#include "cuda/driver_api.def"
#undef DRIVER

#define LOOKUP_WRAPPER(route, version, name) (wrapper) looked_up_##route##_##name,
#define HOOK(name, symbol) {#symbol, API_##name, {LOOKUP_ROUTES(LOOKUP_WRAPPER, name)}},
#define HOOK_IN_ANY_VERSION HOOK
#define DRIVER(name, role, form, SYMBOLS) SYMBOLS(HOOK, name)

const struct hook driver_hooks[] = {
#include "cuda/driver_api.def"
    {0}};
