#include "analyzer/rules/failure_causes.h"

#include "analyzer/findings/remedy.h"

/* Values of cufftResult. */
enum {
    INVALID_PLAN = 1,
    ALLOC_FAILED = 2,
    INVALID_VALUE = 4,
    INTERNAL_ERROR = 5,
    EXEC_FAILED = 6,
    SETUP_FAILED = 7,
    INVALID_SIZE = 8,
    INVALID_DEVICE = 11,
    NOT_IMPLEMENTED = 14,
    LICENSE_ERROR = 15,
    NOT_SUPPORTED = 16
};

/* Values of CUresult. */
enum { OUT_OF_MEMORY = 2, CONTEXT_IS_DESTROYED = 709 };

enum { BLUESTEIN_FACTOR = 127 };

/* With less than this free, the driver may refuse even its smallest block, of 2 MiB. */
enum { FULL_GPU_BYTES = 4 << 20 };

/* Such a status says nothing of the arguments. */
static bool is_vague(int status) {
    return status == ALLOC_FAILED || status == INTERNAL_ERROR || status == EXEC_FAILED ||
           status == SETUP_FAILED || status == INVALID_DEVICE;
}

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

static const struct remedy memory_remedies[] = {
    {"pytorch", "Free the cached plans and what PyTorch's pool does not use, then limit max_size:",
     "torch.backends.cuda.cufft_plan_cache.clear(); torch.cuda.empty_cache()"},
    {"cupy", "Free the cached plans and what CuPy's pool does not use, then limit set_memsize():",
     "cupy.fft.config.get_plan_cache().clear(); cupy.get_default_memory_pool().free_all_blocks()"},
    {"jax", "Leave cuFFT room by lowering XLA_CLIENT_MEM_FRACTION.", NULL},
    {NULL,
     "Destroy the plans that are done with, or share one work area with cufftSetWorkArea among "
     "plans whose executions do not overlap.",
     NULL},
};

static const struct remedy pool_remedies[] = {
    {"pytorch", "cuFFT allocates outside PyTorch's pool. Give back what that does not use:",
     "torch.cuda.empty_cache()"},
    {"cupy", "cuFFT allocates outside CuPy's pool. Give back what that does not use:",
     "cupy.get_default_memory_pool().free_all_blocks()"},
    {"jax", "Leave cuFFT room by lowering XLA_CLIENT_MEM_FRACTION.", NULL},
    {NULL, "Free device memory, or use a smaller batch.", NULL},
};

/* What is neither free nor known to be the program's. */
static double unexplained_bytes(const struct blame *blame) {
    double free_bytes = blame_lead(blame, "free_bytes");
    double rest_bytes = blame_lead(blame, "device_bytes") - free_bytes -
                        blame_lead(blame, "held_bytes") - blame_lead(blame, "program_bytes");
    return free_bytes > 0 && rest_bytes > 0 ? rest_bytes : 0;
}

static void say_who_holds_memory(struct blame *blame, double share) {
    double free_bytes = blame_lead(blame, "free_bytes");
    double held_bytes = blame_lead(blame, "held_bytes");
    if (blame_lead(blame, "asked_bytes") > 0)
        add_evidence(blame, "cuFFT asked for %s.", BYTES(blame_lead(blame, "asked_bytes")));
    else if (blame_lead(blame, "driver_status") == OUT_OF_MEMORY)
        add_evidence(blame, "The driver refused a call for lack of memory.");
    if (free_bytes > 0)
        add_evidence(
            blame,
            "%s was free. The program had allocated %s while it was recorded. Other processes, the "
            "driver, modules, plans' tables and any earlier allocations held %s.",
            BYTES(free_bytes), BYTES(blame_lead(blame, "program_bytes")),
            BYTES(unexplained_bytes(blame)));
    if (held_bytes == 0 && blame_lead(blame, "live_plans") > 1)
        add_evidence(blame, "At the time there were %s.",
                     COUNTED(blame_lead(blame, "live_plans"), "live plan"));
    else if (held_bytes > 0)
        add_evidence(blame, "At the time %s held %s of work areas%s.",
                     COUNTED(blame_lead(blame, "live_plans"), "live plan"), BYTES(held_bytes),
                     share > 0 ? arena_text(blame->context->arena, ", %s of the GPU's memory",
                                            PERCENT(share))
                               : "");
}

/* cuFFT also reports a lack of memory as an internal error. */
static bool lacked_memory(const struct blame *blame, int status, double share) {
    double free_bytes = blame_lead(blame, "free_bytes");
    if (blame_lead(blame, "asked_bytes") > 0 ||
        (status == ALLOC_FAILED &&
         (blame_lead(blame, "held_bytes") > 0 || blame_lead(blame, "devices") > 0)))
        return true;
    return is_vague(status) && (blame_lead(blame, "driver_status") == OUT_OF_MEMORY ||
                                (free_bytes > 0 && free_bytes < FULL_GPU_BYTES) || share >= 0.25);
}

static void choose_memory_fix(struct blame *blame) {
    double held_bytes = blame_lead(blame, "held_bytes");
    double asked_bytes = blame_lead(blame, "asked_bytes");
    double lacking_bytes = asked_bytes - blame_lead(blame, "free_bytes");
    bool has_plans = blame_lead(blame, "live_plans") > 1;
    if (has_plans && held_bytes > 0 && held_bytes >= lacking_bytes) {
        choose_remedy(blame, memory_remedies, NULL);
        return;
    }
    /* The plans in a framework's cache hold tables, and work areas from its pool. */
    bool has_pool = remedy_for(blame, pool_remedies)->framework != NULL;
    bool frees_plans = has_plans && (has_pool || asked_bytes == 0);
    choose_remedy(blame, frees_plans ? memory_remedies : pool_remedies, NULL);
    if (blame_lead(blame, "worst_factor") <= BLUESTEIN_FACTOR)
        return;
    add_evidence(blame,
                 "A size has the prime factor %s, for which cuFFT needs a work area of several "
                 "times the data.",
                 NUMBER(blame_lead(blame, "worst_factor")));
    /* Making room keeps the result, so it is the fix wherever it could be enough. */
    if (has_pool ? blame_lead(blame, "program_bytes") < lacking_bytes : !frees_plans) {
        set_fix(blame, "Use a size whose factors are 2, 3, 5 and 7. That changes the result.");
        blame->finding.fix_code = NULL;
        blame->finding.changes_result = true;
    }
}

static bool out_of_memory(struct blame *blame, int status) {
    double device_bytes = blame_lead(blame, "device_bytes");
    double share = ratio(blame_lead(blame, "held_bytes"), device_bytes);
    if (!lacked_memory(blame, status, share))
        return false;
    say_who_holds_memory(blame, share);
    choose_memory_fix(blame);
    /* A process that could not even make its context knows no device. */
    if (device_bytes == 0 ? blame_lead(blame, "driver_status") == OUT_OF_MEMORY
                          : unexplained_bytes(blame) > device_bytes / 2)
        set_fix(blame,
                "See with nvidia-smi whether another process holds the GPU's memory, and if so "
                "stop that or use another GPU. Otherwise, do this. %s",
                blame->finding.fix);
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
                  {"out-of-memory", out_of_memory}};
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
