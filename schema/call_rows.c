#include "schema/call_rows.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#define POINTER_TYPE "rows"

enum { ROWS_IN_BLOCK = 4096, BLOCKS = 2, LONG_TRACE = 16 * ROWS_IN_BLOCK };

struct block {
    size_t count; /* less than ROWS_IN_BLOCK in the last one */
    struct call_row rows[ROWS_IN_BLOCK];
};

struct call_rows {
    struct trace *trace, *own; /* `own` is the thread's connection, if there is a thread */
    sqlite3_stmt *statement;
    struct block *filling, *reading;
    size_t next;
    pthread_t thread;
    sem_t empty, full;
    _Atomic bool closing;
    struct block blocks[BLOCKS];
};

/* Takes a row in the statement's WHERE clause, which costs half as much as stepping to it and asking for each
 * column. It is true, and so ends the step, when the block is full. */
static void take_row(sqlite3_context *context, int count, sqlite3_value **values) {
    struct call_rows *rows = sqlite3_value_pointer(values[count - 1], POINTER_TYPE);
    if (!rows)
        return;
    struct block *block = rows->filling;
    block->rows[block->count++] = (struct call_row){.id = sqlite3_value_int64(values[0]),
                                                    .thread = llabs(sqlite3_value_int(values[1])),
                                                    .is_implied = sqlite3_value_int(values[1]) < 0,
                                                    .argset = sqlite3_value_int64(values[2]),
                                                    .start = sqlite3_value_int64(values[3]),
                                                    .returned = sqlite3_value_type(values[4]) != SQLITE_NULL,
                                                    .status = sqlite3_value_int(values[4]),
                                                    .duration = sqlite3_value_int64(values[5]),
                                                    .overlap = sqlite3_value_int64(values[6])};
    if (block->count == ROWS_IN_BLOCK)
        sqlite3_result_int(context, 1);
}

static bool prepare(struct call_rows *rows, struct trace *trace, uint64_t first) {
    struct database *database = &trace->database;
    if (!trace->takes_rows)
        trace->takes_rows =
            sqlite3_create_function(database->db, "take_row", 8, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL,
                                    take_row, NULL, NULL) == SQLITE_OK;
    rows->statement =
        database_format(database,
                        "SELECT 1 FROM t_call WHERE id >= %lld AND take_row(id, thread, argset, "
                        "start, status, duration, overlap, ?) ORDER BY id",
                        first > INT64_MAX ? INT64_MAX : (long long)first);
    return rows->statement && sqlite3_bind_pointer(rows->statement, 1, rows, POINTER_TYPE, NULL) == SQLITE_OK;
}

/* Returns whether more may follow. */
static bool fill(struct call_rows *rows, struct trace *trace, struct block *block) {
    block->count = 0;
    rows->filling = block;
    return database_step(&trace->database, rows->statement);
}

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0)
        continue;
}

static void *read_ahead(void *context) {
    struct call_rows *rows = context;
    for (size_t i = 0, more = true; more && (wait_for(&rows->empty), !rows->closing); i++) {
        more = fill(rows, rows->own, &rows->blocks[i % BLOCKS]);
        sem_post(&rows->full);
    }
    return NULL;
}

/* A second connection would see another state of a trace that is still growing. */
static bool is_long_and_finished(struct trace *trace) {
    struct database *database = &trace->database;
    return database_integer(database,
                            DATABASE_QUERY(database, "SELECT (SELECT max(id) FROM t_call) FROM session WHERE "
                                                     "end_ns NOTNULL"),
                            0) > LONG_TRACE;
}

struct call_rows *call_rows_open(struct trace *trace, uint64_t first, bool ahead) {
    struct error *error = &trace->database.error;
    struct call_rows *rows = calloc(1, sizeof *rows);
    if (!rows) {
        error_set(error, "%s: out of memory", trace->database.path);
        return NULL;
    }
    rows->trace = trace;
    sem_init(&rows->empty, 0, BLOCKS);
    sem_init(&rows->full, 0, 0);
    if (ahead && is_long_and_finished(trace) &&
        (rows->own = trace_open(sqlite3_db_filename(trace->database.db, "main"), error))) {
        if (prepare(rows, rows->own, first) && pthread_create(&rows->thread, NULL, read_ahead, rows) == 0)
            return rows;
        sqlite3_finalize(rows->statement);
        trace_close(rows->own);
        rows->own = NULL;
    }
    if (prepare(rows, trace, first))
        return rows;
    call_rows_close(rows);
    return NULL;
}

static void next_block(struct call_rows *rows) {
    rows->next = 0;
    if (!rows->own) {
        fill(rows, rows->trace, rows->reading = rows->blocks);
        return;
    }
    if (rows->reading)
        sem_post(&rows->empty);
    wait_for(&rows->full);
    rows->reading = &rows->blocks[rows->reading ? (rows->reading - rows->blocks + 1) % BLOCKS : 0];
    if (rows->reading->count < ROWS_IN_BLOCK)
        trace_ok(rows->own, &rows->trace->database.error);
}

const struct call_row *call_rows_next(struct call_rows *rows) {
    if (!rows->reading || rows->next == ROWS_IN_BLOCK)
        next_block(rows);
    return rows->next < rows->reading->count ? &rows->reading->rows[rows->next++] : NULL;
}

void call_rows_close(struct call_rows *rows) {
    if (!rows)
        return;
    if (rows->own) {
        rows->closing = true;
        sem_post(&rows->empty);
        pthread_join(rows->thread, NULL);
    }
    sqlite3_finalize(rows->statement);
    trace_close(rows->own);
    free(rows);
}
