#include "cli/record_run.h"

#include "core/base/message.h"
#include "core/recording/options.h"
#include "schema/store.h"
#include "schema/trace.h"

#include "analysis/lint/lint.h"
#include "core/recording/ring.h"
#include "schema/lookup.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { TICK_MS = 2, STILL_RUNNING_MS = 1000, LINTED_CALLS = 20000 /* which takes some milliseconds */ };

static bool interrupted;

void record_run_note_signal(const char *folder, int number) {
    char path[PATH_MAX];
    if (number != SIGINT && number != SIGQUIT && number != SIGTERM && number != SIGHUP)
        return;
    interrupted = true;
    snprintf(path, sizeof path, "%s/" RUN_INTERRUPTED, folder);
    close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

/* A process that the program left running keeps its writer, and is not waited for. */
static bool wait_for_writer(const char *folder, int fd, int pid, const sigset_t *handled) {
    static int since_interruption;
    for (int waited = 0; flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; waited += TICK_MS) {
        since_interruption += interrupted ? TICK_MS : 0;
        if (since_interruption > RUN_INTERRUPTED_PATIENCE_MS ||
            (waited >= STILL_RUNNING_MS && kill(pid, 0) == 0))
            return false;
        record_run_note_signal(folder,
                               sigtimedwait(handled, NULL, &(struct timespec){0, TICK_MS * 1000000L}));
    }
    return true;
}

/* A writer cannot learn the status of a program that did not exit in order. Closing also folds in the log of
 * a writer that was killed. */
static void store_status(const char *path, int exit_status) {
    struct error error = {0};
    struct store *store = store_open(path, &error);
    if (!store)
        return;
    store_set(store, "exit_status", value_number(exit_status));
    store_close(store, &error);
}

/* Whether the last program that it asked for was a binary, which force_source refused. */
static bool gave_up_on_binary(struct trace *trace) {
    struct database *database = &trace->database;
    return (trace_options(trace) & OPTION_FORCE_SOURCE) &&
           database_integer(database,
                            DATABASE_QUERY(database,
                                           "SELECT function = 'clCreateProgramWithBinary' FROM calls"
                                           " WHERE function GLOB 'clCreateProgram*' ORDER BY id DESC"),
                            0);
}

static void report_errors(struct trace *trace, const char *path) {
    struct findings findings = {0};
    if (trace_integer(trace, "analysis_version", 0)) /* else it would have to parse the kernels first */
        lint_trace(&findings, trace, &(struct lint_request){.last_call = LINTED_CALLS});
    size_t count = findings_count(&findings, SEVERITY_ERROR);
    if (count && findings.items.data)
        message_note("the program breaks OpenCL's rules in %zu place%s, first by %s: see `cltape lint %s`",
                     count, count > 1 ? "s" : "",
                     finding_rule_name(BUFFER_ITEMS(&findings.items, struct finding *)[0]->rule), path);
    findings_free(&findings);
}

static void report(const char *path, bool is_program, int exit_status) {
    struct error error = {0};
    struct trace *trace = trace_open(path, &error);
    if (!trace) {
        message_note("%s", error.text);
        return;
    }
    struct database *database = &trace->database;
    bool lacks_status = is_program && trace_integer(trace, "exit_status", -1) != exit_status;
    uint64_t binaries = lookup_binaries_without_source(trace);
    char *gap = lookup_gap_reason(trace, 0);
    if (binaries)
        message_note("%s is tied to one device: the program loaded binaries whose source was not seen.\n"
                     "        To replay it on another, record again with --force-source.",
                     path);
    if (is_program && exit_status && gave_up_on_binary(trace))
        message_note(
            "the program failed after --force-source refused its binary, and built no source instead.\n"
            "        Empty its cache of kernels, and record again without that option.");
    if (gap)
        message_note("%s cannot be replayed in full: %s", path, gap);
    free(gap);
    report_errors(trace, path);
    if (isatty(STDERR_FILENO))
        message_note(
            "recorded %lld calls in %s; `cltape pack` makes it fit to send",
            (long long)database_integer(database, DATABASE_QUERY(database, "SELECT count(*) FROM calls"), 0),
            path);
    trace_close(trace);
    if (lacks_status)
        store_status(path, exit_status);
}

static int is_announcement(const struct dirent *entry) {
    return entry->d_name[0] >= '0' && entry->d_name[0] <= '9';
}

void record_run_report(const char *folder, int program, int exit_status, const sigset_t *handled) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_announcement, alphasort);
    if (count == 0)
        message_note("nothing was recorded: the program made no OpenCL call that cltape could see");
    for (int i = 0; i < count; i++) {
        char name[PATH_MAX + NAME_MAX + 1];
        struct buffer announced = {0};
        int pid = (int)strtol(entries[i]->d_name, NULL, 10);
        snprintf(name, sizeof name, "%s/%s", folder, entries[i]->d_name);
        int fd = open(name, O_RDONLY | O_CLOEXEC);
        bool complete = fd >= 0 && wait_for_writer(folder, fd, pid, handled);
        buffer_read(&announced, fd, PATH_MAX);
        const char *path = buffer_text(&announced);
        /* After an exec, the status belongs to the process's last trace. */
        bool is_last = i + 1 == count || strtol(entries[i + 1]->d_name, NULL, 10) != pid;
        if (path[0] && complete)
            report(path, pid == program && is_last, exit_status);
        else if (path[0] && kill(pid, 0) != 0)
            message_note("not waiting for the writer of %s, which goes on by itself", path);
        else if (path[0])
            message_note("process %d is still running, and is still being recorded in %s", pid, path);
        if (fd >= 0)
            close(fd);
        buffer_free(&announced);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
}
