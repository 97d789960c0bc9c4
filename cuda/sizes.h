/* The sizes that cuFFT is fast and slow on. A good size has only the factors 2, 3, 5 and 7. For one
 * with a prime factor above 127, cuFFT falls back to Bluestein's algorithm. */
#pragma once

#include "cuda/shape.h"

enum { LARGEST_DIRECT_FACTOR = 127 };

/* The largest prime factor; or, above LARGEST_DIRECT_FACTOR, the product of all that are. */
int64_t largest_factor(int64_t size);

/* The nearest good size that is not below `size`, and not above it. */
int64_t good_size_above(int64_t size);
int64_t good_size_below(int64_t size);

/* With each size replaced by a `nearby` one. A real axis that changes is made even, since cuFFT
 * transforms an odd one as a complex one of the full length. */
struct shape shape_resized(struct shape shape, int64_t (*nearby)(int64_t));

/* What one execution takes. */
struct execution_estimate {
    int kernels;
    double least_ns; /* however few transforms its batch has */
    double traffic;  /* its time, over that of moving its data once at the memory's peak speed */
};

/* For the shape after padding to good sizes. bench/good_sizes.py measures how near this comes. */
struct execution_estimate estimate_padded(const struct shape *shape);
