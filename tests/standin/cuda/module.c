/* Modules, libraries and their kernels. Any image loads, and has a function of any name.
 * Loading and unloading wait for all of the context's pending work, which is how planning and
 * destroying come to block on other streams. */
#include "tests/standin/cuda/driver.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct CUfunc_st {
    CUfunction next;
    const char *name;
    uint32_t context_id;
    CUmodule module;
    int attribute; /* one value stands for them all */
};

struct CUmod_st {
    CUfunction functions;
    uint32_t context_id;
    uint64_t *global; /* likewise */
};

enum { MOST_GLOBALS = 1 << 16, INITIAL_GLOBAL = 7 };
static uint64_t globals[MOST_GLOBALS];

bool module_is_global(CUdeviceptr address) {
    return address >= (uintptr_t)globals && address < (uintptr_t)(globals + MOST_GLOBALS);
}

static CUresult find_global(CUdeviceptr *address, size_t *bytes, CUmodule module) {
    static size_t count;
    lock();
    if (!module->global) {
        module->global = &globals[count++ % MOST_GLOBALS];
        *module->global = INITIAL_GLOBAL;
    }
    unlock();
    if (bytes)
        *bytes = sizeof *module->global;
    return GIVE(address, (uintptr_t)module->global);
}

uint64_t standin_global_of(CUmodule module) {
    return module->global ? *module->global : INITIAL_GLOBAL;
}

static void spend(int64_t duration_ns, struct driver_activity span) {
    CUcontext context = context_current();
    if (duration_ns <= 0)
        return;
    span.device = context ? (uint32_t)context->device : 0;
    span.start_ns = now_ns();
    spin_for(duration_ns);
    span.end_ns = now_ns();
    call_report(&span);
}

static void spend_in_jit(int64_t duration_ns, CUpti_ActivityJitOperationType operation) {
    spend(duration_ns,
          (struct driver_activity){.kind = CUPTI_ACTIVITY_KIND_JIT, .jit_operation = operation});
}

static void jit(void) {
    enum { CACHE_STORE_NS = 1000 };
    int64_t compile_ns = standin_get(STANDIN_JIT_COMPILE_NS);
    spend_in_jit(standin_get(STANDIN_JIT_CACHE_LOAD_NS), CUPTI_ACTIVITY_JIT_OPERATION_CACHE_LOAD);
    spend_in_jit(compile_ns, CUPTI_ACTIVITY_JIT_OPERATION_COMPILE);
    const char *disabled = compile_ns ? getenv("CUDA_CACHE_DISABLE") : "1";
    if (!disabled || strcmp(disabled, "1") != 0)
        spend_in_jit(CACHE_STORE_NS, CUPTI_ACTIVITY_JIT_OPERATION_CACHE_STORE);
}

/* A library, unlike a module, needs no context. */
static CUresult load(CUmodule *module, const void *image) {
    CUcontext context = context_current();
    if (!module || !image)
        return CUDA_ERROR_INVALID_VALUE;
    CUresult refusal = (CUresult)standin_take(STANDIN_NEXT_LOAD_STATUS);
    if (refusal)
        return refusal;
    *module = calloc(1, sizeof **module);
    if (!*module)
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (context) {
        (*module)->context_id = context->id;
        timeline_wait(&context->idle);
    }
    jit();
    spin_for(standin_get(STANDIN_LOAD_NS));
    control_add(STANDIN_LOADS, 1);
    return CUDA_SUCCESS;
}

static CUresult load_module(CUmodule *module, const void *image) {
    return context_current() ? load(module, image) : CUDA_ERROR_INVALID_CONTEXT;
}

static CUresult load_library(CUlibrary *library, const void *image) {
    CUmodule module = NULL;
    CUresult status = device_check(0) ?: load(library ? &module : NULL, image);
    return status ?: GIVE(library, (CUlibrary)module);
}

static CUresult check_file(const char *path) {
    if (!path)
        return CUDA_ERROR_INVALID_VALUE;
    return access(path, R_OK) == 0 ? CUDA_SUCCESS : CUDA_ERROR_FILE_NOT_FOUND;
}

static CUresult unload(CUmodule module) {
    CUcontext context = context_current();
    if (!module)
        return CUDA_ERROR_INVALID_HANDLE;
    if (context)
        timeline_wait(&context->idle);
    spin_for(standin_get(STANDIN_UNLOAD_NS));
    while (module->functions) {
        CUfunction function = module->functions;
        module->functions = function->next;
        free(function);
    }
    free(module);
    control_add(STANDIN_UNLOADS, 1);
    return CUDA_SUCCESS;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(left, right);
}

/* Activity records point at a kernel's name long after its module has gone. */
static const char *keep_for_ever(const char *name) {
    static void *names;
    void *node = tfind(name, &names, compare_names);
    char *copy = node ? NULL : strdup(name);
    if (copy)
        node = tsearch(copy, &names, compare_names);
    if (!node)
        abort();
    return *(const char **)node; // NOLINT(clang-analyzer-unix.Malloc): the tree owns it
}

static CUresult find_function(CUfunction *found, CUmodule module, const char *name) {
    if (!found || !module || !name)
        return CUDA_ERROR_INVALID_VALUE;
    lock();
    CUfunction function = module->functions;
    while (function && strcmp(function->name, name) != 0)
        function = function->next;
    bool first = !function;
    if (first)
        function = malloc(sizeof *function);
    if (first && function) {
        *function = (struct CUfunc_st){module->functions, keep_for_ever(name), module->context_id,
                                       module, 0};
        module->functions = function;
    }
    unlock();
    if (first)
        spend(standin_get(STANDIN_LAZY_LOAD_NS),
              (struct driver_activity){.kind = CUPTI_ACTIVITY_KIND_OVERHEAD});
    *found = function;
    return function ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult launch(CUfunction function, CUstream stream, struct driver_activity kernel) {
    if (!function || function->context_id != stream->context_id)
        return CUDA_ERROR_INVALID_HANDLE;
    kernel.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    kernel.name = function->name;
    return timeline_launch(stream, kernel);
}

#define LIBRARY_OPTIONS                                                                            \
    CUjit_option *jit_options, void **jit_values, unsigned jit_count, CUlibraryOption *options,    \
        void **values, unsigned count

/* clang-format off */
ENTRY_POINT(cuModuleLoad, (CUmodule *module, const char *path),
            check_file(path) ?: load_module(module, path))
ENTRY_POINT(cuModuleLoadData, (CUmodule *module, const void *image), load_module(module, image))
ENTRY_POINT(cuModuleLoadDataEx,
            (CUmodule *module, const void *image, unsigned count, CUjit_option *options,
             void **values),
            load_module(module, image))
ENTRY_POINT(cuModuleLoadFatBinary, (CUmodule *module, const void *image),
            load_module(module, image))
ENTRY_POINT(cuModuleUnload, (CUmodule module), unload(module))
ENTRY_POINT(cuLibraryLoadData, (CUlibrary *library, const void *image, LIBRARY_OPTIONS),
            load_library(library, image))
ENTRY_POINT(cuLibraryLoadFromFile, (CUlibrary *library, const char *path, LIBRARY_OPTIONS),
            check_file(path) ?: load_library(library, path))
ENTRY_POINT(cuLibraryUnload, (CUlibrary library), unload((CUmodule)library))
ENTRY_POINT(cuModuleGetFunction, (CUfunction *function, CUmodule module, const char *name),
            find_function(function, module, name))
ENTRY_POINT(cuModuleGetGlobal_v2,
            (CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name),
            find_global(address, bytes, module))
ENTRY_POINT(cuFuncGetModule, (CUmodule *module, CUfunction function),
            GIVE(module, function->module))
ENTRY_POINT(cuFuncGetAttribute, (int *value, CUfunction_attribute attribute, CUfunction function),
            GIVE(value, function->attribute))
ENTRY_POINT(cuFuncSetAttribute, (CUfunction function, CUfunction_attribute attribute, int value),
            GIVE(function ? &function->attribute : NULL, value))
ENTRY_POINT(cuFuncSetCacheConfig, (CUfunction function, CUfunc_cache config), CUDA_SUCCESS)
#if CUDA_VERSION >= 12040
ENTRY_POINT(cuModuleEnumerateFunctions, (CUfunction *functions, unsigned count, CUmodule module),
            GIVE(functions, module->functions))
#endif
#if CUDA_VERSION >= 12030
ENTRY_POINT(cuFuncGetName, (const char **name, CUfunction function), GIVE(name, function->name))
ENTRY_POINT(cuKernelGetName, (const char **name, CUkernel kernel), CUDA_ERROR_INVALID_HANDLE)
#endif
STREAM_ENTRY_POINTS(cuLaunchKernel,
                    (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                     unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                     CUstream handle, void **arguments, void **extra),
                    launch(function, stream,
                           (struct driver_activity){.grid = {grid_x, grid_y, grid_z},
                                                    .block = {block_x, block_y, block_z}}))
