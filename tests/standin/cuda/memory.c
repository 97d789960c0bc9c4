/* Device memory is only counted, and its addresses are made up. Pinned memory is real. Copies and
 * memsets take their time on a stream and move nothing, but to and from a module's global,
 * and under SPOILS_DATA from pinned memory. */
#include "tests/standin/cuda/driver.h"

#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT_BYTES = 512 };

struct allocation {
    uint64_t address;
    size_t bytes;
    CUcontext context; /* NULL for pinned memory */
    uint32_t context_id;
};

static void *allocations;

/* Ranges that overlap are equal, so a search finds the allocation around an address. */
static int compare(const void *left, const void *right) {
    const struct allocation *a = left;
    const struct allocation *b = right;
    return (a->address >= b->address + b->bytes) - (a->address + a->bytes <= b->address);
}

static struct allocation *find(uint64_t address) {
    void *node = tfind(&(struct allocation){.address = address, .bytes = 1}, &allocations, compare);
    return node ? *(struct allocation **)node : NULL;
}

static bool remember(struct allocation allocation) {
    struct allocation *kept = malloc(sizeof *kept);
    if (!kept)
        return false;
    *kept = allocation;
    if (!tsearch(kept, &allocations, compare))
        abort();
    return true; // NOLINT(clang-analyzer-unix.Malloc): the tree owns it
}

static size_t free_bytes_on(CUdevice device) {
    size_t total_bytes = (size_t)standin_get(STANDIN_MEMORY_BYTES);
    size_t used_bytes = context_bytes_on(device);
    return total_bytes > used_bytes ? total_bytes - used_bytes : 0;
}

static CUresult allocate(CUdeviceptr *address, size_t bytes) {
    static uint64_t next_address = 0x200000000000; /* where Linux maps nothing unasked */
    CUcontext context = context_current();
    if (!context || !address || !bytes)
        return context ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_CONTEXT;
    lock();
    bool fits = bytes <= free_bytes_on(context->device) &&
                remember((struct allocation){next_address, bytes, context, context->id});
    if (fits) {
        *address = next_address;
        next_address += (bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
        context->allocated_bytes += bytes;
    }
    unlock();
    control_add(STANDIN_ALLOCATIONS, fits);
    return fits ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult allocate_pinned(void **address, size_t bytes) {
    if (!address || !bytes)
        return CUDA_ERROR_INVALID_VALUE;
    *address = malloc(bytes);
    lock();
    bool kept =
        *address && remember((struct allocation){.address = (uintptr_t)*address, .bytes = bytes});
    unlock();
    if (!kept)
        free(*address);
    return kept ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

/* Like the real one, it first waits for the work that might use the memory. */
static CUresult release(uint64_t address, bool pinned) {
    CUcontext context = context_current();
    if (context)
        timeline_wait(&context->idle);
    lock();
    struct allocation *found = find(address);
    bool valid = found && found->address == address && pinned == !found->context;
    if (valid) {
        if (found->context && found->context->id == found->context_id)
            found->context->allocated_bytes -= found->bytes;
        tdelete(found, &allocations, compare);
        free(found);
    }
    unlock();
    return valid || !address ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult release_pinned(void *address) {
    CUresult status = release((uintptr_t)address, true);
    if (status == CUDA_SUCCESS)
        free(address);
    return status;
}

/* A pool of one block, which is given out again whatever size is asked for. */
static _Atomic CUdeviceptr pooled;

static CUresult allocate_from_pool(CUdeviceptr *address, size_t bytes) {
    CUdeviceptr block = atomic_exchange(&pooled, 0);
    return block ? GIVE(address, block) : allocate(address, bytes);
}

static CUresult free_to_pool(CUdeviceptr address) {
    pooled = address;
    return CUDA_SUCCESS;
}

static CUresult describe(size_t *free_bytes, size_t *total_bytes) {
    CUcontext context = context_current();
    if (!context)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (standin_get(STANDIN_CONTEXT_STATUS))
        return (CUresult)standin_get(STANDIN_CONTEXT_STATUS);
    lock();
    CUresult status = GIVE(free_bytes, free_bytes_on(context->device));
    unlock();
    return status ?: GIVE(total_bytes, (size_t)standin_get(STANDIN_MEMORY_BYTES));
}

#define ON_DEVICE CUPTI_ACTIVITY_MEMORY_KIND_DEVICE

static CUpti_ActivityMemoryKind kind_at(uint64_t address) {
    CUpti_ActivityMemoryKind kind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    lock();
    const struct allocation *found = find(address);
    if (found)
        kind = found->context ? ON_DEVICE : CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    unlock();
    return kind;
}

/* The type of memory is the only attribute. */
static CUresult describe_pointer(const CUpointer_attribute *attributes, unsigned *type,
                                 uint64_t address) {
    CUpti_ActivityMemoryKind kind = kind_at(address);
    if (attributes[0] != CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        return CUDA_ERROR_INVALID_VALUE;
    return GIVE(type, kind == ON_DEVICE                           ? CU_MEMORYTYPE_DEVICE
                      : kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED ? CU_MEMORYTYPE_HOST
                                                                  : 0);
}

static CUresult copy(CUstream stream, CUpti_ActivityMemoryKind to, CUpti_ActivityMemoryKind from,
                     size_t bytes) {
    return timeline_launch(
        stream, (struct driver_activity){
                    .kind = CUPTI_ACTIVITY_KIND_MEMCPY, .bytes = bytes, .from = from, .to = to});
}

static CUresult copy_any(CUstream stream, CUdeviceptr to, CUdeviceptr from, size_t bytes) {
    if (standin_get(STANDIN_SPOILS_DATA) && kind_at(from) == CUPTI_ACTIVITY_MEMORY_KIND_PINNED &&
        kind_at(to) != ON_DEVICE)
        memmove((void *)to, (const void *)from, bytes);
    return copy(stream, kind_at(to), kind_at(from), bytes);
}

static CUresult copy_global(CUdeviceptr global, void *to, const void *from, size_t bytes) {
    if (!module_is_global(global) || bytes > sizeof(uint64_t))
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(to, from, bytes);
    return CUDA_SUCCESS;
}

static CUresult fill(CUstream stream, size_t bytes) {
    return timeline_launch(
        stream, (struct driver_activity){.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes});
}

/* clang-format off */
ENTRY_POINT(cuMemAlloc_v2, (CUdeviceptr *address, size_t bytes), allocate(address, bytes))
ENTRY_POINT(cuMemFree_v2, (CUdeviceptr address), release(address, false))
ENTRY_POINT(cuMemAllocHost_v2, (void **address, size_t bytes), allocate_pinned(address, bytes))
ENTRY_POINT(cuMemFreeHost, (void *address), release_pinned(address))
ENTRY_POINT(cuMemMap, (CUdeviceptr address, size_t bytes, size_t offset,
                       CUmemGenericAllocationHandle handle, unsigned long long flags),
            handle ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE)
ENTRY_POINT(cuMemUnmap, (CUdeviceptr address, size_t bytes), CUDA_SUCCESS)
ENTRY_POINT(cuMemGetInfo_v2, (size_t *free_bytes, size_t *total_bytes),
            describe(free_bytes, total_bytes))
ENTRY_POINT(cuPointerGetAttributes,
            (unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address),
            describe_pointer(attributes, values[0], address))
ENTRY_POINT(cuMemcpyHtoD_v2, (CUdeviceptr to, const void *from, size_t bytes),
            copy_global(to, (void *)to, from, bytes))
ENTRY_POINT(cuMemcpyDtoH_v2, (void *to, CUdeviceptr from, size_t bytes),
            copy_global(from, to, (const void *)from, bytes))
STREAM_ENTRY_POINTS(cuMemAllocAsync, (CUdeviceptr *address, size_t bytes, CUstream handle),
                    allocate_from_pool(address, bytes))
STREAM_ENTRY_POINTS(cuMemFreeAsync, (CUdeviceptr address, CUstream handle),
                    free_to_pool(address))
STREAM_ENTRY_POINTS(cuMemcpyAsync,
                    (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream handle),
                    copy_any(stream, to, from, bytes))
STREAM_ENTRY_POINTS(cuMemcpyHtoDAsync_v2,
                    (CUdeviceptr to, const void *from, size_t bytes, CUstream handle),
                    copy(stream, ON_DEVICE, kind_at((uintptr_t)from), bytes))
STREAM_ENTRY_POINTS(cuMemcpyDtoHAsync_v2,
                    (void *to, CUdeviceptr from, size_t bytes, CUstream handle),
                    copy(stream, kind_at((uintptr_t)to), ON_DEVICE, bytes))
STREAM_ENTRY_POINTS(cuMemcpyDtoDAsync_v2,
                    (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream handle),
                    copy(stream, ON_DEVICE, ON_DEVICE, bytes))
STREAM_ENTRY_POINTS(cuMemsetD8Async,
                    (CUdeviceptr to, unsigned char value, size_t bytes, CUstream handle),
                    fill(stream, bytes))
STREAM_ENTRY_POINTS(cuMemsetD16Async,
                    (CUdeviceptr to, unsigned short value, size_t count, CUstream handle),
                    fill(stream, 2 * count))
