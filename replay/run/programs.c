#include "replay/run/programs.h"

#include "core/device/describe.h"
#include "core/source/includes.h"
#include "replay/run/invoke.h"
#include "replay/run/status_check.h"
#include "replay/run/targets.h"
#include "schema/lookup.h"
#include "schema/sources.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static void edit(struct player *player, struct source_file *file) {
    struct error error = {0};
    if (changes_edit_file(&player->settings->changes, file, &error)) {
        player->report->varied = true;
        player_adapted(player, "%s is taken from --sources", file->name);
    }
    if (error_is_set(&error))
        player_refuse(player, "%s", error.text);
}

/* Included files go into the working folder. A driver may cache a build by its main source alone, so that
 * gets their hash as a comment. */
static void write_includes(struct player *player, struct sources *sources) {
    uint64_t hash = 0;
    for (size_t i = 1; i < sources->count; i++) {
        const struct buffer *text = &sources->files[i].text;
        FILE *out = fopen(sources->files[i].name, "we");
        if (!out || (fwrite(buffer_text(text), 1, text->size, out) != text->size) + fclose(out))
            player_refuse(player, "cannot write %s/%s: %s", player->settings->folder, sources->files[i].name,
                          strerror(errno));
        hash = hash * 31 + hash_bytes(buffer_text(text), text->size).low;
    }
    if (sources->count > 1)
        buffer_printf(&sources->files[0].text, "\n\n// %016" PRIx64 "\n", hash);
}

static void add_prelude(struct player *player, struct sources *sources) {
    const char *prelude = player->settings->changes.prelude;
    struct buffer text = {0};
    if (!prelude || !sources->count)
        return;
    const char *source = buffer_text(&sources->files[0].text);
    buffer_printf(&text, "%s#line 1\n%s", prelude, source + (strncmp(source, "\xEF\xBB\xBF", 3) ? 0 : 3));
    buffer_free(&sources->files[0].text);
    sources->files[0].text = text;
    player->report->varied = true;
}

/* Returns whether the trace has a source for it. */
static bool load(struct player *player, uint64_t build, uint64_t program, struct sources *sources) {
    if (!sources_load(&player->trace->database, build, program, sources))
        player_refuse(player, "%s", player->trace->database.error.text);
    for (size_t i = 0; i < sources->count; i++)
        edit(player, &sources->files[i]);
    add_prelude(player, sources);
    write_includes(player, sources);
    return sources->count;
}

static struct hash hash_of(const struct sources *sources) {
    return hash_bytes(buffer_text(&sources->files[0].text), sources->files[0].text.size);
}

static cl_program create(const struct live *context, const struct sources *sources, cl_int *status) {
    const char *text = buffer_text(&sources->files[0].text);
    return clCreateProgramWithSource(context ? context->handle : NULL, 1, &text, &sources->files[0].text.size,
                                     status);
}

static struct live *create_and_adopt(struct player *player, struct driver_call *current,
                                     const struct sources *sources) {
    struct live *context = player_find(player, OBJECT_CONTEXT, call_number(&current->call, ROLE_CONTEXT));
    cl_program handle = create(context, sources, &current->status);
    if (!status_check(player, current))
        return NULL;
    struct live *program = player_add(player, OBJECT_PROGRAM, call_result(&current->call), handle);
    program->context = context;
    program->as_program.text = hash_of(sources);
    return program;
}

void programs_from_source(struct player *player, struct driver_call *current) {
    struct sources sources;
    /* Its first build, if it has one, has its id. */
    if (load(player, call_result(&current->call), call_result(&current->call), &sources))
        create_and_adopt(player, current, &sources);
    else
        player_refuse(player, "the trace lacks the source of program %" PRIu64, call_result(&current->call));
    sources_free(&sources);
}

static void make_options(struct player *player, const char *recorded, const struct sources *sources,
                         struct buffer *out) {
    const struct changes *changes = &player->settings->changes;
    struct buffer dropped = {0};
    struct error lack = {0};
    if (!changes_options(changes, sources, recorded, out, &dropped, &lack)) {
        player_incomplete(player, "call %" PRIu64 ": %s; --drop-build-option goes on without it",
                          player->plan.walk.call.id, lack.text);
        player_stop(player, player->plan.walk.call.id - 1);
    }
    if (dropped.size)
        player_adapted(player, "the build option %s is dropped", dropped.data);
    player->report->varied |= dropped.size || (sources->count && changes->build_options.size);
    buffer_free(&dropped);
}

static void refuse_build(struct player *player, uint64_t id, const struct live *context, cl_program handle,
                         cl_int status) {
    struct buffer log = {0};
    const char *name = api_constant_name(status), *hint = "";
    if (handle)
        describe_build_log(player->cl, handle, &log);
    if (status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS ||
        status == CL_INVALID_LINKER_OPTIONS)
        hint = "; --drop-build-option leaves out an option that it does not know";
    else if (context &&
             !describe_device_number(player->cl, context->device->handle, CL_DEVICE_DOUBLE_FP_CONFIG) &&
             (strstr(buffer_text(&log), "fp64") || strstr(buffer_text(&log), "double")))
        hint = "; the device lacks fp64";
    player->report->failed_build = player->plan.walk.call.id;
    while (log.size && log.data[log.size - 1] == '\n')
        log.data[--log.size] = 0;
    player_refuse(player, "cannot build program %" PRIu64 " on %s (call %" PRIu64 "): %s%s%s%s", id,
                  player->report->device, player->plan.walk.call.id, name ? name : "an unknown error", hint,
                  log.size ? "\n" : "", buffer_text(&log));
    buffer_free(&log);
}

/* Does the build that made the binaries, in place of loading them. */
static void rebuild_origin(struct player *player, struct driver_call *current,
                           const struct sources *sources) {
    struct live *program = create_and_adopt(player, current, sources);
    struct buffer options = {0};
    if (!program)
        return;
    bool compiled = lookup_program(player->trace, call_result(&current->call)).origin_was_compiled;
    make_options(player, sources->options, sources, &options);
    player->report->building = true;
    cl_int status = player->stopped ? CL_SUCCESS
                    : compiled
                        ? clCompileProgram(program->handle, 0, NULL, options.data, 0, NULL, NULL, NULL, NULL)
                        : clBuildProgram(program->handle, 0, NULL, options.data, NULL, NULL);
    player->report->building = false;
    if (status != CL_SUCCESS)
        refuse_build(player, call_result(&current->call), program->context, program->handle, status);
    program->as_program.prebuilt = !compiled;
    player_adapted(player, "programs that were loaded as binaries are built from the sources that made them");
    buffer_free(&options);
}

static void load_binaries(struct player *player, struct driver_call *current) {
    uint64_t *count = driver_call_length(current, ROLE_DEVICES);
    targets_narrow_devices(current,
                           player_find(player, OBJECT_CONTEXT, call_number(&current->call, ROLE_CONTEXT)));
    struct buffer *binaries = driver_call_alloc(player, current, *count * sizeof *binaries);
    size_t *sizes = driver_call_alloc(player, current, *count * sizeof *sizes);
    char **pointers = driver_call_alloc(player, current, *count * sizeof *pointers);
    for (size_t i = 0; i < *count; i++) {
        const struct payload *payload = call_payloads_find(&player->plan.payloads, DATA_INPUT, i);
        if (!payload || !trace_load(player->trace, payload, &binaries[i]))
            player_refuse(player, "the trace lacks the binary of program %" PRIu64,
                          call_result(&current->call));
        sizes[i] = binaries[i].size;
        pointers[i] = binaries[i].data;
    }
    *driver_call_word(current, ROLE_LENGTHS) = (uintptr_t)sizes;
    *driver_call_word(current, ROLE_SOURCES) = (uintptr_t)pointers;
    *driver_call_word(current, ROLE_RETURNED) = 0;
    if (!player->stopped)
        invoke_call(player, current);
    for (size_t i = 0; i < *count; i++)
        buffer_free(&binaries[i]);
}

void programs_from_binary(struct player *player, struct driver_call *current) {
    struct database *database = &player->trace->database;
    uint64_t id = call_result(&current->call),
             first = value_item(call_input(&current->call, ROLE_DEVICES), 0);
    const struct live *device = player_find(player, OBJECT_DEVICE, first);
    char *platform = database_text(
        database, DATABASE_SQL(database, "SELECT platform FROM devices WHERE id = ?", value_number(first)));
    struct sources sources;
    if (load(player, 0, id, &sources) &&
        (!player->report->same_device || changes_affect_builds(&player->settings->changes) ||
         !player->plan.payloads.all.size)) {
        rebuild_origin(player, current, &sources);
    } else {
        /* Another vendor's driver may crash on it. */
        if (device && platform && !strcmp(platform, device->as_device.root->platform_name))
            load_binaries(player, current);
        if (!player_find(player, OBJECT_PROGRAM, id))
            player_refuse(player,
                          "cannot build program %" PRIu64
                          " on %s: the trace holds only a binary for it, from %s.\n"
                          "        Record again with --force-source.",
                          id, player->report->device, platform ? platform : "another device");
        else if (changes_affect_builds(&player->settings->changes))
            player_incomplete(player, "the changes do not reach programs that were loaded as binaries; "
                                      "record again with --force-source");
    }
    sources_free(&sources);
    free(platform);
}

void programs_from_il(struct player *player, struct driver_call *current) {
    const struct payload *payload = call_payloads_find(&player->plan.payloads, DATA_INPUT, 0);
    const struct live *context =
        player_find(player, OBJECT_CONTEXT, call_number(&current->call, ROLE_CONTEXT));
    struct buffer il = {0}, versions = {0};
    if (!current->target && driver_call_is_available(player, &api_functions[API_clCreateProgramWithIL]))
        driver_call_become(player, current, API_clCreateProgramWithIL);
    if (!context ||
        !*describe_device_text(player->cl, context->device->handle, CL_DEVICE_IL_VERSION, &versions))
        player_refuse(player, "cannot replay call %" PRIu64 ": %s lacks SPIR-V", current->call.id,
                      player->report->device);
    else if (!payload || !trace_load(player->trace, payload, &il))
        player_refuse(player, "the trace lacks the SPIR-V of program %" PRIu64, call_result(&current->call));
    if (changes_affect_builds(&player->settings->changes))
        player_incomplete(player, "the changes do not reach programs that were loaded as SPIR-V");
    *driver_call_word(current, ROLE_SOURCES) = (uintptr_t)il.data;
    *driver_call_word(current, ROLE_SIZE) = il.size;
    if (!player->stopped)
        invoke_call(player, current);
    status_check(player, current);
    buffer_free(&il);
    buffer_free(&versions);
}

/* A later build may include other files than the first did, and then needs a program with other text. */
static void renew(struct driver_call *current, struct live *program, const struct sources *sources) {
    cl_program fresh = create(program->context, sources, NULL);
    if (!fresh)
        return;
    for (int64_t i = 0; i < program->references; i++) {
        clRetainProgram(fresh);
        clReleaseProgram(program->handle);
    }
    clReleaseProgram(fresh);
    *driver_call_word(current, ROLE_PROGRAM) = (uintptr_t)(program->handle = fresh);
    program->as_program.text = hash_of(sources);
}

void programs_build(struct player *player, struct driver_call *current) {
    const struct call *call = &current->call;
    uint64_t id = call_number(call, ROLE_PROGRAM);
    uint64_t build = lookup_build(player->trace, call->id);
    struct live *program = player_find(player, OBJECT_PROGRAM, id);
    const struct live *context =
        program ? program->context : player_find(player, OBJECT_CONTEXT, call_number(call, ROLE_CONTEXT));
    if (program && program->as_program.prebuilt)
        return;
    struct sources sources = {0};
    struct buffer options = {0};
    if (program && lookup_program(player->trace, id).has_source && load(player, build, id, &sources) &&
        !hash_equal(hash_of(&sources), program->as_program.text))
        renew(current, program, &sources);
    make_options(player, (const char *)*driver_call_word(current, ROLE_OPTIONS), &sources, &options);
    *driver_call_word(current, ROLE_OPTIONS) =
        options.size || call_has(call, ROLE_OPTIONS) ? (uintptr_t)buffer_text(&options) : 0;
    *driver_call_word(current, ROLE_CALLBACK) = *driver_call_word(current, ROLE_USER_DATA) = 0;
    targets_narrow_devices(current, context);
    player->report->building = true;
    if (!player->stopped)
        invoke_call(player, current);
    player->report->building = false;
    /* With a callback, the recorded status says only that the build began. */
    bool was_used = !call_has(call, ROLE_CALLBACK) || lookup_build_has_kernels(player->trace, build);
    if (current->status != CL_SUCCESS && call_succeeded(call) && was_used)
        refuse_build(player, program ? id : build, context,
                     program ? program->handle : (cl_program)current->result, current->status);
    else if (current->status == CL_SUCCESS && call->returned && call->status && sources.count > 1 &&
             player->report->same_device && !player->report->varied)
        player_incomplete(player,
                          "the build of call %" PRIu64
                          " failed in the recording and succeeds here, where its included files come from "
                          "the trace: the driver may not have found one",
                          call->id);
    else if (was_used)
        status_check(player, current);
    sources_free(&sources);
    buffer_free(&options);
}
