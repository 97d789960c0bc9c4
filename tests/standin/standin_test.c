/* The stand-ins keep the promises that the other tests lean on. */
#include "tests/standin/clock.h"
#include "tests/standin/cupti_compat.h"
#include "tests/standin/nvml.h"
#include "tests/standin/standin.h"

#include <cufftXt.h>
#include <cupti.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define OK(call) assert_int_equal(call, 0)

enum { MS = 1000000, BUFFER_BYTES = 4096, KEPT_KERNELS = 8 };

static cufftComplex data[1];
static cufftHandle plan;
static struct delivered {
    int counts[CUPTI_ACTIVITY_KIND_COUNT];
    CUpti_ActivityKernel10 kernels[KEPT_KERNELS];
    CUpti_ActivityAPI last_launch;
} seen;

static void give_buffer(uint8_t **buffer, size_t *bytes, size_t *max_records) {
    *buffer = malloc(BUFFER_BYTES);
    *bytes = BUFFER_BYTES;
    *max_records = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                        size_t used_bytes) {
    CUpti_Activity *record = NULL;
    while (cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS) {
        int index = seen.counts[record->kind]++;
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && index < KEPT_KERNELS)
            seen.kernels[index] = *(CUpti_ActivityKernel10 *)record;
        if (record->kind == CUPTI_ACTIVITY_KIND_DRIVER)
            seen.last_launch = *(CUpti_ActivityAPI *)record;
    }
    free(buffer);
}

static int start_tracing(void **state) {
    seen = (struct delivered){0};
    standin_set(STANDIN_KERNEL_NS, 100);
    OK(cufftPlan2d(&plan, 32, 64, CUFFT_C2C));
    OK(cuptiActivityRegisterCallbacks(give_buffer, take_buffer));
    OK(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    OK(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DRIVER));
    for (CUpti_CallbackId id = 1; id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++)
        OK(cuptiActivityEnableDriverApi(id, id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel));
    return 0;
}

static int stop_tracing(void **state) {
    OK(cufftDestroy(plan));
    OK(cuptiFinalize());
    return 0;
}

static cufftResult execute_on(CUstream stream) {
    return cufftSetStream(plan, stream) ?: cufftExecC2C(plan, data, data, CUFFT_FORWARD);
}

static int kernels_delivered(void) {
    OK(cuCtxSynchronize());
    OK(cuptiActivityFlushAll(0));
    return seen.counts[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
}

static void plans_load_two_modules_and_reuse_handles(void **state) {
    int64_t loads = standin_get(STANDIN_LOADS);
    int64_t unloads = standin_get(STANDIN_UNLOADS);
    cufftHandle first = 0;
    cufftHandle second = 0;
    OK(cufftPlan1d(&first, 8, CUFFT_R2C, 1));
    OK(cufftDestroy(first));
    assert_int_equal(cufftDestroy(first), CUFFT_INVALID_PLAN);
    assert_int_equal(standin_get(STANDIN_LOADS) - loads, 2);
    assert_int_equal(standin_get(STANDIN_UNLOADS) - unloads, 2);
    assert_int_equal(cufftPlan1d(&second, 0, CUFFT_C2C, 1), CUFFT_INVALID_SIZE);
    assert_int_equal(cufftPlan3d(&second, 2048, 2048, 2048, CUFFT_Z2Z), CUFFT_ALLOC_FAILED);
    standin_set(STANDIN_NEXT_PLAN_STATUS, CUFFT_SETUP_FAILED);
    assert_int_equal(cufftPlan1d(&second, 8, CUFFT_C2C, 1), CUFFT_SETUP_FAILED);
    OK(cufftCreate(&second));
    assert_int_equal(first, second);
    OK(cufftXtMakePlanGuru64(second, STANDIN_PROBE_ARGUMENTS));
    OK(cufftDestroy(second));
}

static void each_version_has_its_own_symbols(void **state) {
    static const char *const files[] = {"libcufft.so.10", "libcufft.so.11", "libcufft.so.12"};
    for (int i = 0; i < 3; i++) {
        void *library = dlopen(files[i], RTLD_NOW);
        assert_non_null(library);
        __typeof__(cufftGetVersion) *get_version = dlvsym(library, "cufftGetVersion", files[i]);
        int version = 0;
        OK(get_version(&version));
        assert_int_equal(version / 1000, 10 + i);
        assert_int_equal(dlsym(library, "cufftXtSetJITCallback") != NULL, i == 2);
        dlclose(library);
    }
}

static void lookup_follows_version_and_flags(void **state) {
    void *function = NULL;
    OK(cuGetProcAddress("cuCtxSynchronize", &function, 12000, 0, NULL));
    assert_ptr_equal(function, dlsym(RTLD_DEFAULT, "cuCtxSynchronize"));
    OK(cuGetProcAddress("cuCtxSynchronize", &function, 13000, 0, NULL));
    assert_ptr_equal(function, dlsym(RTLD_DEFAULT, "cuCtxSynchronize_v2"));
    OK(cuGetProcAddress("cuMemcpyHtoDAsync", &function, 12000,
                        CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, NULL));
    assert_ptr_equal(function, dlsym(RTLD_DEFAULT, "cuMemcpyHtoDAsync_v2_ptsz"));
    OK(cuGetProcAddress("cuLibraryLoadData", &function, 11080, 0, NULL));
    assert_null(function);
}

static void work_waits_for_its_stream_and_events(void **state) {
    CUstream streams[2];
    CUevent event = NULL;
    OK(cuStreamCreate(&streams[0], CU_STREAM_NON_BLOCKING));
    OK(cuStreamCreate(&streams[1], CU_STREAM_NON_BLOCKING));
    OK(cuEventCreate(&event, 0));
    standin_set(STANDIN_KERNEL_NS, (int64_t)300 * MS);
    OK(execute_on(streams[0]));
    OK(cuEventRecord(event, streams[0]));
    standin_set(STANDIN_KERNEL_NS, 100);
    OK(execute_on(streams[1]));
    OK(cuStreamWaitEvent(streams[1], event, 0));
    standin_set(STANDIN_NEXT_STALL_NS, MS);
    OK(execute_on(streams[1]));
    OK(cuptiActivityFlushAll(0));
    assert_int_equal(seen.counts[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL], 0);
    assert_int_equal(kernels_delivered(), 3);
    assert_true(seen.kernels[1].start < seen.kernels[0].end);
    assert_int_equal(seen.kernels[2].start, seen.kernels[0].end + MS);
    assert_int_equal(seen.kernels[2].correlationId, seen.last_launch.correlationId);
    assert_string_equal(seen.kernels[2].name, "_Z10vector_fftILj64EEvv");
    assert_in_range(read_clock_ns(CLOCK_REALTIME) - (int64_t)seen.kernels[1].end, 0, 9000LL * MS);
    OK(cuEventDestroy(event) ?: cuStreamDestroy(streams[0]) ?: cuStreamDestroy(streams[1]));
}

static void a_forced_flush_gives_unfinished_work_no_times(void **state) {
    standin_set(STANDIN_KERNEL_NS, (int64_t)300 * MS);
    OK(execute_on(NULL));
    OK(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    assert_non_null(seen.kernels[0].name);
    assert_int_equal(seen.kernels[0].end, 0);
}

static void other_activity_is_recorded_or_counted_as_dropped(void **state) {
    static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_MEMCPY,
                                               CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_JIT,
                                               CUPTI_ACTIVITY_KIND_OVERHEAD};
    static const int expected[] = {1, 1, 4, 1};
    for (int i = 0; i < 4; i++)
        OK(cuptiActivityEnable(kinds[i]));
    unsetenv("CUDA_CACHE_DISABLE");
    standin_set(STANDIN_JIT_COMPILE_NS, 1000);
    cufftHandle compiled = 0;
    OK(cufftPlan1d(&compiled, 8, CUFFT_C2C, 1) ?: cufftDestroy(compiled));
    standin_set(STANDIN_JIT_COMPILE_NS, 0);
    OK(cuMemcpyHtoDAsync(512, data, sizeof data, NULL) ?: cuMemsetD8Async(512, 0, 8, NULL));
    standin_set(STANDIN_NEXT_CUPTI_DROPS, 2);
    OK(execute_on(NULL));
    assert_int_equal(kernels_delivered(), 0);
    for (int i = 0; i < 4; i++)
        assert_int_equal(seen.counts[kinds[i]], expected[i]);
    size_t dropped = 0;
    OK(cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped));
    assert_int_equal(dropped, 2);
}

static void captured_work_runs_only_in_its_graph(void **state) {
    CUstream stream = CU_STREAM_PER_THREAD;
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(execute_on(stream));
    OK(execute_on(stream));
    OK(cuStreamEndCapture(stream, &graph) ?: cuGraphInstantiate(&executable, graph, 0));
    assert_int_equal(kernels_delivered(), 0);
    OK(cuGraphLaunch(executable, stream) ?: cuGraphExecDestroy(executable) ?: cuGraphDestroy(graph));
    assert_int_equal(kernels_delivered(), 2);
    assert_int_equal(seen.kernels[0].correlationId, seen.kernels[1].correlationId);
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_int_equal(cuCtxSynchronize(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    assert_int_equal(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

static void count_slowly(void *count) {
    usleep(1000);
    ++*(int *)count;
}

static void a_synchronise_waits_for_host_functions(void **state) {
    int count = 0;
    OK(cuLaunchHostFunc(NULL, count_slowly, &count));
    OK(cuLaunchHostFunc(NULL, count_slowly, &count));
    OK(cuStreamSynchronize(NULL));
    assert_int_equal(count, 2);
}

static void finalize_on_exit(void *calls, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *call) {
    const CUpti_CallbackData *details = call;
    *(int *)calls += strcmp(details->functionName, "cuDriverGetVersion") == 0;
    if (details->callbackSite == CUPTI_API_EXIT)
        cuptiFinalize();
}

static void there_is_one_subscriber_until_finalize(void **state) {
    CUpti_SubscriberHandle subscriber = NULL;
    int calls = 0;
    int version = 0;
    OK(cuptiSubscribe(&subscriber, finalize_on_exit, &calls));
    assert_int_equal(cuptiSubscribe(&subscriber, NULL, NULL), 39);
    OK(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                           CUPTI_DRIVER_TRACE_CBID_cuDriverGetVersion));
    OK(cuDriverGetVersion(&version));
    OK(cuDriverGetVersion(&version));
    assert_int_equal(calls, 2);
    OK(cuptiSubscribe(&subscriber, NULL, NULL));
}

enum { THREADS = 4, ROUNDS = 2000 };

static void *churn(void *failures) {
    for (int i = 0; i < ROUNDS; i++) {
        cufftHandle own = 0;
        *(_Atomic int *)failures += cufftPlan1d(&own, 8, CUFFT_C2C, 1) ||
                                    cufftExecC2C(own, data, data, 1) || cufftDestroy(own);
    }
    return NULL;
}

static void threads_and_forks_lose_nothing(void **state) {
    _Atomic int failures = 0;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, churn, (void *)&failures));
    for (int i = 0; i < 10; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit((int)execute_on(NULL));
        int status = -1;
        waitpid(child, &status, 0);
        failures += status != 0;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(failures, 0);
    assert_int_equal(kernels_delivered(), THREADS * ROUNDS);
}

static void a_reset_gives_a_new_id_and_ends_old_plans(void **state) {
    unsigned long long before = 0;
    unsigned long long after = 0;
    OK(cuCtxGetId(NULL, &before) ?: cuDevicePrimaryCtxReset(0) ?: cuCtxGetId(NULL, &after));
    assert_int_not_equal(before, after);
    assert_int_equal(execute_on(NULL), CUFFT_EXEC_FAILED);
}

static void nvml_lists_the_processes_it_is_told_of(void **state) {
    struct nvml_device *device = NULL;
    struct nvml_process processes[2];
    unsigned count = 0;
    setenv("STANDIN_NVML_COMPUTE_PIDS", "41,42", 1);
    OK(nvmlInit_v2() ?: nvmlDeviceGetHandleByUUID(STANDIN_UUID_PREFIX "1", &device));
    assert_int_equal(nvmlDeviceGetComputeRunningProcesses_v3(device, &count, NULL),
                     NVML_ERROR_INSUFFICIENT_SIZE);
    assert_int_equal(count, 2);
    OK(nvmlDeviceGetComputeRunningProcesses_v3(device, &count, processes) ?: nvmlShutdown());
    assert_int_equal(processes[1].pid, 42);
}

static void nvtx_events_reach_the_log(void **state) {
    char path[] = "nvtx-XXXXXX";
    int file = mkstemp(path);
    setenv("STANDIN_NVTX_LOG", path, 1);
    static nvtxDomainHandle_t domain;
    domain = nvtxDomainCreateA("tool");
    static nvtxEventAttributes_t event = {.category = 3,
                                          .payloadType = NVTX_PAYLOAD_TYPE_INT64,
                                          .payload.llValue = -7,
                                          .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
    event.message.registered = nvtxDomainRegisterStringA(domain, "plan");
    nvtxDomainRangePushEx(domain, &event);
    nvtxDomainRangePop(domain);
    char log[256] = "";
    assert_true(read(file, log, sizeof log - 1) > 0);
    close(file);
    unlink(path);
    assert_non_null(strstr(log, "\ttool\t3\t-7\tplan\npop\t"));
}

int main(void) {
#define TRACED(test) cmocka_unit_test_setup_teardown(test, start_tracing, stop_tracing)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_load_two_modules_and_reuse_handles),
        cmocka_unit_test(each_version_has_its_own_symbols),
        cmocka_unit_test(lookup_follows_version_and_flags),
        TRACED(work_waits_for_its_stream_and_events),
        TRACED(a_forced_flush_gives_unfinished_work_no_times),
        TRACED(other_activity_is_recorded_or_counted_as_dropped),
        TRACED(captured_work_runs_only_in_its_graph),
        TRACED(a_synchronise_waits_for_host_functions),
        TRACED(there_is_one_subscriber_until_finalize),
        TRACED(threads_and_forks_lose_nothing),
        TRACED(a_reset_gives_a_new_id_and_ends_old_plans),
        cmocka_unit_test(nvml_lists_the_processes_it_is_told_of),
        cmocka_unit_test(nvtx_events_reach_the_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
