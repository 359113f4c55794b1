#include "schema/log_buffering.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    SPAN = (128 << 10) - 1, /* the most that SQLite's own layer takes at once */
    FRAME_HEADER = 24,
    COMMIT_FIELD = 4 /* of that header: not 0 in a transaction's last frame */
};

/* Follows the real file in SQLite's memory. */
struct log {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;
    sqlite3_int64 next_write, last_read;
    bool in_last_frame;
    /* Either writes that wait, or what was read ahead. */
    bool is_dirty;
    sqlite3_int64 start;
    int size;
    char bytes[SPAN];
};

static sqlite3_vfs *real_vfs, vfs;

static struct log *log_of(sqlite3_file *file) {
    return (struct log *)(void *)((char *)file + real_vfs->szOsFile);
}

static int flush(sqlite3_file *file) {
    struct log *log = log_of(file);
    int result = log->is_dirty ? log->real->xWrite(file, log->bytes, log->size, log->start) : SQLITE_OK;
    log->is_dirty = false;
    log->size = 0;
    return result;
}

/* Nobody else looks at frames before their transaction's last, so only those that follow one another wait for
 * it. */
static int write_log(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
    struct log *log = log_of(file);
    bool waits = offset == log->next_write && !log->in_last_frame && size <= SPAN;
    int result = waits && log->is_dirty && size <= SPAN - log->size ? SQLITE_OK : flush(file);
    uint32_t commit = 0;
    if (size == FRAME_HEADER)
        memcpy(&commit, (const char *)bytes + COMMIT_FIELD, sizeof commit);
    log->in_last_frame = commit;
    log->next_write = offset + size;
    if (result != SQLITE_OK || !waits)
        return result != SQLITE_OK ? result : log->real->xWrite(file, bytes, size, offset);
    log->start = log->is_dirty ? log->start : offset;
    memcpy(log->bytes + log->size, bytes, size);
    log->size += size;
    log->is_dirty = true;
    return SQLITE_OK;
}

static int read_log(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset) {
    struct log *log = log_of(file);
    bool follows = offset == log->last_read + size + FRAME_HEADER && size <= SPAN;
    log->last_read = offset;
    if (log->is_dirty || offset < log->start || offset + size > log->start + log->size) {
        if (!log->is_dirty && !follows)
            return log->real->xRead(file, bytes, size, offset);
        int result = flush(file);
        if (result != SQLITE_OK)
            return result;
        if (!follows || log->real->xRead(file, log->bytes, SPAN, offset) != SQLITE_OK) /* near its end */
            return log->real->xRead(file, bytes, size, offset);
        log->start = offset;
        log->size = SPAN;
    }
    memcpy(bytes, log->bytes + (offset - log->start), size);
    return SQLITE_OK;
}

/* A checkpoint starts with this, and so never uses what it read ahead before another connection wrote it. */
static int sync_log(sqlite3_file *file, int flags) {
    int result = flush(file);
    return result != SQLITE_OK ? result : log_of(file)->real->xSync(file, flags);
}

static int truncate_log(sqlite3_file *file, sqlite3_int64 size) {
    int result = flush(file);
    return result != SQLITE_OK ? result : log_of(file)->real->xTruncate(file, size);
}

static int open_file(sqlite3_vfs *self, const char *name, sqlite3_file *file, int flags, int *given_flags) {
    (void)self;
    int result = real_vfs->xOpen(real_vfs, name, file, flags, given_flags);
    if (result != SQLITE_OK || !(flags & SQLITE_OPEN_WAL))
        return result;
    struct log *log = log_of(file);
    memset(log, 0, offsetof(struct log, bytes));
    log->real = file->pMethods;
    log->methods = *file->pMethods;
    log->methods.xWrite = write_log;
    log->methods.xRead = read_log;
    log->methods.xSync = sync_log;
    log->methods.xTruncate = truncate_log;
    log->next_write = -1;
    file->pMethods = &log->methods;
    return SQLITE_OK;
}

const char *log_buffering_vfs(void) {
    if (!real_vfs && (real_vfs = sqlite3_vfs_find(NULL))) {
        vfs = *real_vfs;
        vfs.zName = "cltape-log";
        vfs.szOsFile += (int)sizeof(struct log);
        vfs.xOpen = open_file;
        sqlite3_vfs_register(&vfs, false);
    }
    return vfs.zName;
}
