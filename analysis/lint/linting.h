/* What the rules of lint share. A rule is one file, which follows the turns of one walk, and one line in
 * lint.c. */
#pragma once

#include "analysis/byte_walk.h"
#include "analysis/finding.h"
#include "analysis/lint/request.h"
#include "analysis/references.h"
#include "core/base/message.h"

#include <inttypes.h>
#include <stdlib.h>

struct linting {
    struct trace *trace;
    struct findings *findings;
    const struct lint_request *request;
    struct byte_walk walk;
    struct references references; /* as the turn's call found them */
    uint64_t checkpoint;          /* what came before it is not known, and is accused of nothing */
    uint64_t first_gap;           /* past it, commands and waits may be missing, so nothing is certain */
    bool has_polls, has_threads;  /* so far */
    bool is_whole;                /* at the end: the program has exited, and all its calls were seen */
    struct table last_calls;      /* by finding: the call that it last counted */
};

struct lint_rule {
    size_t state_size;    /* it gets that many zeroed bytes */
    bool takes_all_calls; /* as they are entered, beside each command as it runs */
    void (*start)(struct linting *lint, void *state);
    void (*turn)(struct linting *lint, void *state, const struct turn *turn);
    void (*forget)(struct linting *lint, void *state, uint64_t storage); /* once nothing can use it */
    void (*end)(struct linting *lint, void *state);                      /* frees what the state holds */
};

/* A call as repeats are told by: its site, its function and any kernel. */
struct origin {
    uint64_t call, site, key;
};

struct origin linting_origin(const struct turn *turn);

/* One occurrence of a finding. */
struct occurrence {
    enum finding_rule rule;
    enum severity severity;
    struct origin at, other;
    const struct kernel *kernel;
    bool has_argument;
    uint64_t argument;
    struct region region; /* in an object */
    uint64_t kind;        /* keeps the findings of one rule and one place apart */
    bool spoils_outputs;  /* the outputs of the two calls may depend on it */
};

/* The same about an effect of a turn, which may be NULL. */
struct occurrence linting_occurrence(enum finding_rule rule, enum severity severity, const struct turn *turn,
                                     const struct effect *effect);

/* Counts it. Returns the finding if it is a new one, which the caller gives its message and its fix. */
struct finding *linting_report(struct linting *lint, const struct occurrence *occurrence);

/* Names for messages, by value so that they can stand in a printf: "launch 18 of twice", "clEnqueueReadBuffer
 * (call 19)"; "buffer 3"; "argument 1 (out)". */
struct name {
    char text[160];
};
struct name linting_call_name(struct linting *lint, uint64_t call);
struct name linting_memory_name(struct linting *lint, uint64_t memory);
struct name linting_argument_name(const struct kernel *kernel, uint64_t index);

/* The origin of an earlier call, which costs a query. */
struct origin linting_find_origin(struct linting *lint, uint64_t call);

/* Whether the source plainly does this through an effect, as a transfer does. */
bool linting_is_sure(const struct effect *effect, enum access access);

/* What a rule keeps under a key: that many zeroed bytes at first. */
void *linting_slot(struct table *table, uint64_t key, size_t size);

static inline const struct order *linting_order(const struct linting *lint) {
    return &lint->walk.schedule.order;
}
