#include "tuner/transform.h"

#include "tuner/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ELEMENTS 0x1p44

static bool read_number(const char **text, int64_t *number) {
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    *number = strtoll(*text, &end, 10);
    *text = end;
    return true;
}

/* Not a comma: 1,024 could be one size or two. */
static bool read_times(const char **text) {
    static const char *const signs[] = {"x", "X", "*", "\xc3\x97"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strncmp(*text, signs[i], strlen(signs[i])) == 0) {
            *text += strlen(signs[i]);
            return true;
        }
    return false;
}

bool shape_read_sizes(const char *text, struct shape *shape) {
    shape->rank = 0;
    do {
        text += strspn(text, " ");
        if (shape->rank == SHAPE_MAX_RANK || !read_number(&text, &shape->sizes[shape->rank]) ||
            shape->sizes[shape->rank++] == 0)
            return false;
        text += strspn(text, " ");
    } while (read_times(&text));
    return !*text;
}

bool shape_is_plausible(const struct shape *shape) {
    if (!shape_is_valid(shape) || shape->batch < 1)
        return false;
    for (uint32_t axis = 0; axis < shape->rank; axis++)
        if (shape->sizes[axis] < 1)
            return false;
    return shape_points(shape) * (double)shape->batch <= MOST_ELEMENTS &&
           side_bytes(shape, SIDE_IN) + side_bytes(shape, SIDE_OUT) <= 32 * MOST_ELEMENTS;
}

bool shape_is_packed(const struct shape *shape) {
    return shape->in.stride == 0;
}

struct shape shape_packed(struct shape shape) {
    shape.in = shape.out = (struct shape_layout){0};
    return shape;
}

double shape_points(const struct shape *shape) {
    double points = 1;
    for (uint32_t axis = 0; axis < shape->rank; axis++)
        points *= (double)shape->sizes[axis];
    return points;
}

bool side_is_real(const struct shape *shape, enum side side) {
    return shape->transform == (side == SIDE_IN ? TRANSFORM_R2C : TRANSFORM_C2R);
}

int64_t side_element_bytes(const struct shape *shape, enum side side) {
    return (int64_t)number_bytes(shape->precision) * (side_is_real(shape, side) ? 1 : 2);
}

int64_t side_length(const struct shape *shape, enum side side, uint32_t axis) {
    bool halved =
        shape->transform != TRANSFORM_C2C && !side_is_real(shape, side) && axis == shape->rank - 1;
    return halved ? shape->sizes[axis] / 2 + 1 : shape->sizes[axis];
}

double side_elements(const struct shape *shape, enum side side) {
    double elements = 1;
    for (uint32_t axis = 0; axis < shape->rank; axis++)
        elements *= (double)side_length(shape, side, axis);
    return elements;
}

double side_bytes(const struct shape *shape, enum side side) {
    const struct shape_layout *layout = side == SIDE_IN ? &shape->in : &shape->out;
    double elements = side_elements(shape, side) * (double)shape->batch;
    if (!shape_is_packed(shape)) {
        double one = (double)layout->stride;
        for (uint32_t axis = 0; axis < shape->rank; axis++)
            one *= fmax((double)layout->embed[axis], (double)side_length(shape, side, axis));
        double distance = (double)layout->distance;
        elements = (double)(shape->batch - 1) * distance + fmax(one, distance);
    }
    return elements * (double)side_element_bytes(shape, side);
}

double shape_moved_bytes(const struct shape *shape) {
    struct shape packed = shape_packed(*shape);
    return side_bytes(&packed, SIDE_IN) + side_bytes(&packed, SIDE_OUT);
}

const char *shape_limit(const struct shape *shape, int compute_capability) {
    if (number_bytes(shape->precision) > 2)
        return NULL;
    for (uint32_t axis = 0; axis < shape->rank; axis++)
        if (shape->sizes[axis] & (shape->sizes[axis] - 1))
            return "half precision needs sizes that are powers of two";
    if (shape->precision == PRECISION_FP16 && compute_capability < 53)
        return "FP16 needs compute capability 5.3";
    if (shape->precision == PRECISION_BF16 && compute_capability < 80)
        return "BF16 needs compute capability 8.0";
    if ((side_is_real(shape, SIDE_IN) && shape->in.stride > 1) ||
        (side_is_real(shape, SIDE_OUT) && shape->out.stride > 1))
        return "half precision allows no stride on the real side";
    if (shape_points(shape) * (double)shape->batch > 0x1p32)
        return "half precision allows at most 4 billion elements";
    return NULL;
}
