#include "analysis/compare/diff.h"
#include "analysis/compare/comparison.h"
#include "analysis/compare/suspects.h"
#include "analysis/compare/tolerance_options.h"
#include "cli/commands.h"
#include "core/base/message.h"
#include "viewer/reports/judgement_text.h"

#include <stdlib.h>

enum { KEY_JSON = 0x100, KEY_LAUNCHES };

struct arguments {
    const char *paths[2];
    struct tolerance tolerance;
    bool json;
    enum diff_pairing pairing;
};

static error_t parse(int key, char *text, struct argp_state *state) {
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &arguments->tolerance;
    else if (key == KEY_JSON)
        arguments->json = true;
    else if (key == KEY_LAUNCHES)
        arguments->pairing = DIFF_BY_LAUNCHES;
    else if (key == ARGP_KEY_ARG && state->arg_num < 2)
        arguments->paths[state->arg_num] = text;
    else if (key == ARGP_KEY_ARG || (key == ARGP_KEY_END && state->arg_num < 2))
        exit(message_fail("diff needs two traces: cltape diff A B"));
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int command_diff(int argc, char **argv) {
    static const struct argp_option OPTIONS[] = {
        {"json", KEY_JSON, NULL, 0, "Print the report as JSON", 0},
        {"launches", KEY_LAUNCHES, NULL, 0,
         "Pair the launches whatever transfers lie between, and find the first whose input differs", 0},
        {0}};
    static const struct argp_child CHILDREN[] = {{&tolerance_argp, 0, "Tolerances:", 0}, {0}};
    static const struct argp ARGP = {
        .options = OPTIONS,
        .parser = parse,
        .args_doc = "A B",
        .doc = "Compare the results, status codes and kernel times of trace B with those of the reference A. "
               "They "
               "may be recordings of one program or replays of one trace. No device is needed.\v"
               "Exit status: 0 match, 1 differ, 2 trouble, 3 incomplete.",
        .children = CHILDREN};
    struct arguments arguments = {0};
    argp_parse(&ARGP, argc, argv, 0, NULL, &arguments);

    struct error error = {0};
    struct judgement *judgement = judgement_new();
    struct trace *a = trace_open(arguments.paths[0], &error),
                 *b = a ? trace_open(arguments.paths[1], &error) : NULL;
    int status;
    if (b && tolerance_load_settings(&arguments.tolerance, arguments.paths[0], &error) &&
        diff_compare(judgement, a, b, arguments.pairing, &arguments.tolerance, &error)) {
        suspects_name(judgement, a);
        comparison_locate_kernels(judgement, a);
        parsing_report_losses(&a->parsing);
        judgement_settle_waivers(judgement);
        waivers_list_unused(&judgement->unused_waivers, false);
        judgement_print(judgement, stdout, arguments.json);
        status = judgement_exit_status(judgement);
    } else {
        status = message_fail("%s", error.text);
    }
    trace_close(a);
    trace_close(b);
    judgement_free(judgement);
    tolerance_free(&arguments.tolerance);
    return status;
}
