/* The main.c of an exported program, as it is written call by call. Errors are the folder's. */
#pragma once

#include "judge/flow.h"
#include "judge/writers.h"
#include "schema/call_payloads.h"
#include "schema/pointer_holders.h"
#include "viewer/export/folder.h"

#include <inttypes.h>

/* One of the recorded program's objects. Only its first and last reference appear in the script. */
struct variable {
    char name[80];
    uint64_t references, context;
    bool prebuilt;     /* a program that was loaded from binaries, and is built here from their source */
    bool unset, ended; /* a user event; an event that was waited for */
};

struct script {
    struct folder folder;
    struct writers writers; /* its walk is at the current call */
    struct buffer body, declarations[OBJECT_COUNT], sources;
    struct table variables[OBJECT_COUNT]; /* struct variable, by id; OBJECT_NONE has the maps */
    struct table names;       /* text, by memory: the first kernel parameter that it was given to */
    struct table overwritten; /* by memory: all of it is written before anything reads it */
    struct table files;       /* their names, by a hash of the contents */
    struct table tracked;     /* by call: the commands that wait_for() may still know */
    struct buffer waits;      /* struct wait */
    struct call_payloads payloads;
    struct pointer_holders pointer_holders;
    struct flow *flow;
    struct error incomplete; /* why a replay of the trace could be no match, if it could not */
    uint64_t sources_hash;
    bool has_binaries;
    size_t lines, unset_user_events, fine_grained, allocations;
};

/* The call being written. Handlers may change the call, and give the text of any argument by its role. */
struct statement {
    struct call call;
    const char *given[ROLE_COUNT];
    bool tracked;     /* the command is followed with track() */
    bool frees_host;  /* and `host` is freed when it has ended */
    const char *note; /* for a comment */
};

#define SCRIPT_FORMAT __attribute__((format(printf, 2, 3)))

/* Adds a line of C. Each '\n' in it is a space at which it may be broken. */
void script_line(struct script *script, const char *format, ...) SCRIPT_FORMAT;

/* Sets the error, naming the current call. */
void script_refuse(struct script *script, const char *format, ...) SCRIPT_FORMAT;

/* Appends a string literal, which may also stand in a comment. */
void script_literal(struct buffer *out, const char *bytes, size_t size);

/* A new variable with one reference. */
struct variable *script_declare(struct script *script, enum api_object type, uint64_t id);

/* NULL if there is none. */
struct variable *script_find(const struct script *script, enum api_object type, uint64_t id);

/* The object as an expression. Refuses one that no exported call made. */
const char *script_name(struct script *script, enum api_object type, uint64_t id);

/* Writes a payload to a file, unless one holds the same bytes already, and returns the file's name. */
const char *script_file(struct script *script, const struct payload *payload);

static inline const struct objects *script_objects(const struct script *script) {
    return &script->writers.walk.objects;
}
