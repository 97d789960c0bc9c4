#include "analyzer/plans/sizes.h"

const char *sizes_text(struct analysis_context *context, const int64_t *sizes, int rank) {
    const char *text = "";
    for (int i = 0; i < rank; i++)
        text = arena_text(context->arena, "%s%s%lld", text, i ? "x" : "", (long long)sizes[i]);
    return text;
}
