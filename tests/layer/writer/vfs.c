/* Preloaded into a program, it stands between SQLite and the disk.
 *
 * With VFS_LOG, it appends each write, truncation, sync and deletion to that file, from which a test can work
 * out what a power cut would have left. With VFS_NO_SHARING, there is no shared memory for a log's index. */
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Follows the real file in SQLite's memory. */
struct watched {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;
    const char *name;
};

static sqlite3_vfs *real_vfs, vfs;
static FILE *events;

static struct watched *watched(sqlite3_file *file) {
    return (struct watched *)((char *)file + real_vfs->szOsFile);
}

/* Drafts are not logged: nobody misses them. */
static void log_event(const char *kind, const char *name, sqlite3_int64 offset, const void *bytes, int size) {
    if (!events || !name || !strstr(strrchr(name, '/'), ".cltape"))
        return;
    flockfile(events);
    fprintf(events, "%s %lld %d %s\n", kind, offset, size, strrchr(name, '/') + 1);
    fwrite(bytes, 1, size, events);
    fflush(events);
    funlockfile(events);
}

static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
    log_event("write", watched(file)->name, offset, bytes, size);
    return watched(file)->real->xWrite(file, bytes, size, offset);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
    log_event("truncate", watched(file)->name, size, "", 0);
    return watched(file)->real->xTruncate(file, size);
}

static int sync_file(sqlite3_file *file, int flags) {
    log_event("sync", watched(file)->name, 0, "", 0);
    return watched(file)->real->xSync(file, flags);
}

static int refuse_sharing(sqlite3_file *file, int page, int size, int extend, void volatile **memory) {
    (void)file, (void)page, (void)size, (void)extend, (void)memory;
    return SQLITE_IOERR_SHMMAP;
}

static void log_contents(sqlite3_file *file, const char *name) {
    sqlite3_int64 size = 0;
    file->pMethods->xFileSize(file, &size);
    void *bytes = size ? malloc(size) : NULL;
    if (bytes && file->pMethods->xRead(file, bytes, (int)size, 0) == SQLITE_OK) {
        log_event("write", name, 0, bytes, (int)size);
        log_event("sync", name, 0, "", 0);
    }
    free(bytes);
}

static int open_file(sqlite3_vfs *self, const char *name, sqlite3_file *file, int flags, int *got) {
    (void)self;
    int result = real_vfs->xOpen(real_vfs, name, file, flags, got);
    if (result != SQLITE_OK)
        return result;
    if (events && flags & SQLITE_OPEN_MAIN_DB)
        log_contents(file, name);
    struct watched *extra = watched(file);
    *extra = (struct watched){*file->pMethods, file->pMethods, name};
    extra->methods.xWrite = write_file;
    extra->methods.xTruncate = truncate_file;
    extra->methods.xSync = sync_file;
    if (getenv("VFS_NO_SHARING"))
        extra->methods.xShmMap = refuse_sharing;
    file->pMethods = &extra->methods;
    return SQLITE_OK;
}

static int delete_file(sqlite3_vfs *self, const char *name, int sync) {
    (void)self;
    log_event("truncate", name, 0, "", 0);
    return real_vfs->xDelete(real_vfs, name, sync);
}

__attribute__((constructor)) static void install(void) {
    events = getenv("VFS_LOG") ? fopen(getenv("VFS_LOG"), "ae") : NULL;
    real_vfs = sqlite3_vfs_find(NULL);
    vfs = *real_vfs;
    vfs.zName = "watched";
    vfs.szOsFile += sizeof(struct watched);
    vfs.xOpen = open_file;
    vfs.xDelete = delete_file;
    sqlite3_vfs_register(&vfs, true);
}
