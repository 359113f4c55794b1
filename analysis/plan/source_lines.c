#include "analysis/plan/source_lines.h"

#include "core/base/message.h"

#include <stdio.h>
#include <stdlib.h>

static const struct sources *load(struct source_lines *lines, uint64_t build) {
    struct sources *sources = table_get(&lines->builds, build + 1);
    if (sources)
        return sources;
    table_put(&lines->builds, build + 1, sources = message_allocate(sizeof *sources));
    sources_load(&lines->trace->database, build, build, sources);
    for (size_t i = 0; i < sources->count; i++)
        changes_edit_file(lines->changes, &sources->files[i], &(struct error){0});
    return sources;
}

struct source_line source_lines_get(struct source_lines *lines, uint64_t build, uint64_t file,
                                    uint64_t line) {
    const struct sources *sources = load(lines, build);
    struct source_line found = {.number = line,
                                .file = file < sources->count ? sources->files[file].name : ""};
    const char *at = file < sources->count && line ? buffer_text(&sources->files[file].text) : NULL;
    for (uint64_t left = line + (file ? 0 : 2 * sources->forced); at && left > 1; left--)
        at = (at = strchr(at, '\n')) ? at + 1 : NULL;
    if (at) {
        at += strspn(at, " \t");
        snprintf(found.text, sizeof found.text, "%.*s", (int)strcspn(at, "\r\n"), at);
    }
    return found;
}

static void free_sources(void *sources) {
    sources_free(sources);
    free(sources);
}

void source_lines_free(struct source_lines *lines) {
    table_free(&lines->builds, free_sources);
}
