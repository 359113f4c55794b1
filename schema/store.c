#include "schema/store.h"

#include "core/api/api.h"
#include "core/base/message.h"
#include "schema/definitions.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* A chunk spills into overflow pages and wastes about an eighth of a page: 8 KiB keeps that under 2%. */
#define PAGE_SIZE 8192
/* The log is folded into the file when it has this many pages, which takes two syncs. */
#define LOG_PAGES 4096
extern const char stack_sites_sql[];

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

/* Going into WAL and out of it changes a few bytes of the header, which needs no journal. One that a power
 * cut left behind would keep readers out. */
static bool enter_log(struct database *database, bool durable) {
    database_script(database, durable ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = OFF");
    database_script(
        database,
        "PRAGMA cache_size = -8192; PRAGMA secure_delete = OFF; PRAGMA page_size = " TEXT(PAGE_SIZE));
    char *mode = database_text(database, DATABASE_QUERY(database, "PRAGMA journal_mode"));
    if (mode && strcmp(mode, "wal") != 0)
        database_script(database, "PRAGMA journal_mode = MEMORY; PRAGMA journal_mode = WAL");
    free(mode);
    return database_script(database, "PRAGMA wal_autocheckpoint = " TEXT(LOG_PAGES) "; BEGIN IMMEDIATE");
}

static struct store *connect_store(const char *path, bool durable, struct error *error) {
    struct store *store = calloc(1, sizeof *store);
    if (!store || !(store->compressor = ZSTD_createCCtx()) || !(store->packed = malloc(CHUNK_SIZE))) {
        error_set(error, "%s: out of memory", path);
        free(store);
        return NULL;
    }
    struct database *database = &store->database;
    store->level = 1;
    if (database_open_for_writing(database, path) && !enter_log(database, durable) &&
        database_lacks_sharing(database) && database_reopen_unshared(database, SQLITE_OPEN_READWRITE) &&
        enter_log(database, durable)) {
        store->is_unshared = true;
        char *unused = sqlite3_mprintf("%s-shm", path);
        if (unused)
            unlink(unused);
        sqlite3_free(unused);
    }
    if (error_is_set(&database->error)) {
        store_close(store, error);
        return NULL;
    }
    batch_start(&store->calls, database, "new_calls", "INSERT OR REPLACE INTO t_call SELECT * FROM new_calls",
                "INSERT OR FAIL INTO t_call (thread, argset, start, status, duration, overlap) SELECT "
                "c1, c2, c3, c4, c5, c6 FROM new_calls");
    batch_start(&store->timings, database, "new_timings",
                "INSERT OR REPLACE INTO t_timing SELECT * FROM new_timings", NULL);
    return store;
}

static void add_names(struct database *database) {
    for (size_t i = 0; i < API_COUNT; i++)
        database_run(database, DATABASE_SQL(database, "INSERT INTO t_function VALUES (?, ?)", value_number(i),
                                            value_text(api_functions[i].name)));
    for (const struct api_constant *status = api_constants; status->value <= 0; status++)
        database_run(database, DATABASE_SQL(database, "INSERT INTO t_status VALUES (?, ?)",
                                            value_number(status->value), value_text(status->name)));
}

struct store *store_create(const char *path, struct error *error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        error_set(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    close(fd);
    struct store *store = connect_store(path, false, error);
    if (!store)
        return NULL;
    struct database *database = &store->database;
    database_script(database, "PRAGMA application_id = " TEXT(TRACE_APPLICATION_ID));
    database_script(database, tables_sql);
    add_names(database);
    store->calls.last_id = 0;
    store_set(store, "cltape_version", value_text(CLTAPE_VERSION));
    store_renew_format(store, TRACE_FORMAT_VERSION);
    if (store_commit(store))
        return store;
    store_close(store, error);
    return NULL;
}

void store_renew_format(struct store *store, int64_t from) {
    struct database *database = &store->database;
    char *drops = database_text(
        database, DATABASE_QUERY(database, "SELECT group_concat(format('DROP VIEW \"%w\"', name), ';') FROM "
                                           "sqlite_schema WHERE type = 'view'"));
    database_script(database, drops ? drops : "");
    database_script(database, definitions_after(from));
    database_script(database, views_sql);
    database_script(database, "PRAGMA user_version = " TEXT(TRACE_FORMAT_VERSION));
    store_set(store, "format_version", value_number(TRACE_FORMAT_VERSION));
    free(drops);
}

struct store *store_open(const char *path, struct error *error) {
    struct store *store = connect_store(path, true, error);
    if (!store)
        return NULL;
    struct database *database = &store->database;
    store_set(store, "payloads", VALUE_OF_NULL);
    store->calls.last_id =
        database_integer(database, DATABASE_QUERY(database, "SELECT max(id) FROM t_call"), 0);
    return store;
}

bool store_commit(struct store *store) {
    batch_flush(&store->calls);
    batch_flush(&store->timings);
    return database_script(&store->database, "COMMIT; BEGIN");
}

bool store_shrink_log(struct store *store) {
    database_script(&store->database, "COMMIT");
    log_folding_wait(store->folding);
    sqlite3_busy_timeout(store->database.db, 0);
    int result = sqlite3_wal_checkpoint_v2(store->database.db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(store->database.db, DATABASE_PATIENCE_MS);
    database_script(&store->database, "BEGIN");
    return result != SQLITE_BUSY;
}

void store_limit_log(struct store *store, uint64_t bytes) {
    sqlite3_wal_autocheckpoint(store->database.db, (int)MIN(LOG_PAGES, bytes / PAGE_SIZE));
    if (!store->is_unshared)
        store->folding = log_folding_start(&store->database, (int)(bytes / PAGE_SIZE));
}

static sqlite3_file *log_of(const struct store *store) {
    sqlite3_file *log = NULL;
    sqlite3_file_control(store->database.db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    return log && log->pMethods ? log : NULL;
}

uint64_t store_log_size(struct store *store) {
    sqlite3_file *log = log_of(store);
    sqlite3_int64 size = 0;
    return log && log->pMethods->xFileSize(log, &size) == SQLITE_OK ? size : 0;
}

void store_sync(struct store *store) {
    sqlite3_file *log = log_of(store);
    if (log && log->pMethods->xSync(log, SQLITE_SYNC_NORMAL) != SQLITE_OK)
        error_set(&store->database.error, "%s: %s", store->database.path, strerror(errno));
}

bool store_pack(const char *path, const char *to, int page_size, struct error *error) {
    struct database database;
    if (database_open(&database, path, SQLITE_OPEN_READWRITE)) {
        sqlite3_stmt *pragma =
            database_format(&database, "PRAGMA page_size = %d", page_size ? page_size : PAGE_SIZE);
        database_run(&database, pragma);
        sqlite3_finalize(pragma);
        database_run(&database, DATABASE_SQL(&database, "VACUUM INTO iif(?1 LIKE '/%', '', './') || ?1",
                                             value_text(to)));
    }
    if (error_is_set(&database.error))
        error_set(error, "cannot write the new trace: %s", sqlite3_errmsg(database.db));
    database_close(&database);
    return !error_is_set(error);
}

void store_recover(struct store *store) {
    store->calls.count = store->timings.count = 0;
    store->calls.last_id = -1;
    store->database.error = (struct error){0};
    sqlite3_exec(store->database.db, "ROLLBACK", NULL, NULL, NULL);
    database_script(&store->database, "BEGIN");
}

bool store_close(struct store *store, struct error *error) {
    struct database *database = &store->database;
    log_folding_end(store->folding);
    database_script(database, "INSERT OR REPLACE INTO t_session SELECT 'payloads', count(*) FROM t_data");
    bool stored = store_commit(store) && database_script(database, "COMMIT");
    if (!stored)
        error_set(error, "%s", database->error.text);
    /* A connected reader blocks the switch. The trace is whole even so, and `check --recover` folds it later.
     */
    sqlite3_exec(database->db, "ROLLBACK", NULL, NULL, NULL);
    for (int tries = 0; database->db && tries < 50; tries++) {
        if (sqlite3_exec(database->db, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL) != SQLITE_BUSY)
            break;
        sqlite3_wal_checkpoint(database->db, NULL);
        sqlite3_sleep(20);
    }
    database_close(database);
    ZSTD_freeCCtx(store->compressor);
    free(store->packed);
    free(store);
    return stored;
}

uint64_t store_size(struct store *store) {
    return database_integer(&store->database, DATABASE_QUERY(&store->database, "PRAGMA page_count"), 0) *
           PAGE_SIZE;
}

uint64_t store_used(struct store *store) {
    return store_size(store) -
           database_integer(&store->database, DATABASE_QUERY(&store->database, "PRAGMA freelist_count"), 0) *
               PAGE_SIZE;
}

void store_set(struct store *store, const char *key, struct value value) {
    const char *sql = value.tag == VALUE_NULL ? "DELETE FROM t_session WHERE key = ?"
                                              : "INSERT OR REPLACE INTO t_session VALUES (?, ?)";
    database_run(&store->database, DATABASE_SQL(&store->database, sql, value_text(key), value));
}

void store_note(struct store *store, enum note note, const struct value *values) {
    static const char *const SQL[NOTE_COUNT] = {
        [NOTE_GAP] = "INSERT INTO t_gap VALUES (?, ?)",
        [NOTE_DEVICE] = "INSERT OR REPLACE INTO t_device VALUES (?, ?, ?, ?)",
        [NOTE_DEVICE_INFO] = "INSERT OR REPLACE INTO t_device_info VALUES (?, ?, ?)",
        [NOTE_SOURCE] = "INSERT OR REPLACE INTO t_source VALUES (?, ?, NULL)",
        [NOTE_ORIGIN] = "INSERT OR REPLACE INTO t_source VALUES (?, NULL, ?)",
        [NOTE_BUILD] = "INSERT OR REPLACE INTO t_build VALUES (?, ?, ?, ?, NULL)",
        [NOTE_BUILD_LOG] = "UPDATE t_build SET log = ?2 WHERE id = ?1",
        [NOTE_FILE] = "INSERT OR REPLACE INTO t_file VALUES (?, ?, ?, ?)",
        [NOTE_INCLUDE] = "INSERT OR REPLACE INTO t_include VALUES (?, ?, ?, ?)",
        [NOTE_KERNEL] = "INSERT OR REPLACE INTO t_kernel VALUES (?, ?, ?, ?, ?)",
        [NOTE_PARAMETER] = "INSERT OR REPLACE INTO t_parameter VALUES (?, ?, ?, ?, ?, ?, ?)",
        [NOTE_ADDRESS] =
            "INSERT INTO t_memory (id, address) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET address = ?2",
        [NOTE_MODULE] = "INSERT OR REPLACE INTO t_module VALUES (?, ?)",
        [NOTE_SITE] = "INSERT OR REPLACE INTO t_site VALUES (?, ?, ?, NULL, NULL)",
        [NOTE_ELIDED] = "INSERT OR REPLACE INTO t_elided VALUES (?, ?, ?, ?)",
        [NOTE_HOST_CHANGE] = "INSERT OR IGNORE INTO t_host_change VALUES (?, ?, ?, ?, ?, ?)",
        [NOTE_FRAME] = "INSERT OR REPLACE INTO t_frame VALUES (?, ?, ?, ?)",
        [NOTE_PLACE] = "INSERT OR REPLACE INTO t_site VALUES (?, NULL, ?, ?, nullif(?, 0))",
        [NOTE_PARSED] = "INSERT OR REPLACE INTO t_parsed VALUES (?, ?, CAST(? AS BLOB))",
        [NOTE_HOST_HELD] = "INSERT OR REPLACE INTO t_host_held VALUES (?, ?, ?)",
        [NOTE_HOST_ADDRESS] = "INSERT OR REPLACE INTO t_host_address VALUES (?, ?, ?)"};
    database_run(&store->database, database_prepare(&store->database, SQL[note], values, NOTE_MAX_VALUES, 0));
}

void store_timing(struct store *store, const struct timing *timing) {
    int64_t *row = batch_add(&store->timings);
    row[0] = (int64_t)timing->call;
    row[1] = timing->status;
    row[2] = timing->end ? timing->queued : BATCH_NULL;
    row[3] = timing->end ? timing->submit - timing->queued : BATCH_NULL;
    row[4] = timing->end ? timing->start - timing->submit : BATCH_NULL;
    row[5] = timing->end ? timing->end - timing->start : BATCH_NULL;
    if (!store->first_offset)
        store->first_offset = timing->offset;
    row[6] = timing->end ? (int64_t)((uint64_t)timing->offset - (uint64_t)store->first_offset) : BATCH_NULL;
}

void store_host_time(struct store *store, uint64_t call, int64_t start, int64_t end) {
    int64_t row[] = {(int64_t)call, BATCH_NULL, BATCH_NULL, start, BATCH_NULL, end ? end - start : BATCH_NULL,
                     BATCH_NULL};
    memcpy(batch_add(&store->calls), row, sizeof row);
}

sqlite3_stmt *store_sites(struct store *store) {
    return DATABASE_QUERY(&store->database,
                          "SELECT s.address, m.base, m.path FROM t_site s"
                          " JOIN t_module m ON m.base = s.module WHERE s.address > 0 ORDER BY m.base");
}

void store_site_source(struct store *store, uint64_t address, const char *function, const char *file,
                       uint64_t line) {
    database_run(
        &store->database,
        DATABASE_SQL(&store->database,
                     "UPDATE t_site SET function = ifnull(?, function), file = ?, line = ? WHERE address = ?",
                     value_text(function), value_text(file), value_id(line), value_number(address)));
}

void store_stack_sites(struct store *store) {
    database_script(&store->database, stack_sites_sql);
}

/* Tries a sample from the middle first, so that little time goes into data that will not shrink; and in a
 * long run of such data, only now and then. */
static bool may_shrink(struct store *store, const char *bytes, size_t size) {
    enum { SAMPLE = 2048, LONG_RUN = 32, SAMPLE_EVERY = 8 };
    if (store->level > 1 || size < 8 * SAMPLE)
        return true;
    if (++store->incompressible > LONG_RUN && store->incompressible % SAMPLE_EVERY)
        return false;
    if (ZSTD_isError(ZSTD_compressCCtx(store->compressor, store->packed, SAMPLE - SAMPLE / 32,
                                       bytes + size / 2, SAMPLE, 1)))
        return false;
    store->incompressible = 0;
    return true;
}

static size_t compress(struct store *store, const char *bytes, size_t size) {
    if (!may_shrink(store, bytes, size))
        return 0;
    size_t packed =
        size < 64 ? 0
                  : ZSTD_compressCCtx(store->compressor, store->packed, size - 1, bytes, size, store->level);
    return ZSTD_isError(packed) ? 0 : packed;
}

bool store_has_chunk(struct store *store, struct hash hash) {
    return chunk_is_stored(&store->database, hash);
}

void store_chunk(struct store *store, struct hash hash, const void *bytes, size_t size) {
    struct database *database = &store->database;
    struct value row[4] = {value_bytes(&hash, sizeof hash), value_number(size)};
    if (store_has_chunk(store, hash))
        return;
    size_t packed = compress(store, bytes, size);
    row[2] = value_number(chunk_checksum(hash, packed ? hash_bytes(store->packed, packed) : hash));
    row[3] = packed ? value_bytes(store->packed, packed) : value_bytes(bytes, size);
    database_run(database, database_prepare(database, "INSERT INTO t_chunk VALUES (NULL, ?, ?, ?, ?)", row, 4,
                                            1 | 1 << 3));
}

void store_data(struct store *store, const struct data *data, const struct hash *hashes) {
    struct value row[] = {
        value_number(data->call),   value_number(data->role),
        value_number(data->index),  value_id(data->memory),
        value_number(data->offset), value_number(data->size),
        value_id(data->address),    value_bytes(hashes, chunk_count(data->size) * sizeof *hashes)};
    database_run(&store->database,
                 database_prepare(&store->database,
                                  "INSERT OR REPLACE INTO t_data VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row,
                                  COUNT_OF(row), 1 << 7));
}

/* Two chunks that share the key only keep each other. */
static uint64_t key_of_chunk(const void *hash) {
    struct hash aligned;
    return ((struct hash *)memcpy(&aligned, hash, sizeof aligned))->low | 1;
}

void store_spare_chunks(struct table *spared, const void *hashes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!table_put(spared, key_of_chunk((const char *)hashes + i * sizeof(struct hash)), spared))
            message_out_of_memory();
}

void store_drop_unused_chunks(struct store *store, struct table *spared) {
    struct database *database = &store->database;
    struct buffer unused = {0};
    for (sqlite3_stmt *row = DATABASE_QUERY(database, "SELECT hashes FROM t_data");
         database_step(database, row);) {
        struct value hashes = database_column(row, 0);
        store_spare_chunks(spared, hashes.bytes, value_size(&hashes) / sizeof(struct hash));
    }
    for (sqlite3_stmt *row = DATABASE_QUERY(database, "SELECT id, hash FROM t_chunk ORDER BY hash");
         database_step(database, row);) {
        struct value id = database_column(row, 0), hash = database_column(row, 1);
        if (value_size(&hash) != sizeof(struct hash) || !table_get(spared, key_of_chunk(hash.bytes)))
            buffer_append(&unused, &id.number, sizeof id.number);
    }
    BUFFER_EACH (const uint64_t, id, &unused)
        database_run(database, DATABASE_SQL(database, "DELETE FROM t_chunk WHERE id = ?", value_number(*id)));
    buffer_free(&unused);
    table_free(spared, NULL);
}
