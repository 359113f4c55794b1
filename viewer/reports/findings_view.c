#include "analysis/lint/lint.h"
#include "viewer/reports/findings.h"

void findings_define_view(struct trace *trace, const char *sql) {
    struct database *database = &trace->database;
    struct buffer columns = {0}, marks = {0};
    struct findings findings = {0};
    if (strcasestr(sql, "findings"))
        lint_trace(&findings, trace, &(struct lint_request){0});
    for (size_t i = 0; i < FINDING_KEYS; i++) {
        buffer_printf(&columns, "%s%s", i ? ", " : "",
                      strcmp(finding_keys[i], "call") ? finding_keys[i] : "call_id");
        buffer_puts(&marks, i ? ", ?" : "?");
    }
    char *define = sqlite3_mprintf("PRAGMA query_only = OFF; CREATE TEMP TABLE finding_rows (%s);"
                                   "CREATE TEMP VIEW findings AS SELECT * FROM finding_rows",
                                   buffer_text(&columns));
    database_script(database, define ? define : "");
    sqlite3_stmt *insert =
        database_format(database, "INSERT INTO finding_rows VALUES (%s)", buffer_text(&marks));
    EACH_FINDING (item, &findings) {
        struct value values[FINDING_KEYS];
        finding_values(*item, values);
        database_run(database, database_bind(database, insert, values, FINDING_KEYS, 0));
    }
    sqlite3_finalize(insert);
    database_script(database, "PRAGMA query_only = ON");
    sqlite3_free(define);
    buffer_free(&columns);
    buffer_free(&marks);
    findings_free(&findings);
}
