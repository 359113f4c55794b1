#include "viewer/reports/revealed.h"

#include "core/base/text.h"
#include "schema/lookup.h"

#include <sys/stat.h>

void revealed_line(struct buffer *out, const char *indent, const char *name, const char *text) {
    buffer_printf(out, "%s%-14s", indent, name);
    text_plain(out, text, strlen(text), false);
    buffer_puts(out, "\n");
}

void revealed_rows(struct buffer *out, const char *indent, struct trace *trace, sqlite3_stmt *row,
                   const char *name) {
    struct buffer text = {0};
    while (database_step(&trace->database, row)) {
        const char *value = (const char *)sqlite3_column_text(row, 0);
        buffer_clear(&text);
        if (sqlite3_column_count(row) > 1)
            buffer_printf(&text, "%s, ", text_size(sqlite3_column_int64(row, 1)).text);
        buffer_puts(&text, value ? value : "unknown");
        revealed_line(out, indent, name, buffer_text(&text));
    }
    buffer_free(&text);
}

void revealed_list(struct buffer *out, struct trace *trace, const char *path) {
    static const struct {
        const char *name, *sql;
        sqlite3_stmt *(*lookup)(struct trace *trace); /* where the views cannot tell */
    } PARTS[] = {
        {"calls:", .sql = "SELECT ifnull(derived || ': ', '') || (SELECT count(*) || iif(count(*) = 1, ' "
                          "launch', ' launches')"
                          " FROM launches) FROM session"},
        {"source:", .lookup = lookup_source_sizes},
        {"included:", .sql = "SELECT DISTINCT path, length(CAST(source AS BLOB)) FROM includes"},
        {"binary:", .lookup = lookup_binary_sizes},
        {"options:", .sql = "SELECT DISTINCT options FROM programs WHERE trim(options) != ''"},
        {"build log:",
         .sql = "SELECT 'program ' || id, length(CAST(log AS BLOB)) FROM programs WHERE log != ''"},
        {"device:", .sql = "SELECT DISTINCT name || ', with its properties' FROM devices"},
        {"command line:", .sql = "SELECT ifnull(command, 'left out') FROM session"},
        {"host name:", .sql = "SELECT ifnull(host, 'left out') FROM session"},
        {"environment:",
         .sql = "SELECT trim(replace(environment, char(10), ' ')) FROM session WHERE environment != ''"},
        {"data:", .lookup = lookup_data_size}};
    struct stat file = {0};
    stat(path, &file);
    text_plain(out, path, strlen(path), false);
    buffer_printf(out, " (%s) holds:\n", text_size(file.st_size).text);
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        revealed_rows(out, "  ", trace,
                      PARTS[i].sql ? DATABASE_QUERY(&trace->database, PARTS[i].sql) : PARTS[i].lookup(trace),
                      PARTS[i].name);
}
