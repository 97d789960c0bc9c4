/* A stand-in for PyTorch's CUDA library and its autograd engine, under their C++ names. Its nodes
 * are held by shared_ptr; with INTRUSIVE by intrusive_ptr; and with OTHER_BASE by an intrusive_ptr
 * whose count lies elsewhere. */
#include <cufft.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#define NAMED(symbol) __asm__(symbol) __attribute__((noinline))

struct counts {
    int (*apply)(void); /* in place of a table of methods */
    atomic_int uses;
};

struct node {
    struct counts base;
#ifndef INTRUSIVE
    void *weak_self;
#endif
    uint64_t sequence_number;
    uint64_t topological_number;
    uint64_t has_parent;
    uint64_t thread_id;
    struct counts counts;
};

struct shared_node {
    struct node *node;
    struct counts *counts;
    void *so_that_it_is_returned_in_memory;
};

static _Thread_local struct node *running;
static _Thread_local uint64_t next_number;
static _Thread_local uint64_t thread_id;
static void (*before_apply)(void);
static cufftHandle plan;

uint64_t peek(void) NAMED("_ZN2at15sequence_number4peekEv");
uint64_t current_thread_id(void) NAMED("_ZN2at14RecordFunction15currentThreadIdEv");
struct shared_node current_node(void) NAMED("_ZN5torch8autograd16get_current_nodeEv");
int r2c_backward(void) NAMED("_ZN5torch8autograd9generated15FftR2CBackward05applyEv");
int c2r_backward(void) NAMED("_ZN5torch8autograd9generated15FftC2RBackward05applyEv");
int mul_backward(void) NAMED("_ZN5torch8autograd9generated12MulBackward05applyEv");
int transform(void) __attribute__((noinline));

#ifdef INTRUSIVE
#define USES(node) (node)->base.uses
#define POINTER                                                                                    \
    "N3c1013intrusive_ptrINS0_4NodeENS2_6detail34intrusive_target_default_null_typeIS4_EEEE"
#else
#define USES(node) (node)->counts.uses
#define POINTER "St10shared_ptrINS0_4NodeEE"
#endif

#ifdef OTHER_BASE
static const void *const base_type[] = {NULL, "5Other"};
#else
static const void *const base_type[] = {NULL, "N3c1020intrusive_ptr_targetE"};
#endif
const void *const node_type[] __asm__("_ZTIN5torch8autograd4NodeE") = {NULL, "Node", base_type};

void assign_parent(void) NAMED("_ZN5torch8autograd15AnomalyMetadata13assign_parentERK" POINTER);
void assign_parent(void) {
}

uint64_t peek(void) {
    return next_number;
}

uint64_t current_thread_id(void) {
    static _Atomic uint64_t threads;
    return thread_id ? thread_id : (thread_id = ++threads);
}

struct shared_node current_node(void) {
#ifdef OTHER_BASE
    abort();
#endif
    if (running)
        USES(running)++;
    return (struct shared_node){running, running ? &running->counts : NULL, NULL};
}

/* One cached plan serves every line. */
int transform(void) {
    static cufftComplex data[1];
    if (!plan)
        cufftPlan1d(&plan, 64, CUFFT_C2C, 1);
    cufftSetStream(plan, NULL);
    return (int)cufftExecC2C(plan, data, data, CUFFT_FORWARD);
}

/* Their frames are equally deep. */
#define BACKWARD(name, code)                                                                       \
    int name(void) {                                                                               \
        if (before_apply)                                                                          \
            before_apply();                                                                        \
        return transform() + (code);                                                               \
    }
BACKWARD(r2c_backward, 1)
BACKWARD(c2r_backward, 2)
BACKWARD(mul_backward, 3)

struct node *make_node(int kind) {
    int (*const kinds[])(void) = {r2c_backward, c2r_backward, mul_backward};
    struct node *node = malloc(sizeof *node);
    *node = (struct node){.base = {kinds[kind], 1},
                          .sequence_number = next_number++,
                          .thread_id = current_thread_id(),
                          .counts.uses = 1};
    return node;
}

/* Returns how many hold the node afterwards. */
int run_node(struct node *node, void (*hook)(void)) {
    running = node;
    before_apply = hook;
    node->base.apply();
    running = NULL;
    return USES(node);
}

/* For a thread with no Python. The list ends in NULL. */
void *run_nodes(struct node **nodes) {
    for (; *nodes; nodes++)
        if (run_node(*nodes, NULL) != 1)
            abort();
    return NULL;
}

void destroy_plan(void) {
    cufftDestroy(plan);
}
