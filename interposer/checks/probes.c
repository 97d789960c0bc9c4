#include "interposer/checks/probes.h"

#include "cupti/own_copies.h"
#include "interposer/calls/captures.h"
#include "platform/clock.h"
#include "platform/libraries.h"

#include <cuda.h>
#include <string.h>

#define STREAM_PATIENCE_NS (500 * MILLISECOND)
#define SPINNING_NS MILLISECOND

static struct probes {
    struct driver base;
    struct library library;
    CUresult (*cuPointerGetAttributes)(unsigned count, CUpointer_attribute *attributes,
                                       void **values, CUdeviceptr pointer);
    CUresult (*cuMemGetInfo_v2)(size_t *free_bytes, size_t *total_bytes);
    CUresult (*cuThreadExchangeStreamCaptureMode)(CUstreamCaptureMode *mode);
    CUresult (*cuStreamQuery)(CUstream stream);
    CUresult (*cuMemcpyAsync)(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream);
} driver;
static atomic_bool is_bound;

void probes_bind(const struct driver *bound) {
    driver.base = *bound;
#define BIND(name) (driver.name = library_export(&driver.library, #name))
    is_bound = library_containing((const void *)bound->cuInit, &driver.library) &&
               BIND(cuPointerGetAttributes) && BIND(cuMemGetInfo_v2) && BIND(cuStreamQuery) &&
               BIND(cuThreadExchangeStreamCaptureMode) && BIND(cuMemcpyAsync);
}

/* With HMM or ATS, a GPU can use any of the host's memory. */
static bool may_reach_any_memory(void) {
    int device = 0;
    int reaches = 1;
    if (driver.base.cuCtxGetDevice(&device) == CUDA_SUCCESS)
        driver.base.cuDeviceGetAttribute(&reaches, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
                                         device);
    return reaches;
}

enum pointer_kind probe_pointer(uint64_t address) {
    unsigned type = 0;
    if (!is_bound || !address ||
        driver.cuPointerGetAttributes(1, &(CUpointer_attribute){CU_POINTER_ATTRIBUTE_MEMORY_TYPE},
                                      &(void *){&type}, address) != CUDA_SUCCESS)
        return POINTER_UNASKED;
    return type ? POINTER_CUDA : may_reach_any_memory() ? POINTER_REACHABLE_HOST : POINTER_HOST;
}

/* An error that has spoiled the context comes back from every call, and is not used up. */
void probe_failure(struct end_record *end) {
    size_t free_bytes = 0;
    if (is_bound && !captures_open)
        end->hash = (uint64_t)driver.cuMemGetInfo_v2(&free_bytes, &(size_t){0});
    end->bytes = free_bytes;
}

/* Only the symbol of the function tells. */
uint64_t probe_default_stream(unsigned api, const void *function) {
    static const void *_Atomic known[API_COUNT][2];
    if (function == known[api][0] || function == known[api][1])
        return function == known[api][0] ? STREAM_LEGACY : STREAM_PER_THREAD;
    for (const struct hook *hook = driver_hooks; is_bound && hook->symbol; hook++)
        if (hook->api == api && library_export(&driver.library, hook->symbol) == function) {
            bool is_per_thread = strstr(hook->symbol, "_pt") != NULL;
            known[api][is_per_thread] = function;
            return is_per_thread ? STREAM_PER_THREAD : STREAM_LEGACY;
        }
    return 0;
}

static bool await_idle(CUstream stream) {
    for (int64_t start_ns = clock_now_ns(); !captures_open;) {
        CUresult status = driver.cuStreamQuery(stream);
        int64_t waited_ns = clock_now_ns() - start_ns;
        if (status != CUDA_ERROR_NOT_READY || waited_ns > STREAM_PATIENCE_NS)
            return status == CUDA_SUCCESS;
        if (waited_ns > SPINNING_NS)
            clock_sleep(waited_ns / 8);
    }
    return false;
}

/* A copy to pageable memory has ended when it returns. */
static bool copy_to_host(CUstream stream, void *to, uint64_t from, size_t bytes) {
    uint32_t ticket = own_copies_begin();
    CUresult status = driver.cuMemcpyAsync((uintptr_t)to, from, bytes, stream);
    own_copies_end(ticket);
    return status == CUDA_SUCCESS;
}

bool probe_read(uint64_t stream, void *to, uint64_t from, size_t bytes) {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    if (probe_pointer(from) != POINTER_CUDA || probe_pointer(from + bytes - 1) != POINTER_CUDA ||
        driver.cuThreadExchangeStreamCaptureMode(&mode) != CUDA_SUCCESS)
        return false;
    bool is_read = await_idle((CUstream)(uintptr_t)stream) &&
                   copy_to_host((CUstream)(uintptr_t)stream, to, from, bytes) &&
                   await_idle((CUstream)(uintptr_t)stream);
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    return is_read;
}
