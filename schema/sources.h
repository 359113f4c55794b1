/* The sources of one build, as a flat set of files that needs nothing else: each #include of a stored file is
 * pointed at that file's name in the set. Line numbers stay. */
#pragma once

#include "schema/trace.h"

struct source_file {
    char name[96]; /* "program3.cl", "program3_1_util.h": letters, digits, '_', '-' and '.' only */
    struct buffer text;
};

struct sources {
    struct source_file *files; /* the program's own source first */
    size_t count;              /* 0 if the trace has no source for it */
    char *options;             /* that the source was built with; NULL if it had none */
};

/* For a program that was loaded from binaries, gives the sources of the build that made them, if the
 * recording saw it. With `build` 0, gives the source of `program`, which was never built (an embedded header,
 * say). */
bool sources_load(struct trace *trace, uint64_t build, uint64_t program, struct sources *out);
void sources_free(struct sources *sources);
