#include "cli/reading.h"

#include "core/base/message.h"

#include <stdlib.h>

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct reading *reading = state->input;
    reading->json |= key == KEY_JSON;
    reading->csv |= key == KEY_CSV;
    reading->sarif |= key == KEY_SARIF;
    reading->recover |= key == KEY_RECOVER;
    if (key == KEY_SETTINGS)
        reading->settings = argument;
    if (key == KEY_CALLS)
        reading->calls = argument;
    return key >= KEY_JSON && key <= KEY_RECOVER ? 0 : ARGP_ERR_UNKNOWN;
}

struct reading reading_parse(struct argp argp, int argc, char **argv, size_t fewest, size_t most) {
    struct reading reading = {0};
    int first = argc;
    argp.parser = parse_option;
    argp_parse(&argp, argc, argv, 0, &first, &reading);
    reading.operands = argv + first;
    reading.count = argc - first;
    if (reading.count < fewest || reading.count > most)
        exit(message_fail("too %s arguments; usage: %s [OPTION...] %s", reading.count > most ? "many" : "few",
                          argv[0], argp.args_doc));
    return reading;
}
