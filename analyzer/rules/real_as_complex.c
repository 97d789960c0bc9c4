/* real-as-complex: a complex transform of real data, or to real data. The program may want the
 * whole spectrum, so it never warns. */
#include "analyzer/findings/rule.h"

#include "analyzer/findings/remedy.h"

extern const char real_as_complex_sql[];

#define HALF " The spectrum then has N/2+1 values along its last axis, so cut any filter to match."
#define USE_RFFT "$ rfft, rfft2 or rfftn, and irfft, irfft2 or irfftn on the way back." HALF

static const struct remedy remedies[] = {
    {"c", "$ a plan of type R2C, and C2R on the way back; in FP64, D2Z and Z2D." HALF, NULL},
    {"cufftw", "$ the r2c and c2r plans." HALF, NULL},
    {"arrayfire", "$ fftR2C, and fftC2R on the way back." HALF, NULL},
    {"pytorch", USE_RFFT, NULL},
    {"cupy", USE_RFFT, NULL},
    {"jax", USE_RFFT, NULL},
    {NULL, "$ the real transform, rfft, and irfft on the way back." HALF, NULL},
};

static void describe_proof(struct blame *blame) {
    double inputs = blame_sum(blame, "real_inputs");
    double outputs = blame_sum(blame, "real_outputs");
    add_evidence(blame, "%s runs a complex transform %s real data: %s.", blame->site,
                 blame_lead(blame, "real_inputs") > 0 ? "on" : "to get", blame_shapes(blame));
    add_evidence(blame,
                 "The data was read in %s of %s, and the %s had no imaginary part beyond rounding.",
                 NUMBER(inputs + outputs), COUNTED(blame->finding.count, "execution"),
                 outputs == 0  ? "input"
                 : inputs == 0 ? "output"
                               : "input or the output");
    choose_remedy(blame, remedies, "Use");
}

static void describe_suspicion(struct blame *blame) {
    add_evidence(blame, "%s may run a complex transform on real data: %s.", blame->site,
                 blame_shapes(blame));
    add_evidence(blame,
                 "Its input was converted right before it, by %s, but the data was not read. "
                 "Record again with `fftscope record --sanitize`, which tells, and also finds "
                 "transforms of data that never changes.",
                 blame_work_name(blame, "name"));
    choose_remedy(blame, remedies, "If the data is real, use");
}

static bool describe(struct blame *blame) {
    if (!blame_is_worth_a_change(blame))
        return false;
    blame->finding.severity = SEVERITY_INFO;
    blame->finding.changes_result = true;
    if (blame_lead(blame, "is_proven") > 0)
        describe_proof(blame);
    else
        describe_suspicion(blame);
    return true;
}

const struct rule real_as_complex_rule = {"real-as-complex", real_as_complex_sql, describe};
