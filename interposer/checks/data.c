#include "interposer/checks/data.h"

#include "interposer/cache/streams.h"
#include "interposer/calls/captures.h"
#include "interposer/checks/checks.h"
#include "interposer/checks/probes.h"
#include "interposer/checks/survey.h"
#include "interposer/checks/values.h"
#include "platform/clock.h"
#include "platform/lock.h"
#include "platform/own_stack.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_BYTES = 32 << 20, LARGEST_TRANSFORM_BYTES = 256 << 20, SAMPLE_BYTES = 64 << 10 };
enum { SITES = 4096, SITES_SEARCHED = 16, OVERWRITTEN_KEPT = 64 };

/* Later checks may take one part in TIME_SHARE of the time, at about a byte a nanosecond. */
enum { TIME_SHARE = 5, FIRST_CHECKS = 2 };
#define LEAST_CHECK_NS (100 * MICROSECOND)
#define MOST_DEBT_NS (250 * MILLISECOND)

/* Beyond rounding: shares of the energy, so the squares of relative errors. */
#define ASYMMETRY 1e-6
#define ASYMMETRY_IN_HALF 1e-3

static struct lock lock = LOCK_INITIALIZER;
static struct {
    uint64_t key;
    uint64_t executions;
} sites[SITES];
static _Atomic int64_t paid_until_ns; /* the time that checks have spent is earned by then */

/* Inputs that a C2R has changed, by their first bytes since. */
static struct overwritten {
    uint64_t start;
    uint64_t bytes;
    uint64_t hash;
    uint32_t plan_id;
} overwritten[OVERWRITTEN_KEPT];
static size_t overwritten_count;

static void spend(int64_t start_ns) {
    int64_t now_ns = clock_now_ns();
    int64_t earliest_ns = now_ns - TIME_SHARE * (int64_t)MOST_BYTES - TIME_SHARE * LEAST_CHECK_NS;
    int64_t paid_ns = paid_until_ns ? paid_until_ns : start_ns;
    paid_until_ns =
        (paid_ns > earliest_ns ? paid_ns : earliest_ns) + TIME_SHARE * (now_ns - start_ns);
}

/* How many executions of this line and shape came before. With no room, it counts as known. */
static uint64_t count_execution(const struct data_check *check) {
    uint64_t key =
        XXH3_64bits_withSeed(&check->plan->shape, sizeof check->plan->shape, check->stack_slot);
    uint64_t before = (uint64_t)clock_now_ns();
    lock_take(&lock);
    for (uint64_t at = key; at != key + SITES_SEARCHED; at++)
        if (!sites[at % SITES].executions || sites[at % SITES].key == key) {
            sites[at % SITES].key = key;
            before = sites[at % SITES].executions++;
            break;
        }
    lock_release(&lock);
    return before;
}

struct footprint data_check_side(const struct data_check *check, enum side side) {
    struct footprint footprint = footprint_of_side(
        &check->plan->shape, side, check->input == check->output && !check->plan->has_embeds);
    footprint.start = side == SIDE_INPUT ? check->input : check->output;
    return footprint;
}

static uint64_t transform_bytes(const struct footprint *side) {
    return side->bytes - (side->counts[0] - 1) * side->steps[0];
}

static uint64_t transforms_within(const struct footprint *side, uint64_t bytes) {
    uint64_t one_bytes = transform_bytes(side);
    if (!side->bytes || one_bytes > bytes)
        return 0;
    uint64_t count = side->steps[0] ? 1 + (bytes - one_bytes) / side->steps[0] : 1;
    return count < side->counts[0] ? count : side->counts[0];
}

/* A first execution is read on credit, and whole even if it is large, while there is little debt.
 */
static uint64_t affordable_bytes(const struct footprint *side, bool is_first, int64_t now_ns) {
    int64_t credit_ns = (now_ns - paid_until_ns) / TIME_SHARE - LEAST_CHECK_NS;
    uint64_t one_bytes = transform_bytes(side);
    if (is_first && credit_ns < -MOST_DEBT_NS)
        return SAMPLE_BYTES;
    if (is_first)
        return one_bytes > MOST_BYTES && one_bytes <= LARGEST_TRANSFORM_BYTES ? one_bytes
                                                                              : MOST_BYTES;
    return credit_ns > MOST_BYTES ? MOST_BYTES : credit_ns > 0 ? (uint64_t)credit_ns : 0;
}

static void choose_transforms(struct data_check *check, int64_t now_ns) {
    uint64_t before = count_execution(check);
    struct footprint input = data_check_side(check, SIDE_INPUT);
    struct footprint output = data_check_side(check, SIDE_OUTPUT);
    uint64_t inputs = transforms_within(&input, affordable_bytes(&input, !before, now_ns));
    uint64_t outputs = transforms_within(&output, affordable_bytes(&output, !before, now_ns));
    check->transforms = inputs < outputs ? inputs : outputs;
    check->is_due = before < FIRST_CHECKS || check->transforms;
    if (check->transforms)
        check->first_transform =
            before * check->transforms % (input.counts[0] - check->transforms + 1);
}

/* The caller frees `bytes`, which is NULL if they could not be read. */
static struct values read_values(const struct data_check *check, enum side side) {
    struct values values = {NULL, data_check_side(check, side),
                            (enum shape_precision)check->plan->shape.precision};
    struct footprint *part = &values.footprint;
    part->bytes -= (part->counts[0] - check->transforms) * part->steps[0];
    part->counts[0] = check->transforms;
    void *copy = check->transforms ? calloc(1, part->bytes) : NULL;
    if (copy && probe_read(check->plan->stream, copy,
                           part->start + check->first_transform * part->steps[0], part->bytes))
        values.bytes = copy;
    else
        free(copy);
    return values;
}

/* 0 if they could not be read. */
static uint64_t hash_of(uint64_t stream, uint64_t start, uint64_t bytes) {
    void *copy = bytes ? calloc(1, bytes) : NULL;
    uint64_t hash = copy && probe_read(stream, copy, start, bytes) ? XXH3_64bits(copy, bytes) : 0;
    free(copy);
    return hash;
}

/* As much of an input's start as has no gaps. */
static uint64_t sample_bytes(const struct footprint *input) {
    uint64_t bytes = input->bytes ? input->element_bytes : 0;
    for (int axis = FOOTPRINT_AXES - 1; axis >= 0; axis--)
        if (input->steps[axis] == bytes)
            bytes *= input->counts[axis];
    return bytes < SAMPLE_BYTES ? bytes : SAMPLE_BYTES;
}

static struct overwritten take_overwritten(uint64_t start) {
    struct overwritten taken = {0};
    lock_take(&lock);
    for (struct overwritten *entry = overwritten; entry < overwritten + OVERWRITTEN_KEPT; entry++)
        if (entry->start == start) {
            taken = *entry;
            *entry = (struct overwritten){0};
        }
    lock_release(&lock);
    return taken;
}

/* Kernels are opaque, so only the data shows that nothing has written it since. */
static void check_not_overwritten(struct ring *ring, uint64_t stream, struct overwritten entry,
                                  uint64_t bytes) {
    if (entry.bytes && entry.bytes <= bytes &&
        hash_of(stream, entry.start, entry.bytes) == entry.hash)
        checks_write_fact(ring, FACT_INPUT_DESTROYED, entry.plan_id, 0);
}

static void read_input(struct data_check *check) {
    const struct shape *shape = &check->plan->shape;
    struct values input = read_values(check, SIDE_INPUT);
    check->was_input_read = true;
    check->is_input_finite = input.bytes && !values_count_not_finite(&input, &(uint64_t){0});
    if (check->is_input_finite && shape->transform == TRANSFORM_C2R) {
        double share = values_asymmetric_energy(&input, (uint64_t)shape->sizes[shape->rank - 1]);
        if (share > (shape->precision < PRECISION_FP32 ? ASYMMETRY_IN_HALF : ASYMMETRY))
            checks_write_fact(check->ring, FACT_NOT_HERMITIAN, (uint64_t)(share * 1e9), 0);
    }
    free((void *)input.bytes);
}

void data_check_before(void *argument) {
    struct data_check *check = argument;
    const struct followed_plan *plan = check->plan;
    if (captures_open ||
        streams_destroyed_since((CUstream)(uintptr_t)plan->stream, plan->stream_set_at))
        return;
    survey_input(check);
    int64_t start_ns = clock_now_ns();
    struct overwritten entry = take_overwritten(check->input);
    choose_transforms(check, start_ns);
    if (!check->is_due && !entry.bytes)
        return;
    struct footprint input = data_check_side(check, SIDE_INPUT);
    check_not_overwritten(check->ring, plan->stream, entry, sample_bytes(&input));
    bool is_c2r = plan->shape.transform == TRANSFORM_C2R;
    if (check->is_due && (is_c2r || check->input == check->output))
        read_input(check);
    if (check->is_due && is_c2r && check->input != check->output)
        check->sample_hash = hash_of(plan->stream, input.start, sample_bytes(&input));
    spend(start_ns);
}

static void note_overwriting(const struct data_check *check) {
    struct footprint input = data_check_side(check, SIDE_INPUT);
    struct overwritten entry = {input.start, sample_bytes(&input), .plan_id = check->plan_id};
    entry.hash = hash_of(check->plan->stream, entry.start, entry.bytes);
    if (!entry.hash || entry.hash == check->sample_hash)
        return;
    lock_take(&lock);
    overwritten[overwritten_count++ % OVERWRITTEN_KEPT] = entry;
    lock_release(&lock);
}

void data_check_after(void *argument) {
    struct data_check *check = argument;
    if (check->surveyed)
        survey_output(check);
    if (!check->is_due)
        return;
    int64_t start_ns = clock_now_ns();
    if (check->sample_hash)
        note_overwriting(check);
    struct values output = read_values(check, SIDE_OUTPUT);
    uint64_t all = 0;
    uint64_t not_finite = output.bytes ? values_count_not_finite(&output, &all) : 0;
    if (output.bytes)
        checks_write_fact(check->ring, FACT_DATA_READ, 0, 0);
    free((void *)output.bytes);
    if (not_finite && !check->was_input_read)
        read_input(check);
    if (not_finite && check->is_input_finite)
        checks_write_fact(check->ring, FACT_OVERFLOW, not_finite, all);
    spend(start_ns);
}

struct copy_check {
    struct ring *ring;
    uint64_t stream;
    struct overwritten entry;
    uint64_t bytes;
};

static void check_copy(void *argument) {
    const struct copy_check *copy = argument;
    int64_t start_ns = clock_now_ns();
    check_not_overwritten(copy->ring, copy->stream, copy->entry, copy->bytes);
    spend(start_ns);
}

void data_check_copy(struct ring *ring, uint64_t stream, uint64_t from, uint64_t bytes) {
    struct copy_check copy = {ring, stream, take_overwritten(from), bytes};
    if (copy.entry.bytes && !captures_open)
        own_stack_run(check_copy, &copy);
}

void data_start_afresh(void) {
    lock_take(&lock);
    memset(sites, 0, sizeof sites);
    memset(overwritten, 0, sizeof overwritten);
    lock_release(&lock);
    survey_start_afresh();
}

void data_after_fork(void) {
    lock_reset(&lock);
    survey_after_fork();
    if (sanitize_is_on)
        data_start_afresh();
}
