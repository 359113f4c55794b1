#include "replay/inspect/lone_launch.h"

#include "analysis/plan/argument_changes.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static void describe(struct lone_launch *lone) {
    struct walk walk;
    for (walk_start(&walk, lone->trace, 0); !lone->call && walk_next(&walk);) {
        const struct call *call = &walk.call;
        const struct kernel *kernel = objects_launched(&walk.objects, call);
        if (!kernel)
            continue;
        lone->call = call->id;
        lone->build = kernel->build;
        lone->kernel = message_copy(kernel->name);
        lone->dimensions = value_items(call_input(call, ROLE_GLOBAL_SIZE));
        for (size_t i = 0; i < 3; i++) {
            lone->global[i] = i < lone->dimensions ? value_item(call_input(call, ROLE_GLOBAL_SIZE), i) : 1;
            lone->local[i] = i < lone->dimensions ? value_item(call_input(call, ROLE_LOCAL_SIZE), i) : 1;
            lone->offset[i] = value_item(call_input(call, ROLE_GLOBAL_OFFSET), i);
        }
    }
    walk_end(&walk);
}

bool lone_launch_cut(struct lone_launch *lone, struct trace *trace, uint64_t call,
                     const struct pass_settings *settings, bool is_checked, struct error *error) {
    *lone = (struct lone_launch){
        .extraction = {*settings, settings->devices, .is_scratch = true, .has_no_outputs = !is_checked},
        .recorded_call = call};
    lone->extraction.settings.changes = (struct changes){0};
    lone->extraction.settings.other_changes = NULL;
    if (!selection_check_launch(trace, call, error) ||
        !(lone->path = extraction_run(&lone->extraction, trace, (struct call_range){call, call}, error)) ||
        !(lone->trace = trace_open(lone->path, error)))
        return false;
    describe(lone);
    return trace_ok(lone->trace, error);
}

struct pass_settings lone_launch_settings(const struct lone_launch *lone,
                                          const struct pass_settings *settings) {
    struct pass_settings own = *settings;
    own.trace = lone->path;
    own.quiet = true;
    own.changes = changes_copy(&settings->changes);
    BUFFER_EACH (struct argument_change, change, &own.changes.arguments) {
        bool applies =
            lone->recorded_call >= change->launches.first && lone->recorded_call <= change->launches.last;
        change->launches = (struct call_range){0, applies ? UINT64_MAX : 0};
    }
    return own;
}

bool lone_launch_run(const struct lone_launch *lone, struct pass_settings settings, struct pass *pass,
                     struct error *error) {
    settings.snapshots = true;
    if (!pass_run(&settings, lone->trace, pass, error))
        return false;
    if (pass->report->ending == PASS_REFUSED)
        return error_set(error, "%s", pass->report->message);
    return (pass->report->ending == PASS_DONE && !pass->report->last_call) ||
           error_set(error, "launch %" PRIu64 " of %s does not end well on %s: %s", lone->recorded_call,
                     lone->kernel, pass->report->device, pass_stop_reason(pass->report));
}

void lone_launch_free(struct lone_launch *lone) {
    trace_close(lone->trace);
    extraction_free(&lone->extraction);
    if (lone->path)
        unlink(lone->path);
    free(lone->path);
    free(lone->kernel);
    *lone = (struct lone_launch){0};
}
