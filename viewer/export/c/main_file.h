/* The main.c of an exported program, as it is written call by call. Errors are the folder's. */
#pragma once

#include "analysis/compare/data_flow.h"
#include "analysis/compare/last_writer.h"
#include "analysis/plan/plan.h"
#include "schema/pointer_holders.h"
#include "viewer/export/folder.h"

#include <inttypes.h>

/* One of the recorded program's objects. Only its first and last reference appear in main.c. */
struct variable {
    char name[80];
    uint64_t references, context;
    bool prebuilt; /* a program that was loaded from binaries, and is built here from their source */
};

struct main_file {
    struct folder folder;
    struct plan plan;
    struct last_writer writers;
    struct buffer body, declarations[OBJECT_COUNT], sources;
    struct table variables[OBJECT_COUNT]; /* struct variable, by id; OBJECT_NONE has the maps */
    struct table names;       /* text, by memory: the first kernel parameter that it was given to */
    struct table overwritten; /* by memory: all of it is written before anything reads it */
    struct table files;       /* their names, by a hash of the contents */
    struct table tracked;     /* by call: the commands that wait_for() may still know */

    struct pointer_holders pointer_holders;
    struct data_flow *flow;
    struct error incomplete; /* why a replay of the trace could be no match, if it could not */
    uint64_t sources_hash;
    bool has_binaries;
    size_t lines, allocations;
};

#define MAIN_FILE_FORMAT __attribute__((format(printf, 2, 3)))

/* Adds a line of C. Each '\n' in it is a space at which it may be broken. */
void main_file_line(struct main_file *file, const char *format, ...) MAIN_FILE_FORMAT;

/* Sets the error, naming the current call. */
void main_file_refuse(struct main_file *file, const char *format, ...) MAIN_FILE_FORMAT;

/* Appends a string literal, which may also stand in a comment. */
void main_file_literal(struct buffer *out, const char *bytes, size_t size);

/* A new variable with one reference. */
struct variable *main_file_declare(struct main_file *file, enum api_object type, uint64_t id);

/* NULL if there is none. */
struct variable *main_file_find(const struct main_file *file, enum api_object type, uint64_t id);

/* The object as an expression. Refuses one that no exported call made. */
const char *main_file_name(struct main_file *file, enum api_object type, uint64_t id);

/* Writes a payload to a file, unless one holds the same bytes already, and returns the file's name. */
const char *main_file_data(struct main_file *file, const struct payload *payload);

/* Notes that wait_for() knows the current call. */
static inline void main_file_note_tracked(struct main_file *file) {
    file->body.failed |= !table_put(&file->tracked, file->plan.walk.call.id, file);
}

static inline const struct objects *main_file_objects(const struct main_file *file) {
    return &file->plan.walk.objects;
}
