#include "cli/commands.h"
#include "cli/reading.h"
#include "core/base/message.h"
#include "schema/conclusions.h"
#include "viewer/reports/wasted_copies.h"

int command_copies(int argc, char **argv) {
    static const struct argp_option OPTIONS[] = {
        {"json", KEY_JSON, .doc = "Print one JSON object, with every finding"}, {0}};
    static const struct argp ARGP = {OPTIONS, .args_doc = "TRACE",
                                     .doc = "List the wasted copies, costliest first, with where the program "
                                            "made them and what to change; then the copies that it avoided."};
    struct reading reading = reading_parse(ARGP, argc, argv, 1, 1);
    struct error error = {0};
    struct trace *trace = conclusions_open(reading.operands[0], &error);
    bool done = trace && wasted_copies_print(trace, stdout, reading.json, &error);
    trace_close(trace);
    return done ? EXIT_MATCH : message_fail("%s", error.text);
}
