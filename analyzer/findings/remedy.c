#include "analyzer/findings/remedy.h"

#include <string.h>

static const char *fill_in(struct analysis_context *context, const char *text, const char *value) {
    const char *blank = text && value ? strchr(text, '$') : NULL;
    return blank
               ? arena_text(context->arena, "%.*s%s%s", (int)(blank - text), text, value, blank + 1)
               : text;
}

const struct remedy *remedy_for(const struct blame *blame, const struct remedy *remedies) {
    while (remedies->framework && !text_is(blame->finding.framework, remedies->framework))
        remedies++;
    return remedies;
}

void choose_remedy(struct blame *blame, const struct remedy *remedies, const char *value) {
    const struct remedy *remedy = remedy_for(blame, remedies);
    blame->finding.fix = fill_in(blame->context, remedy->fix, value);
    blame->finding.fix_code = fill_in(blame->context, remedy->code, value);
}

const char *cupy_plan_code(const struct blame *blame) {
    static const char *const axes[] = {"-1", "-1", "(-2, -1)", "(-3, -2, -1)"};
    const struct shape_summary *shape = blame->shape;
    struct arena *arena = blame->context->arena;
    /* The input of an inverse real transform does not say whether the last size is odd. */
    const char *sizes = "";
    for (int i = 0; i < shape->rank && text_is(shape->transform, "C2R"); i++)
        sizes =
            arena_text(arena, "%s%s%lld%s", sizes, i ? ", " : "shape=(", (long long)shape->sizes[i],
                       i < shape->rank - 1 ? ""
                       : i                 ? "), "
                                           : ",), ");
    return arena_text(arena, "plan = cupyx.scipy.fft.get_fft_plan(a, %saxes=%s, value_type='%s')",
                      sizes, axes[shape->rank], text_or(shape->transform, "C2C"));
}
