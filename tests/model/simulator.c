#include "tests/model/simulator.h"

#include "recorder/order/calls.h"
#include "schema/store/trace.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { US = 1000, THREADS = 4, STREAMS = 4, QUEUE = 1000, LAUNCH_NS = 100, MOST_ITEMS = 1 << 19 };

static struct item {
    int64_t time_ns;
    size_t order;
    int thread;       /* -1 for work */
    const char *name; /* of a kernel, or NULL */
    union {
        struct record record;
        struct begin_record begin;
        struct end_record end;
        struct shape_record shape;
        struct earlier_plan_record earlier;
        struct stack_record stack;
        struct work work;
    };
} items[MOST_ITEMS];

static struct {
    size_t count;
    int thread;
    int64_t now_ns[THREADS];
    int64_t ran_us[THREADS];
    int64_t launch_ns;
    int64_t gpu_free_ns;
    uint32_t stream;
    int64_t streams_free_ns[STREAMS];
    int64_t ends_ns[QUEUE];
    uint32_t launches;
    uint32_t plans;
    bool is_recorded;
    bool follows_exec;
    bool may_wait;
} machine;

bool starts_cold;
int64_t stack_walk_us;

#define NOW machine.now_ns[machine.thread]

static struct item *add(int thread, int64_t time_ns) {
    assert_true(machine.count < MOST_ITEMS);
    struct item *item = &items[machine.count];
    *item = (struct item){.time_ns = time_ns, .order = machine.count++, .thread = thread};
    return item;
}

static void begin(enum api api, uint32_t key, uint64_t first) {
    if (machine.is_recorded && stack_walk_us && role_is_cufft(api_entries[api].role)) {
        add(machine.thread, NOW)->stack = (struct stack_record){
            RECORD(STACK, struct stack_record, STACK_SLOT_ONCE, 0), .walk_ns = stack_walk_us * US};
        compute(stack_walk_us);
    }
    add(machine.thread, NOW)->begin =
        (struct begin_record){RECORD(BEGIN, struct begin_record, api, NOW),
                              key,
                              STACK_SLOT_NONE,
                              .follows_exec = machine.follows_exec,
                              .may_wait = machine.may_wait,
                              .first = first,
                              .second = first};
    machine.follows_exec = api == API_cufftExecC2C;
}

static void end(void) {
    add(machine.thread, NOW)->end =
        (struct end_record){RECORD(END, struct end_record, 0, NOW), .context = 1};
}

void on_thread(int thread) {
    machine.now_ns[thread] = most(machine.now_ns[thread], machine.now_ns[thread] ? 0 : NOW + 1);
    machine.thread = thread;
}

void join_thread(int thread) {
    NOW = most(NOW, machine.now_ns[thread]);
}

void compute(int64_t time_us) {
    NOW += time_us * US;
    machine.ran_us[machine.thread] += time_us;
}

void sleep_for(int64_t time_us) {
    NOW += time_us * US;
}

static void wait_and_take(enum api api, uint32_t key, int64_t time_us) {
    begin(api, key, 0);
    NOW = most(NOW, machine.gpu_free_ns) + time_us * US;
    machine.may_wait = false;
    end();
}

static struct shape_record shape_of(int length) {
    return (struct shape_record){RECORD(SHAPE, struct shape_record, 0, 0),
                                 {1, TRANSFORM_C2C, PRECISION_FP32, .sizes = {length}, .batch = 1}};
}

uint32_t plan(int length, int64_t time_us) {
    add(machine.thread, NOW)->shape = shape_of(length);
    wait_and_take(API_cufftPlan1d, ++machine.plans, time_us);
    return machine.plans;
}

uint32_t plan_before_recording(int length) {
    add(machine.thread, NOW)->earlier = (struct earlier_plan_record){
        RECORD(EARLIER_PLAN, struct earlier_plan_record, ++machine.plans, 0),
        shape_of(length).shape, .context = 1, .is_planned = true};
    return machine.plans;
}

uint32_t plan_and_compile(int length, int64_t compile_us) {
    add(machine.thread, NOW)->shape = shape_of(length);
    begin(API_cufftPlan1d, ++machine.plans, 0);
    begin(API_cuModuleLoadData, 0, 0);
    compute(compile_us + 10);
    end();
    NOW = most(NOW, machine.gpu_free_ns) + INT64_C(90) * US;
    end();
    return machine.plans;
}

void destroy(uint32_t key, int64_t time_us) {
    wait_and_take(API_cufftDestroy, key, time_us);
}

void synchronise(void) {
    wait_and_take(API_cuCtxSynchronize, 0, 1);
}

static void take_steps(const enum api *steps, size_t count) {
    for (size_t i = 0; i < count; i++) {
        begin(steps[i], 0, 0);
        compute(20);
        end();
    }
}

void map_block(void) {
    take_steps(
        (enum api[]){API_cuMemCreate, API_cuMemAddressReserve, API_cuMemMap, API_cuMemSetAccess},
        4);
}

void unmap_block(void) {
    take_steps((enum api[]){API_cuMemUnmap, API_cuMemRelease, API_cuMemAddressFree}, 3);
}

void call_back(bool waits) {
    begin(API_cuLaunchHostFunc, (uint32_t)machine.ran_us[machine.thread], 0);
    compute(2);
    end();
    NOW = most(NOW, waits ? machine.gpu_free_ns : 0);
}

void keep_within(uint32_t limit, int64_t waking_us) {
    if (machine.launches >= limit)
        NOW = most(NOW, machine.ends_ns[(machine.launches - limit) % QUEUE] + waking_us * US);
}

void launches_take(int64_t time_us) {
    machine.launch_ns = time_us * US;
}

void launch_kernel(int64_t gpu_us) {
    int64_t *oldest_ns = &machine.ends_ns[machine.launches++ % QUEUE];
    struct launch launch = {{NOW, most(NOW, *oldest_ns) + machine.launch_ns},
                            machine.launches,
                            .tid = (uint32_t)machine.thread + 1};
    NOW = launch.time.end_ns;
    int64_t *free_ns = &machine.streams_free_ns[machine.stream];
    int64_t start_ns = most(NOW + US, *free_ns + US / 2);
    *oldest_ns = *free_ns = start_ns + gpu_us * US;
    machine.gpu_free_ns = most(machine.gpu_free_ns, *free_ns);
    add(-1, start_ns)->work =
        (struct work){{start_ns, *oldest_ns}, launch, .size = 1, .stream = machine.stream};
    machine.may_wait = true;
}

void on_stream(int stream) {
    machine.stream = (uint32_t)stream;
}

void copy_to_host(int64_t gpu_us) {
    begin(API_cuMemcpyDtoH, 0, 0);
    launch_kernel(gpu_us);
    items[machine.count - 1].work.type = WORK_DEVICE_TO_HOST;
    NOW = machine.gpu_free_ns + US;
    machine.may_wait = false;
    end();
}

void launch_named(const char *name, int64_t gpu_us) {
    launch_kernel(gpu_us);
    struct item *item = &items[machine.count - 1];
    item->name = name;
    item->work.name_hash = (uintptr_t)name;
    machine.follows_exec = false;
}

static void run_kernels(uint32_t key, uint64_t input, int kernels, int64_t each_us) {
    begin(API_cufftExecC2C, key, input);
    for (int kernel = 0; kernel < kernels; kernel++) {
        NOW += kernel ? machine.launch_ns / 4 : 0;
        launch_kernel(each_us);
    }
    compute(3);
    end();
}

void execute(uint32_t key, uint64_t input, int64_t gpu_us) {
    run_kernels(key, input, 1, gpu_us);
}

void execute_in_parts(uint32_t key, int kernels, int64_t each_us) {
    run_kernels(key, 0, kernels, each_us);
}

static int64_t run(void (*program)(bool fixed), bool fixed, bool is_recorded) {
    memset(&machine, 0, sizeof machine);
    machine.is_recorded = is_recorded;
    NOW = US;
    machine.launch_ns = LAUNCH_NS;
    if (!starts_cold)
        destroy(plan(16, 100), 100);
    program(fixed);
    synchronise();
    return NOW;
}

int64_t time_program(void (*program)(bool fixed), bool fixed) {
    return run(program, fixed, false);
}

static int compare_items(const void *left, const void *right) {
    const struct item *a = left;
    const struct item *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static void play(struct receivers *receivers, bool with_gpu_times) {
    struct caller callers[THREADS] = {0};
    for (uint32_t ring = 0; ring < THREADS; ring++) {
        struct thread_record thread = {RECORD(THREAD, thread, ring + 1, 0), ""};
        callers[ring].ring = ring;
        caller_take(receivers, &callers[ring], &thread.record);
    }
    if (with_gpu_times)
        caller_take(receivers, callers, &RECORD(GPU_SOURCE, struct record, GPU_SOURCE_CUPTI, 0));
    qsort(items, machine.count, sizeof *items, compare_items);
    for (const struct item *item = items; item < items + machine.count; item++) {
        if (item->name)
            dispatch(receivers, &(struct event){.type = EVENT_KERNEL_NAME,
                                                .kernel = {item->work.name_hash, item->name}});
        if (item->thread >= 0)
            caller_take(receivers, &callers[item->thread], &item->record);
        else if (with_gpu_times)
            dispatch(receivers, &(struct event){.type = EVENT_WORK, .work.work = &item->work});
    }
    dispatch(receivers, &(struct event){.type = EVENT_CHECKPOINT});
}

const struct analysis *record_program(void (*program)(bool fixed), bool with_gpu_times,
                                      int64_t max_bytes) {
    static struct analysis *analysis;
    struct failure failure;
    sqlite3 *trace = trace_create("", false, &failure);
    struct store *store = store_open(trace, "a test", max_bytes);
    struct recording recording;
    recording_start(&recording, store, 0, max_bytes);
    struct process_row *row = STORE_NEW(store, process);
    row->rank = row->gpu_until_ns = row->working_ns = row->gpu_bound_ns = NONE;
    char **texts[] = {&row->host, &row->name, &row->command, &row->ending, &row->gpu_source};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        *texts[i] = memory_copy_text("none");
    row->end_ns = run(program, false, true);
    struct receivers receivers;
    receivers_start(&receivers, &recording, row);
    play(&receivers, with_gpu_times);
    receivers_close(&receivers);
    assert_true(store_commit(store, &failure));
    recording_clear(&recording);
    store_close(store);
    analysis_free(analysis);
    analysis = analyze(trace, "a test", NULL, &failure);
    trace_close(trace);
    assert_non_null(analysis);
    return analysis;
}
