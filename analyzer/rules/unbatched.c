/* unbatched: many small executions whose pointers advance by a constant step, which is a batch. */
#include "analyzer/findings/rule.h"

#include "analyzer/findings/remedy.h"

extern const char unbatched_sql[];

static const struct remedy remedies[] = {
    {"pytorch", "Transform the whole tensor in one torch.fft call, with dim=, instead of looping.",
     NULL},
    {"cupy",
     "Transform the whole array in one cupy.fft call, with axis= or axes=, instead of looping.",
     NULL},
    {"jax", "Transform the whole array in one call, or use jax.vmap, instead of looping.", NULL},
    {"julia", "Transform the whole array in one call, with its dims argument, instead of looping.",
     NULL},
    {"cufftw", "Plan the whole loop with fftw_plan_many_dft, and execute it once.", NULL},
    {NULL, "Plan the whole loop as one batch, and execute it once:", "$"},
};

/* One side of the batched plan. `name` is "in" or "out". */
struct side {
    const char *embed; /* as an initialiser */
    double stride;
    double distance;
    bool is_packed;
};

static double side_column(struct blame *blame, const char *name, const char *column) {
    return blame_lead(blame, arena_text(blame->context->arena, "%s_%s", name, column));
}

static struct side side_of(struct blame *blame, const char *name, const char *halved_in) {
    static const char *const embeds[MAX_RANK] = {NULL, "embed_y", "embed_z"};
    const struct shape_summary *shape = blame->shape;
    bool is_halved = text_is(shape->transform, halved_in);
    bool is_padded = !text_is(shape->transform, "C2C") && blame_lead(blame, "is_in_place") > 0;
    struct side side = {.embed = "",
                        .stride = shape->layout ? side_column(blame, name, "stride") : 1,
                        .distance = side_column(blame, name, "distance")};
    double elements = 1;
    for (int i = 0; i < shape->rank && i < MAX_RANK; i++) {
        int64_t size = shape->sizes[i];
        if (shape->layout && i > 0)
            size = amount_of(side_column(blame, name, embeds[i]));
        else if (i == shape->rank - 1 && (is_halved || is_padded))
            size = (size / 2 + 1) * (is_halved ? 1 : 2);
        side.embed = arena_text(blame->context->arena, "%s%s%lld", side.embed, i ? ", " : "",
                                (long long)size);
        elements *= (double)size;
    }
    side.is_packed = !shape->layout && side.distance == elements;
    return side;
}

static const char *batched_call(struct blame *blame, double batch) {
    const struct shape_summary *shape = blame->shape;
    struct arena *arena = blame->context->arena;
    struct side in = side_of(blame, "in", "C2R");
    struct side out = side_of(blame, "out", "R2C");
    const char *sizes = "";
    for (int i = 0; i < shape->rank; i++)
        sizes = arena_text(arena, "%s%s%lld", sizes, i ? ", " : "", (long long)shape->sizes[i]);
    bool is_packed = in.is_packed && out.is_packed;
    return arena_text(
        arena,
        "int n[] = {%s}%s; cufftPlanMany(&plan, %d, n, %s, %.0f, %.0f, %s, %.0f, %.0f, CUFFT_%s, "
        "%.0f);",
        sizes,
        is_packed ? "" : arena_text(arena, ", in[] = {%s}, out[] = {%s}", in.embed, out.embed),
        shape->rank, is_packed ? "NULL" : "in", in.stride, in.distance, is_packed ? "NULL" : "out",
        out.stride, out.distance, shape->type, batch);
}

static bool describe(struct blame *blame) {
    double run_length = blame_lead(blame, "longest_run");
    bool are_alike = run_length * blame_lead(blame, "strided_runs") == blame_lead(blame, "count");
    add_evidence(blame, "%s made a plan that ran %s, one after another: %s.", blame->site,
                 TIMES(blame->finding.count), blame_shapes(blame));
    add_evidence(blame, "Each took %s, with its input %s past the last, in runs of %s%s.",
                 DURATION(blame_lead(blame, "each_ns")), BYTES(blame_lead(blame, "in_step_bytes")),
                 are_alike ? "" : "up to ", NUMBER(run_length));
    choose_remedy(blame, remedies, batched_call(blame, run_length * (double)blame->shape->batch));
    if (!blame->finding.fix_code)
        return true;
    if (blame_lead(blame, "follows_on") == 0 && blame_lead(blame, "interleaves") == 0) {
        add_evidence(blame, "No single plan can do this loop: a plan has one distance between "
                            "transforms, and these calls are batches already.");
        set_fix(blame, "Capture the loop in a CUDA graph, which saves its launches. To save more, "
                       "store the data so that the transformed axis is the first or the last.");
        blame->finding.fix_code = NULL;
    } else if (!text_is(blame->shape->precision, "FP32") &&
               !text_is(blame->shape->precision, "FP64")) {
        set_fix(blame,
                "Plan the whole loop as one batch with cufftXtMakePlanMany, and execute it once.");
        blame->finding.fix_code = NULL;
    } else if (!are_alike) {
        set_fix(blame, "Plan each loop as one batch, and execute it once. This call is for the "
                       "longest loop; a shorter one needs a plan with a smaller batch:");
    }
    return true;
}

const struct rule unbatched_rule = {"unbatched", unbatched_sql, describe};
