#include "recorder/measure/phases.h"

#include "platform/clock.h"
#include "recorder/measure/host_events.h"
#include "recorder/state/backward.h"
#include "recorder/state/threads.h"
#include "schema/store/phase_name.h"

/* A family's later names give way to the family's own; past MOST_NAMES all new ones are one. */
enum { NAMES_IN_FAMILY = 32, MOST_NAMES = 4096, MOST_KINDS = 1 << 15 };

#define LONG_PHASE_NS (100 * MILLISECOND)

struct phase_name {
    int relatives; /* if it is a family's */
    char text[PHASE_NAME_BYTES];
};

struct phase_key {
    const struct phase_name *name;
    int64_t thread_id;
    int64_t stack_id; /* 0 for the phase itself */
    int64_t shape_id;
};

struct open_phase {
    const struct phase_name *name; /* NULL while the slot is free */
    int64_t number;                /* that its name has lost, or NONE */
    int64_t thread_id;
    int64_t start_ns;
    struct row_id id;
};

/* The ranges that one thread has pushed, or that the process has started. */
struct open_phases {
    struct open_phase *slots;
    int count;
};

struct phases {
    struct map names;
    struct map kinds;
    struct open_phases started;
    struct open_phases pushed[SPOOL_RINGS];
    const struct phase_name **of_nodes; /* in which each autograd node was made, by its slot */
};

static struct phase_name *keep_name(struct phases *phases, const char *text) {
    struct phase_name *name = map_find(&phases->names, text, strlen(text));
    if (!name) {
        name = memory_allocate(sizeof *name);
        memcpy(name->text, text, strlen(text));
        map_add(&phases->names, text, strlen(text), name);
    }
    return name;
}

static void give_name(struct phases *phases, struct open_phase *phase, const char *text) {
    phase->name = map_find(&phases->names, text, strlen(text));
    if (phase->name)
        return;
    char family_text[PHASE_NAME_BYTES];
    phase_family(text, family_text);
    bool has_room = map_count(&phases->names) < MOST_NAMES;
    struct phase_name *family = has_room
                                    ? keep_name(phases, family_text)
                                    : map_find(&phases->names, family_text, strlen(family_text));
    if (!family) {
        phase->name = keep_name(phases, PHASE_OTHERS);
    } else if (has_room && family->relatives < NAMES_IN_FAMILY) {
        family->relatives++;
        phase->name = keep_name(phases, text);
    } else {
        phase->name = family;
        phase->number = strtoll(text + strcspn(text, "0123456789"), NULL, 10);
    }
}

/* Adds to the totals of a kind, and returns it; or NULL if it is new and there is no room. */
static struct event_kind_row *count_under(struct measures *measures, const struct phase_key *key,
                                          struct interval time) {
    struct process *process = measures->process;
    struct map *kinds = &measures->phases->kinds;
    struct event_kind_row *kind = map_find(kinds, key, sizeof *key);
    if (!kind) {
        if (map_count(kinds) >= MOST_KINDS || !recording_has_room_for_kinds(process->recording)) {
            process_count_loss(process, LOSS_PHASE_TOTALS);
            return NULL;
        }
        kind = STORE_NEW(process->recording->store, event_kind);
        kind->thread_id = key->thread_id;
        kind->name = memory_copy_text(key->name->text);
        kind->role = key->stack_id ? "in-phase" : "phase";
        kind->stack_id = key->stack_id;
        kind->shape_id = key->shape_id;
        kind->stream = NONE;
        map_add(kinds, key, sizeof *key, kind);
    }
    event_kind_count(kind, time);
    return kind;
}

static void finish(struct measures *measures, struct open_phases *open, struct open_phase *phase,
                   int64_t end_ns, bool has_ended) {
    struct interval time = {phase->start_ns, end_ns};
    const struct event_kind_row *kind = count_under(
        measures, &(struct phase_key){.name = phase->name, .thread_id = phase->thread_id}, time);
    if (kind)
        rows_add(&measures->process->events, BULK_PHASE, &phase->id,
                 (const int64_t[ROW_VALUES]){kind->id, time.start_ns - phase->id.base_ns,
                                             length_ns(time), phase->number,
                                             open != &measures->phases->started, has_ended},
                 length_ns(time) >= LONG_PHASE_NS ? ROW_RARE : ROW_COMMON);
    phase->name = NULL;
    open->count--;
}

void phases_take_record(struct measures *measures, const struct event *event) {
    struct process *process = measures->process;
    const struct record *record = event->record;
    bool begins = record->type == RECORD_PHASE_BEGIN;
    if (record->value >= PHASE_THREAD_SLOTS + PHASE_PROCESS_SLOTS ||
        record->bytes > sizeof(struct phase_record)) {
        process_count_loss(process, LOSS_DAMAGED);
        return;
    }
    bool is_pushed = record->value < PHASE_THREAD_SLOTS;
    struct open_phases *open =
        is_pushed ? &measures->phases->pushed[event->ring] : &measures->phases->started;
    if (!open->slots)
        open->slots = memory_allocate((is_pushed ? PHASE_THREAD_SLOTS : PHASE_PROCESS_SLOTS) *
                                      sizeof *open->slots);
    struct open_phase *phase = &open->slots[record->value - (is_pushed ? 0 : PHASE_THREAD_SLOTS)];
    int64_t time_ns = recording_time(process->recording, record->time_ns);
    /* A slot that begins again has lost its end. */
    if (phase->name)
        finish(measures, open, phase, time_ns, !begins);
    if (!begins)
        return;
    *phase = (struct open_phase){.number = NONE,
                                 .thread_id = threads_id(measures->state->threads, event->ring),
                                 .start_ns = time_ns,
                                 .id = rows_next_id(&process->events, time_ns, 0)};
    const char *text = (const char *)(record + 1);
    give_name(measures->phases, phase, *text ? text : "(unnamed)");
    open->count++;
}

/* The thread's own ranges come before those of others, and then the later before the earlier. */
static const struct open_phase *innermost(const struct open_phase *best, int64_t thread_id,
                                          const struct open_phases *open) {
    int open_count = open->count;
    for (const struct open_phase *phase = open->slots; open_count > 0; phase++) {
        if (!phase->name)
            continue;
        open_count--;
        int nearer = best ? (phase->thread_id == thread_id) - (best->thread_id == thread_id) : 1;
        if (nearer > 0 || (nearer == 0 && phase->start_ns >= best->start_ns))
            best = phase;
    }
    return best;
}

void phases_end_call(struct measures *measures, const struct event *event) {
    const struct call *call = event->call;
    struct phases *phases = measures->phases;
    const struct open_phase *phase = innermost(NULL, call->thread_id, &phases->pushed[call->ring]);
    phase = innermost(phase, call->thread_id, &phases->started);
    const struct phase_name *name = phase ? phase->name : NULL;
    /* A transform of the backward pass goes with its forward line. */
    if (phases->of_nodes && phases->of_nodes[call->running_node])
        name = phases->of_nodes[call->running_node];
    if (call->made_node && name && !phases->of_nodes)
        phases->of_nodes = memory_allocate((NODE_SLOTS + 1) * sizeof(const struct phase_name *));
    if (call->made_node && phases->of_nodes)
        phases->of_nodes[call->made_node] = name;
    if (name && call->stack_id && !call->within.id && call->status != NONE)
        count_under(measures,
                    &(struct phase_key){name, call->thread_id, call->stack_id, call->shape_id},
                    call->time);
}

/* They never ended. */
static void abandon(struct measures *measures, struct open_phases *open) {
    for (struct open_phase *phase = open->slots; open->count > 0; phase++)
        if (phase->name)
            finish(measures, open, phase, measures->process->row->end_ns, false);
    free(open->slots);
    open->slots = NULL;
}

void phases_end_thread(struct measures *measures, const struct event *event) {
    abandon(measures, &measures->phases->pushed[event->ring]);
}

void phases_create(struct measures *measures, const struct event *event) {
    (void)event;
    measures->phases = memory_allocate(sizeof *measures->phases);
}

void phases_close(struct measures *measures, const struct event *event) {
    (void)event;
    struct phases *phases = measures->phases;
    abandon(measures, &phases->started);
    map_clear(&phases->kinds, store_release);
    map_clear(&phases->names, free);
    free(phases->of_nodes);
    free(phases);
}
