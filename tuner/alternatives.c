#include "tuner/alternatives.h"

#include "cuda/sizes.h"
#include "tuner/numbers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    UNSEEN_RUN_LENGTH = 64,     /* the batch to try where the trace shows no loop */
    MOST_BATCH_BYTES = 1 << 30, /* a larger batch is no faster for each transform */
};

static struct trial *add(struct tuned_shape *tuned, enum trial_kind kind,
                         struct transform transform, const char *change) {
    const struct shape *shape = &transform.shape;
    struct trial *trial = &tuned->trials[tuned->trial_count++];
    *trial = (struct trial){.kind = kind, .transform = transform, .replaces = 1};
    bool repacked = kind != TRIAL_LAYOUT && shape_is_packed(shape) &&
                    !shape_is_packed(&tuned->trials[0].transform.shape);
    snprintf(trial->change, sizeof trial->change, "%s%s", change, repacked ? ", packed" : "");
    shape_label(shape, trial->label);
    /* No output is larger than the sum of the inputs' magnitudes. */
    if (shape->precision == PRECISION_FP16)
        trial->safe_input = FP16_LARGEST / shape_points(shape);
    return trial;
}

static void changes_result(struct trial *trial, const char *how) {
    trial->changes_result = true;
    trial->caveat = how;
}

static void skip(struct trial *trial, const char *why) {
    snprintf(trial->skipped, sizeof trial->skipped, "%s", why);
}

static int64_t power_of_two_above(int64_t size) {
    int64_t power = 1;
    while (power < size)
        power *= 2;
    return power;
}

/* 4, 5, 6 or 7 times a power of two, which can beat a nearer size with many odd factors. */
static int64_t round_size_above(int64_t size) {
    int64_t step = size > 8 ? power_of_two_above(size) / 8 : 1;
    return (size + step - 1) / step * step;
}

static int64_t power_of_two_just_below(int64_t size) {
    int64_t power = power_of_two_above(size) / 2;
    return size - power <= size / 8 ? power : good_size_below(size);
}

static void add_size(struct tuned_shape *tuned, const char *verb, int64_t (*nearby)(int64_t)) {
    struct transform transform = tuned->trials[0].transform;
    struct shape *shape = &transform.shape;
    double points = shape_points(shape);
    *shape = shape_resized(shape_packed(*shape), nearby);
    char change[80];
    int used = snprintf(change, sizeof change, "%s to", verb);
    for (uint32_t axis = 0; axis < shape->rank; axis++)
        used += snprintf(change + used, sizeof change - (size_t)used, "%c%lld", axis ? 'x' : ' ',
                         (long long)shape->sizes[axis]);
    for (size_t i = 0; i < tuned->trial_count; i++)
        if (memcmp(tuned->trials[i].transform.shape.sizes, shape->sizes, sizeof shape->sizes) == 0)
            return;
    if (shape_points(shape) <= 2 * points)
        changes_result(add(tuned, TRIAL_SIZE, transform, change),
                       "the frequencies move, and cutting drops samples");
}

/* Lays one side out so that a batch reaches the buffers of the loop, which are `step_bytes` apart.
 */
static bool follow_steps(const struct shape *shape, enum side side, int64_t step_bytes,
                         struct shape_layout *layout) {
    int64_t batch_bytes = side_element_bytes(shape, side) * shape->batch;
    int64_t distance = step_bytes / batch_bytes;
    if (shape_is_packed(shape)) {
        *layout =
            (struct shape_layout){.stride = 1, .distance = (int64_t)side_elements(shape, side)};
        for (uint32_t axis = 1; axis < shape->rank; axis++)
            layout->embed[axis] = side_length(shape, side, axis);
    }
    bool follows = distance > 0 && step_bytes % batch_bytes == 0 &&
                   (shape->batch == 1 || distance == layout->distance);
    layout->distance = distance;
    return follows;
}

/* Whether each execution's data begins where the last one's ended. */
static bool is_contiguous(const struct transform *transform, const int64_t step_bytes[2]) {
    double in_bytes = side_bytes(&transform->shape, SIDE_IN);
    double out_bytes = side_bytes(&transform->shape, SIDE_OUT);
    if (transform->in_place)
        in_bytes = out_bytes = fmax(in_bytes, out_bytes);
    return shape_is_packed(&transform->shape) && (double)step_bytes[SIDE_IN] == in_bytes &&
           (double)step_bytes[SIDE_OUT] == out_bytes;
}

static bool has_strided_runs(const struct recorded_use *use) {
    return use->strided_runs >= 1 && use->strided_executions >= 2 * use->strided_runs;
}

/* Gives `batched` the layout of the recorded loop, if one plan can have it. */
static bool batch_where_it_lies(const struct tuned_shape *tuned, struct shape *batched) {
    const struct transform *original = &tuned->trials[0].transform;
    const struct shape *shape = &original->shape;
    const int64_t *steps = tuned->recorded.step_bytes;
    if (is_contiguous(original, steps))
        return true;
    bool has_unstated_padding =
        original->in_place && shape->transform != TRANSFORM_C2C && shape_is_packed(shape);
    return !has_unstated_padding && follow_steps(shape, SIDE_IN, steps[SIDE_IN], &batched->in) &&
           follow_steps(shape, SIDE_OUT, steps[SIDE_OUT], &batched->out) &&
           shape_is_plausible(batched);
}

static void add_batch(struct tuned_shape *tuned) {
    const struct recorded_use *use = &tuned->recorded;
    struct transform transform = tuned->trials[0].transform;
    struct shape *shape = &transform.shape;
    bool seen = has_strided_runs(use);
    if (!seen && (shape->batch > 1 || use->executions == 1))
        return;
    double length = seen                  ? use->strided_executions / use->strided_runs
                    : use->executions > 0 ? fmin(use->executions, UNSEEN_RUN_LENGTH)
                                          : UNSEEN_RUN_LENGTH;
    int64_t replaces = (int64_t)fmin(length, MOST_BATCH_BYTES / shape_moved_bytes(shape));
    if (replaces < 2) {
        skip(add(tuned, TRIAL_BATCH, transform, "batching"), "one execution already fills the GPU");
        return;
    }
    shape->batch *= replaces;
    bool stays = seen && batch_where_it_lies(tuned, shape);
    if (!stays)
        *shape = shape_packed(*shape);
    char change[32];
    snprintf(change, sizeof change, "batch %lld", (long long)shape->batch);
    struct trial *trial = add(tuned, TRIAL_BATCH, transform, change);
    trial->replaces = replaces;
    if (!stays)
        trial->caveat = "the transforms must be independent, ready at once and in one array";
}

static void add_packed(struct tuned_shape *tuned) {
    struct transform transform = tuned->trials[0].transform;
    if (shape_is_packed(&transform.shape))
        return;
    transform.shape = shape_packed(transform.shape);
    add(tuned, TRIAL_LAYOUT, transform, "packed")->caveat =
        "the time to rearrange the data is not counted";
}

static void add_placement(struct tuned_shape *tuned) {
    struct transform transform = tuned->trials[0].transform;
    const struct shape *shape = &transform.shape;
    transform.in_place = !transform.in_place;
    struct trial *trial =
        add(tuned, TRIAL_PLACEMENT, transform, transform.in_place ? "in place" : "out of place");
    bool is_complex = shape->transform == TRANSFORM_C2C;
    if (!transform.in_place)
        trial->caveat = "it needs a second buffer";
    else if (shape_is_packed(shape) ||
             (is_complex && memcmp(&shape->in, &shape->out, sizeof shape->in) == 0))
        trial->caveat = is_complex ? "the input is overwritten"
                                   : "the input is overwritten, and real rows must be padded";
    else
        skip(trial, "the input and the output are laid out differently");
}

static void add_real(struct tuned_shape *tuned) {
    struct transform transform = tuned->trials[0].transform;
    if (transform.shape.transform != TRANSFORM_C2C)
        return;
    transform.shape = shape_packed(transform.shape);
    transform.shape.transform = transform.inverse ? TRANSFORM_C2R : TRANSFORM_R2C;
    char change[32];
    snprintf(change, sizeof change, "real (%s)", shape_type_name(&transform.shape));
    changes_result(add(tuned, TRIAL_REAL, transform, change),
                   transform.inverse
                       ? "only for a real result; it reads half the spectrum, and may overwrite it"
                       : "only for real input; it gives half the spectrum");
}

static void add_precisions(struct tuned_shape *tuned) {
    struct transform transform = tuned->trials[0].transform;
    struct shape *shape = &transform.shape;
    for (shape->precision = 0; shape->precision < PRECISION_COUNT; shape->precision++)
        if (shape->precision != tuned->trials[0].transform.shape.precision)
            changes_result(add(tuned, TRIAL_PRECISION, transform, shape_precision_name(shape)),
                           "the rounding differs, and the time to convert the data is not counted");
}

void alternatives_begin(struct tuned_shape *tuned, const struct workload_shape *shape) {
    tuned->recorded = shape->recorded;
    tuned->trial_count = 0;
    add(tuned, TRIAL_ORIGINAL, shape->transform, "as it is");
}

void alternatives_add(struct tuned_shape *tuned) {
    add_size(tuned, "pad", good_size_above);
    add_size(tuned, "pad", round_size_above);
    add_size(tuned, "pad", power_of_two_above);
    add_size(tuned, "cut", good_size_below);
    add_size(tuned, "cut", power_of_two_just_below);
    add_batch(tuned);
    add_packed(tuned);
    add_placement(tuned);
    add_real(tuned);
    add_precisions(tuned);
}

/* A batch saves launches, which only the wall clock shows. The rest shorten the recorded kernels in
 * the ratio measured here, so that a trace from another GPU still gives its own saving. */
void alternatives_judge(struct tuned_shape *tuned) {
    const struct recorded_use *use = &tuned->recorded;
    const struct trial *original = &tuned->trials[0];
    for (size_t i = 0; trial_was_measured(original) && i < tuned->trial_count; i++) {
        struct trial *trial = &tuned->trials[i];
        bool by_wall = trial->kind == TRIAL_BATCH;
        double before_ns = by_wall ? original->wall_ns : original->kernel_ns;
        double after_ns = by_wall ? trial->wall_ns / (double)trial->replaces : trial->kernel_ns;
        if (!trial_was_measured(trial) || before_ns <= 0 || after_ns <= 0)
            continue;
        double each_ns = by_wall || use->kernel_ns == 0 ? before_ns : use->kernel_ns;
        double executions =
            by_wall && has_strided_runs(use) ? use->strided_executions : use->executions;
        trial->speedup = before_ns / after_ns;
        trial->has_saving = trial != original && executions > 0;
        trial->saving_ns = executions * each_ns * (1 - after_ns / before_ns);
    }
}
