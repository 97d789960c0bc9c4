/* cuFFT falls back to Bluestein's algorithm for a size with a prime factor above 127. */
#pragma once

#include <stdint.h>

enum { LARGEST_DIRECT_FACTOR = 127 };

/* The largest prime factor; or, above LARGEST_DIRECT_FACTOR, the product of all that are. */
static inline int64_t largest_factor(int64_t size) {
    int64_t largest = 1;
    for (int64_t factor = 2; factor <= LARGEST_DIRECT_FACTOR && size > 1; factor++)
        for (; size % factor == 0; size /= factor)
            largest = factor;
    return size > 1 ? size : largest;
}
