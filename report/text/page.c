#include "report/text/page.h"

#include "base/memory.h"
#include "base/plain_text.h"
#include "report/text/markdown.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 2, GUTTER = 2, MIN_CUT_COLUMN = 24 };

static void set_ink(struct page *page, enum ink ink, bool on) {
    static const char *const codes[] = {"0", "1", "2", "1;31", "1;33", "36", "32"};
    if (page->colour && ink != INK_PLAIN)
        fprintf(page->out, "\033[%sm", codes[on ? ink : INK_PLAIN]);
}

/* The columns of `text` up to its end or `stop`. */
static int columns_of(const char *text, char stop) {
    int columns = 0;
    while (*text && *text != stop) {
        struct glyph glyph = plain_text_glyph(text);
        columns += glyph.columns;
        text += glyph.source_bytes;
    }
    return columns;
}

static void move_to(struct page *page, int column) {
    for (; page->column < column; page->column++)
        fputc(' ', page->out);
}

void page_begin(struct page *page, enum line_kind kind, int indent, int hang) {
    page->hang = hang;
    page->line.kind = kind;
    if (!page->is_markdown)
        move_to(page, indent);
}

void page_tab(struct page *page, int column) {
    if (page->is_markdown)
        markdown_put(page, page->line.text[0] ? ": " : "or ");
    else
        move_to(page, column > page->column ? column : page->column + 1);
}

void page_end(struct page *page) {
    if (page->is_markdown)
        markdown_end(page);
    else
        fputc('\n', page->out);
    page->column = 0;
}

static void wrap(struct page *page) {
    page_end(page);
    move_to(page, page->hang);
}

static void put_glyph(struct page *page, const struct glyph *glyph) {
    fputs(glyph->shown, page->out);
    page->column += glyph->columns;
}

/* A number stays with the word after it, which is often its unit. */
static int unbroken_columns(const char *word) {
    int columns = columns_of(word, ' ');
    size_t digits = strspn(word, "0123456789.,");
    if (digits > 0 && word[digits] == ' ' && !strchr(".,", word[digits - 1]))
        columns += 1 + columns_of(word + digits + 1, ' ');
    return columns;
}

VPRINTF_LIKE(3)
static void put(struct page *page, enum ink ink, const char *format, va_list arguments) {
    char paragraph[MAX_PARAGRAPH_BYTES] = "";
    vsnprintf(paragraph, sizeof paragraph, format, arguments);
    if (page->is_markdown) {
        markdown_put(page, paragraph);
        return;
    }

    set_ink(page, ink, true);
    for (const char *text = paragraph; *text;) {
        struct glyph glyph = plain_text_glyph(text);
        bool is_space = *text == ' ';
        text += glyph.source_bytes;
        int needed = glyph.columns + (is_space ? unbroken_columns(text) : 0);
        bool breaks = page->column + needed > page->width && page->column > page->hang;
        if (breaks)
            wrap(page);
        if (!breaks || !is_space)
            put_glyph(page, &glyph);
    }
    set_ink(page, ink, false);
}

void page_put(struct page *page, enum ink ink, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put(page, ink, format, arguments);
    va_end(arguments);
}

void page_label(struct page *page, enum ink ink, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put(page, ink, format, arguments);
    va_end(arguments);
    page->line.label_bytes = strlen(page->line.text);
}

void page_heading(struct page *page, const char *title) {
    page_end(page);
    page_begin(page, LINE_HEADING, 0, 0);
    page_put(page, INK_BOLD, "%s", title);
    page_end(page);
}

void table_add(struct table *table, ...) {
    va_list cells;
    va_start(cells, table);
    for (const char *cell; (cell = va_arg(cells, const char *));) {
        table->cells = memory_resize(table->cells, (size_t)table->cell_count + 1, CELL_BYTES);
        snprintf(table->cells[table->cell_count++], CELL_BYTES, "%s", cell);
    }
    va_end(cells);
}

void table_free(struct table *table) {
    free(table->cells);
}

static const struct glyph dots = {.shown = "...", .columns = 3};

/* What follows the name of a site's file is its line, so it is the start that gives way. */
static void put_file_and_line(struct page *page, const char *text, int width) {
    int room = width;
    if (columns_of(text, ' ') > width) {
        put_glyph(page, &dots);
        room -= dots.columns;
    }
    for (int left = columns_of(text, ' '); *text && *text != ' ';) {
        struct glyph glyph = plain_text_glyph(text);
        if (left <= room)
            put_glyph(page, &glyph);
        left -= glyph.columns;
        text += glyph.source_bytes;
    }
}

static void put_cell(struct page *page, const char *text, int start, int width, char alignment) {
    int columns = columns_of(text, '\0');
    if (columns == 0)
        return;
    bool is_cut = columns > width;
    move_to(page, alignment == 'r' && !is_cut ? start + width - columns : start);
    if (is_cut && memchr(text, ':', strcspn(text, " ")) &&
        columns_of(text, ' ') > width - dots.columns) {
        put_file_and_line(page, text, width);
        return;
    }
    while (*text) {
        struct glyph glyph = plain_text_glyph(text);
        if (is_cut && page->column + glyph.columns > start + width - dots.columns)
            break;
        put_glyph(page, &glyph);
        text += glyph.source_bytes;
    }
    if (is_cut)
        put_glyph(page, &dots);
}

static void fit_columns(int page_width, const struct table *table, int count, int *widths) {
    int total = INDENT - GUTTER;
    for (int c = 0; c < count; c++) {
        for (int i = c + (table->has_header ? count : 0); i < table->cell_count; i += count)
            if (columns_of(table->cells[i], '\0') > widths[c])
                widths[c] = columns_of(table->cells[i], '\0');
        if (widths[c] && columns_of(table->cells[c], '\0') > widths[c])
            widths[c] = columns_of(table->cells[c], '\0');
        total += widths[c] ? widths[c] + GUTTER : 0;
    }
    int wanted = widths[0];
    for (; total > page_width && widths[0] > MIN_CUT_COLUMN; total--)
        widths[0]--;
    for (; table->wraps && total > page_width && widths[count - 1] > MIN_CUT_COLUMN; total--)
        widths[count - 1]--;
    for (int c = count - 1; c > 0 && total > page_width; c--) {
        total -= widths[c] ? widths[c] + GUTTER : 0;
        widths[c] = 0;
    }
    for (; total < page_width && widths[0] < wanted; total++)
        widths[0]++;
}

void page_table(struct page *page, const struct table *table) {
    int count = (int)strlen(table->alignment);
    int widths[TABLE_MAX_COLUMNS] = {0};
    fit_columns(page->is_markdown ? INT_MAX : page->width, table, count, widths);
    if (page->is_markdown) {
        markdown_table(page, table, widths);
        return;
    }
    for (int first = 0; count > 0 && first + count <= table->cell_count; first += count) {
        enum ink ink = first == 0 && table->has_header ? INK_DIM : INK_PLAIN;
        set_ink(page, ink, true);
        for (int c = 0, start = INDENT; c < count; c++) {
            if (widths[c] == 0)
                continue;
            const char *cell = table->cells[first + c];
            bool wraps = table->wraps && c == 0 && columns_of(cell, '\0') > widths[c];
            put_cell(page, cell, start, wraps ? page->width - INDENT : widths[c],
                     table->alignment[c]);
            if (wraps)
                page_end(page);
            start += widths[c] + GUTTER;
        }
        set_ink(page, ink, false);
        page_end(page);
    }
}
