#include "interposer/stacks/autograd.h"

#include "platform/path.h"

#include <string.h>

/* How libstdc++'s block of counts for a shared_ptr begins, and c10::intrusive_ptr_target too. */
struct counted {
    const void *methods;
    atomic_int uses;
};

/* A shared_ptr to a torch::autograd::Node, or an intrusive_ptr, which is only the first word. With
 * a third word, C returns it through memory as C++ does. */
struct node_pointer {
    struct counted *node;
    struct counted *counts;
    const void *unused;
};

/* What follows a node's base class. Only numbers that the forward pass has told of are believed,
 * so with another layout there is no tie. A node is several times as large as this. */
struct node_numbers {
    uint64_t sequence_number;
    uint64_t topological_number;
    bool has_parent;
    uint64_t thread_id;
};

enum { SHARED_BASE_BYTES = 24, INTRUSIVE_BASE_BYTES = 16 };

static atomic_bool is_intrusive;
static struct node_pointer (*_Atomic current_node)(void);
static uint64_t (*_Atomic next_sequence_number)(void);
static uint64_t (*_Atomic current_thread_id)(void);

_Atomic uintptr_t autograd_start;
_Atomic uintptr_t autograd_bytes;

/* A mangled name does not show what a function returns. But the variable that get_current_node
 * copies is also passed to assign_parent, whose name shows its type. */
#define ASSIGN_PARENT "_ZN5torch8autograd15AnomalyMetadata13assign_parent"
#define TAKES_SHARED ASSIGN_PARENT "ERKSt10shared_ptrINS0_4NodeEE"
#define TAKES_INTRUSIVE                                                                            \
    ASSIGN_PARENT "ERKN3c1013intrusive_ptrINS0_4NodeENS2_6detail34intrusive_target_default_null_"  \
                  "typeIS4_EEEE"

/* In the RTTI of a class with one base, at its start, the third word leads to that of the base. */
static bool nodes_begin_with_count(const struct library *engine) {
    const char *const *const *type = library_export(engine, "_ZTIN5torch8autograd4NodeE");
    struct library library;
    return type && library_containing(type[2], &library) &&
           library_containing(type[2][1], &library) &&
           strcmp(type[2][1], "N3c1020intrusive_ptr_targetE") == 0;
}

void autograd_notice_library(const struct library *library) {
    if (autograd_start || strcmp(path_name(library->name), "libtorch_cuda.so") != 0)
        return;
    size_t shared = 0;
    size_t intrusive = 0;
    const void *takes_shared = libraries_export(TAKES_SHARED, NULL, &shared);
    const void *takes_intrusive = libraries_export(TAKES_INTRUSIVE, NULL, &intrusive);
    struct library engine;
    if (shared + intrusive != 1 ||
        !library_containing(shared ? takes_shared : takes_intrusive, &engine) ||
        (intrusive && !nodes_begin_with_count(&engine)))
        return;
    void *node = library_export(&engine, "_ZN5torch8autograd16get_current_nodeEv");
    void *number = library_export(&engine, "_ZN2at15sequence_number4peekEv");
    void *thread = library_export(&engine, "_ZN2at14RecordFunction15currentThreadIdEv");
    if (!node || !number || !thread ||
        !atomic_compare_exchange_strong(&autograd_start, &(uintptr_t){0}, library->start))
        return;
    library_keep(library);
    library_keep(&engine);
    is_intrusive = intrusive;
    current_node = (struct node_pointer(*)(void))node;
    next_sequence_number = (uint64_t(*)(void))number;
    current_thread_id = (uint64_t(*)(void))thread;
    autograd_bytes = library->end - library->start;
}

uint64_t autograd_running_node(struct autograd_node *node) {
    struct node_pointer running = current_node();
    if (!running.node)
        return 0;
    /* The engine's task and its guard both hold the node while it runs. So neither taking this use
     * nor giving it up does more than count, as the last use or the second would. */
    (is_intrusive ? running.node : running.counts)->uses--;
    const struct node_numbers *numbers =
        (const void *)((const char *)running.node +
                       (is_intrusive ? INTRUSIVE_BASE_BYTES : SHARED_BASE_BYTES));
    *node = (struct autograd_node){numbers->thread_id, numbers->sequence_number};
    return (uintptr_t)running.node->methods;
}

void autograd_new_node(struct autograd_node *node, uint64_t *count) {
    uint64_t next = next_sequence_number();
    if (next != *count)
        *node = (struct autograd_node){current_thread_id(), next - 1};
    *count = next;
}
