/* usage: second_subscriber LIBCUPTI STEP...
 *
 * A program with a profiler of its own, for a real GPU and for the stand-ins. The steps are:
 *
 *   run       10 transforms, and a wait for them     queue     the same with no wait
 *   share     subscribe, allowing others             alone     subscribe with the _v2 API, alone
 *   old       subscribe with the older API           graphs    ask for graphs to be traced whole
 *   trace     enable the records of kernels          finalize  cuptiFinalize
 *   stop      print the kernels seen, unsubscribe    versions  print CUPTI's and the driver's
 *   ids       choose thread ids by the older API, whatever it answers
 *
 * It reports itself skipped if CUPTI lacks a function, and fails if one refuses. */
#include <cufft.h>
#include <cupti.h>
#include <dlfcn.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77, LENGTH = 1024, WHOLE_GRAPHS = 20 };

static void *cupti;
static void *driver;
static void *subscriber;
static bool is_old;
static _Atomic int kernels;

typedef int function(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static int try_call(const char *name, const uintptr_t *words) {
    function *found = (function *)dlsym(strncmp(name, "cupti", 5) == 0 ? cupti : driver, name);
    if (!found)
        errx(SKIPPED, "this CUPTI has no %s", name);
    return found(words[0], words[1], words[2], words[3]);
}

static void call(const char *name, const uintptr_t *words) {
    int result = try_call(name, words);
    if (result)
        errx(1, "%s answered %d", name, result);
}

#define W(argument) (uintptr_t)(argument)
#define TRY(name, ...) try_call(name, (const uintptr_t[4]){__VA_ARGS__})
#define CALL(name, ...) call(name, (const uintptr_t[4]){__VA_ARGS__})

static void lend(uint8_t **records, size_t *bytes, size_t *most_records) {
    *bytes = 1 << 20;
    *records = malloc(*bytes);
    *most_records = 0;
}

/* The kernels that have their times. CUPTI 13.2 reads all buffers with the older function. */
static void take(uint8_t *records, size_t bytes, size_t used_bytes) {
    (void)bytes;
    bool is_plain = is_old || !dlsym(cupti, "cuptiActivityGetNextRecord_v2");
    CUpti_ActivityKernel5 *record = NULL;
    while (!(is_plain ? TRY("cuptiActivityGetNextRecord", W(records), used_bytes, W(&record))
                      : TRY("cuptiActivityGetNextRecord_v2", W(subscriber), W(records), used_bytes,
                            W(&record))))
        kernels += record && record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && record->end;
    free(records);
}

static void take_old(void *context, uint32_t stream, uint8_t *records, size_t bytes, size_t used) {
    (void)context, (void)stream;
    take(records, bytes, used);
}

static void ignore(void) {
}

static void subscribe(const char *how) {
    struct {
        size_t bytes;
        void *names[3];
        uint8_t allows_others;
    } options = {sizeof options, .allows_others = strcmp(how, "share") == 0};
    is_old = strcmp(how, "old") == 0;
    CALL(is_old ? "cuptiSubscribe" : "cuptiSubscribe_v2", W(&subscriber), W(ignore), 0,
         W(&options));
}

static void trace(void) {
    if (is_old) {
        CALL("cuptiActivityRegisterCallbacks", W(lend), W(take_old));
        CALL("cuptiActivityEnable", CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    } else {
        CALL("cuptiActivityRegisterCallbacks_v2", W(subscriber), W(lend), W(take));
        CALL("cuptiActivityEnable_v2", W(subscriber), CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    }
}

static void stop(void) {
    CALL("cuCtxSynchronize", 0);
    CALL("cuptiActivityFlushAll", CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    CALL("cuptiUnsubscribe", W(subscriber));
    printf("kernels=%d\n", kernels);
    kernels = 0;
}

static void transform(bool waits) {
    static cufftHandle plan;
    static cufftComplex *data;
    if (!data) {
        void *context = NULL;
        CALL("cuInit", 0);
        CALL("cuDevicePrimaryCtxRetain", W(&context), 0);
        CALL("cuCtxSetCurrent", W(context));
    }
    if (!data && cufftPlan1d(&plan, LENGTH, CUFFT_C2C, 1))
        errx(1, "planning failed");
    if (!data)
        CALL("cuMemAlloc_v2", W(&data), LENGTH * sizeof *data);
    for (int round = 0; round < 10; round++)
        if (cufftExecC2C(plan, data, data, CUFFT_FORWARD))
            errx(1, "a transform failed");
    if (waits)
        CALL("cuCtxSynchronize", 0);
}

static void print_versions(void) {
    int versions[2] = {0};
    CALL("cuptiGetVersion", W(&versions[0]));
    CALL("cuDriverGetVersion", W(&versions[1]));
    printf("cupti=%d driver=%d\n", versions[0], versions[1]);
}

int main(int argc, char **argv) {
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    cupti = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!driver || !cupti)
        errx(SKIPPED, "cannot load the driver or CUPTI");
    for (int i = 2; i < argc; i++) {
#define IS(step) (strcmp(argv[i], step) == 0)
        if (IS("run") || IS("queue"))
            transform(IS("run"));
        else if (IS("share") || IS("alone") || IS("old"))
            subscribe(argv[i]);
        else if (IS("graphs"))
            CALL("cuptiActivitySetAttribute_v2", 0, WHOLE_GRAPHS, W(&(size_t){1}),
                 W(&(uint8_t){1}));
        else if (IS("ids"))
            TRY("cuptiSetThreadIdType", CUPTI_ACTIVITY_THREAD_ID_TYPE_DEFAULT);
        else if (IS("trace"))
            trace();
        else if (IS("stop"))
            stop();
        else if (IS("finalize"))
            CALL("cuptiFinalize", 0);
        else if (IS("versions"))
            print_versions();
        else
            errx(2, "there is no step %s", argv[i]);
    }
    return 0;
}
