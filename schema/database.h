/* An SQLite connection with cached statements and a sticky error: after the first failure, statements give no
 * rows and change nothing, so callers check `error` once, at the end. One thread at a time. */
#pragma once

#include "core/api/value.h"
#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/table.h"

#include <sqlite3.h>

#define TRACE_APPLICATION_ID 0x434C5450 /* "CLTP" */
#define TRACE_FORMAT_VERSION 2
#define DATABASE_PATIENCE_MS 2000 /* for another connection's lock */

/* Ties the bytes of a chunk, as stored, to its name, so that it can be trusted without being unpacked. */
static inline uint64_t chunk_checksum(struct hash name, struct hash of_stored) {
    return of_stored.low ^ name.high;
}

struct database {
    sqlite3 *db;
    char *path;
    struct error error;
    int failure; /* SQLite's code for it, or 0 */
    struct table statements;
};

/* `flags` are those of sqlite3_open_v2. On failure `error` is set, and the database must still be closed. */
bool database_open(struct database *database, const char *path, int flags);
/* The same for the one connection that writes a trace. */
bool database_open_for_writing(struct database *database, const char *path);
void database_close(struct database *database);

/* Whether the last failure may come from a file system that has no locks or no shared memory, as on many
 * clusters. */
bool database_lacks_sharing(const struct database *database);

/* Opens the file anew in a way that needs neither. No other connection may write to it meanwhile, or read it
 * if this one writes. */
bool database_reopen_unshared(struct database *database, int flags);

/* Says what is wrong with the file, unless it is the reader's memory that ran out. Returns false. */
bool database_damaged(struct database *database, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sets `error` from SQLite's last failure. Returns false. */
bool database_fail(struct database *database);

/* Runs statements that take no parameters. */
bool database_script(struct database *database, const char *sql);

/* The statement for `sql`, reset, with `count` values bound. Statements are cached by the address of `sql`,
 * which must outlive the database; so one query cannot nest in itself. Numbers are bound as signed, and bytes
 * as text, unless their bit is set in `blobs`. Bytes are not copied. NULL after an error. */
sqlite3_stmt *database_prepare(struct database *database, const char *sql, const struct value *values,
                               size_t count, unsigned blobs);

/* Resets a statement and binds values in the same way. Takes NULL. */
sqlite3_stmt *database_bind(struct database *database, sqlite3_stmt *statement, const struct value *values,
                            size_t count, unsigned blobs);

/* A statement that is not cached, from a format of sqlite3_mprintf. The caller finalizes it. NULL on error.
 */
sqlite3_stmt *database_format(struct database *database, const char *format, ...);

/* Whether there is another row. Takes NULL. */
bool database_step(struct database *database, sqlite3_stmt *statement);

/* Runs a statement to its end. Takes NULL. */
bool database_run(struct database *database, sqlite3_stmt *statement);

/* The first column of the first row as an integer, or `otherwise` for NULL or no row. */
int64_t database_integer(struct database *database, sqlite3_stmt *statement, int64_t otherwise);

/* The same as text from malloc, or NULL. */
char *database_text(struct database *database, sqlite3_stmt *statement);

/* Valid until the statement moves on. */
struct value database_column(sqlite3_stmt *statement, int column);

/* database_prepare with the values written out: DATABASE_SQL(db, "SELECT ?1", value_number(7)). */
#define DATABASE_SQL(database, sql, ...)                                 \
    database_prepare(database, sql, (const struct value[]){__VA_ARGS__}, \
                     sizeof((const struct value[]){__VA_ARGS__}) / sizeof(struct value), 0)
#define DATABASE_QUERY(database, sql) database_prepare(database, sql, NULL, 0, 0)

bool chunk_is_stored(struct database *database, struct hash name);
