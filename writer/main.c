/* cltape-writer: stores one process's records in a trace. The layer starts it, with every signal blocked and
 * the ring as a descriptor; it ends when that process does. */
#include "driver/timing.h"
#include "writer/drain.h"
#include "writer/naming.h"
#include "writer/process.h"
#include "writer/symbols.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define NOT_CLOSED "the trace was not closed: it is still being recorded, or its writer was killed"

static void announce(struct ring *ring, enum ring_state state) {
    ring->state = state;
    ring_wake(&ring->state);
}

/* `cltape record` finds the run's traces in its folder, and waits on each one's lock, which lasts as long as
 * we do. */
static void tell_launcher(int pid, const char *path) {
    struct buffer name = {0};
    if (getenv("CLTAPE_RUN"))
        buffer_printf(&name, "%s/%d.%020lld", getenv("CLTAPE_RUN"), pid, (long long)timing_now());
    int fd = name.size ? open(name.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (fd >= 0 && flock(fd, LOCK_EX) == 0)
        dprintf(fd, "%s", path);
    buffer_free(&name);
}

static struct store *start(struct ring *ring, const char *folder, const struct options *options) {
    struct buffer run = {0}, path = {0};
    struct error warning = {0}, error = {0};
    process_run(ring->pid, &run);
    struct naming naming = {getenv("CLTAPE_OUTPUT"), folder, buffer_text(&run), ring->pid,
                            options->flags & OPTION_FORCE};
    struct store *store = naming_create(&naming, &path, &warning, &error);
    if (store) {
        process_describe(store, ring->pid, options, ring->started);
        store_set(store, "ended", value_text("abrupt"));
        store_set(store, "cut_short", value_text(NOT_CLOSED));
        store_commit(store);
        snprintf(ring->path, sizeof ring->path, "%s", path.data);
    }
    snprintf(ring->message, sizeof ring->message, "%s%s",
             store ? "" : "nothing is recorded: ", store ? warning.text : error.text);
    tell_launcher(ring->pid, ring->path);
    announce(ring, store ? RING_RECORDING : RING_STOPPED);
    buffer_free(&run);
    buffer_free(&path);
    return store;
}

static void finish(struct ring *ring, struct store *store, struct error *why) {
    if (ring->closing == RING_CLOSING_CUT_SHORT)
        error_set(why, "the recorded process ran out of memory");
    if (ring->closing) {
        store_set(store, "ended", value_text("exit"));
        store_set(store, "exit_status", value_number(ring->exit_status));
    }
    store_set(store, "end_ns", value_number(timing_now()));
    store_set(store, "cut_short", value_text(error_is_set(why) ? why->text : NULL));
    symbols_resolve(store);
    struct error error = {0};
    if (!store_close(store, &error) && !ring->stopped_early) {
        snprintf(ring->message, sizeof ring->message, "the trace could not be closed: %s", error.text);
        ring->stopped_early = true;
    }
    announce(ring, RING_COMPLETE);
}

int main(int argc, char **argv) {
    struct ring *ring = argc == 3 && !strcmp(argv[1], "--folder") ? ring_map(RING_MEMORY_FD) : NULL;
    if (!ring) {
        fputs("cltape-writer is started by libcltape.so; see `cltape record --help`\n", stderr);
        return 2;
    }
    fcntl(RING_MEMORY_FD, F_SETFD, FD_CLOEXEC);
    pthread_mutex_lock(&ring->writer_alive);
    sched_setscheduler(0, SCHED_BATCH,
                       &(struct sched_param){0}); /* waking up takes no core from the program */
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    struct options options = {0};
    struct error why = {0};
    options_parse(&options, getenv("CLTAPE"), NULL);
    struct store *store = start(ring, argv[2], &options);
    if (!store)
        return 1;
    drain(ring, store, &options, &why);
    finish(ring, store, &why);
    return 0;
}
