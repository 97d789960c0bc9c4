#include "recorder/state/backward.h"

#include "recorder/state/stacks.h"
#include "recorder/symbols/frame_origin.h"
#include "recorder/symbols/pattern.h"
#include "schema/format.h"

#define GENERATED "torch::autograd::generated::"

struct forward {
    struct autograd_node node;
    int64_t stack_id;
    uint32_t tid;
};

struct tied_stack {
    int64_t id;
    bool is_tied;
};

struct backward {
    struct forward *forwards; /* by slot */
    struct map tied;          /* from the ids of a backward and a forward stack */
    struct nodes_record told[SPOOL_RINGS];
};

void backward_create(struct state *state, struct event *event) {
    (void)event;
    state->backward = memory_allocate(sizeof *state->backward);
}

void backward_free(struct state *state, struct event *event) {
    (void)event;
    map_clear(&state->backward->tied, free);
    free(state->backward->forwards);
    free(state->backward);
}

void backward_take_nodes(struct state *state, struct event *event) {
    struct backward *backward = state->backward;
    if (!backward->forwards)
        backward->forwards = memory_allocate((NODE_SLOTS + 1) * sizeof *backward->forwards);
    backward->told[event->ring] = *(const struct nodes_record *)event->record;
}

static uint32_t slot_of(struct autograd_node node) {
    return node.thread ? 1 + (uint32_t)((node.thread * 40503 + node.number) % NODE_SLOTS) : 0;
}

/* The name of the operation that made the call, to be freed; or NULL. Where an operation calls
 * Python, as it does to repeat a checkpoint's forward pass, that has a line of its own. */
static char *operation_of(const struct kept_stack *stack) {
    for (const struct source_frame *frame = stack->frames; frame < stack->frames + stack->count;
         frame++) {
        if (frame_is_python(frame) || origin_of_frame(frame).owner == OWNER_PYTHON)
            break;
        if (patterns_match(PATTERNS(GENERATED "*::apply"), frame->function, false)) {
            char *name = memory_copy_text(frame->function + strlen(GENERATED));
            name[strcspn(name, ":")] = '\0';
            return name;
        }
    }
    return NULL;
}

static struct tied_stack tie(struct state *state, const struct kept_stack *stack,
                             const struct kept_stack *forward) {
    char *operation = operation_of(stack);
    if (!operation)
        return (struct tied_stack){0};
    /* The execution that follows another kind of node may have had nothing to do with it. */
    bool is_tied = forward && patterns_match(PATTERNS("Fft*"), operation, false);
    size_t outer = is_tied ? forward->count - forward->site : 0;
    struct source_frame *frames = memory_resize(NULL, stack->count + 1 + outer, sizeof *frames);
    size_t count = 0;
    for (; count < stack->count && !frame_is_python(&stack->frames[count]); count++)
        frames[count] = stack->frames[count];
    frames[count] = is_tied ? forward->frames[forward->site] : (struct source_frame){0};
    frames[count].function = operation;
    frames[count++].module = BACKWARD_MODULE;
    for (size_t i = 0; i < outer; i++)
        frames[count++] = forward->frames[forward->site + i];
    struct tied_stack tied = {stacks_add(state, frames, count), is_tied};
    free(frames);
    free(operation);
    return tied;
}

/* Returns whether the call is now at its forward line. */
static bool restack(struct state *state, struct call *call) {
    const struct kept_stack *stack = stacks_kept(state->stacks, call->stack_id);
    if (!stack)
        return false;
    const int64_t key[] = {call->stack_id, call->forward_stack_id};
    struct tied_stack *tied = map_find(&state->backward->tied, key, sizeof key);
    if (!tied) {
        struct tied_stack made = tie(state, stack, stacks_kept(state->stacks, key[1]));
        if (!recording_has_room_for_kinds(state->process->recording) && !made.id)
            return false;
        tied = memory_allocate(sizeof *tied);
        *tied = made;
        map_add(&state->backward->tied, key, sizeof key, tied);
    }
    call->stack_id = tied->id ? tied->id : call->stack_id;
    return tied->is_tied;
}

void backward_begin_call(struct state *state, struct event *event) {
    struct call *call = event->call;
    if (!role_is_cufft(call->role))
        return;
    struct forward *forwards = state->backward->forwards;
    const struct nodes_record *told = &state->backward->told[call->ring];
    uint32_t running = call->begin.has_nodes ? slot_of(told->running) : 0;
    if (running && memcmp(&forwards[running].node, &told->running, sizeof told->running) == 0) {
        call->forward_stack_id = forwards[running].stack_id;
        call->forward_tid = forwards[running].tid;
    }
    if (restack(state, call))
        call->running_node = running;
    call->made_node = call->begin.has_nodes ? slot_of(told->made) : 0;
    if (call->made_node)
        forwards[call->made_node] = (struct forward){told->made, call->stack_id, call->tid};
}

/* A call that has failed has been given its whole stack. */
void backward_end_call(struct state *state, struct event *event) {
    struct call *call = event->call;
    if (role_is_cufft(call->role) && call->status != NONE && !call_succeeded(call))
        restack(state, call);
}
