#include "schema/definitions.h"

#include <inttypes.h>
#include <stdio.h>

const char *definitions_after(int64_t format) {
    char heading[48];
    snprintf(heading, sizeof heading, "-- Since format %" PRId64 ".", format + 1);
    const char *found = strstr(tables_sql, heading);
    return found ? found : "";
}

static bool run(struct database *database, struct buffer *sql) {
    bool ran = sql->failed ? error_set(&database->error, "%s: out of memory", database->path)
                           : database_script(database, buffer_text(sql));
    buffer_free(sql);
    return ran;
}

bool definitions_make_temporary(struct database *database, const char *sql) {
    static const char CREATE[] = "\nCREATE ";
    struct buffer changed = {0};
    for (const char *next; (next = strstr(sql, CREATE)); sql = next + strlen(CREATE))
        buffer_printf(&changed, "%.*s%sTEMP ", (int)(next - sql), sql, CREATE);
    buffer_puts(&changed, sql);
    return run(database, &changed);
}

bool definitions_hide_table(struct database *database, const char *name) {
    char head[48];
    struct buffer sql = {0};
    snprintf(head, sizeof head, "TABLE %s (", name);
    const char *start = strstr(tables_sql, head);
    buffer_printf(&sql, "DROP TABLE IF EXISTS temp.%s; CREATE TEMP %.*s", name, (int)strcspn(start, ";"),
                  start);
    return run(database, &sql);
}
