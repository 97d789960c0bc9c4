/* GPU work that only moves, converts or rescales data, as far as its name tells. */
#pragma once

#include <stdbool.h>

enum movement {
    MOVEMENT_NONE, /* it computes, or its name says nothing */
    MOVEMENT_COPY,
    MOVEMENT_CAST,
    MOVEMENT_TRANSPOSE,
    MOVEMENT_SHIFT,
    MOVEMENT_PAD,
    MOVEMENT_SCALE,  /* by one number */
    MOVEMENT_MIRROR, /* fills in the half of a spectrum that a real transform leaves out */
    MOVEMENT_FILL,
    MOVEMENT_PRODUCT, /* of two arrays: that is computing, unless it is the window of an stft */
    MOVEMENT_COUNT
};

static inline bool only_moves_data(enum movement movement) {
    return movement != MOVEMENT_NONE && movement != MOVEMENT_PRODUCT;
}

/* `name` is demangled. */
enum movement movement_of_kernel(const char *name);
