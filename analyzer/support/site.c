#include "analyzer/support/site.h"

#include "schema/format.h"

#include <string.h>

enum { MAX_NAME_BYTES = 80 };

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *label_of(struct trace_reader *reader, const struct call_site *site) {
    if (strcmp(site->module, BACKWARD_MODULE) == 0)
        return site->file
                   ? arena_text(reader->arena, "%s:%lld (backward, %.*s)", base_name(site->file),
                                (long long)site->line, MAX_NAME_BYTES, site->function)
                   : arena_text(reader->arena, "%.*s (backward)", MAX_NAME_BYTES, site->function);
    /* A C++ name is shown without its parameters; "<module>" and "lib.so+0x1f" are not called. */
    size_t length = strlen(site->function);
    const char *parameters = strrchr(site->function, '(');
    if (parameters && parameters > site->function)
        length = (size_t)(parameters - site->function);
    bool is_offset = strstr(site->function, "+0x") != NULL;
    const char *name =
        arena_text(reader->arena, "%.*s%s", length < MAX_NAME_BYTES ? (int)length : MAX_NAME_BYTES,
                   site->function, is_offset || site->function[0] == '<' ? "" : "()");
    if (site->file)
        return arena_text(reader->arena, "%s:%lld in %s", base_name(site->file),
                          (long long)site->line, name);
    return is_offset ? name : arena_text(reader->arena, "%s in %s", name, base_name(site->module));
}

struct call_site site_of_stack(struct trace_reader *reader, int64_t stack_id,
                               const char **framework) {
    struct call_site site = {0};
    sqlite3_stmt *row = reader_query(reader, "SELECT s.*, k.framework FROM stack k "
                                             "LEFT JOIN site s ON s.id = k.site_id WHERE k.id = ?");
    sqlite3_bind_int64(row, 1, stack_id);
    bool found = reader_row(reader, row);
    if (framework)
        *framework = text_or(found ? column_text(reader, row, "framework") : NULL, "c");
    site.function = found ? column_text(reader, row, "function") : NULL;
    if (site.function) {
        site.id = column_id(row, "id");
        site.file = column_text(reader, row, "file");
        site.line = column_amount(row, "line");
        site.module = text_or(column_text(reader, row, "module"), "?");
        site.label = label_of(reader, &site);
    }
    sqlite3_finalize(row);
    return site;
}

const char *site_subject(const struct call_site *site) {
    return text_or(site->label, "The program");
}
