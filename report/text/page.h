/* Lays text out for a terminal: wrapped paragraphs and aligned tables, in colour if wanted. All
 * text passes through plain_text.h on its way out. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stdio.h>

enum ink { INK_PLAIN, INK_BOLD, INK_DIM, INK_RED, INK_YELLOW, INK_CYAN, INK_GREEN };

enum { MAX_PARAGRAPH_BYTES = 8192 };

/* What a line is. A terminal shows that by its indent and ink alone. */
enum line_kind { LINE_PARAGRAPH, LINE_HEADING, LINE_ITEM, LINE_CODE };

/* Markdown is written a whole line at a time. */
struct markdown_line {
    char text[MAX_PARAGRAPH_BYTES];
    enum line_kind kind;
    size_t label_bytes;
};

struct page {
    FILE *out;
    bool colour;
    int width;
    int column;
    int hang; /* where wrapped lines begin */

    bool is_markdown; /* see markdown.h */
    bool has_blocks;
    bool is_in_list;
    struct markdown_line line;
};

/* Starts a line at `indent`, whose wrapped lines start at `hang`. */
void page_begin(struct page *page, enum line_kind kind, int indent, int hang);
/* The words that open an item and say what it is, as "Fix:". */
PRINTF_LIKE(3) void page_label(struct page *page, enum ink ink, const char *format, ...);
PRINTF_LIKE(3) void page_put(struct page *page, enum ink ink, const char *format, ...);
/* Moves right to `column`, and by at least one. */
void page_tab(struct page *page, int column);
void page_end(struct page *page);

/* A blank line, then a title. */
void page_heading(struct page *page, const char *title);

enum { TABLE_MAX_COLUMNS = 10, CELL_BYTES = 160 };

/* `alignment` has a letter for each column, 'l' or 'r'. */
struct table {
    const char *alignment;
    bool has_header;
    bool wraps; /* a first cell that is too long gets a line to itself, and the last is only cut */
    int cell_count;
    char (*cells)[CELL_BYTES];
};

/* Adds cells from left to right, up to a NULL. */
ENDS_WITH_NULL void table_add(struct table *table, ...);
void table_free(struct table *table);

/* Leaves out columns that are empty below the header. If the table is too wide its first column is
 * cut, and then its last columns are left out. */
void page_table(struct page *page, const struct table *table);
