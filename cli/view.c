/* cltape view: writes the page for one trace, two that are to be compared, or the ranks of a job. */
#include "analysis/compare/tolerance_options.h"
#include "cli/commands.h"
#include "core/base/message.h"
#include "core/base/output.h"
#include "core/recording/anonymous_option.h"
#include "viewer/page/page.h"

struct view_request {
    const char *output;
    bool force, anonymous;
    struct tolerance tolerance;
};

enum { OPTION_FORCE = 256 };

static error_t parse(int key, char *text, struct argp_state *state) {
    struct view_request *request = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &request->tolerance;
        state->child_inputs[1] = &request->anonymous;
    } else if (key == 'o') {
        request->output = text;
    } else if (key == OPTION_FORCE) {
        request->force = true;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp ARGP = {
    .options = (const struct argp_option[]){{"output", 'o', "FILE.html", 0, "The page to write", 0},
                                            {"force", OPTION_FORCE, NULL, 0, "Overwrite an existing file", 0},
                                            {0}},
    .parser = parse,
    .args_doc = "TRACE...",
    .doc =
        "Write one HTML file that shows traces in a browser, with no network. Two traces are compared, as by "
        "'cltape diff', unless they are different ranks of a job.",
    .children = (const struct argp_child[]){
        {&tolerance_argp, 0, "Tolerances, for two traces:", 0}, {&anonymous_argp, 0, NULL, 0}, {0}}};

int command_view(int argc, char **argv) {
    struct view_request request = {0};
    int first = argc;
    argp_parse(&ARGP, argc, argv, 0, &first, &request);

    struct error error = {0};
    struct output output;
    if (first == argc || !request.output) {
        error_set(&error, "view needs %s: cltape view TRACE... -o FILE.html",
                  first == argc ? "a trace" : "-o");
    } else if (output_begin(&output, request.output, OUTPUT_FILE, request.force,
                            (const char *const *)argv + first, &error)) {
        FILE *out = output_open(&output, &error);
        if (out) {
            page_write(argv + first, argc - first, &request.tolerance, request.anonymous, out, &error);
            output_close(&output, out, &error);
        }
        output_finish(&output, &error);
    }
    tolerance_free(&request.tolerance);
    return error_is_set(&error) ? message_fail("%s", error.text) : EXIT_MATCH;
}
