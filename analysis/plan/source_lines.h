/* The text of the lines of a trace's sources, as a replay's changes leave them. */
#pragma once

#include "analysis/finding.h"
#include "analysis/plan/changes.h"

/* A struct with its first two members set is ready. */
struct source_lines {
    struct trace *trace;
    const struct changes *changes;
    struct table builds; /* struct sources */
};

/* `file` is 0 for the build's source, and else the number of an included file. The name lives as long as
 * `lines`. */
struct source_line source_lines_get(struct source_lines *lines, uint64_t build, uint64_t file, uint64_t line);

void source_lines_free(struct source_lines *lines);
