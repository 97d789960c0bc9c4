#include "analyzer/rules/failure_causes.h"

#include "analyzer/rules/failure_parts.h"

static bool is_role(const struct blame *blame, const char *role) {
    return text_is(blame_text(blame, "role"), role);
}

static bool is_half(const struct blame *blame) {
    return text_is(blame->shape->precision, "FP16") || text_is(blame->shape->precision, "BF16");
}

static bool bad_handle(struct blame *blame, int status) {
    (void)status;
    const char *handle = blame_text(blame, "handle");
    if (text_is(handle, "destroyed")) {
        add_evidence(blame, "Its plan had already been destroyed.");
        set_fix(blame, "Destroy a plan once, after its last use; look for a copied handle.");
    } else if (text_is(handle, "unknown")) {
        add_evidence(blame, "Its handle is none that cuFFT gave out.");
        set_fix(blame, "Initialise the handle, and check the status of the call that makes it.");
    } else if (text_is(handle, "unplanned") && is_role(blame, "exec")) {
        add_evidence(blame, "Its handle was created, but no planning call had succeeded on it.");
        set_fix(blame, "Call cufftMakePlan* first, and check its status.");
    } else {
        return false;
    }
    return true;
}

/* The errors of CUresult that spoil a context for good. */
static bool earlier_error(struct blame *blame, int status) {
    static const struct {
        double code;
        const char *words;
    } errors[] = {{214, "a memory error"},
                  {700, "an illegal address"},
                  {702, "a timeout"},
                  {710, "a failed assertion"},
                  {714, "a stack overflow"},
                  {715, "an illegal instruction"},
                  {716, "a misaligned address"},
                  {717, "a wrong address space"},
                  {718, "a bad program counter"},
                  {719, "an exception"}};
    for (size_t i = 0; is_vague(status) && i < sizeof errors / sizeof *errors; i++) {
        if (blame_lead(blame, "driver_status") != errors[i].code)
            continue;
        add_evidence(blame,
                     "Earlier work on the GPU had failed with %s (CUDA error %.0f), and every "
                     "call fails after that.",
                     errors[i].words, errors[i].code);
        set_fix(blame, "Find that work: see any misuse above, or run under compute-sanitizer.");
        return true;
    }
    return false;
}

static bool wrong_context(struct blame *blame, int status) {
    const char *context = blame_text(blame, "context");
    const char *plan = text_or(blame->finding.other_site.label, "another line");
    if (!is_vague(status) && status != INVALID_PLAN)
        return false;
    if (blame_lead(blame, "driver_status") == CONTEXT_IS_DESTROYED) {
        add_evidence(blame, "The thread's context had been destroyed, as by cudaDeviceReset.");
        set_fix(blame,
                "Destroy the plans before the reset, and after it call cudaSetDevice and make "
                "them again.");
    } else if (text_is(context, "other")) {
        add_evidence(blame, "The plan, from %s, belongs to another context than the thread's.",
                     plan);
        set_fix(blame,
                "Make the plan's context current with cuCtxSetCurrent, or make a plan in each "
                "context, and again after cudaDeviceReset.");
    } else if (context) {
        add_evidence(blame, "The plan is from %s, and the calling thread %s.", plan,
                     text_is(context, "none") ? "had no context" : "was on another device");
        set_fix(blame, "Call cudaSetDevice for the plan's device in this thread first, or make a "
                       "plan for each device.");
    } else {
        return false;
    }
    return true;
}

static bool misaligned(struct blame *blame, int status) {
    (void)status;
    if (blame_lead(blame, "misalignment") == 0)
        return false;
    add_evidence(blame,
                 "A pointer lies %s bytes past a multiple of %s, the size of a complex number.",
                 NUMBER(blame_lead(blame, "misalignment")), NUMBER(blame_lead(blame, "alignment")));
    set_fix(blame,
            "Start real data at an even element, padding rows of odd length; or copy it to a "
            "buffer of its own.");
    return true;
}

static bool callback_needs_static(struct blame *blame, int status) {
    if (!text_is(blame_text(blame, "name"), "cufftXtSetCallback") ||
        (status != NOT_IMPLEMENTED && status != NOT_SUPPORTED && status != LICENSE_ERROR))
        return false;
    add_evidence(blame,
                 "Legacy callbacks work only in libcufft_static.a, and this is another cuFFT.");
    set_fix(blame, "Use an LTO callback, with cufftXtSetJITCallback. Or link with:");
    blame->finding.fix_code = "nvcc -rdc=true ... -lcufft_static -lculibos";
    return true;
}

static bool asks_for_plan(const struct blame *blame) {
    return blame->shape->rank && (is_role(blame, "plan") || is_role(blame, "query"));
}

static bool unsupported_size(struct blame *blame, int status) {
    const struct shape_summary *shape = blame->shape;
    if (!asks_for_plan(blame) || (status != NOT_SUPPORTED && status != INVALID_SIZE &&
                                  status != INVALID_VALUE && status != NOT_IMPLEMENTED))
        return false;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t size = shape->sizes[axis];
        if (size < 1 || shape->batch < 1) {
            add_evidence(blame, "A size or the batch is less than 1.");
            set_fix(blame, "Leave empty arrays out, and look for an overflow in the size.");
            return true;
        }
        int64_t power = 1;
        while (power < size && power < INT64_MAX / 2)
            power *= 2;
        if (is_half(blame) && power != size) {
            add_evidence(blame, "%s takes only powers of two, and %s is none.", shape->precision,
                         NUMBER(size));
            set_fix(blame, "Use FP32; or pad to %lld, which changes the result.", (long long)power);
            blame->finding.changes_result = true;
            return true;
        }
    }
    return false;
}

static bool bad_layout(struct blame *blame, int status) {
    const char *fault = blame_text(blame, "layout_fault");
    if (!fault || !asks_for_plan(blame) || status == ALLOC_FAILED)
        return false;
    add_evidence(blame, "In its layout, %s.", fault);
    set_fix(blame, "Give embeds of at least the sizes, with N/2+1 last on a complex half spectrum, "
                   "and strides and distances in elements. For packed data, give NULL embeds.");
    return true;
}

/* The least compute capability, as 53, for the precision and for a cuFFT of this version. */
static bool gpu_too_old(struct blame *blame, int status) {
    double version = blame_lead(blame, "cufft_version");
    double capability = blame_lead(blame, "capability");
    double for_version = version >= 12000 ? 75 : version >= 11000 ? 50 : 0;
    double for_precision = !is_half(blame) ? 0 : text_is(blame->shape->precision, "BF16") ? 80 : 53;
    bool is_precision = capability < for_precision;
    if (capability == 0 || !(is_precision || (capability < for_version && is_vague(status))))
        return false;
    add_evidence(blame, "%s needs compute capability %.1f, and this GPU has %.1f.",
                 is_precision ? blame->shape->precision
                              : arena_text(blame->context->arena, "cuFFT %.0f", version),
                 (is_precision ? for_precision : for_version) / 10, capability / 10);
    blame->finding.changes_result = is_precision;
    set_fix(blame, "%s",
            is_precision ? "Use FP32 on this GPU."
                         : "Use an older CUDA Toolkit, or a build of the framework for one.");
    return true;
}

/* The first cuFFT, as cufftGetVersion numbers it, that knows a GPU's architecture. */
static double first_cufft_for(double capability) {
    static const double versions[][2] = {{100, 11303}, {89, 10900}, {80, 10200}};
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++)
        if (capability >= versions[i][0])
            return versions[i][1];
    return 0;
}

static bool gpu_too_new(struct blame *blame, int status) {
    double version = blame_lead(blame, "cufft_version");
    double capability = blame_lead(blame, "capability");
    if (!is_vague(status) || version == 0 || version >= first_cufft_for(capability))
        return false;
    add_evidence(blame, "cuFFT %.0f is older than this GPU, of compute capability %.1f.", version,
                 capability / 10);
    set_fix(blame, "Use a CUDA Toolkit, or a build of the framework, that supports this GPU.");
    return true;
}

const char *explain_failure(struct blame *blame, int status) {
    static const struct {
        const char *name;
        bool (*explain)(struct blame *blame, int status);
    } causes[] = {{"bad-handle", bad_handle},
                  {"earlier-error", earlier_error},
                  {"wrong-context", wrong_context},
                  {"misaligned", misaligned},
                  {"callback-needs-static", callback_needs_static},
                  {"gpu-too-old", gpu_too_old},
                  {"unsupported-size", unsupported_size},
                  {"bad-layout", bad_layout},
                  {"gpu-too-new", gpu_too_new},
                  {"out-of-memory", explain_lack_of_memory}};
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (causes[i].explain(blame, status))
            return causes[i].name;
    if (is_vague(status) && blame_lead(blame, "devices") == 0 &&
        blame_lead(blame, "ever_planned") == 0) {
        add_evidence(blame, "The process found no CUDA device that it could use.");
        set_fix(blame, "Check the driver with nvidia-smi, CUDA_VISIBLE_DEVICES, and in a container "
                       "that the GPU is passed in.");
    }
    return "unknown";
}
