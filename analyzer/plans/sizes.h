/* Transform sizes, in words. */
#pragma once

#include "analyzer/context.h"

/* "1920x1080" */
const char *sizes_text(struct analysis_context *context, const int64_t *sizes, int rank);
