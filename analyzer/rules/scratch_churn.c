/* scratch-churn: device memory that is allocated and freed round each transform. */
#include "analyzer/findings/rule.h"

#include "analyzer/findings/remedy.h"

extern const char scratch_churn_sql[];

static const struct remedy remedies[] = {
    {"pytorch",
     "Let PyTorch's allocator keep its memory: do not call torch.cuda.empty_cache() in the loop, "
     "and leave PYTORCH_NO_CUDA_MEMORY_CACHING unset.",
     NULL},
    {"cupy",
     "Let CuPy's memory pool keep its blocks: do not call free_all_blocks() in the loop, and leave "
     "the pool on.",
     NULL},
    {"jax", "Leave XLA_PYTHON_CLIENT_ALLOCATOR unset, so that JAX keeps its memory.", NULL},
    {NULL, "Allocate once, before the loop, and free after it.", NULL},
};

static bool describe(struct blame *blame) {
    if (blame->finding.severity == SEVERITY_INFO)
        return false;
    add_evidence(blame, "%s allocated device memory %s between transforms, and it was freed again.",
                 blame->site, TIMES(blame->finding.count));
    add_evidence(blame, "Each allocation and its free took %s. A free also waits for the GPU.",
                 DURATION(blame_each(blame, "time_ns")));
    choose_remedy(blame, remedies, NULL);
    return true;
}

const struct rule scratch_churn_rule = {"scratch-churn", scratch_churn_sql, describe};
