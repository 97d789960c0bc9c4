#include "interposer/nvtx/phases_tool.h"

#include "interposer/cache/settings.h"
#include "interposer/calls/traced_thread.h"
#include "interposer/hooks/hooks.h"
#include "interposer/nvtx/phases.h"
#include "interposer/nvtx/phases_names.h"
#include "platform/libraries.h"
#include "platform/path.h"
#include "platform/variables.h"
#include "spool/session.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <string.h>
#include <xxhash.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static bool is_among(const char *text, const char *const *words, size_t count) {
    for (size_t i = 0; text && i < count; i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

/* A domain's handle is a hash of its name. NULL is the default domain. */
#define LIBRARY_DOMAIN ((nvtxDomainHandle_t)2)
#define JAX_DOMAIN ((nvtxDomainHandle_t)4)

static nvtxDomainHandle_t create_domain(const char *name) {
    /* These make no ranges while their handle is NULL. With any other handle XLA stops naming
     * operations for its own profiler, so it gets one only in JAX's plug-in, for the lines. */
    static const char *const silent[] = {NVTX_DOMAIN, "TSL", "XLA", "tensorflow-core"};
    static const char *const libraries[] = {
        "CCCL",     "CUB",      "Thrust",   "CUDA",       "cuFFT",       "cuFFTMp",   "cuBLAS",
        "cuBLASLt", "cuBLASMp", "cuDNN",    "cuDSS",      "cuFile",      "cuRAND",    "cuSOLVER",
        "cuSPARSE", "cuTENSOR", "NCCL",     "cuStateVec", "cuTensorNet", "NVSHMEM",   "NPP",
        "nvJPEG",   "nvCOMP",   "TensorRT", "DALI",       "libcudf",     "librmm",    "rmm",
        "raft",     "MPI",      "UCX",      "libkvikio",  "cudf_python", "cuSPARSELt"};
    if (name && strcmp(name, "TSL") == 0 && libraries_export("GetPjrtApi", NULL, NULL))
        return JAX_DOMAIN;
    if (!name || is_among(name, silent, COUNT(silent)))
        return NULL;
    if (is_among(name, libraries, COUNT(libraries)))
        return LIBRARY_DOMAIN;
    return (nvtxDomainHandle_t)(uintptr_t)(XXH64(name, strlen(name), 0) | 1);
}

static nvtxDomainHandle_t create_wide_domain(const wchar_t *wide) {
    char name[PHASE_NAME_BYTES];
    return create_domain(phase_name_from_wide(wide, name));
}

static nvtxStringHandle_t register_string(nvtxDomainHandle_t domain, const char *name) {
    if (domain == JAX_DOMAIN && name)
        return (nvtxStringHandle_t)xla_register(name);
    return domain == LIBRARY_DOMAIN || !name ? NULL : (nvtxStringHandle_t)phase_name_register(name);
}

static nvtxStringHandle_t register_wide_string(nvtxDomainHandle_t domain, const wchar_t *wide) {
    char name[PHASE_NAME_BYTES];
    return register_string(domain, phase_name_from_wide(wide, name));
}

static const char *name_of(const nvtxEventAttributes_t *event, char room[PHASE_NAME_BYTES]) {
    if (!event || event->size < offsetof(nvtxEventAttributes_t, message) + sizeof event->message)
        return "";
    if (event->messageType == NVTX_MESSAGE_TYPE_ASCII && event->message.ascii)
        return event->message.ascii;
    if (event->messageType == NVTX_MESSAGE_TYPE_UNICODE)
        return phase_name_from_wide(event->message.unicode, room);
    if (event->messageType == NVTX_MESSAGE_TYPE_REGISTERED)
        return phase_name_registered(event->message.registered);
    return "";
}

#define MESSAGE(type, member, text)                                                                \
    (&(nvtxEventAttributes_t){.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,                               \
                              .messageType = NVTX_MESSAGE_TYPE_##type,                             \
                              .message.member = (text)})

/* The threads that only compile push ranges with no payload, and need no state. */
static void push_in_jax(const nvtxEventAttributes_t *event) {
    /* From nvToolsExtPayload.h, which older toolkits lack. */
    struct payload {
        uint64_t schema;
        size_t bytes;
        const void *start;
    };
    bool has_payload = event && event->size >= sizeof *event &&
                       (uint32_t)event->payloadType == 0xdfbd0009U && event->payload.ullValue;
    struct traced_thread *thread = has_payload ? traced_thread() : this_traced_thread;
    if (!thread)
        return;
    struct payload payload = has_payload
                                 ? *(const struct payload *)(uintptr_t)event->payload.ullValue
                                 : (struct payload){0};
    xla_push(&thread->xla, has_payload ? event->message.registered : NULL, payload.start,
             payload.start ? payload.bytes : 0);
}

/* Pushes and pops answer as they do with no tool. */
static int push_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    char room[PHASE_NAME_BYTES];
    if (domain == JAX_DOMAIN)
        push_in_jax(event);
    else if (domain != LIBRARY_DOMAIN)
        phases_push(domain, name_of(event, room));
    return NVTX_NO_PUSH_POP_TRACKING;
}

static int push(const nvtxEventAttributes_t *event) {
    return push_in(NULL, event);
}

static int push_text(const char *name) {
    return push(MESSAGE(ASCII, ascii, name));
}

static int push_wide(const wchar_t *name) {
    return push(MESSAGE(UNICODE, unicode, name));
}

static int pop_in(nvtxDomainHandle_t domain) {
    if (domain == JAX_DOMAIN && this_traced_thread)
        xla_pop(&this_traced_thread->xla);
    else if (domain != LIBRARY_DOMAIN)
        phases_pop(domain);
    return NVTX_NO_PUSH_POP_TRACKING;
}

static int pop(void) {
    return pop_in(NULL);
}

static nvtxRangeId_t start_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    char room[PHASE_NAME_BYTES];
    return domain == LIBRARY_DOMAIN || domain == JAX_DOMAIN ? 0
                                                            : phases_start(name_of(event, room));
}

static nvtxRangeId_t start(const nvtxEventAttributes_t *event) {
    return start_in(NULL, event);
}

static nvtxRangeId_t start_text(const char *name) {
    return start(MESSAGE(ASCII, ascii, name));
}

static nvtxRangeId_t start_wide(const wchar_t *name) {
    return start(MESSAGE(UNICODE, unicode, name));
}

static void end_in(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
    (void)domain;
    phases_end(id);
}

/* The conditional makes a changed signature a compile error. */
#define HANDLER(module, name, function)                                                            \
    {                                                                                              \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##name,                                      \
            (NvtxFunctionPointer)(1 ? (function) : (nvtx##name##_impl_fntype)NULL)                 \
    }

static const struct handler {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} handlers[] = {
    HANDLER(CORE, RangePushEx, push),
    HANDLER(CORE, RangePushA, push_text),
    HANDLER(CORE, RangePushW, push_wide),
    HANDLER(CORE, RangePop, pop),
    HANDLER(CORE, RangeStartEx, start),
    HANDLER(CORE, RangeStartA, start_text),
    HANDLER(CORE, RangeStartW, start_wide),
    HANDLER(CORE, RangeEnd, phases_end),
    HANDLER(CORE2, DomainRangePushEx, push_in),
    HANDLER(CORE2, DomainRangePop, pop_in),
    HANDLER(CORE2, DomainRangeStartEx, start_in),
    HANDLER(CORE2, DomainRangeEnd, end_in),
    HANDLER(CORE2, DomainCreateA, create_domain),
    HANDLER(CORE2, DomainCreateW, create_wide_domain),
    HANDLER(CORE2, DomainRegisterStringA, register_string),
    HANDLER(CORE2, DomainRegisterStringW, register_wide_string),
};

bool phases_tool_holds_slot(void) {
    const char *tool = variable_get(NVTX_TOOL_VARIABLE);
    return tool && strcmp(path_name(tool), NVTX_TOOL_NAME) == 0;
}

/* The cache alone writes no trace for phases to go to. */
static bool is_turned_off(void) {
    return cache_settings.mode == CACHE_ALONE || session_switch("FFTSCOPE_NO_PHASES");
}

bool phases_tool_has_rival(void) {
    return variable_get(NVTX_TOOL_VARIABLE) && !phases_tool_holds_slot();
}

void phases_tool_offer(void) {
    if (!is_turned_off() && !variable_get(NVTX_TOOL_VARIABLE))
        variable_set(NVTX_TOOL_VARIABLE, NVTX_TOOL_NAME);
    else if (is_turned_off() && phases_tool_holds_slot())
        variable_unset(NVTX_TOOL_VARIABLE);
}

EXPORTED int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_exports);

/* NVTX turns to a tool that is linked into the program only if the variable names none. */
static bool find_linked_tool(const struct library *library, void *tool) {
    const NvtxInitializeInjectionNvtxFunc_t *offered =
        library_export(library, "InitializeInjectionNvtx2_fnptr");
    if (!offered || !*offered)
        return false;
    /* The loader may have bound the tool's name for its own function to ours. */
    *(void **)tool = *offered == InitializeInjectionNvtx2
                         ? library_export(library, "InitializeInjectionNvtx2")
                         : (void *)*offered;
    return true;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_exports) {
    void *other = NULL;
    bool is_ours = phases_tool_holds_slot();
    if (!libraries_each(find_linked_tool, (void *)&other) && !is_ours)
        other = libraries_export("InitializeInjectionNvtx2", NULL, NULL);
    if (other)
        return ((NvtxInitializeInjectionNvtxFunc_t)other)(get_exports);
    const NvtxExportTableCallbacks *exports = get_exports(NVTX_ETID_CALLBACKS);
    if (!is_ours || !exports || is_turned_off())
        return 0;
    for (const struct handler *handler = handlers; handler < handlers + COUNT(handlers);
         handler++) {
        NvtxFunctionTable table = NULL;
        unsigned size = 0;
        if (exports->GetModuleFunctionTable(handler->module, &table, &size) && handler->id < size &&
            table[handler->id])
            *table[handler->id] = handler->function;
    }
    return 1;
}
