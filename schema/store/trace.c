#include "schema/store/trace.h"

#include "platform/file.h"
#include "schema/migrations/migrate.h"
#include "schema/store/connection.h"
#include "schema/store/limits.h"
#include "schema/store/query.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

extern const char tables_sql[];
extern const char views_sql[];

void trace_close(sqlite3 *trace) {
    for (sqlite3_stmt *left; trace && (left = sqlite3_next_stmt(trace, NULL));)
        sqlite3_finalize(left);
    sqlite3_close(trace);
}

static bool fail_damaged(sqlite3 *trace, const char *path, struct failure *failure) {
    if (connection_lacks_log(trace))
        return fail(failure, "%s is not whole without its -wal file: copy it again, with that",
                    path);
    return fail(failure, "%s is cut short or damaged: copy or record it again", path);
}

bool trace_fail(sqlite3 *trace, const char *path, struct failure *failure) {
    if (limits_explain(sqlite3_errcode(trace), path, failure))
        return false;
    switch (sqlite3_errcode(trace)) {
    case SQLITE_NOTADB:
        return fail(failure, "%s is not a trace: give a file that `fftscope record` wrote", path);
    case SQLITE_CORRUPT:
        return fail_damaged(trace, path, failure);
    case SQLITE_BUSY:
        return fail(failure, "%s is locked by another program: close that and try again", path);
    case SQLITE_FULL:
        return fail(failure, "no room is left for %s: free some, or write elsewhere", path);
    case SQLITE_IOERR:
        return fail(failure, "cannot use %s: %s; check its disk, and the limits on its size", path,
                    sqlite3_system_errno(trace) ? file_error_text(sqlite3_system_errno(trace))
                                                : sqlite3_errmsg(trace));
    default:
        return fail(failure, "cannot use %s: %s", path, sqlite3_errmsg(trace));
    }
}

static bool run(sqlite3 *trace, const char *sql) {
    return sqlite3_exec(trace, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static bool define_schema(sqlite3 *trace) {
    char header[160];
    snprintf(header, sizeof header,
             "PRAGMA page_size = %d; PRAGMA synchronous = OFF; BEGIN;"
             "PRAGMA application_id = %d; PRAGMA user_version = %d",
             TRACE_PAGE_BYTES, TRACE_APPLICATION_ID, TRACE_FORMAT);
    return run(trace, header) && run(trace, tables_sql) && run(trace, views_sql) &&
           run(trace, "COMMIT");
}

bool trace_rename(const char *from, const char *path) {
    connection_remove_journals(path);
    return file_rename(from, path);
}

static bool claim_file(const char *path, bool replace, struct file_facts *made,
                       struct failure *failure) {
    struct file_facts existing;
    if (file_examine_link(path, &existing)) {
        if (existing.kind != FILE_IS_REGULAR && existing.kind != FILE_IS_LINK)
            return fail(failure, "cannot write %s: it is not a regular file; name one", path);
        if (replace && !file_remove(path) && errno != ENOENT)
            return fail(failure,
                        "cannot replace %s: %s; " WORDS_FOR(
                            "", "close it, or ") "choose another place with -o",
                        path, strerror(errno));
    }
    bool is_claimed = file_claim(path, made);
    if (!is_claimed && errno == EEXIST && !replace)
        return fail(failure, "%s exists: choose another name, or replace it with --force", path);
    if (!is_claimed)
        return fail(failure, "cannot write %s: %s; choose another place with -o", path,
                    strerror(errno));
    connection_remove_journals(path);
    return true;
}

/* SQLite opens the file again, by name, and would follow a link that was put there meanwhile. */
static bool has_opened(sqlite3 *trace, const struct file_facts *made) {
    struct file_facts opened;
    const char *name = sqlite3_db_filename(trace, "main");
    return name && file_examine_link(name, &opened) && file_is_same(&opened, made) &&
           opened.bytes == 0;
}

sqlite3 *trace_create(const char *path, bool replace, struct failure *failure) {
    struct file_facts made = {0};
    if (path[0] && !claim_file(path, replace, &made, failure))
        return NULL;
    sqlite3 *trace = connection_for_writing(path);
    if (path[0] && sqlite3_errcode(trace) == SQLITE_OK && !has_opened(trace, &made)) {
        trace_close(trace);
        fail(failure, "another program has replaced %s: write to a folder of your own", path);
        return NULL;
    }
    if (trace && define_schema(trace))
        return trace;
    trace_fail(trace, path[0] ? path : "a temporary trace", failure);
    trace_close(trace);
    if (path[0]) {
        file_remove(path);
        connection_remove_journals(path);
    }
    return NULL;
}

/* Every column of every ordinary table, as one string. A view or a virtual table under a table's
 * name, or a generated column, changes it. */
static char *describe_table(sqlite3 *trace, const char *table) {
    sqlite3_stmt *query = NULL;
    char *description = NULL;
    if (sqlite3_prepare_v2(
            trace,
            "SELECT group_concat(c.name || ' ' || c.pk || c.hidden) "
            "FROM pragma_table_xinfo(CASE WHEN coalesce("
            "(SELECT sum(type = 'table' AND rootpage > 0) FROM sqlite_temp_master WHERE name = ?1),"
            "(SELECT sum(type = 'table' AND rootpage > 0) FROM sqlite_master WHERE name = ?1)"
            ") = 1 THEN ?1 END) c",
            -1, &query, NULL) == SQLITE_OK &&
        sqlite3_bind_text(query, 1, table, -1, SQLITE_STATIC) == SQLITE_OK &&
        sqlite3_step(query) == SQLITE_ROW)
        description = sqlite3_mprintf("%s", sqlite3_column_text(query, 0));
    sqlite3_finalize(query);
    return description;
}

static bool has_our_tables(sqlite3 *trace) {
    sqlite3 *model = NULL;
    sqlite3_stmt *tables = NULL;
    bool same = sqlite3_open(":memory:", &model) == SQLITE_OK && run(model, tables_sql) &&
                sqlite3_prepare_v2(model, "SELECT name FROM sqlite_master WHERE type = 'table'", -1,
                                   &tables, NULL) == SQLITE_OK;
    while (same && sqlite3_step(tables) == SQLITE_ROW) {
        const char *table = (const char *)sqlite3_column_text(tables, 0);
        char *expected = describe_table(model, table);
        char *found = describe_table(trace, table);
        same = expected && found && strcmp(expected, found) == 0;
        sqlite3_free(expected);
        sqlite3_free(found);
    }
    trace_close(model);
    return same;
}

/* SQLite reads the missing end of a last page as zeros. */
static bool is_whole(const char *path) {
    struct file_facts file;
    return file_examine(path, &file) &&
           (file.bytes % TRACE_PAGE_BYTES == 0 || connection_has_journal(path));
}

static bool fail_migration(sqlite3 *trace, const char *path, struct failure *failure) {
    int code = sqlite3_errcode(trace);
    if (code == SQLITE_FULL || code == SQLITE_CANTOPEN)
        return fail(failure,
                    "%s is of an earlier format, and is read through a temporary copy: make room "
                    "for that in " WORDS_FOR("TMPDIR", "TEMP"),
                    path);
    bool lacks_something =
        code == SQLITE_ERROR || code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH;
    return lacks_something ? fail_damaged(trace, path, failure) : trace_fail(trace, path, failure);
}

static bool check_contents(sqlite3 *trace, const char *path, struct failure *failure) {
    int64_t application = 0;
    int64_t format = 0;
    int64_t objects = 0;
    if (!query_number(trace, "SELECT count(*) FROM sqlite_master", &objects) ||
        !query_number(trace, "PRAGMA application_id", &application) ||
        !query_number(trace, "PRAGMA user_version", &format))
        return trace_fail(trace, path, failure);
    if (application != TRACE_APPLICATION_ID)
        return fail(failure, "%s is not a trace: give a file that `fftscope record` wrote", path);
    if (format > TRACE_FORMAT)
        return fail(failure,
                    "%s comes from a newer fftscope (format %lld; this one reads up to %d): "
                    "upgrade fftscope",
                    path, (long long)format, TRACE_FORMAT);
    if (!is_whole(path) || format < 1 || !migrate_can_read(trace, format))
        return fail_damaged(trace, path, failure);
    if (!migrate(trace, format))
        return fail_migration(trace, path, failure);
    return has_our_tables(trace) || fail_damaged(trace, path, failure);
}

sqlite3 *trace_open(const char *path, struct failure *failure) {
    struct file_facts file;
    if (!file_examine(path, &file) || !file_can_be_read(path)) {
        fail(failure, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    if (file.kind != FILE_IS_REGULAR || file.bytes == 0) {
        fail(failure, "%s is %s, not a trace: give a file that `fftscope record` wrote", path,
             file.kind == FILE_IS_REGULAR  ? "empty"
             : file.kind == FILE_IS_FOLDER ? "a folder"
                                           : "a device or pipe");
        return NULL;
    }
    sqlite3 *trace = connection_for_reading(path, failure);
    if (trace && limits_impose(trace, path, failure) && check_contents(trace, path, failure))
        return trace;
    trace_close(trace);
    return NULL;
}
