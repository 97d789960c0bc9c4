#include "analyzer/plans/sizes.h"

/* Tries each product of 3, 5 and 7 with the power of two that brings it nearest. */
static void bracket(int64_t size, int64_t *below, int64_t *above) {
    *below = 1;
    *above = INT64_MAX;
    for (int64_t sevens = 1; sevens <= 2 * size; sevens *= 7)
        for (int64_t fives = sevens; fives <= 2 * size; fives *= 5)
            for (int64_t threes = fives; threes <= 2 * size; threes *= 3)
                for (int64_t good = threes; good <= 2 * size; good *= 2) {
                    if (good <= size && good > *below)
                        *below = good;
                    if (good >= size && good < *above)
                        *above = good;
                }
}

int64_t good_size_above(int64_t size) {
    int64_t below = 0;
    int64_t above = 0;
    bracket(size < 1 ? 1 : size, &below, &above);
    return above;
}

int64_t good_size_below(int64_t size) {
    int64_t below = 0;
    int64_t above = 0;
    bracket(size, &below, &above);
    return below;
}

const char *sizes_text(struct analysis_context *context, const int64_t *sizes, int rank) {
    const char *text = "";
    for (int i = 0; i < rank; i++)
        text = arena_text(context->arena, "%s%s%lld", text, i ? "x" : "", (long long)sizes[i]);
    return text;
}
