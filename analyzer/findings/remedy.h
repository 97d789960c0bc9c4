/* Fixes in the terms of the user's framework. */
#pragma once

#include "analyzer/findings/rule.h"

/* A list of these ends with the one for plain cuFFT, whose framework is NULL. */
struct remedy {
    const char *framework;
    const char *fix;
    const char *code; /* or NULL */
};

/* The one for the finding's framework. */
const struct remedy *remedy_for(const struct blame *blame, const struct remedy *remedies);

/* Sets the finding's fix from the remedy for its framework. `value` takes the place of a "$". */
void choose_remedy(struct blame *blame, const struct remedy *remedies, const char *value);

/* The line that makes CuPy's plan of the leading shape, for an array `a`. */
const char *cupy_plan_code(const struct blame *blame);
