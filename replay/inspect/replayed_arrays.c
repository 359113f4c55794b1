#include "replay/inspect/replayed_arrays.h"

#include "analysis/plan/argument_changes.h"
#include "replay/extract/selection.h"
#include "replay/run/pass.h"

#include <inttypes.h>
#include <stdlib.h>

static void run_probe(struct replayed_arrays *out, struct pass_settings settings, struct probe *probe,
                      enum recall_time time, struct error *error) {
    struct trace *trace = out->arrays.recall.trace;
    uint64_t call = out->arrays.recall.first;
    struct selection selection;
    struct pass pass;

    /* A command that a user event holds runs long after its call. */
    if (selection_make(&selection, trace, (struct call_range){call, call}, &(struct error){0}))
        probe->cut = time == RECALL_BEFORE ? selection.start : selection.end;
    else
        probe->cut.before = call + (time == RECALL_AFTER);
    settings.probe = probe;
    settings.quiet = true;
    if (pass_run(&settings, trace, &pass, error) && pass.report->ending == PASS_REFUSED)
        error_set(error, "%s", pass.report->message);
    BUFFER_EACH (const struct memory, root, &probe->memories) {
        struct buffer *bytes = table_get(&out->arrays.replayed[time], root->id);
        if (error_is_set(error) || pass_load_probed(&pass, DATA_SHARED, root->id, bytes))
            continue;
        if (pass.report->ending == PASS_DONE && !pass.report->last_call)
            error_set(error, "%s does not exist %s call %" PRIu64, memory_name(root->kind, root->id).text,
                      time == RECALL_AFTER ? "after" : "before", call);
        else
            error_set(error,
                      "the recording lacks the contents of %s, and a replay on %s stops at call %" PRIu64
                      ": %s",
                      memory_name(root->kind, root->id).text, pass.report->device,
                      (uint64_t)pass.report->call, pass_stop_reason(pass.report));
    }
    if (!out->device && pass.report)
        out->device = message_copy(pass.report->device);
    pass_free(&pass);
    selection_free(&selection);
}

static void change_values(struct arrays *arrays, const struct buffer *changes) {
    struct walk walk;
    for (walk_start(&walk, arrays->recall.trace, 0); walk.call.id < arrays->recall.first && walk_next(&walk);)
        continue;
    const struct kernel *kernel = objects_launched(&walk.objects, &walk.call);
    EACH_ARRAY (array, arrays)
        if (kernel && array->value.size)
            argument_changes_apply(changes, kernel, array->argument, walk.call.id, &array->value);
    walk_end(&walk);
}

bool replayed_arrays_load(struct replayed_arrays *out, struct trace *trace,
                          const struct array_request *request, const struct pass_settings *settings,
                          bool always,
                          bool (*is_wanted)(const struct array_request *, const struct array *,
                                            enum recall_time),
                          struct error *error) {
    struct arrays *arrays = &out->arrays;
    *out = (struct replayed_arrays){0};
    if (!arrays_list(arrays, trace, request, error))
        return false;
    if (settings->changes.arguments.size)
        change_values(arrays, &settings->changes.arguments);
    arrays_recall(arrays);
    arrays->prefers_replayed = always || changes_exist(&settings->changes);
    for (enum recall_time time = RECALL_BEFORE; time <= RECALL_AFTER && trace_ok(trace, error); time++) {
        struct probe probe = {0};
        EACH_ARRAY (array, arrays) {
            if (!array->memory.id || table_get(&arrays->replayed[time], array->root.id) ||
                !is_wanted(request, array, time) ||
                !(arrays->prefers_replayed || arrays_lack(arrays, array, time)))
                continue;
            buffer_append(&probe.memories, &array->root, sizeof array->root);
            if (!table_add(&arrays->replayed[time], array->root.id, sizeof(struct buffer)))
                message_out_of_memory();
        }
        if (probe.memories.size && !error_is_set(error))
            run_probe(out, *settings, &probe, time, error);
        buffer_free(&probe.memories);
    }
    return !error_is_set(error);
}

void replayed_arrays_free(struct replayed_arrays *replayed) {
    arrays_free(&replayed->arrays);
    free(replayed->device);
}
