/* cltape replay */
#include "analysis/compare/tolerance_options.h"
#include "analysis/plan/argument_changes.h"
#include "core/base/output.h"
#include "core/recording/anonymous_option.h"
#include "replay/commands.h"
#include "replay/run_options.h"
#include "replay/suite/many_traces.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_REPEATS = 200, MOST_JOBS = 256 };

enum key {
    KEY_AGAINST = 256,
    KEY_ISOLATE,
    KEY_REPEAT,
    KEY_MAX_SLOWDOWN,
    KEY_ALL,
    KEY_ALL_BUILDS,
    KEY_JUNIT,
    KEY_SNAPSHOTS,
    KEY_FORCE,
    KEY_JSON
};

static const struct argp_option FLAGS[] = {
    {"against", KEY_AGAINST, "D", 0, "compare with a replay on D instead of the recording, launch by launch",
     1},
    {"isolate", KEY_ISOLATE, NULL, 0, "give each launch the reference's inputs", 1},
    {"repeat", KEY_REPEAT, "N", 0, "run N times, and name the kernels whose results vary", 1},
    {"max-slowdown", KEY_MAX_SLOWDOWN, "X", 0,
     "with --repeat: fail a kernel that takes over X times the reference's time", 1},
    {"all", KEY_ALL, NULL, 0, "list every result that differs, and say which only inherit a wrong input", 1},
    {"all-builds", KEY_ALL_BUILDS, NULL, 0, "also build the programs that launch nothing", 1},
    {"jobs", 'j', "N", 0, "replay N traces at a time", 1},
    {"output", 'o', "TRACE", 0, "write the replay as a trace, for diff; for many traces, a folder", 4},
    {"snapshots", KEY_SNAPSHOTS, NULL, 0, "with -o: store what each launch left in memory", 4},
    {"force", KEY_FORCE, NULL, 0, "with -o: overwrite an existing file", 4},
    {"junit", KEY_JUNIT, "FILE", 0, "also write the report as JUnit's XML", 4},
    {"json", KEY_JSON, NULL, 0, "print the report as JSON", 4},
    {0}};

struct request {
    struct replay_request each;
    struct buffer paths;
    const char *junit;
    uint64_t jobs;
    bool json;
};

static uint64_t require_count(const char *option, const char *text, int most) {
    uint64_t count = message_require_number(option, text, 1);
    if (count > (uint64_t)most)
        exit(message_fail("%s can be %d at most", option, most));
    return count;
}

static double require_factor(const char *text) {
    char *end;
    double factor = strtod(text, &end);
    if (*end || !(factor >= 1 && factor < 1e9))
        exit(message_fail("--max-slowdown needs a factor of 1 or more, such as 1.5, not '%s'", text));
    return factor;
}

static void check(const struct replay_request *each) {
    BUFFER_EACH (const struct argument_change, change, &each->replay.settings.changes.arguments)
        if (each->output && strchr(change->text, '@'))
            exit(message_fail(
                "-o cannot take --set-arg %s: the new trace would need more calls; leave out the range",
                change->text));
    if (each->replay.settings.snapshots && !each->output)
        exit(message_fail("--snapshots needs -o, to say where they go"));
    if (each->max_slowdown && each->replay.repeat < 2)
        exit(message_fail("--max-slowdown needs --repeat 2 or more, to know the spread of the times"));
}

static bool *switch_of(struct request *request, int key) {
    struct checked_replay_request *replay = &request->each.replay;
    bool *const SWITCHES[] = {[KEY_ISOLATE - KEY_AGAINST] = &replay->isolate,
                              [KEY_ALL - KEY_AGAINST] = &replay->lists_all,
                              [KEY_ALL_BUILDS - KEY_AGAINST] = &replay->settings.builds_all,
                              [KEY_SNAPSHOTS - KEY_AGAINST] = &replay->settings.snapshots,
                              [KEY_FORCE - KEY_AGAINST] = &request->each.force,
                              [KEY_JSON - KEY_AGAINST] = &request->json};
    return key >= KEY_AGAINST && key <= KEY_JSON ? SWITCHES[key - KEY_AGAINST] : NULL;
}

static error_t parse(int key, char *value, struct argp_state *state) {
    struct request *request = state->input;
    struct replay_request *each = &request->each;
    if (switch_of(request, key))
        *switch_of(request, key) = true;
    else if (key == ARGP_KEY_INIT)
        memcpy(state->child_inputs,
               (void *[]){&each->replay.tolerance, &each->anonymous, &each->replay.settings},
               3 * sizeof(void *));
    else if (key == ARGP_KEY_ARG)
        buffer_append(&request->paths, &value, sizeof value);
    else if (key == KEY_AGAINST)
        each->replay.against = value;
    else if (key == KEY_REPEAT)
        each->replay.repeat = require_count("--repeat", value, MOST_REPEATS);
    else if (key == KEY_MAX_SLOWDOWN)
        each->max_slowdown = require_factor(value);
    else if (key == 'j')
        request->jobs = require_count("--jobs", value, MOST_JOBS);
    else if (key == 'o')
        each->output = value;
    else if (key == KEY_JUNIT)
        request->junit = value;
    else if (key == ARGP_KEY_SUCCESS)
        check(each);
    else
        return run_options_take_trace(&each->replay.settings, key, value, state);
    return 0;
}

/* The settings files are read here, so that all processes share what becomes of their waivers. */
static bool list_traces(struct request *request, struct buffer *entries, struct error *error) {
    BUFFER_EACH (char *, path, &request->paths)
        many_traces_list(entries, *path, request->each.output, error);
    EACH_ENTRY (entry, entries) {
        request->each.is_one_of_many |=
            entries->size > sizeof *entry || strcmp(entry->path, *BUFFER_ITEMS(&request->paths, char *)) != 0;
        if (!error_is_set(error))
            tolerance_load_settings(&request->each.replay.tolerance, entry->path, error);
    }
    return !error_is_set(error);
}

static void replay_many(const struct request *request, struct buffer *entries) {
    struct buffer text = {0};
    struct remarks unused = {0};
    many_traces_replay(&request->each, entries, request->jobs, !request->json);
    waivers_list_unused(&unused,
                        request->paths.size < entries->size / sizeof(struct suite_entry) * sizeof(char *));
    (request->json ? suite_json : suite_total)(&text, entries, &unused);
    fputs(buffer_text(&text), stdout);
    remarks_free(&unused);
    buffer_free(&text);
}

static bool write_junit(struct output *output, const struct buffer *entries, struct error *error) {
    struct buffer text = {0};
    FILE *out = output_open(output, error);
    suite_junit(&text, entries);
    if (out) {
        fputs(buffer_text(&text), out);
        output_close(output, out, error);
    }
    buffer_free(&text);
    return output_finish(output, error);
}

int command_replay(int argc, char **argv) {
    static const struct argp_child CHILDREN[] = {
        {&tolerance_argp, 0, NULL, 3}, {&anonymous_argp, 0, NULL, 5}, {&run_argp, 0, NULL, 2}, {0}};
    static const struct argp ARGP = {
        .options = FLAGS,
        .parser = parse,
        .args_doc = "TRACE|FOLDER...",
        .children = CHILDREN,
        .doc =
            "Run traces again on a device, and compare their results and status codes with the recording.\v"
            "Exit status: 0 match, 1 differ, crashed or hung, 2 could not replay, 3 incomplete. Of many "
            "traces, the worst counts.\n"
            "Replaying runs the trace's kernels, which on a CPU device is native code."};
    static struct request request = {.jobs = 1};
    static struct buffer entries;
    struct error error = {0};
    struct output junit = {0};
    argp_parse(&ARGP, argc, argv, 0, NULL, &request);
    request.each.replay.times_reference = request.each.max_slowdown;
    if (!list_traces(&request, &entries, &error))
        return message_fail("%s", error.text);
    if (request.junit && !strcasestr(request.junit, ".xml") && !request.each.force &&
        access(request.junit, F_OK) == 0)
        return message_fail("%s exists, and --junit overwrites only an .xml file; give --force",
                            request.junit);

    struct suite_entry *first = BUFFER_ITEMS(&entries, struct suite_entry);
    if (request.each.is_one_of_many) {
        replay_many(&request, &entries);
    } else {
        one_trace_replay(request.each, first);
        fputs(!first->json.size ? "" : buffer_text(request.json ? &first->json : &first->text), stdout);
    }
    enum exit_status worst = EXIT_MATCH;
    EACH_ENTRY (entry, &entries)
        worst = message_worse(worst, entry->outcome.status);
    if (request.junit && !(output_begin(&junit, request.junit, OUTPUT_FILE, true,
                                        (const char *[]){first->path, NULL}, &error) &&
                           write_junit(&junit, &entries, &error)))
        return message_fail("%s", error.text);
    return worst;
}
