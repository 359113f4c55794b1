#include "replay/rewrite.h"

#include "analysis/plan/argument_changes.h"
#include "core/base/scratch.h"
#include "schema/anonymous.h"
#include "schema/lookup.h"
#include "schema/revise.h"

#include <time.h>

static void copy_notes(const struct pass_report *report, struct store *store) {
    for (const struct pass_note *f = report->notes; f < report->notes + report->note_count; f++) {
        if (f->kind == PASS_NOTE_FAILURE && (f->cause == CAUSE_STATUS || f->cause == CAUSE_PROBE))
            revise_status(store, f->call, f->status);
        else if (f->kind != PASS_NOTE_ADAPTATION)
            store_note(store, NOTE_GAP, (struct value[NOTE_MAX_VALUES]){VALUE_OF_NULL, value_text(f->text)});
    }
    bool failed = report->ending != PASS_DONE;
    store_set(store, "failure", value_text(!failed ? NULL : report->ending == PASS_HUNG ? "hang" : "crash"));
    store_set(store, "failed_call", value_id(failed ? report->call : 0));
    store_set(store, "failed_launch", value_id(failed && report->suspects ? report->launch : 0));
    if (report->last_call || failed)
        store_set(store, "cut_short", value_text("the replay that wrote this trace stopped early"));
}

static void change_options(struct trace *trace, const struct changes *changes, const struct walk *walk,
                           struct store *store) {
    struct sources sources = {0};
    struct buffer options = {0}, dropped = {0};
    uint64_t program = call_number(&walk->call, ROLE_PROGRAM);
    uint64_t build = lookup_program(trace, program).has_source ? lookup_build(trace, walk->call.id) : 0;
    char *recorded = value_strdup(call_input(&walk->call, ROLE_OPTIONS));
    if (build)
        sources_load(&trace->database, build, program, &sources);
    if (changes_options(changes, &sources, recorded, &options, &dropped, &(struct error){0}))
        revise_build_options(store, walk, buffer_text(&options));
    free(recorded);
    sources_free(&sources);
    buffer_free(&options);
    buffer_free(&dropped);
}

/* No change has a range here, so all launches get the same value. */
static void change_argument(const struct changes *changes, const struct walk *walk, struct store *store) {
    const struct kernel *kernel = objects_kernel(&walk->objects, call_number(&walk->call, ROLE_KERNEL));
    const struct value *value = call_input(&walk->call, ROLE_VALUE);
    uint64_t index = call_number(&walk->call, ROLE_INDEX);
    struct buffer bytes = {0};
    buffer_append(&bytes, value->bytes, value_size(value));
    if (kernel && index < kernel->count && bytes.size &&
        argument_changes_apply(&changes->arguments, kernel, index, 1, &bytes))
        revise_argument(store, walk, ROLE_VALUE, value_of_buffer(&bytes));
    buffer_free(&bytes);
}

static void change_calls(struct trace *trace, const struct changes *changes, struct store *store) {
    struct walk walk;
    for (walk_start(&walk, trace, 0); walk_next(&walk);) {
        struct call call = walk.call;
        uint64_t sizes[3];
        if (call.function->operation == OP_BUILD &&
            (changes->build_options.size || changes->dropped_options.size))
            change_options(trace, changes, &walk, store);
        else if (call.function->id == API_clSetKernelArg)
            change_argument(changes, &walk, store);
        else if (changes_apply_local_size(changes, &walk.objects, &call, sizes))
            revise_argument(store, &walk, ROLE_LOCAL_SIZE, *call_input(&call, ROLE_LOCAL_SIZE));
    }
    walk_end(&walk);
}

struct editing {
    const struct changes *changes;
    struct store *store;
};

static bool change_sources(void *context, const struct sources *sources) {
    const struct editing *editing = context;
    bool edited = false;
    for (size_t i = 0; i < sources->count; i++)
        edited |= changes_edit_file(editing->changes, &sources->files[i], &editing->store->database.error);
    if (edited)
        sources_store(editing->store, sources->build, sources->program, sources);
    return true;
}

/* The new trace holds the kernels that made its results. Binaries that the pass built anew from their sources
 * go. */
static void copy_changes(struct trace *trace, const struct changes *changes, const struct pass_report *report,
                         struct store *store) {
    if (report->varied) {
        change_calls(trace, changes, store);
        sources_each(&trace->database, change_sources, &(struct editing){changes, store});
    }
    if (changes_affect_builds(changes) || changes->arguments.size)
        store_set(store, "analysis_version", VALUE_OF_NULL);
    parsing_store_all(&store->database, changes_affect_builds(changes));
    if (!report->same_device || changes_affect_builds(changes))
        revise_drop_rebuilt_binaries(store);
}

static bool write_copy(struct trace *trace, const struct pass_settings *settings, const struct pass *pass,
                       bool anonymous, const char *path, struct error *error) {
    struct store *store = trace_copy(trace, path) ? store_open(path, error) : NULL;
    if (!trace_ok(trace, error) || !store)
        return false;
    struct buffer derived = {0};
    store_renew_format(store, trace->format);
    revise_run(store, pass->results);
    copy_changes(trace, &settings->changes, pass->report, store);
    copy_notes(pass->report, store);
    store_drop_unused_chunks(store, &(struct table){0});
    buffer_printf(&derived, "replay on %s%s", pass->report->device,
                  pass->report->varied ? ", with changed kernels" : "");
    store_set(store, "derived", value_text(buffer_text(&derived)));
    store_set(store, "fill", value_number(FILL_FIRST));
    store_set(store, "run", VALUE_OF_NULL);
    if (anonymous)
        anonymous_store(store);
    buffer_free(&derived);
    trace_ok(trace, error);
    trace_ok(pass->results, error);
    return store_close(store, error) && !error_is_set(error);
}

bool rewrite_trace(struct trace *trace, const struct pass_settings *settings, const struct pass *pass,
                   bool anonymous, const char *path, struct error *error) {
    struct buffer copy = {0};
    buffer_printf(&copy, "%s/rewritten", scratch_folder(error));
    bool written = write_copy(trace, settings, pass, anonymous, buffer_text(&copy), error) &&
                   store_pack(copy.data, path, 0, error);
    buffer_free(&copy);
    return written;
}
