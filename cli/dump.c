#include "cli/commands.h"
#include "cli/reading.h"
#include "core/api/print.h"
#include "core/base/message.h"
#include "schema/lookup.h"
#include "schema/walk.h"

#include <inttypes.h>

static void dump(struct trace *trace, struct call_range range) {
    struct walk walk;
    struct buffer line = {0};
    uint64_t last = lookup_last_call(trace);
    if (range.first > last)
        error_set(&trace->database.error,
                  "--calls starts at %" PRIu64 ", but the last call of %s is %" PRIu64, range.first,
                  trace->database.path, last);
    for (walk_start(&walk, trace, range.first);
         !ferror(stdout) && walk_next(&walk) && walk.call.id <= range.last;) {
        buffer_clear(&line);
        print_call(&line, &walk.call);
        printf("%6" PRIu64 " [%" PRIu32 "] %s\n", walk.call.id, walk.call.thread, buffer_text(&line));
    }
    walk_end(&walk);
    buffer_free(&line);
}

int command_dump(int argc, char **argv) {
    static const struct argp_option OPTIONS[] = {
        {"calls", KEY_CALLS, "A..B", .doc = "Only calls A to B. Either end may be left out; N is one call"},
        {0}};
    static const struct argp ARGP = {OPTIONS, .args_doc = "TRACE",
                                     .doc = "Print one call a line: its id, its thread in brackets, its "
                                            "arguments and what it returned."};
    struct reading reading = reading_parse(ARGP, argc, argv, 1, 1);
    struct call_range range = message_require_range("--calls", reading.calls ? reading.calls : "..");
    struct error error = {0};
    struct trace *trace = trace_open(reading.operands[0], &error);
    if (trace)
        dump(trace, range);
    bool done = trace && trace_ok(trace, &error);
    trace_close(trace);
    return done ? EXIT_MATCH : message_fail("%s", error.text);
}
