#include "viewer/export/export.h"
#include "viewer/export/folder.h"

bool export_sources(struct trace *trace, uint64_t call, const char *path, struct error *error) {
    (void)call;
    struct folder folder = {path, trace, error};
    size_t files = 0;
    sqlite3_stmt *row = DATABASE_QUERY(
        &trace->database, "SELECT id, program FROM t_build UNION ALL SELECT 0, program FROM t_source"
                          " WHERE program NOT IN (SELECT program FROM t_build WHERE program NOTNULL)");
    while (!error_is_set(error) && database_step(&trace->database, row)) {
        struct sources sources;
        if (sources_load(trace, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), &sources))
            folder_put_sources(&folder, &sources);
        files += sources.count;
        sources_free(&sources);
    }
    if (trace_ok(trace, error) && !files)
        error_set(error,
                  "%s holds no source; if the program loads cached binaries, record it with --force-source",
                  trace->database.path);
    return !error_is_set(error);
}
