#include "interposer/stacks/python_code.h"

#include "interposer/stacks/hash_mix.h"

struct span {
    const uint8_t *start;
    size_t bytes;
};

static struct span line_table(const struct python_layout *layout, const char *code) {
    const char *table = python_pointer_at(code, layout->code_line_table) + layout->header_bytes;
    return (struct span){(const uint8_t *)table + PYTHON_BYTES_AFTER_HEADER,
                         python_word_at(table, PYTHON_SIZE_AFTER_HEADER)};
}

/* 3.9: pairs of a step in the bytecode and a step in lines that holds from there on. */
static int line_by_steps(struct span table, int line, ptrdiff_t offset_bytes) {
    for (size_t i = 0; i + 1 < table.bytes && (offset_bytes -= table.start[i]) >= 0; i += 2)
        line += (int8_t)table.start[i + 1];
    return line;
}

/* 3.10: pairs of a length of bytecode and the step to its line. */
static int line_by_ranges(struct span table, int line, ptrdiff_t offset_bytes) {
    for (size_t i = 0; i + 1 < table.bytes; i += 2) {
        bool has_line = (int8_t)table.start[i + 1] != INT8_MIN;
        line += has_line ? (int8_t)table.start[i + 1] : 0;
        if ((offset_bytes -= table.start[i]) < 0)
            return has_line ? line : 0;
    }
    return 0;
}

/* Six bits a byte, lowest first, with the sign in the very lowest. */
static int signed_number(struct span table, size_t at) {
    uint64_t number = 0;
    for (int shift = 0; at < table.bytes && shift < 32; shift += 6) {
        number |= (uint64_t)(table.start[at] & 0x3f) << shift;
        if (!(table.start[at++] & 0x40))
            break;
    }
    int magnitude = (int)(number >> 1 & INT32_MAX);
    return number & 1 ? -magnitude : magnitude;
}

/* From 3.11: an entry starts with the one byte of it whose top bit is set, which holds its form and
 * how many two-byte units of bytecode it covers. */
static int line_by_locations(struct span table, int line, ptrdiff_t offset_bytes) {
    enum { SAME_LINE = 10, TWO_LINES_ON = 12, NO_COLUMNS = 13, LONG_FORM = 14, NO_LOCATION = 15 };
    for (size_t i = 0; i < table.bytes; i++) {
        if (!(table.start[i] & 0x80))
            continue;
        int form = table.start[i] >> 3 & 0xf;
        if (form == NO_COLUMNS || form == LONG_FORM)
            line += signed_number(table, i + 1);
        else if (form > SAME_LINE && form <= TWO_LINES_ON)
            line += form - SAME_LINE;
        if ((offset_bytes -= 2 * ((table.start[i] & 7) + 1)) < 0)
            return form == NO_LOCATION ? 0 : line;
    }
    return 0;
}

int python_code_line(const struct python_layout *layout, const char *code, ptrdiff_t offset_bytes) {
    int first_line = python_int_at(code, layout->code_first_line);
    struct span table = line_table(layout, code);
    if (offset_bytes < 0)
        return first_line;
    if (layout->minor_version == 9)
        return line_by_steps(table, first_line, offset_bytes);
    if (layout->minor_version == 10)
        return line_by_ranges(table, first_line, offset_bytes);
    return line_by_locations(table, first_line, offset_bytes);
}

struct text {
    const uint8_t *characters;
    size_t length;
    size_t width_bytes; /* 1, 2 or 4 */
};

/* A shift of 8 is that of a bit field after a whole byte. Windows gives that a word of its own. */
static inline unsigned kind_shift(const struct python_layout *layout) {
    struct byte_and_bits {
        unsigned char byte;
        unsigned bits : 1;
    };
    bool is_apart = sizeof(struct byte_and_bits) > sizeof(unsigned);
    return is_apart && layout->string_kind_shift == 8 ? 32 : layout->string_kind_shift;
}

static inline struct text text_of(const struct python_layout *layout, const char *string) {
    enum { KIND = 7, COMPACT = 8, ASCII = 16 };
    const char *fields = string + layout->header_bytes;
    uint64_t state = python_word_at(fields, PYTHON_STATE_AFTER_HEADER) >> kind_shift(layout);
    const char *characters = NULL;
    if (state & COMPACT)
        characters = string + (state & ASCII ? layout->ascii_string_bytes : layout->string_bytes);
    else /* an instance of a subclass of str */
        characters = python_pointer_at(string, layout->string_bytes);
    return (struct text){(const uint8_t *)characters,
                         characters ? python_word_at(fields, PYTHON_SIZE_AFTER_HEADER) : 0,
                         state & KIND};
}

/* Of its size and its two ends, so that the cost does not grow with it. */
static inline uint64_t sample(struct span span) {
    const char *start = (const char *)span.start;
    uint64_t hash = span.bytes;
    if (span.bytes >= sizeof hash)
        return hash_mix(hash, python_word_at(start, 0)) ^
               python_word_at(start, span.bytes - sizeof hash);
    for (size_t i = 0; i < span.bytes; i++)
        hash = hash << 8 | span.start[i];
    return hash;
}

uint64_t python_code_identity(const struct python_layout *layout, const char *code) {
    struct text file = text_of(layout, python_pointer_at(code, layout->code_file));
    uint64_t first_line = (uint32_t)python_int_at(code, layout->code_first_line);
    uint64_t hash = hash_mix((uintptr_t)code, first_line << 44);
    hash = hash_mix(hash, sample((struct span){file.characters, file.length * file.width_bytes}));
    return hash_mix(hash, sample(line_table(layout, code)));
}

enum { MAX_UTF8_BYTES = 4 };

/* Returns the bytes used. Python keeps the bytes of a file name that are not UTF-8 as surrogates,
 * which UTF-8 cannot hold; they, and NUL, become the replacement character. */
static size_t encode(struct text text, size_t index, char out[MAX_UTF8_BYTES]) {
    static const uint8_t leads[] = {[1] = 0, [2] = 0xc0, [3] = 0xe0, [4] = 0xf0};
    uint32_t character = 0;
    memcpy(&character, text.characters + index * text.width_bytes, text.width_bytes);
    if (character == 0 || (character >= 0xd800 && character <= 0xdfff))
        character = 0xfffd;
    size_t bytes = 1U + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = bytes - 1; i > 0; i--, character >>= 6)
        out[i] = (char)(0x80 | (character & 0x3f));
    out[0] = (char)(leads[bytes] | character);
    return bytes;
}

/* Copies whole characters from `first` on, while they fit. */
static void copy_from(struct text text, size_t first, char *out, size_t room_bytes) {
    for (size_t i = first; i < text.length; i++) {
        char encoded[MAX_UTF8_BYTES];
        size_t bytes = encode(text, i, encoded);
        if (bytes >= room_bytes)
            break;
        memcpy(out, encoded, bytes);
        out += bytes;
        room_bytes -= bytes;
    }
    *out = '\0';
}

/* Where the longest end of the text that fits starts. */
static size_t start_of_end(struct text text, size_t room_bytes) {
    size_t first = text.length;
    char unused[MAX_UTF8_BYTES];
    for (size_t bytes = 0; first > 0 && (bytes += encode(text, first - 1, unused)) < room_bytes;)
        first--;
    return first;
}

void python_code_names(const struct python_layout *layout, const char *code,
                       struct python_frame *frame) {
    struct text file = text_of(layout, python_pointer_at(code, layout->code_file));
    struct text name = text_of(layout, python_pointer_at(code, layout->code_name));
    copy_from(file, start_of_end(file, sizeof frame->file), frame->file, sizeof frame->file);
    copy_from(name, 0, frame->function, sizeof frame->function);
}
