/* A call that failed for lack of device memory: who held it, and how to make room. */
#include "analyzer/rules/failure_parts.h"

#include "analyzer/findings/remedy.h"
#include "cuda/sizes.h"

/* With less than this free, the driver may refuse even its smallest block, of 2 MiB. */
enum { FULL_GPU_BYTES = 4 << 20 };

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
    if (blame_lead(blame, "worst_factor") <= LARGEST_DIRECT_FACTOR)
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

bool explain_lack_of_memory(struct blame *blame, int status) {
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
