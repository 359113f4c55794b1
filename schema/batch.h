/* Inserts rows of integers many at a time, which costs a fraction of one statement per row. */
#pragma once

#include "schema/database.h"

#define BATCH_NULL INT64_MIN

enum { BATCH_ROWS = 1024, BATCH_MAX_COLUMNS = 7 };

struct batch {
    struct database *database;
    const char *insert, *append;
    int count;
    int64_t last_id; /* the highest in the table, or -1 if that is not known */
    int64_t rows[BATCH_ROWS][BATCH_MAX_COLUMNS];
};

/* Makes the rows readable as a table of this name, with columns c0, c1 and so on. `insert` copies them from
 * it. `append`, if not NULL, does so with no id, which spares SQLite a search: it is used when c0 holds the
 * next ids. */
void batch_start(struct batch *batch, struct database *database, const char *name, const char *insert,
                 const char *append);
void batch_flush(struct batch *batch);

/* The next row, to be filled in. */
static inline int64_t *batch_add(struct batch *batch) {
    if (batch->count == BATCH_ROWS)
        batch_flush(batch);
    return batch->rows[batch->count++];
}
