/* The sources of one build, as a flat set of files that needs nothing else: each #include of a stored file is
 * pointed at that file's name in the set. Line numbers stay. */
#pragma once

#include "core/api/value.h"
#include "core/source/build_options.h"
#include "schema/database.h"

struct store;

struct source_file {
    char name[96]; /* "program3.cl", "program3_1_util.h": letters, digits, '_', '-' and '.' only */
    struct buffer text;
};

struct sources {
    struct source_file *files; /* the program's own source first */
    uint64_t build, program;   /* whose sources they are; `build` is 0 if it was never built */
    size_t count;              /* 0 if the trace has no source for it */
    char *options;             /* that the source was built with; NULL if it had none */
    size_t forced;             /* the files of -include options, which the source now includes itself */
    struct database *database; /* that it came from */
};

/* For a program that was loaded from binaries, gives the sources of the build that made them, if the
 * recording saw it. With `build` 0, gives the source of `program`, which was never built (an embedded header,
 * say). */
bool sources_load(struct database *database, uint64_t build, uint64_t program, struct sources *out);
void sources_free(struct sources *sources);

/* Whether a build's source goes into the kernel with this name, or the program with this id. With `build` 0:
 * whether any does. */
bool sources_make(struct database *database, uint64_t build, struct value target);

/* Calls `visit` with each set that the trace has, until that returns false. Errors are the database's. */
void sources_each(struct database *database, bool (*visit)(void *context, const struct sources *sources),
                  void *context);

/* Appends the options with which to build a set in the folder that holds it: the recorded ones, less all that
 * name files. False, with `error` set, if one of those needs a file that the trace lacks. */
bool sources_options(const struct sources *sources, const char *recorded, struct buffer *out,
                     struct error *error);

/* Stores a set as the sources of a build, or with `build` 0 of a program that was never built. */
void sources_store(struct store *store, uint64_t build, uint64_t program, const struct sources *sources);
