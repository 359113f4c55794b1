/* A mistake that cltape has found in a program. One record serves every command that finds such. Texts come
 * from the trace as they are, so escape them. */
#pragma once

#include "analysis/remarks.h"
#include "schema/trace.h"

enum finding_rule {
    FINDING_UNORDERED_ACCESS,
    FINDING_HOST_MEMORY_IN_USE,
    FINDING_READ_NOT_AWAITED,
    FINDING_HOST_POINTER_UNSYNCED,
    FINDING_STALE_INPUT,
    FINDING_UNREAD_RESULT,
    FINDING_USED_WHILE_MAPPED,
    FINDING_NEVER_WRITTEN,
    FINDING_ACCESS_FLAG,
    FINDING_ARGUMENT_MISMATCH,
    FINDING_RELEASED_TOO_EARLY,
    FINDING_MISSING_FLUSH,
    FINDING_FAILED_CALL,
    FINDING_LEAK,
    FINDING_OUT_OF_BOUNDS,
    FINDING_UNINITIALISED,
    FINDING_DATA_RACE,
    FINDING_BARRIER_DIVERGENCE,
    FINDING_MISALIGNED,
    FINDING_UNDEFINED_IMAGE_ACCESS,
    FINDING_FIRST_NAN,
    FINDING_RULE_COUNT
};

enum severity {
    SEVERITY_ERROR,   /* certain */
    SEVERITY_WARNING, /* the trace cannot tell */
    SEVERITY_NOTE
};

/* A line of a kernel. */
struct source_line {
    uint64_t number;  /* from 1; 0 if it is not known */
    const char *file; /* as `export --format sources` names it */
    char text[240];   /* without its indent */
};

/* Where the program made a call. Texts are from malloc, or NULL. */
struct call_place {
    uint64_t site;
    char *file, *function, *module;
    uint64_t line;
};

/* Numbers are 0, and texts NULL, where they do not apply. The calls and the bytes are those of its first
 * occurrence. */
struct finding {
    enum finding_rule rule;
    enum severity severity;
    uint64_t call, other_call;
    struct call_place place, other_place;
    char *kernel;
    bool has_argument;
    uint64_t argument, source_line;
    char *source_file, *source_text;
    char work_item[72]; /* its global id as a JSON array, or empty */
    uint64_t memory, offset, bytes, count;
    struct buffer message, fix;
    bool rests_on_poll; /* there would be none if a poll counted as a wait */
};

/* A zeroed struct has none. */
struct findings {
    struct buffer items; /* struct finding * */
    struct remarks unchecked, waived;
    const char *settings; /* the path of the settings file in use, or NULL */
    struct table by_key;
};

#define EACH_FINDING(item, findings) BUFFER_EACH (struct finding *, item, &(findings)->items)

/* NULL if there is none under this key, which tells repeats. */
struct finding *findings_get(const struct findings *findings, uint64_t key);

/* Adds a copy, with a count of 1. NULL if there are too many. */
struct finding *findings_add(struct findings *findings, uint64_t key, const struct finding *finding);

void finding_set_line(struct finding *finding, const struct source_line *line);

/* Looks up the places, and puts errors first, then all in the order of their calls. */
void findings_finish(struct findings *findings, struct trace *trace);

size_t findings_count(const struct findings *findings, enum severity severity);
void findings_free(struct findings *findings);

/* "unordered_access", "error", and what a rule is about in one sentence. */
const char *finding_rule_name(enum finding_rule rule);
const char *severity_name(enum severity severity);
const char *finding_rule_summary(enum finding_rule rule);
