/* Reads a trace's calls in the order of their entries, and follows the live objects through them. */
#pragma once

#include "core/model/objects.h"
#include "core/model/schedule.h"
#include "schema/overtaken.h"

struct walk {
    struct call call;       /* the current one; its bytes and lists are valid until the next */
    uint64_t overlap;       /* how many later calls were entered before it returned */
    uint64_t argset;        /* calls that share it have the same arguments, call site and kernel arguments */
    struct objects objects; /* as the call found them, and with the memory or kernels that it creates */

    /* The rest is private. */
    struct trace *trace;
    struct call_rows *rows;
    struct table functions;
    struct argset *argsets;
    struct overtaken overtaken;
    uint64_t reached;
    bool applied, as_run, parses;
};

/* Starts before call `first`. Unless that is the first call, `objects` lacks what earlier calls made. Several
 * walks of one trace may be open. */
void walk_start(struct walk *walk, struct trace *trace, uint64_t first);

/* The same from the first call, with a long trace read ahead on another thread. */
void walk_start_ahead(struct walk *walk, struct trace *trace);

/* From here on, the commands of an in-order queue come in the order in which they ran (overtaken.h). All
 * calls below a fence still come before the others; 0 is no fence. */
void walk_as_run(struct walk *walk, const uint64_t fences[OVERTAKEN_FENCES]);

/* Moves to the next call. False at the end, and on an error, which is the trace's. */
bool walk_next(struct walk *walk);
/* In place of walk_next(): moves on until the schedule has a turn, and gives that. NULL at the end. */
const struct turn *walk_next_turn(struct walk *walk, struct schedule *schedule);

/* A kernel, even one that was made before the walk's first call; or NULL. Such a one has only the arguments
 * set since. */
const struct kernel *walk_kernel(struct walk *walk, uint64_t id);

void walk_end(struct walk *walk);
