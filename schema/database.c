#include "schema/database.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "schema/log_buffering.h"

bool database_fail(struct database *database) {
    int code = sqlite3_errcode(database->db) & 0xFF, cause = sqlite3_system_errno(database->db);
    bool from_system = cause && (code == SQLITE_CANTOPEN || code == SQLITE_IOERR);
    if (!error_is_set(&database->error))
        database->failure = code;
    if (code == SQLITE_CORRUPT)
        return database_damaged(database, "%s", sqlite3_errmsg(database->db));
    return error_set(&database->error, "%s: %s", database->path,
                     from_system ? strerror(cause) : sqlite3_errmsg(database->db));
}

bool database_damaged(struct database *database, const char *format, ...) {
    if (errno == ENOMEM || sqlite3_errcode(database->db) == SQLITE_NOMEM)
        return error_set(&database->error, "%s: out of memory", database->path);
    char damage[sizeof database->error.text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(damage, sizeof damage, format, arguments);
    va_end(arguments);
    return error_set(&database->error, "%s is damaged: %s", database->path, damage);
}

static bool open_with(struct database *database, const char *path, int flags, const char *vfs) {
    *database = (struct database){.path = strdup(path)};
    /* A leading "./" keeps SQLite from reading a name such as "file:x" or ":memory:" as anything but a path.
     */
    char *plain = sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
    if (!plain || !database->path) {
        sqlite3_free(plain);
        return error_set(&database->error, "%s: out of memory", path);
    }
    int result = sqlite3_open_v2(plain, &database->db, flags | SQLITE_OPEN_NOMUTEX, vfs);
    sqlite3_free(plain);
    if (result != SQLITE_OK)
        return database_fail(database);
    sqlite3_busy_timeout(database->db, DATABASE_PATIENCE_MS);
    sqlite3_db_config(database->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(database->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL); /* TEMP views still work */
    return true;
}

bool database_open(struct database *database, const char *path, int flags) {
    return open_with(database, path, flags, NULL);
}

bool database_open_for_writing(struct database *database, const char *path) {
    return open_with(database, path, SQLITE_OPEN_READWRITE, log_buffering_vfs());
}

bool database_lacks_sharing(const struct database *database) {
    int code = database->failure;
    return code == SQLITE_IOERR || code == SQLITE_CANTOPEN || code == SQLITE_PROTOCOL ||
           code == SQLITE_READONLY;
}

bool database_reopen_unshared(struct database *database, int flags) {
    char *path = strdupa(database->path);
    database_close(database);
    if (open_with(database, path, flags, "unix-none"))
        sqlite3_db_config(database->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, flags & SQLITE_OPEN_READONLY, NULL);
    /* In this mode SQLite keeps the index of its log in private memory. */
    return database_script(database, "PRAGMA locking_mode = EXCLUSIVE");
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

void database_close(struct database *database) {
    table_free(&database->statements, finalize);
    sqlite3_close(database->db);
    free(database->path);
    database->db = NULL;
    database->path = NULL;
}

bool database_script(struct database *database, const char *sql) {
    return !error_is_set(&database->error) &&
           (sqlite3_exec(database->db, sql, NULL, NULL, NULL) == SQLITE_OK || database_fail(database));
}

static int bind(sqlite3_stmt *statement, int at, const struct value *value, bool blob) {
    const char *bytes = value_size(value) ? value->bytes : "";
    if (value->tag == VALUE_NUMBER)
        return sqlite3_bind_int64(statement, at, (int64_t)value->number);
    if (value->tag != VALUE_BYTES)
        return sqlite3_bind_null(statement, at);
    return blob ? sqlite3_bind_blob(statement, at, bytes, (int)value->count, SQLITE_STATIC)
                : sqlite3_bind_text(statement, at, bytes, (int)value->count, SQLITE_STATIC);
}

sqlite3_stmt *database_prepare(struct database *database, const char *sql, const struct value *values,
                               size_t count, unsigned blobs) {
    if (error_is_set(&database->error))
        return NULL;
    sqlite3_stmt *statement = table_get(&database->statements, (uintptr_t)sql);
    if (!statement && (sqlite3_prepare_v3(database->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement,
                                          NULL) != SQLITE_OK ||
                       !table_put(&database->statements, (uintptr_t)sql, statement))) {
        database_fail(database);
        sqlite3_finalize(statement);
        return NULL;
    }
    return database_bind(database, statement, values, count, blobs);
}

sqlite3_stmt *database_bind(struct database *database, sqlite3_stmt *statement, const struct value *values,
                            size_t count, unsigned blobs) {
    sqlite3_reset(statement);
    for (int i = 0; i < (int)count && i < sqlite3_bind_parameter_count(statement); i++) {
        if (bind(statement, i + 1, &values[i], i < 32 && (blobs >> i & 1)) != SQLITE_OK) {
            database_fail(database);
            return NULL;
        }
    }
    return statement;
}

sqlite3_stmt *database_format(struct database *database, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    if (!sql)
        error_set(&database->error, "%s: out of memory", database->path);
    else if (sqlite3_prepare_v2(database->db, sql, -1, &statement, NULL) != SQLITE_OK)
        database_fail(database);
    sqlite3_free(sql);
    return statement;
}

bool database_step(struct database *database, sqlite3_stmt *statement) {
    if (!statement || error_is_set(&database->error))
        return false;
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        database_fail(database);
    return result == SQLITE_ROW;
}

bool database_run(struct database *database, sqlite3_stmt *statement) {
    while (database_step(database, statement))
        continue;
    return !error_is_set(&database->error);
}

int64_t database_integer(struct database *database, sqlite3_stmt *statement, int64_t otherwise) {
    bool found = database_step(database, statement) && sqlite3_column_type(statement, 0) != SQLITE_NULL;
    int64_t result = found ? sqlite3_column_int64(statement, 0) : otherwise;
    sqlite3_reset(statement);
    return result;
}

char *database_text(struct database *database, sqlite3_stmt *statement) {
    const char *text =
        database_step(database, statement) ? (const char *)sqlite3_column_text(statement, 0) : NULL;
    char *copy = text ? strdup(text) : NULL;
    if (!copy && (text || (statement && sqlite3_errcode(database->db) == SQLITE_NOMEM)))
        error_set(&database->error, "%s: out of memory", database->path);
    sqlite3_reset(statement);
    return copy;
}

struct value database_column(sqlite3_stmt *statement, int column) {
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return VALUE_OF_NULL;
    if (type == SQLITE_INTEGER)
        return value_number(sqlite3_column_int64(statement, column));
    const void *bytes = sqlite3_column_blob(statement, column);
    return value_bytes(bytes ? bytes : "", bytes ? sqlite3_column_bytes(statement, column) : 0);
}

bool chunk_is_stored(struct database *database, struct hash name) {
    struct value key = value_bytes(&name, sizeof name);
    return database_integer(
        database, database_prepare(database, "SELECT 1 FROM t_chunk WHERE hash = ?", &key, 1, 1), 0);
}
