#include "cuda/sizes.h"

#include "base/interval.h"
#include "cuda/footprint.h"

/* A row that fits in a multiprocessor's shared memory takes one kernel, and one block of it. */
enum { SHARED_ROW_BYTES = 256 << 10, LONGEST_WHOLE_REAL_ROW = 1024 };
static const double kernel_ns = 2000;
static const double block_ns_per_byte = 0.06;

/* The share of the memory's peak speed that a kernel reaches. */
static const double power_of_two_speed = 0.8;
static const double other_speed = 0.6;

int64_t largest_factor(int64_t size) {
    int64_t largest = 1;
    for (int64_t factor = 2; factor <= LARGEST_DIRECT_FACTOR && size > 1; factor++)
        for (; size % factor == 0; size /= factor)
            largest = factor;
    return size > 1 ? size : largest;
}

/* Tries each product of 3, 5 and 7 with the power of two that brings it nearest. */
static void bracket(int64_t size, int64_t *below, int64_t *above) {
    const int64_t longest = INT64_C(1) << 48; /* beyond any GPU; a failed plan may ask for more */
    size = most(1, least(size, longest));
    *below = 1;
    *above = INT64_MAX;
    for (int64_t sevens = 1; sevens <= 2 * size; sevens *= 7)
        for (int64_t fives = sevens; fives <= 2 * size; fives *= 5)
            for (int64_t threes = fives; threes <= 2 * size; threes *= 3)
                for (int64_t good = threes; good <= 2 * size; good *= 2) {
                    if (good <= size && good > *below)
                        *below = good;
                    if (good >= size && good < *above)
                        *above = good;
                }
}

int64_t good_size_above(int64_t size) {
    int64_t below = 0;
    int64_t above = 0;
    bracket(size, &below, &above);
    return above;
}

int64_t good_size_below(int64_t size) {
    int64_t below = 0;
    int64_t above = 0;
    bracket(size, &below, &above);
    return below;
}

static bool is_real_axis(const struct shape *shape, uint32_t axis) {
    return shape->transform != TRANSFORM_C2C && axis + 1 == shape->rank;
}

struct shape shape_resized(struct shape shape, int64_t (*nearby)(int64_t)) {
    for (uint32_t axis = 0; axis < shape.rank; axis++) {
        int64_t size = shape.sizes[axis];
        int64_t near = nearby(size);
        if (is_real_axis(&shape, axis) && near != size && near % 2)
            near = 2 * nearby((near + (near > size)) / 2);
        shape.sizes[axis] = near;
    }
    return shape;
}

struct execution_estimate estimate_padded(const struct shape *shape) {
    struct shape padded = shape_resized(*shape, good_size_above);
    double number_bytes = (double)precision_bytes(shape->precision);
    struct execution_estimate estimate = {0};
    for (uint32_t axis = 0; axis < padded.rank; axis++) {
        int64_t size = padded.sizes[axis];
        bool is_real = is_real_axis(shape, axis);
        bool is_power_of_two = (size & (size - 1)) == 0;
        double row_bytes = (double)size * number_bytes * (is_real ? 1 : 2);
        bool fits = row_bytes < SHARED_ROW_BYTES;
        int kernels = fits ? 1 : is_power_of_two ? 2 : 3;
        /* A further kernel untangles the complex transform of half the length. */
        kernels += is_real && !is_power_of_two && size > LONGEST_WHOLE_REAL_ROW;
        estimate.kernels += kernels;
        estimate.least_ns += kernels * kernel_ns + (fits ? row_bytes * block_ns_per_byte : 0);
        estimate.traffic += kernels / (is_power_of_two ? power_of_two_speed : other_speed);
    }
    return estimate;
}
