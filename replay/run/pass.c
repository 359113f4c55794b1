#include "replay/run/pass.h"

#include "core/base/scratch.h"
#include "core/base/text.h"
#include "core/device/timing.h"
#include "replay/run/playback.h"
#include "schema/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* With no --timeout, only a wait that never ended in the recording has a limit. */
enum { OVERDUE_SECONDS = 30, PROGRESS_AFTER_SECONDS = 2, TICK_NS = 100000000 };

static void run_child(const struct pass_settings *settings, struct pass *pass) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (settings->quiet)
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* for the kernels' printf */
    playback_run(settings, pass->path, pass->report);
    fflush(stdout);
    _exit(0);
}

static void show_progress(const struct pass_report *report, uint64_t total) {
    fprintf(stderr, "\r\033[Kreplaying call %" PRIu64 " of %" PRIu64, (uint64_t)report->call, total);
}

/* The signals by which a process dies of its own fault. Any other comes from outside. */
static bool is_fault(int signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGTRAP || signal == SIGABRT || signal == SIGSYS;
}

static void note_death(struct pass_report *report, int status) {
    bool from_outside = WIFSIGNALED(status) && !is_fault(WTERMSIG(status));
    report->ending = from_outside ? PASS_REFUSED : PASS_CRASHED;
    if (from_outside)
        snprintf(report->message, sizeof report->message,
                 "the replay was ended from outside, at call %" PRIu64 ", by %s%s", (uint64_t)report->call,
                 text_signal(WTERMSIG(status)).text,
                 WTERMSIG(status) == SIGKILL ? "; the system sends that when memory runs out" : "");
    else
        snprintf(report->message, sizeof report->message, "%s",
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the driver ended the process");
}

/* Time counts only while both processes can run, so that suspending a replay does not make it hang. */
static void watch(pid_t child, const struct pass_settings *settings, struct pass *pass, uint64_t total,
                  const sigset_t *child_signal) {
    struct pass_report *report = pass->report;
    int64_t then = timing_now();
    uint64_t steps = 0;
    double still = 0;
    bool shown = false, suspended = false;
    int status = 0;
    for (pid_t changed; (changed = waitpid(child, &status, WNOHANG | WUNTRACED | WCONTINUED)) >= 0;) {
        if (changed && (WIFEXITED(status) || WIFSIGNALED(status)))
            break;
        suspended = changed ? WIFSTOPPED(status) : suspended;
        sigtimedwait(child_signal, NULL, &(struct timespec){0, TICK_NS});
        int64_t now = timing_now();
        double passed = suspended ? 0 : 1e-9 * (double)MIN(now - then, TICK_NS + TICK_NS / 10);
        double limit = settings->timeout > 0 ? settings->timeout : report->overdue ? OVERDUE_SECONDS : 0;
        then = now;
        pass->seconds += passed;
        still = report->steps != steps || report->building ? 0 : still + passed;
        steps = report->steps;
        if (limit > 0 && still > limit && report->ending == PASS_RUNNING) {
            kill(child, SIGKILL);
            report->ending = PASS_HUNG;
            snprintf(report->message, sizeof report->message, "the wait had not ended after %g s", limit);
        }
        if ((shown = pass->seconds > PROGRESS_AFTER_SECONDS && isatty(STDERR_FILENO)))
            show_progress(report, total);
    }
    scratch_child_ended();
    if (shown)
        fputs("\r\033[K", stderr);
    if (report->ending == PASS_RUNNING)
        note_death(report, status);
}

/* A kernel on a CPU device can write anywhere in the child, this report included. */
static void make_safe(struct pass_report *report) {
    report->device[sizeof report->device - 1] = report->message[sizeof report->message - 1] = 0;
    report->stand_in_for[sizeof report->stand_in_for - 1] = 0;
    report->stray_write_count = MIN(report->stray_write_count, COUNT_OF(report->stray_writes));
    report->note_count = report->note_count <= COUNT_OF(report->notes) ? report->note_count : 0;
    for (size_t i = 0; i < report->note_count; i++)
        report->notes[i].text[sizeof report->notes[i].text - 1] = 0;
}

bool pass_run(const struct pass_settings *settings, struct trace *trace, struct pass *pass,
              struct error *error) {
    static int passes;
    *pass = (struct pass){.report = mmap(NULL, sizeof *pass->report, PROT_READ | PROT_WRITE,
                                         MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (pass->report == MAP_FAILED || asprintf(&pass->path, "%s/pass%d", settings->folder, ++passes) < 0) {
        *pass = (struct pass){0};
        return error_set(error, "out of memory");
    }
    uint64_t total = lookup_last_call(trace);
    sigset_t watched, before;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &watched, &before);
    fflush(NULL);
    pid_t child = scratch_fork();
    if (child > 0)
        watch(child, settings, pass, total, &watched);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (child == 0)
        run_child(settings, pass);
    if (child < 0)
        return error_set(error, "cannot start a process: %s", strerror(errno));
    make_safe(pass->report);
    if (!trace_is_unchanged(trace)) /* each pass opens it by its name */
        return trace_ok(trace, error);
    if (pass->report->ending == PASS_REFUSED)
        return true;
    if ((pass->results = trace_open(pass->path, error)))
        pass->results->fallback = settings->earlier ? settings->earlier_results : trace;
    return pass->results;
}

const char *pass_stop_reason(const struct pass_report *report) {
    const char *why = report->message;
    for (size_t i = 0; !*why && i < report->note_count; i++)
        why = report->notes[i].kind == PASS_NOTE_ADAPTATION ? why : report->notes[i].text;
    return *why ? why : "what it did there could not be recorded";
}

bool pass_load_probed(const struct pass *pass, enum data_role role, uint64_t index, struct buffer *out) {
    struct payload payload = {0};
    bool found = pass->results && trace_payload(pass->results, PROBE_CALL, role, index, &payload) &&
                 trace_load(pass->results, &payload, out);
    payload_free(&payload);
    return found;
}

bool pass_same_results(const struct pass *a, const struct pass *b) {
    struct payload payload = {0}, twin = {0};
    bool same = a->results && b->results;
    while (same && trace_next_payload(a->results, &payload))
        same = payload.data.call == PROBE_CALL ||
               !trace_payload(b->results, payload.data.call, payload.data.role, payload.data.index, &twin) ||
               (twin.hashes.size == payload.hashes.size &&
                !memcmp(twin.hashes.data, payload.hashes.data, twin.hashes.size));
    payload_free(&payload);
    payload_free(&twin);
    return same;
}

void pass_free(struct pass *pass) {
    trace_close(pass->results);
    if (pass->path)
        unlink(pass->path);
    if (pass->report)
        munmap(pass->report, sizeof *pass->report);
    free(pass->path);
    *pass = (struct pass){0};
}

struct pass_settings pass_reference_settings(const struct pass_settings *tested, const char *device) {
    struct pass_settings reference = {.trace = tested->trace,
                                      .folder = tested->folder,
                                      .other_changes = &tested->changes,
                                      .fill = FILL_FIRST,
                                      .runs_nothing = tested->runs_nothing,
                                      .quiet = tested->quiet,
                                      .builds_all = tested->builds_all,
                                      .keeps_printed = tested->keeps_printed,
                                      .checks = tested->checks,
                                      .timeout = tested->timeout};
    if (device && *device)
        buffer_append(&reference.devices, &device, sizeof device);
    return reference;
}
