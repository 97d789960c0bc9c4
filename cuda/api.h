/* Everything that takes time on the host has a number: the functions of cufft_api.def and
 * driver_api.def, and the spans that CUPTI and fftscope report. */
#pragma once

#include "cuda/shape.h"

/* schema/tables.sql describes the roles, under event_kind. */
enum role {
    ROLE_CREATE,
    ROLE_PLAN,
    ROLE_EXEC,
    ROLE_DESTROY,
    ROLE_SETTING,
    ROLE_QUERY,
    ROLE_INIT,
    ROLE_LOAD,
    ROLE_UNLOAD,
    ROLE_ALLOC,
    ROLE_FREE,
    ROLE_MAP,
    ROLE_SYNC,
    ROLE_EVENT,
    ROLE_ORDER,
    ROLE_CONTEXT,
    ROLE_JIT,
    ROLE_LAZY_LOAD,
    ROLE_MIGRATION,
    ROLE_TOOL,
    ROLE_UNRECORDED,
};

/* A driver function's leading arguments. */
enum driver_form {
    FORM_NONE,
    FORM_START,         /* cuInit */
    FORM_LOOKUP,        /* (name, *function, CUDA version) */
    FORM_IMAGE,         /* (*module, image) */
    FORM_FILE,          /* (*module, path) */
    FORM_BYTES,         /* (*address, bytes) */
    FORM_PITCH,         /* (*address, *pitch, width, height) */
    FORM_OBJECT,        /* (module, address or event) */
    FORM_RANGE,         /* (address, bytes) */
    FORM_STREAM,        /* (stream) */
    FORM_OBJECT_STREAM, /* (event, stream) */
    FORM_STREAM_OBJECT, /* (stream, event) */
    FORM_HOST_WAIT,     /* (stream), which then waits for something that is not GPU work */
    FORM_POLL,          /* (stream or event); it counts as a wait once it finds the work done */
    FORM_LAUNCH,        /* it puts work on the GPU */
    FORM_END_CONTEXT,
    FORM_PROFILER,
    FORM_CAPTURE_RANGE,
};

#define SPANS(SPAN)                                                                                \
    SPAN(JIT_COMPILE, JIT, "compile")                                                              \
    SPAN(JIT_CACHE_LOAD, JIT, "cache load")                                                        \
    SPAN(JIT_CACHE_STORE, JIT, "cache store")                                                      \
    SPAN(LAZY_FUNCTION, LAZY_LOAD, "function load")                                                \
    SPAN(LAZY_MODULE, LAZY_LOAD, "module load")                                                    \
    SPAN(PAGE_FAULTS, MIGRATION, "GPU page faults")                                                \
    SPAN(TOOL_START, TOOL, "fftscope start")                                                       \
    SPAN(TOOL_STACK, TOOL, "fftscope stack")                                                       \
    SPAN(TOOL_DATA, TOOL, "fftscope data check")                                                   \
    SPAN(CACHE_TIMING, TOOL, "fftscope cache timing")                                              \
    SPAN(CUPTI_START, TOOL, "CUPTI start")                                                         \
    SPAN(CUPTI_BUFFER, TOOL, "CUPTI buffer")                                                       \
    SPAN(CUPTI_SET_UP, TOOL, "CUPTI set-up")

enum api {
#define CUFFT(name, ...) API_##name,
#define CUFFT_NEWER CUFFT
#define CUFFT_OPAQUE CUFFT
#include "cuda/cufft_api.def"
#define DRIVER CUFFT
#include "cuda/driver_api.def"
#undef DRIVER
#undef CUFFT_OPAQUE
#undef CUFFT_NEWER
#undef CUFFT
#define SPAN(id, role, name) SPAN_##id,
    SPANS(SPAN)
#undef SPAN
        API_COUNT
};

struct api_entry {
    const char *name;
    enum role role;
    enum driver_form form;
};

extern const struct api_entry api_entries[API_COUNT];

const char *role_name(enum role role);

static inline bool role_is_cufft(enum role role) {
    return role <= ROLE_QUERY;
}

static inline bool role_is_frequent_cufft(enum role role) {
    return role == ROLE_EXEC || role == ROLE_SETTING || role == ROLE_QUERY;
}

static inline bool role_is_planning(enum role role) {
    return role == ROLE_CREATE || role == ROLE_PLAN;
}

/* An execution that is not on the descriptors of several GPUs. */
static inline bool api_runs_on_pointers(enum api api) {
    return api >= API_cufftExecC2C && api <= API_cufftXtExec;
}

/* Whether such an execution is of the shape's type. cufftXtExec is of any. */
bool api_fits_shape(enum api api, const struct shape *shape);

static inline bool api_asks_for_callback(enum api api) {
    return api == API_cuLaunchHostFunc || api == API_cuStreamAddCallback;
}

/* One of the steps in which the driver's virtual memory management allocates and frees. */
static inline bool api_manages_virtual_memory(enum api api) {
    return api >= API_cuMemCreate && api <= API_cuMemRelease;
}

/* A setting after which a plan's pointers no longer say what it touches. */
bool api_hides_buffers(enum api api);

static inline bool api_is_span(unsigned api) {
    return api >= SPAN_JIT_COMPILE && api < API_COUNT;
}
