#include "viewer/reports/summary.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "core/base/message.h"

int command_summary(int argc, char **argv) {
    static const struct argp_option OPTIONS[] = {{"json", KEY_JSON, .doc = "Print one JSON object"}, {0}};
    static const struct argp ARGP = {
        OPTIONS, .args_doc = "TRACE...",
        .doc =
            "Say how a run ended, what failed or leaked, and where its time and bytes went. Several traces "
            "are also compared, as the ranks of one job."};
    struct reading reading = reading_parse(ARGP, argc, argv, 1, SIZE_MAX);
    struct error error = {0};
    return summary_print(reading.operands, reading.count, stdout, reading.json, &error)
               ? EXIT_MATCH
               : message_fail("%s", error.text);
}
