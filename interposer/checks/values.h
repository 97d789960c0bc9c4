/* Looks at the numbers of some transforms, in a copy on the host. */
#pragma once

#include "cuda/footprint.h"

struct values {
    const unsigned char *bytes;
    struct footprint footprint; /* of as many transforms as were copied */
    enum shape_precision precision;
};

/* Real and imaginary parts count apart. `all` gets how many there are. */
uint64_t values_count_not_finite(const struct values *values, uint64_t *all);

/* The sums of the squares of the real parts, and of the imaginary ones. */
struct squares {
    double real;
    double imaginary;
};

/* Adds those of `bytes` of complex numbers. Real numbers are taken in pairs. */
void values_add_squares(struct squares *sums, const unsigned char *numbers, size_t bytes,
                        enum shape_precision precision);

/* For a C2R input whose last size is `length`: the most energy that breaks the symmetry in one
 * transform, as a share of the most that one has. A transform of mere rounding noise has no
 * symmetry.
 */
double values_asymmetric_energy(const struct values *values, uint64_t length);
