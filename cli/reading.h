/* The arguments that the commands which only read traces have in common. */
#pragma once

#include <argp.h>
#include <stdbool.h>

enum reading_key { KEY_JSON = 256, KEY_CSV, KEY_SARIF, KEY_CALLS, KEY_SETTINGS, KEY_RECOVER };

struct reading {
    char **operands;
    size_t count;
    bool json, csv, sarif, recover;
    const char *calls, *settings;
};

/* Parses with the options and texts of `argp`, whose parser is supplied here. Exits with a message unless
 * there are from `fewest` to `most` operands. */
struct reading reading_parse(struct argp argp, int argc, char **argv, size_t fewest, size_t most);
