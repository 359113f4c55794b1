#include "core/recording/anonymous_option.h"

#include <stdbool.h>

enum { KEY_ANONYMOUS = 0x7500, KEY_NO_ANONYMOUS };

static const struct argp_option OPTIONS[] = {{"anonymous", KEY_ANONYMOUS, NULL, 0,
                                              "Leave the program's arguments, the host name, the environment "
                                              "and all folders out of the output (the default)",
                                              0},
                                             {"no-anonymous", KEY_NO_ANONYMOUS, NULL, 0, "Keep them", 0},
                                             {0}};

static error_t parse(int key, char *text, struct argp_state *state) {
    (void)text;
    if (key != ARGP_KEY_INIT && key != KEY_ANONYMOUS && key != KEY_NO_ANONYMOUS)
        return ARGP_ERR_UNKNOWN;
    *(bool *)state->input = key != KEY_NO_ANONYMOUS;
    return 0;
}

const struct argp anonymous_argp = {.options = OPTIONS, .parser = parse};
