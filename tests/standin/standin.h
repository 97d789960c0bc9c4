/* Stand-ins for NVIDIA's libraries, so that the real libfftscope.so can be tested with no GPU.
 * They compute nothing, and never touch the memory that a device pointer names.
 *
 * A control starts from the environment variable STANDIN_<NAME>, or its default. A program that
 * links libcuda.so.1 can change it with standin_set(STANDIN_<NAME>, value). Controls belong to the
 * process; a NEXT_ control goes back to 0 when it has acted.
 *
 * Variables that are not controls:
 *   CUDA_INJECTION64_PATH       cuInit loads it and calls its InitializeInjection
 *   CUDA_CACHE_DISABLE          if 1, no cache store follows a compile
 *   STANDIN_CUFFT_VERSION       what cufftGetVersion says
 *   STANDIN_NVML_STATUS         what nvmlInit returns
 *   STANDIN_NVML_PID_FILE       cuInit adds its pid to this file, and NVML lists those pids
 *   STANDIN_NVML_LOG            each reading of a GPU's temperature adds its ordinal to this file
 *   STANDIN_NVML_COMPUTE_PIDS   more compute processes, on every GPU: "41,42", named "rival"
 *   STANDIN_NVML_GRAPHICS_PIDS  graphics processes, likewise
 *   STANDIN_NVML_THROTTLE       the mask of throttle reasons; any halves the SM clock
 *   STANDIN_NVML_DISPLAY        if 1, a display is attached and active
 *   STANDIN_NVTX_LOG            the file that libstandin_nvtx.so appends to (see nvtx.c) */
#pragma once

#include <stdint.h>

/* Those in jetpack5/ play a Jetson Orin NX with CUDA 11.4. */
#ifndef STANDIN_JETPACK_5
#define STANDIN_JETPACK_5 0
#endif

/* clang-format off */
#define STANDIN_CONTROLS(X) \
    X(KERNEL_NS, 100)         /* how long a kernel runs; by default a queue never builds up */ \
    X(COPY_NS, 100)           /* how long a copy or memset runs */ \
    X(HOST_FUNCTION_NS, 1000) /* how long a host function holds up its stream */ \
    X(LAUNCH_GAP_NS, 5000)    /* from a launch to the earliest start of its work */ \
    X(NEXT_STALL_NS, 0)       /* the next work starts this much later than it could */ \
    X(NEXT_LAUNCH_NS, 0)      /* the next launch call spends this long on the host first */ \
    X(NEXT_RETURN_NS, 0)      /* the next launch call goes on this long once its work is queued */ \
    X(SYNCHRONISE_NS, 0)      /* how long a context's synchronise takes before it begins */ \
    X(LOAD_NS, 0)             /* how long a module load takes, once pending work has ended */ \
    X(UNLOAD_NS, 0)           /* how long an unload takes, likewise */ \
    X(JIT_COMPILE_NS, 0)      /* if not 0, each load also compiles, for this long */ \
    X(JIT_CACHE_LOAD_NS, 0)   /* if not 0, each load also reads the JIT cache, for this long */ \
    X(LAZY_LOAD_NS, 1000)     /* if not 0, a function's first lookup loads it, for this long */ \
    X(MEMORY_BYTES, 16LL << 30) /* each device's memory */ \
    X(INIT_STATUS, 0)         /* what cuInit returns; cuFFT then fails as it does with no GPU */ \
    X(PLAN_NS, 0)             /* how long planning takes, besides its loads */ \
    X(NEXT_PLAN_NS, 0)        /* the next planning call takes this much longer */ \
    X(FAILURE_LOCKS, 0)       /* if 1, a handle whose planning has failed cannot be planned */ \
    X(WRITES_OUTPUT, 0)       /* if 1, an execution writes a digest: see cufft/plan.c */ \
    X(REACHES_HOST, 1)        /* whether the GPU can use any host memory, as with HMM */ \
    X(SPOILS_DATA, 0)         /* if 1, a C2R changes its input, and 1e30 first in one gives Inf */ \
    X(CONTEXT_STATUS, 0)      /* cuMemGetInfo fails with this CUresult, as after a kernel's fault */ \
    X(TABLE_BYTES, 0)         /* planning allocates and frees this between a load and its set-up */ \
    X(MODULE_STATE, 0)        /* how planning sets its first module up: see the enum below */ \
    X(NEXT_PLAN_STATUS, 0)    /* the next planning call fails with this cufftResult */ \
    X(NEXT_PLAN_HANGS, 0)     /* if 1, the next planning call never returns */ \
    X(NEXT_EXEC_STATUS, 0)    /* the next execution fails with this cufftResult */ \
    X(NEXT_LOAD_STATUS, 0)    /* the next module load fails with this CUresult */ \
    X(NEXT_SYNC_STATUS, 0)    /* a context's next synchronise fails with this CUresult */ \
    X(CUPTI_STATUS, 0)        /* subscribing and enabling activity fail with this CUptiResult */ \
    X(CUPTI_VERSION, 0)       /* what cuptiGetVersion says, if not that of the headers */ \
    X(DRIVER_CUDA, 0)         /* what cuDriverGetVersion says, if not the usual */ \
    X(SUBSCRIBERS, 3)         /* the most that cuptiSubscribe_v2 accepts at once */ \
    X(NEXT_CUPTI_DROPS, 0)    /* CUPTI drops, and counts, this many of its next records */ \
    X(LOADS, 0)               /* to read: the modules and libraries loaded so far */ \
    X(UNLOADS, 0)             /* to read: those unloaded */ \
    X(ALLOCATIONS, 0)         /* to read: the blocks of device memory allocated so far */ \
    X(DESTROYED_STREAM, 0)    /* to read: the last stream destroyed, until its handle is reused */ \
    X(KERNELS, 0)             /* to read: the kernels that were queued to run */

enum standin_control {
#define X(name, initial) STANDIN_##name,
    STANDIN_CONTROLS(X)
#undef X
    STANDIN_CONTROL_COUNT
};
/* clang-format on */

/* What the global `lut_sp` and the kernel's attributes are set to. An execution's digest has both.
 */
enum standin_module_state {
    STANDIN_NO_STATE,
    STANDIN_SAME_STATE, /* alike for every plan, as in the real cuFFT */
    STANDIN_GLOBAL_BY_BATCH,
    STANDIN_ATTRIBUTE_BY_BATCH,
    STANDIN_ODD_BATCHES_ONLY, /* the others set nothing */
    STANDIN_EVEN_BATCHES_ONLY,
    STANDIN_UNSEEN_WRITE, /* the global by batch, through a function that is not watched */
};

void standin_set(enum standin_control control, int64_t value);
int64_t standin_get(enum standin_control control);

/* Reads a control and sets it to 0, as one step. */
int64_t standin_take(enum standin_control control);

/* The value of a module's global. */
struct CUmod_st;
uint64_t standin_global_of(struct CUmod_st *module);

/* The two functions that libcufft exports and no header declares. These signatures are made up, to
 * fill every integer register and some stack. Each returns CUFFT_INVALID_VALUE unless it is given
 * STANDIN_PROBE_ARGUMENTS; the second then plans a C2C transform of length 64. */
struct standin_probe {
    int64_t on_stack[7];
};
#define STANDIN_PROBE_PARAMETERS                                                                   \
    int64_t a, int64_t b, int64_t c, int64_t d, int64_t e, int64_t f, int64_t g, int64_t h,        \
        struct standin_probe probe
#define STANDIN_PROBE_ARGUMENTS                                                                    \
    1, 2, 3, 4, 5, 6, 7, 8, ((struct standin_probe){{9, 10, 11, 12, 13, 14, 15}})
int cufftDebug(STANDIN_PROBE_PARAMETERS);
int cufftXtMakePlanGuru64(int plan, STANDIN_PROBE_PARAMETERS);

enum { STANDIN_DEVICES = 2 };

/* A device's UUID is 15 bytes of 0x57 and its ordinal. */
#define STANDIN_UUID_BYTE 0x57
#define STANDIN_UUID_PREFIX "GPU-57575757-5757-5757-5757-57575757570"
