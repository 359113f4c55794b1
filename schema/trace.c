#include "schema/trace.h"

#include "core/base/claim.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "core/recording/options.h"
#include "schema/archives.h"
#include "schema/definitions.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A download that broke off would otherwise be reported in SQLite's words, or as a damaged chunk. While there
 * is a log, that holds the rest. */
static bool check_length(struct database *database, uint64_t size) {
    struct __attribute__((packed)) {
        char magic[16];
        uint16_t page_size;
        uint8_t write_version, read_version, unused[8];
        uint32_t pages;
    } header = {0};
    sqlite3_file *file = NULL;
    if (!size)
        return error_set(&database->error, "%s is not a cltape trace: it is empty", database->path);
    sqlite3_file_control(database->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    if (file && file->pMethods)
        file->pMethods->xRead(file, &header, sizeof header, 0);
    uint64_t whole = (uint64_t)be16toh(header.page_size) * be32toh(header.pages);
    if (strncmp(header.magic, "SQLite format 3", size < 16 ? size : 16) != 0 || header.write_version > 1 ||
        (size >= whole && size > sizeof header))
        return true;
    return error_set(&database->error,
                     "%s is truncated: it has only %" PRIu64 " bytes%s%s; copy or download it again",
                     database->path, size, whole ? " of " : "", whole ? text_size(whole).text : "");
}

static bool check_identity(struct trace *trace) {
    struct database *database = &trace->database;
    int64_t application = database_integer(database, DATABASE_QUERY(database, "PRAGMA application_id"), 0);
    if (sqlite3_errcode(database->db) == SQLITE_NOTADB)
        database->error = (struct error){0};
    if (application != TRACE_APPLICATION_ID)
        return error_set(&database->error, "%s is not a cltape trace", database->path);
    int64_t version = trace->format =
        database_integer(database, DATABASE_QUERY(database, "PRAGMA user_version"), 0);
    if (version > TRACE_FORMAT_VERSION)
        return error_set(&database->error,
                         "%s has format version %" PRId64
                         ", newer than the %d that this cltape reads: update cltape",
                         database->path, version, TRACE_FORMAT_VERSION);
    return version > 0 || database_damaged(database, "it has no format version");
}

/* In a table's place, a hostile file could have a view, a virtual table, computed columns or no key. So each
 * table must be declared in the very words of tables.sql. */
static bool check_tables(struct database *database) {
    sqlite3_stmt *row = DATABASE_QUERY(
        database,
        "SELECT 'CREATE TABLE ' || name || ' (', sql, name FROM main.sqlite_schema WHERE sql NOTNULL");
    while (database_step(database, row)) {
        const char *head = (const char *)sqlite3_column_text(row, 0);
        const char *sql = (const char *)sqlite3_column_text(row, 1);
        const char *ours = head && sql ? strcasestr(tables_sql, head) : NULL;
        if (ours && (strncmp(ours, sql, strlen(sql)) != 0 || ours[strlen(sql)] != ';'))
            database_damaged(database, "the table %s is altered", sqlite3_column_text(row, 2));
    }
    return !error_is_set(&database->error);
}

/* A result that has gone missing would otherwise not be compared, and nothing would say so. */
static void check_payload_count(struct trace *trace) {
    struct database *database = &trace->database;
    int64_t stated = trace_integer(trace, "payloads", -1);
    int64_t found =
        stated < 0 ? stated
                   : database_integer(database, DATABASE_QUERY(database, "SELECT count(*) FROM t_data"), 0);
    if (found != stated)
        database_damaged(database, "it has %" PRId64 " payloads, and was closed with %" PRId64, found,
                         stated);
}

/* Messages, and whoever opens it again, get `name`. */
static bool open_database(struct database *database, const char *path, const char *name, uint64_t size) {
    if (database_open(database, path, SQLITE_OPEN_READONLY) && path != name) {
        free(database->path);
        database->path = message_copy(name);
    }
    if (error_is_set(&database->error) || !check_length(database, size))
        return false;
    if (database_script(database, "PRAGMA application_id") || !database_lacks_sharing(database)) {
        database->error = (struct error){0}; /* check_identity() has the words for it */
        return true;
    }
    if (!claim_is_held(path))
        return database_reopen_unshared(database, SQLITE_OPEN_READONLY);
    database->error = (struct error){0};
    return error_set(&database->error,
                     "%s is still being recorded, on a file system where it can be read only afterwards",
                     path);
}

struct trace *trace_open(const char *path, struct error *error) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) {
        error_set(error, "cannot open %s: %s", path,
                  access(path, F_OK) ? strerror(errno) : "it is not a file");
        return NULL;
    }
    const char *unpacked = archives_find_trace(path, error);
    struct stat contents = file;
    if (!unpacked)
        return NULL;
    stat(unpacked, &contents);
    struct trace *trace = calloc(1, sizeof *trace);
    if (!trace) {
        error_set(error, "cannot open %s: out of memory", path);
        return NULL;
    }
    struct database *database = &trace->database;
    trace->opened = file;
    trace->parsing.database = database;
    if (open_database(database, unpacked, path, contents.st_size)) {
        sqlite3_db_config(database->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
        sqlite3_limit(database->db, SQLITE_LIMIT_LENGTH, VALUE_MAX_COUNT);
        sqlite3_drop_modules(database->db, (const char *[]){"json_each", "json_tree", NULL});
    }
    /* The transaction holds one state of a trace that is still growing. */
    if (check_identity(trace) && check_tables(database) &&
        definitions_make_temporary(database, definitions_after(trace->format)) &&
        definitions_make_temporary(database, views_sql))
        database_script(database,
                        "PRAGMA cell_size_check = ON; PRAGMA cache_size = -16384; PRAGMA query_only = ON;"
                        "BEGIN; SELECT count(*) FROM t_session");
    check_payload_count(trace);
    if (trace_ok(trace, error))
        return trace;
    trace_close(trace);
    return NULL;
}

void trace_close(struct trace *trace) {
    if (!trace)
        return;
    parsing_free(&trace->parsing);
    database_close(&trace->database);
    ZSTD_freeDCtx(trace->decompressor);
    free(trace->chunk);
    free(trace);
}

bool trace_ok(const struct trace *trace, struct error *error) {
    return !error_is_set(&trace->database.error) || error_set(error, "%s", trace->database.error.text);
}

bool trace_is_unchanged(struct trace *trace) {
    struct stat now, *then = &trace->opened;
    bool grows = trace_integer(trace, "payloads", -1) < 0;
    if (stat(trace->database.path, &now) == 0 && now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
        (grows ||
         (now.st_size == then->st_size && !memcmp(&now.st_mtim, &then->st_mtim, sizeof now.st_mtim))))
        return true;
    trace->database.error = (struct error){0}; /* which this has caused */
    return error_set(&trace->database.error, "%s was changed, replaced or removed while it was being read",
                     trace->database.path);
}

static sqlite3_stmt *select_device_info(struct trace *trace, uint64_t device, const char *name) {
    return DATABASE_SQL(&trace->database, "SELECT value FROM t_device_info WHERE device = ? AND name = ?",
                        value_number(device), value_text(name));
}

struct driver_identity trace_driver(struct trace *trace, uint64_t device) {
    struct database *database = &trace->database;
    /* Format 1 has no hashes, but it lists the variables. */
    char *platform = database_text(database, select_device_info(trace, device, "CL_PLATFORM_NAME"));
    char *environment = trace_text(trace, "environment");
    uint64_t listed = 0;
    for (char *rest = environment, *entry; platform && (entry = strsep(&rest, "\n"));)
        listed += driver_identity_variable(platform, entry);
    free(platform);
    free(environment);
    struct driver_identity identity;
    identity.build = database_integer(database, select_device_info(trace, device, "driver_build"), 0);
    identity.variables =
        database_integer(database, select_device_info(trace, device, "driver_variables"), (int64_t)listed);
    return identity;
}

static sqlite3_stmt *select_key(struct trace *trace, const char *key) {
    return DATABASE_SQL(&trace->database, "SELECT value FROM t_session WHERE key = ?", value_text(key));
}

int64_t trace_integer(struct trace *trace, const char *key, int64_t otherwise) {
    return database_integer(&trace->database, select_key(trace, key), otherwise);
}

char *trace_text(struct trace *trace, const char *key) {
    return database_text(&trace->database, select_key(trace, key));
}

bool trace_stopped_early(struct trace *trace) {
    return database_integer(
        &trace->database,
        DATABASE_QUERY(&trace->database,
                       "SELECT count(*) = 2 FROM t_session WHERE key IN ('cut_short', 'end_ns')"),
        0);
}

unsigned trace_options(struct trace *trace) {
    struct options options = {0};
    char *words = trace_text(trace, "options");
    options_parse(&options, words, NULL);
    free(words);
    return options.flags;
}

#define SELECT_PAYLOAD "SELECT call, role, idx, memory, offset, size, address, hashes FROM t_data "

static bool read_payload(struct trace *trace, sqlite3_stmt *row, struct payload *out) {
    if (!database_step(&trace->database, row))
        return false;
    uint64_t numbers[7];
    for (int i = 0; i < 7; i++)
        numbers[i] = sqlite3_column_int64(row, i);
    out->data =
        (struct data){numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], numbers[6]};
    struct value hashes = database_column(row, 7);
    buffer_clear(&out->hashes);
    buffer_append(&out->hashes, hashes.bytes, value_size(&hashes));
    sqlite3_reset(row);
    if (out->data.role < DATA_ROLE_COUNT &&
        out->hashes.size == chunk_count(out->data.size) * sizeof(struct hash))
        return true;
    return database_damaged(&trace->database, "the payload of call %" PRIu64 " is malformed", out->data.call);
}

bool trace_payload(struct trace *trace, uint64_t call, enum data_role role, uint64_t index,
                   struct payload *out) {
    return read_payload(trace,
                        DATABASE_SQL(&trace->database,
                                     SELECT_PAYLOAD "WHERE call = ? AND role = ? AND idx = ?",
                                     value_number(call), value_number(role), value_number(index)),
                        out);
}

static bool comes_after(const struct data *a, const struct data *b) {
    return a->call != b->call   ? a->call > b->call
           : a->role != b->role ? a->role > b->role
                                : a->index > b->index;
}

bool trace_next_payload(struct trace *trace, struct payload *payload) {
    struct data last = payload->data;
    sqlite3_stmt *row =
        DATABASE_SQL(&trace->database,
                     SELECT_PAYLOAD "WHERE (call, role, idx) > (?, ?, ?) ORDER BY call, role, idx LIMIT 1",
                     value_number(last.call), value_number(last.role), value_number(last.index));
    return read_payload(trace, row, payload) &&
           (comes_after(&payload->data, &last) ||
            database_damaged(&trace->database, "its payloads are out of order"));
}

/* The chunk's row, in this file or its fallback, with its checksum checked. */
static sqlite3_stmt *find_chunk(struct trace *trace, struct hash hash) {
    struct value key = value_bytes(&hash, sizeof hash);
    struct trace *file = trace;
    do {
        sqlite3_stmt *row = database_prepare(
            &file->database, "SELECT size, checksum, bytes FROM t_chunk WHERE hash = ?", &key, 1, 1);
        if (database_step(&file->database, row)) {
            struct value stored = database_column(row, 2);
            if (value_size(&stored) && chunk_checksum(hash, hash_bytes(stored.bytes, stored.count)) ==
                                           (uint64_t)sqlite3_column_int64(row, 1))
                return row;
            database_damaged(&file->database, "a chunk of data does not match its checksum");
        }
        if (!trace_ok(file, &trace->database.error))
            return NULL;
    } while ((file = file->fallback));
    database_damaged(&trace->database, "a chunk of data is missing");
    return NULL;
}

bool trace_chunk_intact(struct trace *trace, struct hash hash) {
    return find_chunk(trace, hash);
}

const void *trace_chunk(struct trace *trace, struct hash hash, size_t size) {
    sqlite3_stmt *row = find_chunk(trace, hash);
    if (!row)
        return NULL;
    struct value stored = database_column(row, 2);
    if (stored.count == size && (uint64_t)sqlite3_column_int64(row, 1) == chunk_checksum(hash, hash))
        return stored.bytes;
    if (!trace->chunk && (trace->decompressor = ZSTD_createDCtx()))
        trace->chunk = malloc(CHUNK_SIZE);
    if (trace->chunk &&
        ZSTD_decompressDCtx(trace->decompressor, trace->chunk, CHUNK_SIZE, stored.bytes, stored.count) ==
            size &&
        hash_equal(hash_bytes(trace->chunk, size), hash))
        return trace->chunk;
    database_damaged(&trace->database, "a chunk of data does not match its hash");
    return NULL;
}

bool trace_unpack(struct trace *trace, const struct payload *payload, const struct region *region,
                  void *base) {
    uint64_t size = payload->data.size;
    if (size != region_size(region))
        return database_damaged(&trace->database, "the payload of call %" PRIu64 " has the wrong size",
                                payload->data.call);
    const void *chunk = NULL;
    for (size_t i = 0; i < chunk_count(size); i++) {
        bool repeats = i && chunk_size(size, i) == CHUNK_SIZE &&
                       hash_equal(payload_hash(payload, i), payload_hash(payload, i - 1));
        if (!repeats && !(chunk = trace_chunk(trace, payload_hash(payload, i), chunk_size(size, i))))
            return false;
        region_scatter(region, base, i * CHUNK_SIZE, chunk_size(size, i), chunk);
    }
    return true;
}

bool trace_load(struct trace *trace, const struct payload *payload, struct buffer *out) {
    struct region whole = region_linear(0, 0, payload->data.size);
    buffer_clear(out);
    if (!buffer_extend(out, payload->data.size))
        return error_set(&trace->database.error, "%s: no memory for a payload of %" PRIu64 " bytes",
                         trace->database.path, payload->data.size);
    return trace_unpack(trace, payload, &whole, out->data);
}

bool trace_copy(struct trace *trace, const char *path) {
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_set(&trace->database.error, "%s: %s", path, strerror(errno));
    close(fd);
    struct database copy;
    if (database_open(&copy, path, SQLITE_OPEN_READWRITE) &&
        database_script(&copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")) {
        sqlite3_backup *backup = sqlite3_backup_init(copy.db, "main", trace->database.db, "main");
        bool done = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
        if (sqlite3_backup_finish(backup) != SQLITE_OK || !done)
            database_fail(&copy);
    }
    if (error_is_set(&copy.error))
        error_set(&trace->database.error, "%s", copy.error.text);
    database_close(&copy);
    return !error_is_set(&trace->database.error);
}
