#include "cli/commands.h"
#include "cli/reading.h"
#include "core/api/print.h"
#include "core/base/message.h"
#include "schema/lookup.h"
#include "schema/walk.h"

#include <inttypes.h>

/* Appends the value of a kernel's argument by its type, if the call sets one. */
static void print_argument(struct buffer *out, struct walk *walk) {
    const struct call *call = &walk->call;
    const struct value *value = call_input(call, ROLE_VALUE);
    const struct kernel *kernel = call->function->id == API_clSetKernelArg && value_size(value)
                                      ? walk_kernel(walk, call_number(call, ROLE_KERNEL))
                                      : NULL;
    if (kernel && call_number(call, ROLE_INDEX) < kernel->count)
        argument_print_bytes(out, &kernel->arguments[call_number(call, ROLE_INDEX)], value->bytes,
                             value->count);
}

static void dump(struct trace *trace, struct call_range range) {
    struct walk walk;
    struct buffer line = {0}, value = {0};
    uint64_t last = lookup_last_call(trace);
    if (range.first > last)
        error_set(&trace->database.error,
                  "--calls starts at %" PRIu64 ", but the last call of %s is %" PRIu64, range.first,
                  trace->database.path, last);
    for (walk_start(&walk, trace, range.first);
         !ferror(stdout) && walk_next(&walk) && walk.call.id <= range.last;) {
        buffer_clear(&line);
        buffer_clear(&value);
        print_argument(&value, &walk);
        print_call_with_value(&line, &walk.call, value.size ? value.data : NULL);
        printf("%6" PRIu64 " [%" PRIu32 "] %s\n", walk.call.id, walk.call.thread, buffer_text(&line));
    }
    walk_end(&walk);
    buffer_free(&line);
    buffer_free(&value);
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
