/* The arithmetic of transform sizes. cuFFT is fastest on sizes whose factors are 2, 3, 5 and 7. */
#pragma once

#include "analyzer/context.h"
#include "base/factors.h"

/* The nearest good size that is not below `size`, and not above it. */
int64_t good_size_above(int64_t size);
int64_t good_size_below(int64_t size);

/* "1920x1080" */
const char *sizes_text(struct analysis_context *context, const int64_t *sizes, int rank);
