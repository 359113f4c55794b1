/* cltape-writer: stores one process's records in a trace. The layer starts it, with every signal blocked and
 * the ring as a descriptor; it ends when that process does. */
#include "core/device/timing.h"
#include "layer/writer/drain.h"
#include "layer/writer/naming.h"
#include "layer/writer/process.h"
#include "layer/writer/symbols.h"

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
    static int fd = -1;
    struct buffer name = {0};
    if (fd < 0 && getenv("CLTAPE_RUN")) {
        buffer_printf(&name, "%s/%d.%020lld", getenv("CLTAPE_RUN"), pid, (long long)timing_now());
        fd = open(buffer_text(&name), O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    if (fd >= 0 && flock(fd, LOCK_EX) == 0 && ftruncate(fd, 0) == 0)
        dprintf(fd, "%s", path);
    buffer_free(&name);
}

struct recording {
    struct ring *ring;
    struct options options;
    struct trace_name name;
};

static void describe(struct store *store, void *context) {
    const struct recording *recording = context;
    process_describe(store, recording->ring->pid, &recording->options, recording->ring->started);
    store_set(store, "ended", value_text("abrupt"));
    store_set(store, "cut_short", value_text(NOT_CLOSED));
}

static void publish_path(const struct recording *recording, bool exists) {
    struct ring *ring = recording->ring;
    snprintf(ring->path, sizeof ring->path, "%s", exists ? recording->name.path.data : "");
    tell_launcher(ring->pid, ring->path);
}

static struct store *start(struct recording *recording, const char *folder) {
    struct ring *ring = recording->ring;
    struct buffer run = {0};
    struct error warning = {0}, error = {0};
    process_run(ring->pid, &run);
    struct naming naming = {getenv("CLTAPE_OUTPUT"), folder, buffer_text(&run), ring->pid,
                            recording->options.flags & OPTION_FORCE};
    struct store *store = naming_create(&naming, describe, recording, &recording->name, &warning, &error);
    snprintf(ring->message, sizeof ring->message, "%s%s",
             store ? "" : "nothing is recorded: ", store ? warning.text : error.text);
    publish_path(recording, store);
    announce(ring, store ? RING_RECORDING : RING_STOPPED);
    buffer_free(&run);
    return store;
}

/* An old trace gives way only to one that is as whole as was asked for. */
static void replace_old(struct recording *recording, struct error *failure) {
    struct trace_name *name = &recording->name;
    if (!error_is_set(failure) && naming_replace(name, failure)) {
        publish_path(recording, true);
        return;
    }
    snprintf(recording->ring->farewell, sizeof recording->ring->farewell,
             "%s is left as it was, and the new trace is %s: %s", name->replaces.data, name->path.data,
             failure->text);
}

static void finish(struct recording *recording, struct store *store, struct error *why) {
    struct ring *ring = recording->ring;
    if (ring->layer_stopped)
        error_set(why, ring->layer_stopped == RING_OUT_OF_MEMORY
                           ? "the recorded process ran out of memory"
                           : "the program was interrupted while the writer was stuck");
    if (ring->closing) {
        store_set(store, "ended", value_text("exit"));
        store_set(store, "exit_status", value_number(ring->exit_status));
    }
    store_set(store, "end_ns", value_number(timing_now()));
    store_set(store, "cut_short", value_text(error_is_set(why) ? why->text : NULL));
    symbols_resolve(store);
    struct error error = {0};
    if (!store_close(store, &error) && !error_is_set(why))
        snprintf(ring->farewell, sizeof ring->farewell, "the trace could not be closed: %s", error.text);
    if (recording->name.replaces.size)
        replace_old(recording, error_is_set(why) && strcmp(why->text, DRAIN_MAX_SIZE) != 0 ? why : &error);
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
    /* In this order, `cltape record` knows of every writer that touches a file. */
    tell_launcher(ring->pid, "");
    if (process_is_gone())
        return 1;
    sched_setscheduler(0, SCHED_BATCH,
                       &(struct sched_param){0}); /* waking up takes no core from the program */
    sqlite3_config(SQLITE_CONFIG_MULTITHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    static struct recording recording;
    struct error why = {0};
    recording.ring = ring;
    options_parse(&recording.options, getenv("CLTAPE"), NULL);
    struct store *store = start(&recording, argv[2]);
    if (!store)
        return 1;
    drain(ring, store, &recording.options, &why);
    finish(&recording, store, &why);
    return 0;
}
