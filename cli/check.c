#include "cli/commands.h"
#include "cli/reading.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "schema/verify.h"

#include <inttypes.h>

static bool check(struct trace *trace, struct error *error) {
    struct verified verified = verify_trace(trace);
    bool has_log = verify_has_log(trace);
    if (!trace_ok(trace, error))
        return false;
    printf("ok: %" PRIu64 " calls, %" PRIu64 " payloads, %s\n", verified.calls, verified.payloads,
           text_size(verified.bytes).text);
    if (has_log)
        message_note("part of the trace may lie in %s-wal: once the recording is over, 'cltape check "
                     "--recover' makes one file of them",
                     trace->database.path);
    return true;
}

int command_check(int argc, char **argv) {
    static const struct argp_option OPTIONS[] = {
        {"recover", KEY_RECOVER, .doc = "First fold in the -wal file that a killed writer left behind"}, {0}};
    static const struct argp ARGP = {OPTIONS, .args_doc = "TRACE",
                                     .doc = "Verify a trace: its structure, its schema, every call and every "
                                            "stored byte. Exits with status 2 if it is damaged."};
    struct reading reading = reading_parse(ARGP, argc, argv, 1, 1);
    struct error error = {0};
    struct trace *trace = NULL;
    if (!reading.recover || verify_recover(reading.operands[0], &error))
        trace = trace_open(reading.operands[0], &error);
    bool sound = trace && check(trace, &error);
    trace_close(trace);
    return sound ? EXIT_MATCH : message_fail("%s", error.text);
}
