/* Finds, for each call of trace A, its counterpart in trace B.
 *
 * Threads are paired by what they enqueue. Within a pair, commands correspond one by one until the
 * threads part. From there on, those that can be are paired in order. Any other call is paired with the same
 * use of its function: the third with the third. So queries, polling, discovery and the interleaving of
 * threads may all differ. B's commands wait in a temporary file, and memory follows only the number of
 * threads. */
#pragma once

#include "analysis/remarks.h"
#include "schema/batch.h"
#include "schema/walk.h"

struct alignment {
    struct database steps;
    struct batch *new_steps;
    struct step_cursor {
        sqlite3_stmt *row; /* the first of `key` from `from` on, if `has_row` */
        uint64_t key, from;
        bool has_row;
    } cursor;
    struct table threads[2];
    struct table counters;
    struct trace *b;
    struct remarks *unpaired; /* of each side */
    bool parted;
    uint64_t parting[2]; /* the first commands that do not correspond; 0 where a side has no more */
};

struct counterpart {
    uint64_t call; /* 0 for one that succeeded and can have no result */
    bool returned;
    cl_int status;
};

enum pairing {
    PAIRING_FOUND,
    PAIRING_NONE,
    PAIRING_PARTED /* with no counterpart, since the threads have parted */
};

/* Errors are the traces', or in `steps.error`. */
void alignment_start(struct alignment *alignment, struct trace *a, struct trace *b,
                     struct remarks unpaired[2]);
void alignment_end(struct alignment *alignment);

/* Takes each call of a walk through A in turn. */
enum pairing alignment_pair(struct alignment *alignment, const struct walk *walk, struct counterpart *out);

/* After A's last call: notes a parting if B has commands left. */
void alignment_finish(struct alignment *alignment);

/* Whether a call's status says something of the device, rather than of how the program looked for one. */
bool alignment_status_matters(const struct api_function *function);

/* After alignment_finish(): the first call of B that failed, matters and has no counterpart, or 0. */
uint64_t alignment_unpaired_failure(struct alignment *alignment);
