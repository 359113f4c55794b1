/* The rows are an eponymous virtual table: SQLite pulls them in one statement, with no parameters to bind. */
#include "schema/batch.h"

#include <stdlib.h>

struct rows_table {
    sqlite3_vtab base;
    struct batch *batch;
};

struct rows_cursor {
    sqlite3_vtab_cursor base;
    struct batch *batch;
    int row;
};

static int rows_connect(sqlite3 *db, void *batch, int count, const char *const *words, sqlite3_vtab **out,
                        char **message) {
    (void)count, (void)words, (void)message;
    struct rows_table *table = calloc(1, sizeof *table);
    if (!table)
        return SQLITE_NOMEM;
    table->batch = batch;
    *out = &table->base;
    return sqlite3_declare_vtab(db, "CREATE TABLE x (c0, c1, c2, c3, c4, c5, c6)");
}

static int rows_disconnect(sqlite3_vtab *table) {
    free(table);
    return SQLITE_OK;
}

static int rows_best_index(sqlite3_vtab *table, sqlite3_index_info *info) {
    (void)table, (void)info;
    return SQLITE_OK;
}

static int rows_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out) {
    struct rows_cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->batch = ((struct rows_table *)table)->batch;
    *out = &cursor->base;
    return SQLITE_OK;
}

static int rows_close(sqlite3_vtab_cursor *cursor) {
    free(cursor);
    return SQLITE_OK;
}

static int rows_filter(sqlite3_vtab_cursor *cursor, int plan, const char *text, int count,
                       sqlite3_value **values) {
    (void)plan, (void)text, (void)count, (void)values;
    ((struct rows_cursor *)cursor)->row = 0;
    return SQLITE_OK;
}

static int rows_next(sqlite3_vtab_cursor *cursor) {
    ((struct rows_cursor *)cursor)->row++;
    return SQLITE_OK;
}

static int rows_eof(sqlite3_vtab_cursor *base) {
    struct rows_cursor *cursor = (struct rows_cursor *)base;
    return cursor->row >= cursor->batch->count;
}

static int rows_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    struct rows_cursor *cursor = (struct rows_cursor *)base;
    int64_t value = cursor->batch->rows[cursor->row][column];
    if (value != BATCH_NULL)
        sqlite3_result_int64(context, value);
    return SQLITE_OK;
}

static int rows_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid) {
    *rowid = ((struct rows_cursor *)cursor)->row;
    return SQLITE_OK;
}

void batch_start(struct batch *batch, struct database *database, const char *name, const char *insert,
                 const char *append) {
    static const sqlite3_module MODULE = {.xConnect = rows_connect,
                                          .xBestIndex = rows_best_index,
                                          .xDisconnect = rows_disconnect,
                                          .xOpen = rows_open,
                                          .xClose = rows_close,
                                          .xFilter = rows_filter,
                                          .xNext = rows_next,
                                          .xEof = rows_eof,
                                          .xColumn = rows_column,
                                          .xRowid = rows_rowid};
    batch->database = database;
    batch->insert = insert;
    batch->append = append;
    batch->last_id = -1;
    if (sqlite3_create_module(database->db, name, &MODULE, batch) != SQLITE_OK)
        database_fail(database);
}

void batch_flush(struct batch *batch) {
    bool in_sequence = batch->append && batch->last_id >= 0;
    for (int i = 0; batch->last_id >= 0 && i < batch->count; i++) {
        in_sequence &= batch->rows[i][0] == batch->last_id + 1;
        if (batch->rows[i][0] > batch->last_id)
            batch->last_id = batch->rows[i][0];
    }
    if (batch->count)
        database_run(batch->database,
                     DATABASE_QUERY(batch->database, in_sequence ? batch->append : batch->insert));
    batch->count = 0;
}
