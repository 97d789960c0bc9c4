/* What is said of any finding whose rule gives the columns for it. */
#pragma once

#include "analyzer/findings/rule.h"

/* A smaller difference than this is within the model's error, and goes unsaid. */
#define NOTABLE_SHARE 0.8

/* "only 2.00 ms", or "no", to go before "sooner". */
const char *how_little(struct blame *blame, double saving_ns);

/* Call it once the finding's cost is final. */
void describe_cost(struct blame *blame);
