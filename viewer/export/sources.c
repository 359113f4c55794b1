#include "viewer/export/export.h"

#include "schema/lookup.h"
#include "viewer/export/folder.h"

static bool put_sources(void *folder, const struct sources *sources) {
    folder_put_sources(folder, sources);
    return !error_is_set(((struct folder *)folder)->error);
}

bool export_sources(struct trace *trace, const char *path, struct error *error) {
    struct folder folder = {path, trace, error};
    sources_each(&trace->database, put_sources, &folder);
    bool has_source = database_step(&trace->database, lookup_source_sizes(trace));
    if (trace_ok(trace, error) && !has_source)
        error_set(error,
                  "%s holds no source; if the program loads cached binaries, record it with --force-source",
                  trace->database.path);
    return !error_is_set(error);
}
