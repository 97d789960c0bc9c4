/* slow-size: a size with a large prime factor. Only those that need Bluestein's algorithm warn. */
#include "analyzer/findings/rule.h"

#include "analyzer/findings/remedy.h"
#include "analyzer/plans/sizes.h"
#include "cuda/sizes.h"

extern const char slow_size_sql[];

enum { LARGEST_FAST_FACTOR = 31 }; /* the prime before the script's 37 */

static const struct remedy remedies[] = {
    {"pytorch", "$ The n= and s= arguments of torch.fft do either.", NULL},
    {"cupy", "$ cupyx.scipy.fft.next_fast_len finds such a size, for the n= or s= argument.", NULL},
    {"jax", "$ The n= and s= arguments of jax.numpy.fft do either.", NULL},
    {NULL, "$", NULL},
};

/* Above the largest direct factor, `factor` is what is left of the size, and may not be prime. */
static const char *fault_of(struct analysis_context *context, long long size, long long factor) {
    if (factor < size)
        return arena_text(context->arena, "has the factor %lld", factor);
    return size <= (long long)LARGEST_DIRECT_FACTOR * LARGEST_DIRECT_FACTOR ? "is prime"
                                                                            : "has no small factor";
}

static bool describe(struct blame *blame) {
    struct analysis_context *context = blame->context;
    const struct shape_summary *shape = blame->shape;
    bool bluestein = blame_lead(blame, "worst_factor") > LARGEST_DIRECT_FACTOR;
    if (!bluestein && !blame_is_notable(blame))
        return false;
    if (!bluestein)
        blame->finding.severity = SEVERITY_INFO;

    struct shape slow = {.rank = (uint32_t)shape->rank,
                         .transform =
                             text_is(shape->transform, "C2C") ? TRANSFORM_C2C : TRANSFORM_R2C};
    const char *factors = "";
    for (int i = 0; i < shape->rank; i++) {
        long long size = slow.sizes[i] = shape->sizes[i];
        long long factor = largest_factor(size);
        if (factor > LARGEST_FAST_FACTOR)
            factors = arena_text(context->arena, "%s%s%lld %s", factors, factors[0] ? " and " : "",
                                 size, fault_of(context, size, factor));
    }
    add_evidence(blame, "%s planned a slow size, and ran it %s: %s.", blame->site,
                 TIMES(blame->finding.count), blame_shapes(blame));
    add_evidence(blame, "%s%s", factors,
                 bluestein ? "; with a prime above 127, cuFFT falls back to Bluestein's algorithm."
                           : "; cuFFT is fastest when all factors are 2, 3, 5 or 7.");
    if (shape->gpu_each_ns)
        add_evidence(blame,
                     "Each execution took %s and a work area of %s; the saving is an estimate.",
                     DURATION(shape->gpu_each_ns), BYTES(shape->work_bytes));
    else
        add_evidence(blame, "Without GPU times its cost is not known.");
    struct shape above = shape_resized(slow, good_size_above);
    struct shape below = shape_resized(slow, good_size_below);
    blame->finding.changes_result = true;
    const char *others =
        blame->finding.shape_count > 1
            ? " Any other size needs a neighbour with only the factors 2, 3, 5 and 7 too."
            : "";
    choose_remedy(blame, remedies,
                  arena_text(context->arena,
                             "Pad to %s, or cut to %s. Padding changes the result, as does "
                             "cutting: the frequencies move.%s",
                             sizes_text(context, above.sizes, shape->rank),
                             sizes_text(context, below.sizes, shape->rank), others));
    return true;
}

const struct rule slow_size_rule = {"slow-size", slow_size_sql, describe};
