/* A transform as it is run: a plan's shape, and what each execution adds to it. Sizes come from
 * strangers, so amounts are reckoned in doubles, which cannot wrap. */
#pragma once

#include "cuda/shape.h"

struct transform {
    struct shape shape;
    bool in_place;
    bool inverse; /* of a C2C; the real ones have one direction */
};

enum side { SIDE_IN, SIDE_OUT };

/* Sets its rank and sizes from "2048x1024", or returns false. */
bool shape_read_sizes(const char *text, struct shape *shape);

/* Whether its numbers are positive, and small enough for any GPU to hold. */
bool shape_is_plausible(const struct shape *shape);

bool shape_is_packed(const struct shape *shape);
struct shape shape_packed(struct shape shape);

/* The product of the sizes. */
double shape_points(const struct shape *shape);

bool side_is_real(const struct shape *shape, enum side side);
int64_t side_element_bytes(const struct shape *shape, enum side side);

/* The elements along an axis: about half the size, on the last axis of a real signal's spectrum. */
int64_t side_length(const struct shape *shape, enum side side, uint32_t axis);

/* The elements of one transform of the batch. */
double side_elements(const struct shape *shape, enum side side);

/* A buffer that holds the whole batch in its layout. */
double side_bytes(const struct shape *shape, enum side side);

/* The bytes that an execution reads and writes. */
double shape_moved_bytes(const struct shape *shape);

/* Why cuFFT cannot run it on a GPU of this compute capability, or NULL. */
const char *shape_limit(const struct shape *shape, int compute_capability);
