#include "replay/run_options.h"

#include "analysis/plan/argument_changes.h"
#include "core/api/record.h"
#include "core/base/scratch.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { KEY_BUILD_OPTIONS = 0x7500, KEY_DROP, KEY_LOCAL_SIZE, KEY_SOURCES, KEY_SET_ARG, KEY_TIMEOUT };

static const struct argp_option OPTIONS[] = {
    {"device", 'd', "[N=]D", 0,
     "the device: PLATFORM:DEVICE, cpu, gpu, part of a name, or icd:PATH[:D] for a driver's library or .icd "
     "file; with N=, for recorded device N only",
     0},
    {"timeout", KEY_TIMEOUT, "S", 0, "give up on a wait after S seconds", 0},
    {"build-options", KEY_BUILD_OPTIONS, "[K=]OPTS", 0,
     "append to the options of every build, or of that of kernel or program K", 1},
    {"drop-build-option", KEY_DROP, "OPT", 0, "leave out a recorded build option", 1},
    {"local-size", KEY_LOCAL_SIZE, "KERNEL=X,Y,Z|auto", 0, "overrule a kernel's work-group size", 1},
    {"sources", KEY_SOURCES, "DIR", 0, "take sources from DIR, as `export --format sources` names them", 1},
    {"set-arg", KEY_SET_ARG, "KERNEL.PARAMETER[.FIELD]=VALUE[@A..B]", 0,
     "change an argument, for all launches or those in a range of calls", 1},
    {0}};

static const char *require_folder(const char *path) {
    struct stat status;
    const char *absolute = realpath(path, NULL);
    if (!absolute || stat(absolute, &status) != 0 || !S_ISDIR(status.st_mode))
        exit(message_fail("--sources %s: %s", path, strerror(absolute ? ENOTDIR : errno)));
    return absolute;
}

static error_t parse(int key, char *value, struct argp_state *state) {
    struct pass_settings *settings = state->input;
    struct buffer *list = key == 'd'                 ? &settings->devices
                          : key == KEY_BUILD_OPTIONS ? &settings->changes.build_options
                          : key == KEY_DROP          ? &settings->changes.dropped_options
                          : key == KEY_LOCAL_SIZE    ? &settings->changes.local_sizes
                                                     : NULL;
    if (list)
        buffer_append(list, &value, sizeof value);
    else if (key == KEY_SOURCES)
        settings->changes.sources = require_folder(value);
    else if (key == KEY_SET_ARG)
        argument_changes_add(&settings->changes.arguments, value);
    else if (key == KEY_TIMEOUT)
        settings->timeout = message_require_seconds("--timeout", value);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp run_argp = {.options = OPTIONS, .parser = parse};

error_t run_options_take_trace(struct pass_settings *settings, int key, const char *value,
                               const struct argp_state *state) {
    const char *command = state->name + strlen("cltape ");
    if (key == ARGP_KEY_NO_ARGS)
        exit(message_fail("%s needs a trace; see `cltape %s --help`", command, command));
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    if (settings->trace)
        exit(message_fail("%s takes one trace, not also '%s'", command, value));
    settings->trace = value;
    return 0;
}

/* What names nothing in the trace would be ignored, and the replay would seem to say more than it does. */
static bool check_devices(const struct pass_settings *settings, struct database *database,
                          struct error *error) {
    BUFFER_EACH (char *, text, &settings->devices) {
        char *end;
        uint64_t id = strtoull(*text, &end, 10);
        if (end != *text && *end == '=' &&
            !database_integer(database,
                              DATABASE_SQL(database,
                                           "SELECT 1 FROM devices WHERE id = ? AND parent_id IS NULL",
                                           value_number(id)),
                              0))
            return error_set(error, "--device %s: the trace has no such device; see its `devices` view",
                             *text);
    }
    return true;
}

struct trace *run_options_open(struct pass_settings *settings, struct error *error) {
    struct trace *trace = trace_open(settings->trace, error);
    if (trace)
        changes_widen_facts(&settings->changes, trace);
    settings->fill = FILL_FIRST;
    if (trace && changes_check(&settings->changes, trace, error) &&
        check_devices(settings, &trace->database, error) && (settings->folder = scratch_folder(error)))
        return trace;
    trace_close(trace);
    return NULL;
}

void run_options_limit_waits(struct pass_settings *settings, struct trace *trace, double seconds) {
    enum { FACTOR = 200 };
    struct database *database = &trace->database;
    if (!settings->timeout)
        settings->timeout =
            seconds + FACTOR * 1e-9 *
                          (double)database_integer(
                              database, DATABASE_QUERY(database, "SELECT max(duration_ns) FROM enqueues"), 0);
}
