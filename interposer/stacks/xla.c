#include "interposer/stacks/xla.h"

#include "interposer/stacks/hash_mix.h"
#include "interposer/stacks/python_code.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { TEXT_BYTES = 16 << 20, SLOTS = 1 << 16, MOST_PROBES = 64, LONGEST_BYTES = 8192 };
enum { MOST_PAYLOAD_BYTES = 512, MOST_FRAMES = 32 };

/* A text is written before a slot leads to it, and neither ever changes. The last byte stays 0. */
static char texts[TEXT_BYTES];
static _Atomic uint64_t used_bytes;
static const char *_Atomic slots[SLOTS];

#define MODULE_TITLE "XlaModule:#"
#define JITTED_NAME "hlo_module=jit_"

static const char *line_end(const char *line) {
    return line + strcspn(line, "\n");
}

/* A frame is "file:line:column[function] operation", of which the last three may be missing. */
static const char *find_line_number(const char *line) {
    for (const char *at = line, *end = line_end(line); at < end; at++) {
        size_t digits = *at == ':' ? strspn(at + 1, "0123456789") : 0;
        if (digits && strchr(":[ \n", at[1 + digits]))
            return at + 1;
    }
    return NULL;
}

/* An operation's frames have a dash for each level. A fusion has a tree of them, of which this
 * takes the first branch. */
static size_t first_branch_bytes(const char *text) {
    const char *end = text;
    for (size_t depth = 1; *end && find_line_number(end + 1); depth++) {
        if (text[1] == '-' && strspn(end + 1, "-") != depth)
            break;
        end = line_end(end + 1);
    }
    return (size_t)(end - text);
}

const void *xla_register(const char *text) {
    bool is_title = strncmp(text, MODULE_TITLE, strlen(MODULE_TITLE)) == 0;
    size_t bytes = is_title ? strlen(text) : *text == '\n' ? first_branch_bytes(text) : 0;
    if (!bytes || bytes > LONGEST_BYTES)
        return NULL;
    const char *copy = NULL;
    uint64_t hash = XXH64(text, bytes, 0);
    for (unsigned probe = 0; probe < MOST_PROBES; probe++) {
        const char *_Atomic *slot = &slots[(hash + probe) % SLOTS];
        const char *known = *slot;
        if (!known && !copy) {
            uint64_t start = atomic_fetch_add(&used_bytes, bytes + 1);
            if (start + bytes >= TEXT_BYTES)
                return NULL;
            texts[start + bytes] = '\0';
            copy = memcpy(texts + start, text, bytes);
        }
        if (!known && atomic_compare_exchange_strong(slot, &known, copy))
            return copy;
        if (strncmp(known, text, bytes) == 0 && known[bytes] == '\0')
            return known;
    }
    return NULL;
}

static bool is_handle(const void *word, char first) {
    return word && (uintptr_t)word - (uintptr_t)texts < TEXT_BYTES && *(const char *)word == first;
}

void xla_push(struct xla_ranges *ranges, const void *title, const void *payload, size_t bytes) {
    uint32_t depth = ranges->depth++;
    if (depth >= XLA_DEEPEST)
        return;
    const char *frames = NULL;
    for (size_t at = 0; at + sizeof frames <= bytes && at < MOST_PAYLOAD_BYTES;
         at += sizeof frames) {
        const char *word = python_pointer_at(payload, at);
        /* What lies before the title's own handle is partly left over from the stack. */
        frames = is_handle(word, '\n') ? word : title && word == title ? NULL : frames;
    }
    struct xla_range range = depth ? ranges->open[depth - 1] : (struct xla_range){0};
    if (is_handle(title, *MODULE_TITLE))
        range = (struct xla_range){.module = title, .shared_frames = frames};
    else if (bytes)
        range.own_frames = frames;
    ranges->open[depth] = range;
}

void xla_pop(struct xla_ranges *ranges) {
    ranges->depth -= ranges->depth > 0;
}

static const struct xla_range *innermost(const struct xla_ranges *ranges) {
    uint32_t index = ranges->depth - 1;
    return index < XLA_DEEPEST && ranges->open[index].module ? &ranges->open[index] : NULL;
}

/* Titles differ for each compilation. They are left out, so that compiling a function again makes
 * no new stack. */
uint64_t xla_fingerprint(const struct xla_ranges *ranges) {
    const struct xla_range *range = innermost(ranges);
    return range ? hash_mix(hash_mix(1, (uintptr_t)range->shared_frames),
                            (uintptr_t)range->own_frames) |
                       1
                 : 0;
}

/* XLA writes < and > as HTML does. */
static void copy_unescaped(char *out, size_t room_bytes, const char *from, const char *end) {
    for (; from < end && room_bytes > 1; from++, room_bytes--) {
        bool opens = strncmp(from, "&lt;", 4) == 0;
        bool closes = strncmp(from, "&gt;", 4) == 0;
        *out++ = (char)(opens ? '<' : closes ? '>' : *from);
        from += opens || closes ? 3 : 0;
    }
    *out = '\0';
}

/* It is left as Python's own frames are: a long path keeps its end, and a name has no qualifier. */
static bool read_frame(const char *line, struct python_frame *frame) {
    const char *number = find_line_number(line);
    if (!number)
        return false;
    const char *file = *line == '-' ? line + strspn(line, "-") + 1 : line;
    if (number - file > (ptrdiff_t)sizeof frame->file)
        file = number - sizeof frame->file;
    copy_unescaped(frame->file, sizeof frame->file, file, number - 1);
    frame->line = (int)strtol(number, NULL, 10);
    const char *name = number + strspn(number, "0123456789:");
    if (*name++ != '[')
        name = "&lt;jit&gt;";
    const char *end = name + strcspn(name, "]\n");
    for (const char *at = name; at < end; at++)
        name = *at == '.' ? at + 1 : name;
    copy_unescaped(frame->function, sizeof frame->function, name, end);
    return true;
}

static size_t add_lines(const char *lines[MOST_FRAMES], size_t count, const char *text) {
    for (; text && *text; text = line_end(text + 1))
        lines[count++ % MOST_FRAMES] = text + 1;
    return count;
}

/* Frames outside the jitted function are those of the call that first traced it, and another line
 * may be calling it now. So they are left out. JAX also jits its own FFT functions, which then have
 * no other frames: in code that is not jitted, the thread's own frames are the right ones. */
void xla_walk(const struct xla_ranges *ranges,
              void (*visit)(const struct python_frame *frame, void *context), void *context) {
    const struct xla_range *range = innermost(ranges);
    if (!range)
        return;
    char jitted[sizeof((struct python_frame){0}).function] = "";
    const char *name = strstr(range->module, JITTED_NAME);
    if (name)
        copy_unescaped(jitted, sizeof jitted, name + strlen(JITTED_NAME),
                       name + strcspn(name, ",#"));
    const char *lines[MOST_FRAMES];
    size_t count = add_lines(lines, add_lines(lines, 0, range->shared_frames), range->own_frames);
    size_t first = count > MOST_FRAMES ? count - MOST_FRAMES : 0;
    struct python_frame frame;
    size_t root = first;
    while (root < count &&
           !(read_frame(lines[root % MOST_FRAMES], &frame) && strcmp(frame.function, jitted) == 0))
        root++;
    /* A lambda's name is respelled, and JAX keeps only the innermost frames of a deep stack. */
    if (root == count && !strstr(jitted, "fft"))
        root = first;
    for (; count > root; count--)
        if (read_frame(lines[(count - 1) % MOST_FRAMES], &frame))
            visit(&frame, context);
}
