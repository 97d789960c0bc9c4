/* fuzz_spool SEED TRACE: writes random records to a spool, and has the recorder's own parts make a
 * trace of them. Most records are well formed and draw on few values, so that they refer to one
 * another; now and then a value is extreme, or a byte is wrong. */
#include "platform/clock.h"
#include "recorder/drain/source.h"
#include "recorder/order/order.h"
#include "schema/store/trace.h"
#include "spool/writer.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

enum { BATCHES = 24, MOST_RECORDS = 1000, THREADS = 3, MOST_TEXT_BYTES = 128 };

#define PICK(array) ((array)[below(sizeof(array) / sizeof *(array))])

static unsigned seed;
static unsigned wildness; /* one value in so many is extreme */
static int64_t now_ns;
static int64_t latest_ns;

static unsigned below(size_t limit) {
    return (unsigned)((size_t)rand_r(&seed) % limit);
}

static uint64_t usually(uint64_t plain) {
    static const int64_t extremes[] = {0,         -1,         INT64_MAX, INT64_MIN,  INT64_MIN + 1,
                                       INT32_MAX, UINT32_MAX, INT32_MIN, UINT16_MAX, 1LL << 62};
    return below(wildness) ? plain : (uint64_t)PICK(extremes) - below(2);
}

static uint64_t few(unsigned count) {
    return usually(below(count));
}

static int64_t soon_ns(void) {
    return (int64_t)usually((uint64_t)now_ns + below(below(50) ? 5000 : 5000000));
}

union any_record {
    struct record bare;
    struct thread_record thread;
    struct device_record device;
    struct library_record library;
    struct stack_record stack;
    struct shape_record shape;
    struct begin_record begin;
    struct end_record end;
    struct span_record span;
    struct kernel_name_record name;
    struct launch_record launch;
    struct work_record work;
    char bytes[sizeof(struct device_record) + 1024];
};

static size_t add_text(union any_record *record, size_t bytes) {
    static const char *const words[] = {"",
                                        "7",
                                        "-1",
                                        "99999999999999999999",
                                        "%s%n",
                                        "\xff\033[2J'\"<",
                                        "step 12",
                                        "cupti",
                                        "_Z4mainv",
                                        "_ZN3fft6kernelILi",
                                        "/proc/self/exe",
                                        "/dev/null",
                                        "/",
                                        "torch/fft.py",
                                        SETTING_ARGUMENTS,
                                        SETTING_NAME,
                                        SETTING_RANK,
                                        SETTING_GPU_NOTE,
                                        "cufft_version",
                                        "jit_cache_state"};
    for (unsigned count = 1 + below(4); count > 0; count--)
        bytes = (size_t)(stpcpy(record->bytes + bytes, PICK(words)) + 1 - record->bytes);
    return (bytes + 7) / 8 * 8;
}

static size_t fill_begin(struct begin_record *begin) {
    static const enum api common[] = {API_cufftPlan1d,  API_cufftExecC2C, API_cufftExecC2C,
                                      API_cufftExecC2C, API_cufftDestroy, API_cuStreamSynchronize};
    begin->record.value = (uint32_t)usually(below(3) ? PICK(common) : below(API_COUNT));
    begin->plan = (uint32_t)few(6);
    begin->stack_slot = (uint16_t)(below(2) ? few(4) : STACK_SLOT_ONCE);
    begin->direction = (int8_t)few(3);
    begin->handle_state = below(8) & 7;
    begin->follows_exec = below(2) & 1;
    begin->has_nodes = below(2) & 1;
    begin->first = few(4);
    begin->second = below(2) ? few(4) : usually((uint64_t)now_ns - below(100000));
    return sizeof *begin;
}

static size_t fill_stack(union any_record *record) {
    uint64_t addresses[] = {usually((uintptr_t)below), usually((uintptr_t)exit), few(9000)};
    record->bare.value = (uint32_t)(below(2) ? few(4) : STACK_SLOT_ONCE);
    record->stack.native_frames = (uint32_t)few(4);
    record->stack.python_frames = (uint32_t)few(2);
    memcpy(record->bytes + sizeof record->stack, addresses, sizeof addresses);
    return add_text(record, sizeof record->stack + sizeof addresses);
}

/* Fills all that follows the header with small numbers. */
static size_t fill_numbers(union any_record *record, size_t bytes) {
    for (size_t at = sizeof record->bare; at + 8 <= bytes; at += 8)
        memcpy(record->bytes + at, &(uint64_t){few(4)}, 8);
    return bytes;
}

static size_t fill(union any_record *record) {
    size_t bytes = sizeof record->bare;
    switch (record->bare.type) {
    case RECORD_THREAD:
        return fill_numbers(record, sizeof record->thread);
    case RECORD_SETTING:
        record->bare.value = (uint32_t)usually(MOST_TEXT_BYTES);
        return add_text(record, bytes);
    case RECORD_GPU_SOURCE:
        record->bare.value = (uint32_t)few(GPU_SOURCE_COUNT);
        return bytes;
    case RECORD_DEVICE_WANTED:
        return fill_numbers(record, sizeof(struct device_wanted_record));
    case RECORD_DEVICE:
        return fill_numbers(record, sizeof record->device);
    case RECORD_LIBRARY:
        fill_numbers(record, sizeof record->library);
        record->library.end = usually(9000);
        return add_text(record, sizeof record->library);
    case RECORD_STACK:
        return fill_stack(record);
    case RECORD_SHAPE:
        fill_numbers(record, sizeof record->shape);
        record->shape.shape.rank = (uint32_t)few(4);
        record->shape.shape.transform = (uint16_t)few(3);
        record->shape.shape.precision = (uint16_t)few(4);
        return sizeof record->shape;
    case RECORD_BEGIN:
        return fill_begin(&record->begin);
    case RECORD_END:
        record->bare.value = (uint32_t)usually(below(20) ? 0 : below(20));
        return below(4) ? fill_numbers(record, sizeof record->end) : bytes;
    case RECORD_PHASE_BEGIN:
    case RECORD_PHASE_END:
        record->bare.value += below(2) * PHASE_THREAD_SLOTS;
        return add_text(record, bytes);
    case RECORD_NODES:
        return fill_numbers(record, sizeof(struct nodes_record));
    case RECORD_SPAN:
        record->bare.value = (uint32_t)usually(API_COUNT - 1 - below(12));
        record->span.end_ns = soon_ns();
        record->span.tid = few(4);
        return sizeof record->span;
    case RECORD_KERNEL_NAME:
        return add_text(record, fill_numbers(record, sizeof record->name));
    case RECORD_LAUNCH:
        record->launch.end_ns = soon_ns();
        record->launch.correlation = (uint32_t)usually((uint64_t)now_ns >> 14);
        record->launch.window = (uint32_t)few(2);
        return sizeof record->launch;
    case RECORD_WORK:
        fill_numbers(record, sizeof record->work);
        record->bare.value = (uint32_t)usually((uint64_t)now_ns >> 14);
        record->work.end_ns = soon_ns();
        record->work.device = (uint16_t)few(2);
        record->work.type = (uint8_t)few(WORK_TYPE_COUNT);
        return sizeof record->work;
    default:
        return bytes;
    }
}

static void write_record(struct ring *rings[1 + THREADS]) {
    static const enum record_type common[] = {RECORD_BEGIN,  RECORD_BEGIN, RECORD_END,  RECORD_END,
                                              RECORD_LAUNCH, RECORD_WORK,  RECORD_SHAPE};
    unsigned type = below(8) ? PICK(common) : 1 + below(RECORD_TYPE_COUNT - 1);
    now_ns += below(below(200) ? 2000 : 2000000);
    now_ns = now_ns < latest_ns ? now_ns : latest_ns;
    union any_record record;
    memset(&record, 0, sizeof record);
    /* A time out of range spoils the rest of a chunk, so that is left to the wrong bytes. */
    record.bare = (struct record){(uint16_t)type, 0, (uint32_t)few(4),
                                  below(wildness) ? now_ns : now_ns - below(100000000)};
    size_t bytes = fill(&record);
    record.bare.bytes = (uint16_t)bytes;
    if (!below((size_t)wildness * 8))
        record.bytes[below(bytes)] = (char)below(256);
    bool is_gpus = type > RECORD_SPAN || (type == RECORD_SPAN && below(2));
    unsigned ring = !below(wildness) ? below(1 + THREADS) : is_gpus ? 0 : 1 + below(THREADS);
    spool_write(rings[ring], &record.bare, bytes, URGENCY_RARE);
}

static void record_process(struct recording *recording) {
    struct source *source = source_open(spool_create(), 1, 1);
    struct ring *rings[1 + THREADS] = {spool_claim_gpu_ring()};
    if (!source || !rings[0])
        errx(2, "cannot make a spool");
    source->reader.spool->start_ns = (int64_t)usually((uint64_t)now_ns);
    for (int i = 1; i <= THREADS; i++)
        rings[i] = spool_claim_ring();
    struct order *order = NULL;
    for (int left = BATCHES; left > 0; left--) {
        for (unsigned count = below(MOST_RECORDS); count > 0; count--)
            write_record(rings);
        source->reader.spool->losses[below(SPOOL_LOSS_COUNT)] = few(2);
        struct batch *batch = source_drain(source, left > 1 ? NULL : "died");
        batch->cut_ns = now_ns;
        order = order ? order : order_create(recording, batch);
        order_take(order, batch);
        batch_free(batch);
        struct failure failure;
        order_checkpoint(order);
        if (!below(4) && !store_commit(recording->store, &failure))
            errx(1, "%s", failure.message);
    }
    order_close(order);
    source_close(source);
}

int main(int argc, char **argv) {
    struct failure failure = {"usage: fuzz_spool SEED TRACE"};
    sqlite3 *trace = argc == 3 ? trace_create(argv[2], true, &failure) : NULL;
    if (!trace)
        errx(2, "%s", failure.message);
    seed = (unsigned)strtoul(argv[1], NULL, 10);
    wildness = 8U << below(9);
    /* Early readings of the clock, so that a seed gives the same records at every run. */
    now_ns = SECOND;
    latest_ns = clock_now_ns();
    int64_t max_bytes = below(2) ? 1 << 20 : 1 << 30;
    struct store *store = store_open(trace, argv[2], max_bytes);
    struct recording recording;
    recording_start(&recording, store, now_ns, max_bytes);
    recording.deadline_ns = below(2) * MICROSECOND;
    record_process(&recording);
    if (!store_commit(store, &failure))
        errx(1, "%s", failure.message);
    recording_clear(&recording);
    store_close(store);
    trace_close(trace);
    return 0;
}
