#include "interposer/checks/survey.h"

#include "cupti/tracing.h"
#include "interposer/checks/checks.h"
#include "interposer/checks/probes.h"
#include "interposer/checks/values.h"
#include "platform/clock.h"
#include "platform/lock.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { LARGEST_BYTES = 1 << 30, PIECE_BYTES = 2 << 20, SAMPLE_BYTES = 64 << 10 };
enum { LINES = 1024, LINES_SEARCHED = 16 };

/* Reading may take this long, and then one part in TIME_SHARE of the time. */
#define ALLOWANCE_NS (3 * SECOND)
enum { TIME_SHARE = 20 };

/* One line and shape of one thread. Only that thread uses it. */
struct surveyed_line {
    uint64_t key;
    uint64_t executions;
    uint64_t sample_hash; /* these two are of the last input read, or 0 */
    uint64_t hash;
    bool has_varied;
    bool had_complex_input;
    bool had_complex_output;
};

static struct lock lock = LOCK_INITIALIZER;
static struct surveyed_line lines[LINES];
static _Atomic int64_t first_ns;
static _Atomic int64_t spent_ns;
static _Atomic uint64_t varied_reads;

/* NULL if there is no room. */
static struct surveyed_line *line_of(const struct data_check *check) {
    uint64_t seed = (uint64_t)(uintptr_t)check->ring << 16 ^ check->stack_slot;
    uint64_t key = XXH3_64bits_withSeed(&check->plan->shape, sizeof check->plan->shape, seed) | 1;
    struct surveyed_line *line = NULL;
    lock_take(&lock);
    for (uint64_t at = key / 2; !line && at != key / 2 + LINES_SEARCHED; at++)
        if (!lines[at % LINES].key || lines[at % LINES].key == key) {
            line = &lines[at % LINES];
            line->key = key;
        }
    lock_release(&lock);
    return line;
}

struct reading {
    uint64_t hash;    /* 0 if they could not be read */
    double energy;    /* 0 if they tell nothing */
    double imaginary; /* the share of that energy */
};

/* At most `limit` bytes from the middle of a side, with any gaps. They pass through a small buffer,
 * since a new one as large as the array would take ten times as long to fill. */
static struct reading read_side(const struct data_check *check, enum side side, uint64_t limit) {
    struct footprint whole = data_check_side(check, side);
    uint64_t bytes = whole.bytes < limit ? whole.bytes : limit;
    uint64_t start = whole.start + (whole.bytes - bytes) / 2 / SAMPLE_BYTES * SAMPLE_BYTES;
    int64_t start_ns = clock_now_ns();
    unsigned char *piece = bytes ? malloc(bytes < PIECE_BYTES ? bytes : PIECE_BYTES) : NULL;
    struct squares sums = {0};
    uint64_t hash = piece != NULL;
    for (uint64_t done = 0; hash && done < bytes; done += PIECE_BYTES) {
        size_t count = bytes - done < PIECE_BYTES ? bytes - done : PIECE_BYTES;
        bool is_read = probe_read(check->plan->stream, piece, start + done, count);
        hash = is_read ? XXH3_64bits_withSeed(piece, count, hash) | 1 : 0;
        if (is_read)
            values_add_squares(&sums, piece, count,
                               (enum shape_precision)check->plan->shape.precision);
    }
    free(piece);
    spent_ns += clock_now_ns() - start_ns;
    /* Zeros are real and alike whatever the program does, and so is what is no longer a number. */
    double energy = sums.real + sums.imaginary;
    return hash && energy > 0 && energy <= DBL_MAX
               ? (struct reading){hash, energy, sums.imaginary / energy}
               : (struct reading){.hash = hash};
}

static struct reading read_whole(const struct data_check *check, enum side side) {
    return data_check_side(check, side).bytes <= LARGEST_BYTES
               ? read_side(check, side, LARGEST_BYTES)
               : (struct reading){0};
}

/* A sample may lie where the values are small, and so be mostly rounding. */
static bool rules_out_real(struct reading sample) {
    return sample.imaginary > 1e-4;
}

static bool is_real(const struct data_check *check, struct reading whole) {
    /* The share of the energy that rounding can leave in the imaginary parts. */
    static const double rounding[PRECISION_COUNT] = {
        [PRECISION_FP32] = 1e-11, [PRECISION_FP64] = 1e-26};
    return whole.energy > 0 && whole.imaginary <= rounding[check->plan->shape.precision];
}

static bool has_time(void) {
    int64_t now_ns = clock_now_ns();
    if (!first_ns)
        first_ns = now_ns;
    return spent_ns < ALLOWANCE_NS + (now_ns - first_ns) / TIME_SHARE;
}

void survey_input(struct data_check *check) {
    struct surveyed_line *line = gpu_tracing_is_on() ? line_of(check) : NULL;
    if (!line)
        return;
    uint64_t before = line->executions++;
    bool is_c2c = check->plan->shape.transform == TRANSFORM_C2C;
    bool may_be_real = is_c2c && !(line->had_complex_input && line->had_complex_output);
    if (before & (before - 1) || (line->has_varied && !may_be_real) || !has_time())
        return;
    /* Only the whole array can prove anything, but a sample rules out most lines. */
    struct reading input = read_side(check, SIDE_INPUT, SAMPLE_BYTES);
    line->has_varied |= line->sample_hash && line->sample_hash != input.hash;
    line->sample_hash = input.hash;
    line->had_complex_input |= !is_c2c || rules_out_real(input);
    if (!before)
        return;
    if (!line->has_varied || !line->had_complex_input)
        input = read_whole(check, SIDE_INPUT);
    if (input.energy <= 0 && !(line->has_varied && line->had_complex_input))
        return;
    line->has_varied |= line->hash && line->hash != input.hash;
    line->hash = input.hash;
    line->had_complex_input |= !is_real(check, input);
    /* A hash that no other read of any thread has says that the input is known to vary. */
    checks_write_fact(check->ring, FACT_INPUT_SURVEYED,
                      line->has_varied ? 2 * ++varied_reads : input.hash, !line->had_complex_input);
    check->surveyed = is_c2c && !line->had_complex_output ? line : NULL;
}

void survey_output(const struct data_check *check) {
    if (!rules_out_real(read_side(check, SIDE_OUTPUT, SAMPLE_BYTES)) &&
        is_real(check, read_whole(check, SIDE_OUTPUT)))
        checks_write_fact(check->ring, FACT_OUTPUT_REAL, 0, 0);
    else
        check->surveyed->had_complex_output = true;
}

void survey_start_afresh(void) {
    lock_take(&lock);
    memset(lines, 0, sizeof lines);
    first_ns = 0;
    spent_ns = 0;
    lock_release(&lock);
}

void survey_after_fork(void) {
    lock_reset(&lock);
}
