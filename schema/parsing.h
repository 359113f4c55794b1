/* The facts about each build's source (core/model/source_facts.h): from the trace if it has them, and else
 * from `cltape-source`. Errors are the database's. */
#pragma once

#include "core/model/source_facts.h"
#include "schema/parser_request.h"

/* A zeroed struct with `database` set is ready. */
struct parsing {
    struct database *database;
    bool stores;                 /* what it finds, in the trace */
    struct source_change change; /* if set, the facts hold for the changed source too */
    /* If set, is asked every few milliseconds whether to go on waiting for the helper. */
    bool (*may_wait)(void *context, int waited_milliseconds);
    void *context;
    bool has_missed; /* some build has a source, but its facts are not in the trace */
    struct table builds;
    struct buffer early;
};

/* Never NULL, and valid until the parsing is freed. They have a `problem` if nothing is known. */
const struct source_facts *parsing_facts(struct parsing *parsing, uint64_t build);

/* Another task for `cltape-source` than finding the facts. */
struct parser_task {
    enum request_row kind;
    uint64_t build;
    const char *kernel;
    struct source_change change;
    struct database *devices; /* if set, has the devices to take first */
};

/* Appends the rows of the answer. */
bool parsing_ask(struct database *database, const struct parser_task *task, struct buffer *answer,
                 struct error *error);

/* Whether the trace holds them, so that asking starts no helper. */
bool parsing_is_stored(struct parsing *parsing, uint64_t build);

/* Starts on a build whose facts will probably be asked for. */
void parsing_start_early(struct parsing *parsing, uint64_t build);

/* After a new queue: takes out of the trace the facts that may not hold for its device. */
void parsing_check_devices(struct parsing *parsing);

/* Parses anew, and stores, every build that has kernels. Without `anew`, only those that the trace lacks. */
void parsing_store_all(struct database *database, bool anew);

/* Tells the user, on standard error, of the builds that were asked for, and whose source is there but could
 * not be parsed. */
void parsing_report_losses(struct parsing *parsing);

void parsing_free(struct parsing *parsing);
