#include "schema/log_folding.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

/* The thread is woken each time that the log has grown by this share of its limit. */
enum { SHARES = 16 };

struct log_folding {
    struct database own;
    struct database *writer;
    int most_pages, woken_at;
    pthread_t thread;
    pthread_mutex_t busy;
    sem_t work;
    _Atomic bool is_wanted, is_ending;
};

/* SQLite syncs the file only when it gets to the log's end, which would leave that to the writer. */
static void fold(struct log_folding *folding) {
    sqlite3_file *file = NULL;
    sqlite3_wal_checkpoint(folding->own.db, NULL);
    if (sqlite3_file_control(folding->own.db, "main", SQLITE_FCNTL_FILE_POINTER, &file) == SQLITE_OK &&
        file->pMethods->xSync(file, SQLITE_SYNC_NORMAL) != SQLITE_OK)
        error_set(&folding->own.error, "%s: %s", folding->own.path, strerror(errno));
}

static void *run(void *context) {
    struct log_folding *folding = context;
    while (!folding->is_ending) {
        sem_wait(&folding->work);
        pthread_mutex_lock(&folding->busy);
        if (atomic_exchange(&folding->is_wanted, false))
            fold(folding);
        pthread_mutex_unlock(&folding->busy);
    }
    return NULL;
}

void log_folding_wait(struct log_folding *folding) {
    if (!folding)
        return;
    folding->is_wanted = false;
    pthread_mutex_lock(&folding->busy);
    if (error_is_set(&folding->own.error))
        error_set(&folding->writer->error, "%s", folding->own.error.text);
    pthread_mutex_unlock(&folding->busy);
}

static int after_commit(void *context, sqlite3 *db, const char *name, int pages) {
    struct log_folding *folding = context;
    folding->woken_at = pages < folding->woken_at ? 0 : folding->woken_at;
    if (pages >= folding->most_pages) {
        log_folding_wait(folding);
        if (!error_is_set(&folding->writer->error))
            sqlite3_wal_checkpoint(db, name);
    } else if (pages - folding->woken_at >= folding->most_pages / SHARES) {
        folding->woken_at = pages;
        folding->is_wanted = true;
        sem_post(&folding->work);
    }
    return SQLITE_OK;
}

struct log_folding *log_folding_start(struct database *database, int most_pages) {
    struct log_folding *folding = calloc(1, sizeof *folding);
    if (!folding)
        return NULL;
    *folding =
        (struct log_folding){.writer = database, .most_pages = most_pages, .busy = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&folding->work, 0, 0);
    /* The read opens the log now, while the name is sure to be this trace's. */
    if (database_open_for_writing(&folding->own, database->path) &&
        database_script(&folding->own, "PRAGMA synchronous = NORMAL; PRAGMA user_version") &&
        pthread_create(&folding->thread, NULL, run, folding) == 0) {
        sqlite3_wal_hook(database->db, after_commit, folding);
        return folding;
    }
    database_close(&folding->own);
    free(folding);
    return NULL;
}

void log_folding_end(struct log_folding *folding) {
    if (!folding)
        return;
    sqlite3_wal_hook(folding->writer->db, NULL, NULL);
    log_folding_wait(folding);
    folding->is_ending = true;
    sem_post(&folding->work);
    pthread_join(folding->thread, NULL);
    database_close(&folding->own);
    free(folding);
}
