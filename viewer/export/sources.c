#include "core/source/source_index.h"
#include "schema/lookup.h"
#include "viewer/export/export.h"
#include "viewer/export/folder.h"

struct exporting {
    struct folder folder;
    struct buffer index;
};

static bool put_sources(void *context, const struct sources *sources) {
    struct exporting *exporting = context;
    folder_put_sources(&exporting->folder, sources);
    for (size_t i = 0; i < sources->count; i++) {
        const struct source_file *file = &sources->files[i];
        buffer_printf(&exporting->index, SOURCE_INDEX_LINE,
                      i ? 0 : lookup_source_key(exporting->folder.trace, sources->program),
                      hash_bytes(buffer_text(&file->text), file->text.size).low, file->name);
    }
    return !error_is_set(exporting->folder.error);
}

bool export_sources(struct trace *trace, const char *path, struct error *error) {
    struct exporting exporting = {.folder = {path, trace, error}};
    sources_each(&trace->database, put_sources, &exporting);
    folder_put(&exporting.folder, SOURCE_INDEX_NAME, buffer_text(&exporting.index), exporting.index.size);
    buffer_free(&exporting.index);
    bool has_source = database_step(&trace->database, lookup_source_sizes(trace));
    if (trace_ok(trace, error) && !has_source)
        error_set(error,
                  "%s holds no source; if the program loads cached binaries, record it with --force-source",
                  trace->database.path);
    return !error_is_set(error);
}
