/* Walking a thread's chain of frames. python_layout.c says where things are in each version.
 *
 * The one thing that frees a running thread's frames is the interpreter's end, which deletes the
 * states of daemon threads. It raises a flag first. That flag is looked at before a thread's state
 * is touched, and again before any pointer read from a frame is followed. Nothing can hold the end
 * back without the GIL, so a daemon thread that loses the processor between a look and its next
 * read, for as long as the end takes to unmap that memory, is not protected. */
#include "interposer/stacks/python_stack.h"

#include "base/compiler.h"
#include "interposer/stacks/hash_mix.h"
#include "interposer/stacks/python_code.h"

#include <stdatomic.h>

enum { FINGERPRINT_FRAMES = 32, CODE_UNIT_BYTES = 2, CACHED_LINES = 2048 };

static const struct python_runtime *_Atomic attached;

/* Decoding a line takes time in the size of its function, so the answers are kept. An entry is one
 * word, part hash and part line, which threads can share without a lock. */
static _Atomic uint64_t cached_lines[CACHED_LINES];

const char *python_stack_attach(void *(*find)(const char *symbol)) {
    /* Threads that get here together each fill a slot, so that none has to wait for another. */
    static struct python_runtime slots[8];
    static atomic_uint slots_taken;
    struct python_runtime found;
    if (!attached && python_identify(find, &found)) {
        for (size_t i = 0; i < CACHED_LINES; i++)
            cached_lines[i] = 0; /* takes the page faults now, off the hot path */
        unsigned slot = slots_taken++;
        if (slot < sizeof slots / sizeof *slots) {
            slots[slot] = found;
            attached = &slots[slot];
        }
    }
    const struct python_runtime *python = attached;
    return python ? python->version : NULL;
}

struct cursor {
    const struct python_runtime *python;
    const char *next_frame;
    const char *code;
    ptrdiff_t offset_bytes;
};

static bool is_ending(const struct python_runtime *python) {
    atomic_thread_fence(memory_order_acquire); /* what was read, was read before the flag */
    return python->is_finalizing();
}

static struct cursor start_walk(void) {
    const struct python_runtime *python = attached;
    struct cursor cursor = {.python = python};
    const char *thread = python ? python->this_thread() : NULL;
    if (!thread || is_ending(python))
        return cursor;
    const char *frame = python_pointer_at(thread, python->layout->thread_frame);
    if (frame && python->layout->has_cframe && !is_ending(python))
        frame = python_pointer_at(frame, python->layout->cframe_frame);
    cursor.next_frame = is_ending(python) ? NULL : frame;
    return cursor;
}

/* A free-threaded 3.14 gives each thread its own copy of the bytecode. Another thread may replace
 * the list of copies with a longer one, so an entry counts only if the list is still the same. */
static const char *bytecode_of(const struct python_layout *layout, const char *code, int copy) {
    if (copy <= 0)
        return code + layout->code_bytes;
    const char *_Atomic *list = (const char *_Atomic *)(code + layout->code_copies);
    for (;;) {
        const char *copies = atomic_load_explicit(list, memory_order_acquire);
        const char *bytecode =
            python_pointer_at(copies, sizeof(size_t) + (size_t)copy * sizeof copies);
        atomic_thread_fence(memory_order_acquire);
        if (copies == atomic_load_explicit(list, memory_order_relaxed))
            return bytecode;
    }
}

/* Up to 3.10 frames are objects, and all of them are the program's. */
static bool read_frame_object(struct cursor *cursor, const char *frame) {
    const struct python_layout *layout = cursor->python->layout;
    ptrdiff_t index = python_int_at(frame, layout->frame_instruction);
    cursor->offset_bytes = layout->minor_version == 9 ? index : index * CODE_UNIT_BYTES;
    return !is_ending(cursor->python);
}

/* From 3.11 the chain also holds the interpreter's own frames, and ones that have not reached their
 * first line. Python shows neither. */
static bool read_interpreter_frame(struct cursor *cursor, const char *frame) {
    enum { OWNED_BY_GENERATOR = 1, FIRST_INTERNAL_OWNER = 3 };
    const struct python_layout *layout = cursor->python->layout;
    const char *code = cursor->code;
    uint8_t owner = (uint8_t)frame[layout->frame_owner];
    uint64_t instruction = python_word_at(frame, layout->frame_instruction);
    int copy = layout->frame_copy_index ? python_int_at(frame, layout->frame_copy_index) : 0;
    if (owner >= FIRST_INTERNAL_OWNER || !code || is_ending(cursor->python) ||
        python_pointer_at(code, layout->header_bytes - sizeof code) != cursor->python->code_type)
        return false;
    cursor->offset_bytes = (ptrdiff_t)(instruction - (uintptr_t)bytecode_of(layout, code, copy));
    return owner == OWNED_BY_GENERATOR ||
           cursor->offset_bytes >=
               (ptrdiff_t)python_int_at(code, layout->code_first_traceable) * CODE_UNIT_BYTES;
}

/* Moves outwards to the next frame that a traceback would show. */
static bool step(struct cursor *cursor) {
    enum { TAG_BITS = 3 }; /* 3.14 keeps flags in the low bits of a reference */
    while (cursor->next_frame) {
        const struct python_layout *layout = cursor->python->layout;
        const char *frame = cursor->next_frame;
        cursor->next_frame = python_pointer_at(frame, layout->frame_previous);
        cursor->code =
            (const char *)(python_word_at(frame, layout->frame_code) & ~(uint64_t)TAG_BITS);
        if (layout->frame_owner ? read_interpreter_frame(cursor, frame)
                                : read_frame_object(cursor, frame))
            return true;
        if (is_ending(cursor->python))
            break;
    }
    return false;
}

static uint64_t cached_line(const struct cursor *cursor, uint64_t identity) {
    enum { LINE_MASK = (1 << 20) - 1 };
    uint64_t hash = hash_mix(identity, (uint64_t)cursor->offset_bytes);
    uint64_t tag = hash & ~(uint64_t)LINE_MASK;
    _Atomic uint64_t *pair = &cached_lines[hash % (CACHED_LINES / 2) * 2];
    for (int way = 0; way < 2; way++) {
        uint64_t line = atomic_load_explicit(&pair[way], memory_order_relaxed) ^ tag;
        if (line <= LINE_MASK)
            return line;
    }
    uint64_t line =
        (uint64_t)python_code_line(cursor->python->layout, cursor->code, cursor->offset_bytes) &
        LINE_MASK;
    pair[1] = pair[0];
    pair[0] = tag | line;
    return line;
}

/* It is made of lines, not instructions: the instruction that makes a call changes when the
 * interpreter specialises a loop. */
NOINLINE static uint64_t take_fingerprint(void) {
    uint64_t fingerprint = 0;
    struct cursor cursor = start_walk();
    for (int depth = 0; depth < FINGERPRINT_FRAMES && step(&cursor); depth++) {
        uint64_t identity = python_code_identity(cursor.python->layout, cursor.code);
        fingerprint = hash_mix(fingerprint, identity + cached_line(&cursor, identity)) | 1;
    }
    return fingerprint;
}

uint64_t python_stack_fingerprint(void) {
    return RARELY(attached) ? take_fingerprint() : 0;
}

void python_stack_walk(void (*visit)(const struct python_frame *frame, void *context),
                       void *context, size_t limit) {
    struct cursor cursor = start_walk();
    for (; limit > 0 && step(&cursor); limit--) {
        struct python_frame frame;
        python_code_names(cursor.python->layout, cursor.code, &frame);
        frame.line = python_code_line(cursor.python->layout, cursor.code, cursor.offset_bytes);
        visit(&frame, context);
        if (is_ending(cursor.python))
            break;
    }
}
