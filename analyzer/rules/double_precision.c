/* double-precision: FP64 transforms that bound the run. The program may need them, so it never
 * warns. */
#include "analyzer/findings/rule.h"

#include "analyzer/findings/remedy.h"

extern const char double_precision_sql[];

/* Beside more other FP64 work than this, the transforms are not what bounds the run. */
enum { MOST_OTHER_WORK_FACTOR = 9 };

#define IF_ALLOWED                                                                                 \
    "If the accuracy allows, use single precision. `fftscope tune` on this trace measures its "    \
    "speed and its error."

static const struct remedy remedies[] = {
    {"pytorch",
     IF_ALLOWED " A tensor from NumPy is float64 until you call .float(), and promotes all that it "
                "meets.",
     NULL},
    {"cupy",
     IF_ALLOWED
     " Make every array float32 or complex64: fftfreq, linspace, ones and random numbers "
     "are float64 by default, and promote all that they meet.",
     NULL},
    {"jax", IF_ALLOWED " JAX computes in FP64 only while it is told to:",
     "jax.config.update(\"jax_enable_x64\", False)"},
    {"cufftw", IF_ALLOWED " The functions for it begin with fftwf_.", NULL},
    {"c", IF_ALLOWED " The types for it are CUFFT_C2C, CUFFT_R2C and CUFFT_C2R.", NULL},
    {NULL, IF_ALLOWED, NULL},
};

static bool describe(struct blame *blame) {
    double fft_ns = blame_sum(blame, "fft_ns");
    double near_ns = blame_sum(blame, "near_ns");
    if (!is_worth_a_change(blame->context, (double)blame->finding.cost_ns) ||
        near_ns > MOST_OTHER_WORK_FACTOR * fft_ns)
        return false;
    blame->finding.severity = SEVERITY_INFO;
    blame->finding.changes_result = true;
    add_evidence(blame, "%s runs %s of transforms in double precision: %s.", blame->site,
                 DURATION(fft_ns), blame_shapes(blame));
    if (blame_text(blame, "promoter"))
        add_evidence(blame, "FP32 data is promoted on the way, perhaps by accident: %s ran %s.",
                     blame_work_name(blame, "promoter"), TIMES(blame_lead(blame, "promotions")));
    else if (blame_sum(blame, "casts") > 0)
        add_evidence(blame,
                     "Their input is promoted, perhaps by accident: a cast to FP64 ran right "
                     "before them %s.",
                     TIMES(blame_sum(blame, "casts")));
    if (near_ns > 0)
        add_evidence(blame,
                     "The saving is an estimate, and counts up to half of %s of other work %s.",
                     DURATION(near_ns),
                     blame_lead(blame, "is_assumed") > 0
                         ? "that is taken to be in FP64, as all the transforms are"
                         : "on FP64 data");
    else
        add_evidence(blame, "The saving is an estimate, for the transforms alone.");
    choose_remedy(blame, remedies, NULL);
    return true;
}

const struct rule double_precision_rule = {"double-precision", double_precision_sql, describe};
