/* The actor's CUDA verbs. It prints each call that fails, or that changes errno. Tests find the
 * lines of its calls by their "site:" comments. */
#include "tests/end_to_end/programs/actor.h"
#include "tests/standin/standin.h"

#include <cuda.h>
#include <cufftXt.h>
#include <errno.h>
#include <string.h>

#if CUFFT_VERSION >= 12000 && defined __ELF__
#pragma weak cufftXtSetJITCallback /* JetPack 5's cuFFT lacks it */
#endif

enum { SLOTS = 4096, STREAMS = 8, INPUT = 0x10000000, OUTPUT = 0x20000000 };

static _Thread_local cufftHandle plans[SLOTS];
static _Thread_local CUstream streams[STREAMS];
static _Thread_local CUstream stream;
static _Thread_local CUmodule module;
static _Thread_local CUevent event;
static _Thread_local CUgraphExec graph;
static _Thread_local CUdeviceptr allocation;

static void judge(const char *call, int status) {
    int name_bytes = (int)strcspn(call, "(");
    if (errno != EDOM)
        print("%.*s changed errno to %d\n", name_bytes, call, errno);
    if (status)
        print("%.*s failed with %d\n", name_bytes, call, status);
}

#define CALL(call) (errno = EDOM, judge(#call, (int)(call)))

static cufftHandle *plan_of(const struct step *step) {
    return &plans[operand(step, 0) % SLOTS];
}

static void set(const struct step *step) {
#define X(name, initial) #name,
    static const char *const names[] = {STANDIN_CONTROLS(X)};
#undef X
    for (enum standin_control control = 0; control < STANDIN_CONTROL_COUNT; control++)
        if (strcmp(names[control], step->words[0]) == 0) {
            standin_set(control, operand(step, 1));
            return;
        }
    give_up("there is no control %s", step->words[0]);
}

static void plan(const struct step *step) {
    CALL(cufftPlan1d(plan_of(step), (int)operand(step, 1), CUFFT_C2C, 1)); // site: plan
}

static void plan_with_callback(const struct step *step) {
    size_t work_bytes = 0;
    CALL(cufftCreate(plan_of(step)));
#if CUFFT_VERSION >= 12000
    CALL(cufftXtSetJITCallback(*plan_of(step), "load", "IR", 2,
                               (cufftXtCallbackType)operand(step, 2), NULL));
#endif
    CALL(cufftMakePlan1d(*plan_of(step), (int)operand(step, 1), CUFFT_C2C, 1, &work_bytes));
}

static void destroy(const struct step *step) {
    CALL(cufftDestroy(*plan_of(step))); // site: destroy
}

static void exec_at(const struct step *step, int64_t offset_bytes) {
    void *in = (void *)(INPUT + offset_bytes);
    void *out = (void *)(OUTPUT + offset_bytes);
    CALL(cufftExecC2C(*plan_of(step), in, out, CUFFT_FORWARD)); // site: exec
}

static void exec(const struct step *step) {
    exec_at(step, 0);
}

static void exec_row(const struct step *step) {
    exec_at(step, round_index * operand(step, 1));
}

static void use_device(const struct step *step) {
    CUcontext context = NULL;
    CALL(cuInit(0));
    CALL(cuDevicePrimaryCtxRetain(&context, (int)operand(step, 0)));
    CALL(cuCtxSetCurrent(context));
}

static void use_new_context(const struct step *step) {
    CUcontext context = NULL;
#if CUDA_VERSION >= 13000
    CALL(cuCtxCreate(&context, NULL, 0, (int)operand(step, 0)));
#else
    CALL(cuCtxCreate(&context, 0, (int)operand(step, 0)));
#endif
}

static void reset(const struct step *step) {
    CALL(cuDevicePrimaryCtxReset((int)operand(step, 0)));
}

static void use_stream(const struct step *step) {
    CUstream *slot = &streams[operand(step, 0) % STREAMS];
    if (!*slot)
        CALL(cuStreamCreate(slot, CU_STREAM_NON_BLOCKING));
    stream = *slot;
}

static void bind(const struct step *step) {
    CALL(cufftSetStream(*plan_of(step), stream));
}

static void work_area(const struct step *step) {
    CALL(cufftSetWorkArea(*plan_of(step), (void *)operand(step, 1)));
}

static void synchronise(const struct step *step) {
    (void)step;
    CALL(cuStreamSynchronize(stream)); // site: sync
}

static void record_event(const struct step *step) {
    (void)step;
    if (!event)
        CALL(cuEventCreate(&event, 0));
    CALL(cuEventRecord(event, stream));
}

static void poll_stream(const struct step *step) {
    (void)step;
    while (cuStreamQuery(stream) == CUDA_ERROR_NOT_READY)
        continue;
}

/* It says whether it had to wait, since an event that is done at once ends no frame. */
static void poll_event(const struct step *step) {
    (void)step;
    bool has_waited = false;
    while (cuEventQuery(event) == CUDA_ERROR_NOT_READY)
        has_waited = true;
    print(has_waited ? "waited\n" : "done at once\n");
}

static void allocate(const struct step *step) {
    CALL(cuMemAlloc(&allocation, (size_t)operand(step, 0)));
}

static void map(const struct step *step) {
    CALL(cuMemMap(INPUT, (size_t)operand(step, 0), 0, 1, 0));
}

static void unmap(const struct step *step) {
    CALL(cuMemUnmap(INPUT, (size_t)operand(step, 0)));
}

static void free_allocation(const struct step *step) {
    (void)step;
    CALL(cuMemFree(allocation));
}

static void await_event(const struct step *step) {
    (void)step;
    CALL(cuStreamWaitEvent(stream, event, 0));
}

static void do_nothing(void *unused) {
    (void)unused;
}

static void host_function(const struct step *step) {
    (void)step;
    CALL(cuLaunchHostFunc(stream, do_nothing, NULL));
}

static void load(const struct step *step) {
    CALL(cuModuleLoadData(&module, step->words[0])); // site: load
}

static void kernel(const struct step *step) {
    CUfunction function = NULL;
    CALL(cuModuleGetFunction(&function, module, step->words[0]));
    CALL(cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, stream, NULL, NULL));
}

static void copy(const struct step *step) {
    static char host[1];
    CALL(cuMemcpyHtoDAsync(INPUT, host, (size_t)operand(step, 0), stream));
}

static void clear(const struct step *step) {
    CALL(cuMemsetD8Async(INPUT, 0, (size_t)operand(step, 0), stream));
}

static void capture(const struct step *step) {
    CUgraph captured = NULL;
    CALL(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    perform(step->block);
    CALL(cuStreamEndCapture(stream, &captured));
    CALL(cuGraphInstantiateWithFlags(&graph, captured, 0));
}

static void launch_graph(const struct step *step) {
    (void)step;
    CALL(cuGraphLaunch(graph, stream));
}

/* Plans and streams have numbered slots, in each thread. */
const struct verb cuda_verbs[] = {
    {"set", 2, false, set},                 /* CONTROL VALUE, of standin.h */
    {"plan", 2, false, plan},               /* PLAN LENGTH */
    {"destroy", 1, false, destroy},         /* PLAN */
    {"exec", 1, false, exec},               /* PLAN */
    {"exec-row", 2, false, exec_row},       /* PLAN BYTES: the pointers advance with each round */
    {"device", 1, false, use_device},       /* DEVICE */
    {"context", 1, false, use_new_context}, /* DEVICE */
    {"reset", 1, false, reset},             /* DEVICE */
    {"stream", 1, false, use_stream},       /* STREAM, for the verbs below */
    {"bind", 1, false, bind},               /* PLAN */
    {"work-area", 2, false, work_area},     /* PLAN ADDRESS */
    {"sync", 0, false, synchronise},
    {"callback-plan", 3, false, plan_with_callback}, /* PLAN LENGTH CALLBACK_TYPE */
    {"poll", 0, false, poll_stream},
    {"poll-event", 0, false, poll_event},
    {"allocate", 1, false, allocate}, /* BYTES */
    {"map", 1, false, map},           /* BYTES */
    {"unmap", 1, false, unmap},       /* BYTES */
    {"free", 0, false, free_allocation},
    {"record-event", 0, false, record_event},
    {"await-event", 0, false, await_event},
    {"host-function", 0, false, host_function},
    {"load", 1, false, load},     /* IMAGE */
    {"kernel", 1, false, kernel}, /* NAME, from the last load */
    {"copy", 1, false, copy},     /* BYTES */
    {"clear", 1, false, clear},   /* BYTES */
    {"capture", 0, true, capture},
    {"launch-graph", 0, false, launch_graph},
    {0}};
