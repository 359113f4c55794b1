/* cltape watch */
#include "core/recording/options.h"
#include "replay/commands.h"
#include "replay/html_option.h"
#include "replay/inspect/watch.h"
#include "replay/run_options.h"

#include <ctype.h>
#include <stdlib.h>

enum { KEY_CALL = 256, KEY_ITEM, KEY_AGAINST, KEY_JSON };

static const struct argp_option FLAGS[] = {
    {"call", KEY_CALL, "N", 0, "the launch", 1},
    {"item", KEY_ITEM, "X,Y,Z", 0,
     "the work-item's global id (default: one whose output differs, or else the first)", 1},
    {"against", KEY_AGAINST, "D", 0, "run it on D too, and show the first line at which the values part", 1},
    {"json", KEY_JSON, NULL, 0, "print as JSON", 1},
    {0}};

struct request {
    struct pass_settings settings;
    uint64_t call, item[3];
    const char *against;
    struct html_option html;
    bool has_item, json;
};

static void parse_item(struct request *request, const char *text) {
    char *end = (char *)text - 1;
    for (int i = 0; i < 3 && (!i || *end == ',') && isdigit((unsigned char)end[1]); i++)
        request->item[i] = strtoull(end + 1, &end, 10);
    if (end < text || *end)
        exit(message_fail("--item needs a global id such as 5 or 5,7, not '%s'", text));
    request->has_item = true;
}

static error_t parse(int key, char *value, struct argp_state *state) {
    struct request *request = state->input;
    if (key == ARGP_KEY_INIT)
        memcpy(state->child_inputs, (void *[]){&request->settings, &request->html}, 2 * sizeof(void *));
    else if (key == KEY_CALL)
        request->call = message_require_number("--call", value, 1);
    else if (key == KEY_ITEM)
        parse_item(request, value);
    else if (key == KEY_AGAINST)
        request->against = value;
    else if (key == KEY_JSON)
        request->json = true;
    else if (key == ARGP_KEY_SUCCESS && !request->call)
        exit(message_fail("watch needs --call N; the `launches` view lists the launches"));
    else
        return run_options_take_trace(&request->settings, key, value, state);
    return 0;
}

static int print(struct request *request, const struct watched *report) {
    struct buffer text = {0}, json = {0};
    struct error error = {0};
    watched_json((struct json){&json, true}, report);
    buffer_puts(&json, "\n");
    watched_text(&text, report);
    fputs(buffer_text(request->json ? &json : &text), stdout);
    html_option_write(&request->html, request->settings.trace, buffer_text(&json), &error);
    buffer_free(&text);
    buffer_free(&json);
    if (error_is_set(&error))
        return message_fail("%s", error.text);
    bool is_settled =
        request->has_item && !report->is_partial && !report->is_cut; /* others may be the ones that differ */
    return report->has_parted                      ? EXIT_DIFFER
           : report->outputs_differ && !is_settled ? EXIT_INCOMPLETE
                                                   : EXIT_MATCH;
}

int command_watch(int argc, char **argv) {
    static const struct argp_child CHILDREN[] = {{&run_argp, 0, NULL, 2}, {&html_argp, 0, NULL, 1}, {0}};
    static const struct argp ARGP = {
        .options = FLAGS,
        .parser = parse,
        .args_doc = "TRACE --call N",
        .children = CHILDREN,
        .doc = "Show each assignment, branch and store of one work-item, beside its line in the source.\v"
               "Exit status: 0 no line differs, 1 the devices part, 2 could not watch, 3 they differ only "
               "when unwatched.\n"
               "Watching runs the trace's kernels, which on a CPU device is native code."};
    static struct request request;
    argp_parse(&ARGP, argc, argv, 0, NULL, &request);

    struct error error = {0};
    struct lone_launch lone = {0};
    struct watch watch = {0};
    struct trace *trace = run_options_open(&request.settings, &error);
    struct pass_settings reference = pass_reference_settings(&request.settings, request.against);
    bool watched = trace && html_option_begin(&request.html, request.settings.trace, &error) &&
                   lone_launch_cut(&lone, trace, request.call,
                                   request.against ? &reference : &request.settings, true, &error) &&
                   watch_run(&watch, &lone, &request.settings, request.against ? &reference : NULL,
                             request.has_item ? request.item : NULL, &error);
    int status = watched ? print(&request, &watch.report) : message_fail("%s", error.text);
    watch_free(&watch);
    lone_launch_free(&lone);
    buffer_free(&reference.devices);
    trace_close(trace);
    return status;
}
