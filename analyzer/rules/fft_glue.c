/* fft-glue: work that only moves data round a transform, and takes a real part of the run. It is
 * known by kernels' names and order alone, and the program may need it, so it never warns. */
#include "analyzer/findings/rule.h"

#include "analyzer/findings/remedy.h"

extern const char fft_glue_sql[];

#define FOLD_SHIFTS                                                                                \
    "Leave the spectrum in the transform's own order, and shift the filter or mask once instead, " \
    "before the loop."
#define ONE_CALL                                                                                   \
    "Keep the axes that are transformed last, and transform them all in one call, such as fftn "   \
    "or irfftn"

static const struct remedy for_shifts[] = {
    {"pytorch", FOLD_SHIFTS, "mask = torch.fft.ifftshift(mask, dim=axes)"},
    {"cupy", FOLD_SHIFTS, "mask = cupy.fft.ifftshift(mask, axes=axes)"},
    {NULL, FOLD_SHIFTS, NULL},
};

static const struct remedy for_layouts[] = {
    {"pytorch", ONE_CALL " of torch.fft. An array that is not contiguous is copied first.", NULL},
    {"cupy", ONE_CALL " of cupy.fft. An array that is not contiguous is copied first.", NULL},
    {"jax",
     ONE_CALL
     " of jax.numpy.fft, inside a function under jax.jit. XLA transposes the array for any other "
     "axes, and outside jax.jit it copies the array when it is given an axis, as fft always is.",
     NULL},
    {NULL,
     "Let the plan reach the data where it lies: transform out of place rather than copy first, "
     "take all "
     "axes in one plan, and give cufftPlanMany the strides.",
     NULL},
};

#define NORM_FORWARD                                                                               \
    "Multiply the filter by the factor once, before the loop, and leave the transforms unscaled: " \
    "that is norm=\"forward\" for an inverse transform, and the default for a forward one."

static const struct remedy for_scaling[] = {
    {"pytorch", NORM_FORWARD, NULL},
    {"cupy", NORM_FORWARD, NULL},
    {NULL, "Fold the factor into the filter, or into a kernel that touches the data anyway.", NULL},
};

static const struct remedy for_casts[] = {
    {NULL, "Keep the data in the transform's own type, or convert it once, before the loop.", NULL},
};

static const struct remedy for_padding[] = {
    {NULL,
     "Make one padded array before the loop, have each round write its data straight into that, "
     "and "
     "transform it out of place.",
     NULL},
};

static const struct remedy for_mirrors[] = {
    {NULL,
     "The input is real, so use rfft, rfft2 or rfftn. They return only the half of the spectrum "
     "that the other half mirrors.",
     NULL},
};

static const struct {
    const char *cause;
    const char *doing;
    const struct remedy *remedies;
} kinds[] = {
    {"copy", "copying", for_layouts},     {"transpose", "transposing", for_layouts},
    {"shift", "shifting", for_shifts},    {"scale", "scaling", for_scaling},
    {"cast", "converting", for_casts},    {"pad", "padding", for_padding},
    {"mirror", "mirroring", for_mirrors},
};

static bool describe(struct blame *blame) {
    size_t kind = 0;
    while (kind < sizeof kinds / sizeof *kinds &&
           !text_is(blame_text(blame, "kind"), kinds[kind].cause))
        kind++;
    if (kind == sizeof kinds / sizeof *kinds || !blame_is_worth_a_change(blame))
        return false;
    blame->finding.severity = SEVERITY_INFO;
    blame->finding.cause = kinds[kind].cause;
    blame->finding.changes_result = kinds[kind].remedies == for_mirrors;
    add_evidence(blame, "%s spends %s of GPU time %s data next to %s of transforms: %s.",
                 blame->site, DURATION(blame_sum(blame, "spared_gpu_ns")), kinds[kind].doing,
                 DURATION(blame_sum(blame, "fft_ns")), blame_shapes(blame));
    add_evidence(blame, "That work ran %s, right before or after them. The largest part is %s.",
                 TIMES(blame->finding.count), blame_work_name(blame, "name"));
    choose_remedy(blame, kinds[kind].remedies, NULL);
    return true;
}

const struct rule fft_glue_rule = {"fft-glue", fft_glue_sql, describe};
