#include "recorder/state/stacks.h"

#include "recorder/symbols/user_frame.h"

enum { MOST_FRAMES = 256, MOST_LIBRARIES = 4096, MOST_RESOLVED = 1 << 14 };

struct loaded_library {
    uint64_t bias;
    uint64_t start;
    uint64_t end;
    char *path;
};

struct stacks {
    struct loaded_library *libraries;
    size_t library_count;
    struct map resolved; /* from the bytes of a record, while no library has been replaced */
    int64_t *slots[SPOOL_RINGS]; /* the ids of each thread's recent stacks */
    struct map kept;             /* from an id */
    bool have_static_cufft;
};

struct source_frames {
    struct source_frame items[MOST_FRAMES + MOST_INLINED_FRAMES];
    size_t count;
};

static void add_library(struct stacks *stacks, const struct library_record *record,
                        const char *path) {
    for (size_t i = 0; i < stacks->library_count;) {
        struct loaded_library *known = &stacks->libraries[i];
        if (known->start == record->start && strcmp(known->path, path) == 0)
            return;
        if (known->start >= record->end || known->end <= record->start) {
            i++;
            continue;
        }
        free(known->path);
        *known = stacks->libraries[--stacks->library_count];
        map_clear(&stacks->resolved, NULL);
    }
    if (stacks->library_count == MOST_LIBRARIES)
        return;
    stacks->libraries =
        memory_resize(stacks->libraries, stacks->library_count + 1, sizeof *stacks->libraries);
    stacks->libraries[stacks->library_count++] =
        (struct loaded_library){record->bias, record->start, record->end, memory_copy_text(path)};
}

void stacks_take_library(struct state *state, struct event *event) {
    const struct library_record *record = (const void *)event->record;
    char *path = memory_copy_text((const char *)(record + 1));
    symbols_respell_path(path);
    add_library(state->stacks, record, path);
    free(path);
}

static void add_native_frame(struct state *state, uint64_t address, struct source_frames *frames) {
    const struct stacks *stacks = state->stacks;
    for (size_t i = 0; i < stacks->library_count; i++) {
        const struct loaded_library *library = &stacks->libraries[i];
        if (address >= library->start && address < library->end) {
            frames->count +=
                symbols_resolve(state->process->recording->symbols, library->path,
                                address - library->bias, frames->items + frames->count);
            return;
        }
    }
}

/* The text ends in NUL, so only the start of each string needs checking. */
static void add_python_frames(char *text, const char *end, uint32_t count,
                              struct source_frames *frames) {
    for (; count > 0 && frames->count < MOST_FRAMES; count--) {
        char *parts[3];
        for (int i = 0; i < 3; i++) {
            if (text >= end)
                return;
            parts[i] = text;
            text += strlen(text) + 1;
        }
        symbols_respell_path(parts[1]);
        frames->items[frames->count++] = (struct source_frame){
            parts[2], parts[1], (int)strtol(parts[0], NULL, 10), PYTHON_MODULE};
    }
}

static const struct site_row *find_site(struct recording *recording,
                                        const struct source_frame *frame) {
    char *key = memory_required(
        sqlite3_mprintf("%Q %Q %d %Q", frame->function, frame->file, frame->line, frame->module));
    struct site_row *row = map_find(&recording->sites, key, strlen(key));
    if (!row && recording_has_room_for_kinds(recording)) {
        row = STORE_NEW(recording->store, site);
        row->function = memory_copy_text(frame->function);
        row->file = memory_copy_text(frame->file);
        row->line = frame->line;
        row->module = memory_copy_text(frame->module);
        map_add(&recording->sites, key, strlen(key), row);
    }
    sqlite3_free(key);
    return row;
}

/* Its strings are those of the sites' rows. */
static void keep(struct stacks *stacks, int64_t id, const struct site_row *const *sites,
                 size_t count, size_t user) {
    struct kept_stack *kept = memory_allocate(sizeof *kept + count * sizeof *kept->frames);
    kept->site = user;
    kept->count = count;
    for (size_t i = 0; i < count; i++)
        kept->frames[i] = sites[i] ? (struct source_frame){sites[i]->function, sites[i]->file,
                                                           (int)sites[i]->line, sites[i]->module}
                                   : (struct source_frame){.function = "?", .module = "?"};
    map_add(&stacks->kept, &id, sizeof id, kept);
}

static struct stack_row *add_stack(struct recording *recording, const int64_t *sites, size_t count,
                                   struct user_frame user) {
    struct stack_row *row = STORE_NEW(recording->store, stack);
    row->site_id = sites[user.index];
    row->framework = user.framework;
    map_add(&recording->stacks, sites, count * sizeof *sites, row);
    for (size_t depth = 0; depth < count; depth++) {
        struct stack_frame_row *frame = STORE_NEW(recording->store, stack_frame);
        frame->stack_id = row->id;
        frame->depth = (int64_t)depth;
        frame->site_id = sites[depth];
        store_release(frame);
    }
    return row;
}

static struct stack_row *find_stack(struct state *state, const struct source_frame *frames,
                                    size_t count) {
    struct recording *recording = state->process->recording;
    const struct site_row *sites[MOST_FRAMES + MOST_INLINED_FRAMES];
    int64_t ids[MOST_FRAMES + MOST_INLINED_FRAMES];
    for (size_t depth = 0; depth < count; depth++) {
        sites[depth] = find_site(recording, &frames[depth]);
        ids[depth] = sites[depth] ? sites[depth]->id : 0;
    }
    struct user_frame user = user_frame_find(frames, count);
    state->stacks->have_static_cufft |= user.through_static_cufft;
    struct stack_row *row = map_find(&recording->stacks, ids, count * sizeof *ids);
    if (!row && recording_has_room_for_kinds(recording))
        row = add_stack(recording, ids, count, user);
    if (row && strcmp(user.framework, "pytorch") == 0 && !stacks_kept(state->stacks, row->id))
        keep(state->stacks, row->id, sites, count, user.index);
    return row;
}

int64_t stacks_add(struct state *state, const struct source_frame *frames, size_t count) {
    const struct stack_row *row =
        find_stack(state, frames, count < MOST_FRAMES ? count : MOST_FRAMES);
    return row ? row->id : 0;
}

const struct kept_stack *stacks_kept(const struct stacks *stacks, int64_t id) {
    return map_find(&stacks->kept, &id, sizeof id);
}

/* 0 if it is empty or there is no room for it. */
static int64_t stack_id(struct state *state, const struct stack_record *record) {
    struct map *resolved = &state->stacks->resolved;
    const uint64_t *addresses = (const uint64_t *)(record + 1);
    size_t bytes = record->record.bytes - sizeof *record;
    const struct stack_row *known = map_find(resolved, addresses, bytes);
    if (known || record->native_frames >= bytes / sizeof *addresses)
        return known ? known->id : 0;

    struct source_frames frames;
    frames.count = 0;
    for (uint32_t i = 0; i < record->native_frames && frames.count < MOST_FRAMES * 3 / 4; i++)
        add_native_frame(state, addresses[i], &frames);
    size_t text_bytes = bytes - record->native_frames * sizeof *addresses;
    char *text =
        memcpy(memory_resize(NULL, text_bytes, 1), addresses + record->native_frames, text_bytes);
    add_python_frames(text, text + text_bytes, record->python_frames, &frames);
    struct stack_row *row = frames.count ? find_stack(state, frames.items, frames.count) : NULL;
    free(text);
    if (!row) {
        if (frames.count)
            process_count_loss(state->process, LOSS_NO_ROOM);
        return 0;
    }
    if (map_count(resolved) == MOST_RESOLVED)
        map_clear(resolved, NULL);
    map_add(resolved, addresses, bytes, row);
    return row->id;
}

void stacks_take_stack(struct state *state, struct event *event) {
    int64_t **slots = &state->stacks->slots[event->ring];
    if (event->record->value > STACK_SLOT_ONCE)
        return;
    if (!*slots)
        *slots = memory_allocate((STACK_SLOT_ONCE + 1) * sizeof **slots);
    (*slots)[event->record->value] = stack_id(state, (const void *)event->record);
}

void stacks_end_thread(struct state *state, struct event *event) {
    free(state->stacks->slots[event->ring]);
    state->stacks->slots[event->ring] = NULL;
}

void stacks_begin_call(struct state *state, struct event *event) {
    struct call *call = event->call;
    int64_t *slots = state->stacks->slots[call->ring];
    if (!slots)
        return;
    if (call->begin.stack_slot <= STACK_SLOT_ONCE)
        call->stack_id = slots[call->begin.stack_slot];
    slots[STACK_SLOT_ONCE] = 0;
}

/* A cuFFT call that has failed sends its whole stack. */
void stacks_end_call(struct state *state, struct event *event) {
    struct call *call = event->call;
    const int64_t *slots = state->stacks->slots[call->ring];
    if (call->status != 0 && call->status != NONE && role_is_cufft(call->role) && slots &&
        slots[STACK_SLOT_ONCE])
        call->stack_id = slots[STACK_SLOT_ONCE];
}

int64_t stacks_in_slot(const struct stacks *stacks, uint32_t ring, uint16_t slot) {
    return stacks->slots[ring] && slot <= STACK_SLOT_ONCE ? stacks->slots[ring][slot] : 0;
}

bool stacks_have_static_cufft(const struct stacks *stacks) {
    return stacks->have_static_cufft;
}

void stacks_create(struct state *state, struct event *event) {
    (void)event;
    state->stacks = memory_allocate(sizeof *state->stacks);
}

void stacks_free(struct state *state, struct event *event) {
    (void)event;
    struct stacks *stacks = state->stacks;
    for (size_t i = 0; i < stacks->library_count; i++)
        free(stacks->libraries[i].path);
    for (uint32_t ring = 0; ring < SPOOL_RINGS; ring++)
        free(stacks->slots[ring]);
    free(stacks->libraries);
    map_clear(&stacks->resolved, NULL);
    map_clear(&stacks->kept, free);
    free(stacks);
}
