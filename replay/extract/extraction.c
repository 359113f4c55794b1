#include "replay/extract/extraction.h"

#include "analysis/payload_reader.h"
#include "core/base/message.h"
#include "core/base/ranges.h"
#include "core/base/scratch.h"
#include "core/device/timing.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    WINDOW = 1 << 20, /* of a large piece, that is looked at in one step */
    BEST_LEVEL = 19,
    LARGE_LEVEL = 9, /* for more data than the best level packs in a few seconds */
    LARGE_BYTES = 16 << 20
};

/* Makes the settings those of a pass over the trace that takes the selection's objects. The caller frees the
 * probe's. */
static void aim(const struct extraction *x, struct trace *trace, struct pass_settings *settings,
                struct probe *probe) {
    uint64_t last = 0;
    SELECTION_EACH_PIECE (piece, &x->selection) {
        if (piece->root.id != last)
            buffer_append(&probe->memories, &piece->root, sizeof piece->root);
        last = piece->root.id;
    }
    settings->trace = trace->database.path;
    settings->probe = probe;
    settings->quiet = true;
}

static bool run_probe(struct extraction *x, struct trace *trace, struct pass_settings settings,
                      struct probe probe, struct pass *pass) {
    aim(x, trace, &settings, &probe);
    bool ran = pass_run(&settings, trace, pass, x->error);
    buffer_free(&probe.memories);
    return ran && (pass->report->ending != PASS_REFUSED || error_set(x->error, "%s", pass->report->message));
}

/* What the pass found in the piece, within `whole`; NULL if it did not get that far. */
static const unsigned char *probed(const struct pass *pass, const struct piece *piece, struct buffer *whole) {
    bool found =
        pass_load_probed(pass, DATA_SHARED, piece->root.id, whole) && whole->size == piece->root.size;
    return found ? (unsigned char *)whole->data + piece->offset : NULL;
}

/* Whether the pass found these bytes in the piece. */
static bool was_probed(const struct pass *pass, const struct piece *piece, const unsigned char *bytes) {
    struct payload_reader reader = {.trace = pass->results};
    unsigned char *found = message_allocate(MIN(piece->size, WINDOW));
    bool same = pass->results && payload_reader_open(&reader, PROBE_CALL, DATA_SHARED, piece->root.id) &&
                reader.payload.data.size == piece->root.size;
    for (uint64_t at = 0; same && at < piece->size; at += WINDOW) {
        uint64_t size = MIN(piece->size - at, WINDOW);
        same =
            payload_reader_copy(&reader, piece->offset + at, size, found) && !memcmp(found, bytes + at, size);
    }
    payload_reader_free(&reader);
    free(found);
    return same;
}

static void complete(struct holding *holding, uint64_t size, const unsigned char *replayed) {
    for (uint64_t i = 0; i < size; i++)
        if (holding->is_lacking[i])
            holding->bytes[i] = replayed ? replayed[i] : FILL_FIRST;
}

static bool explain_stop(const struct pass_report *report, const struct piece *piece, struct error *error) {
    return error_set(
        error, "the recording lacks the contents of %s, and a replay on %s stops at call %" PRIu64 ": %s",
        memory_name(piece->root.kind, piece->root.id).text, report->device, (uint64_t)report->call,
        pass_stop_reason(report));
}

/* Takes the bytes that the recording saw. Returns whether anything had written the piece. */
static bool load_recorded(struct extraction *x, struct piece *piece, enum recall_time time) {
    struct holding *holding = time == RECALL_AFTER ? &piece->after : &piece->before;
    unsigned char *states = message_allocate(MIN(piece->size, WINDOW));
    bool is_written = false;
    *holding = (struct holding){message_allocate(piece->size), message_allocate(piece->size), 0};
    for (uint64_t at = 0; at < piece->size; at += WINDOW) {
        uint64_t size = MIN(piece->size - at, WINDOW);
        recall_load(&x->recall, time, piece->root.id, piece->offset + at, size, holding->bytes + at, states);
        for (uint64_t i = 0; i < size; i++) {
            if (states[i] == RECALL_SEEN)
                holding->recorded++;
            else /* pages that are never written take no memory */
                holding->is_lacking[at + i] = true;
            is_written |= states[i] != RECALL_UNWRITTEN;
        }
    }
    free(states);
    trace_ok(x->selection.trace, x->error);
    return is_written;
}

static void find_recorded(struct extraction *x) {
    struct selection *selection = &x->selection;
    x->recall = (struct recall){selection->trace, selection->ran.first, .last = selection->ran.last};
    memcpy(x->recall.fences, selection->fences, sizeof selection->fences);
    SELECTION_EACH_PIECE (piece, selection)
        table_put(&x->recall.storages, piece->root.id, x);
    recall_find(&x->recall);
    SELECTION_EACH_PIECE (piece, selection)
        piece->existed = recall_has(&x->recall, RECALL_BEFORE, piece->root.id);
}

static bool load_input(struct extraction *x, struct piece *piece) {
    if (!piece->existed)
        return true;
    piece->written = load_recorded(x, piece, RECALL_BEFORE);
    if (error_is_set(x->error))
        return false;
    if (piece->before.recorded == piece->size ||
        (piece->is_omitted = !piece->written && !piece->before.recorded))
        return true;
    struct buffer whole = {0};
    const unsigned char *replayed = NULL;
    if (piece->written &&
        (x->prefix.report || run_probe(x, x->selection.trace, x->settings,
                                       (struct probe){.cut = x->selection.start}, &x->prefix)) &&
        !(replayed = probed(&x->prefix, piece, &whole)) && trace_ok(x->prefix.results, x->error))
        explain_stop(x->prefix.report, piece, x->error);
    if (!error_is_set(x->error))
        complete(&piece->before, piece->size, replayed);
    buffer_free(&whole);
    return !error_is_set(x->error);
}

/* An allocation that only a stored pointer can lead to. Its range takes in the address just past its end. */
struct candidate {
    struct range range; /* first, so that the candidate has its address */
    struct piece *piece;
};

/* Moves the candidates that overlap [start, end) to `reached`, as struct piece *. */
static void reach(struct ranges *candidates, uint64_t start, uint64_t end, struct buffer *reached) {
    for (struct range *range = NULL; (range = ranges_next(candidates, start, end, range));) {
        ranges_remove(candidates, range);
        buffer_append(reached, &((struct candidate *)range)->piece, sizeof(struct piece *));
    }
}

static void follow_pointers(struct ranges *candidates, const void *bytes, size_t size,
                            struct buffer *reached) {
    for (size_t at = 0; candidates->root && bytes && at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        reach(candidates, word, word + 1, reached);
    }
}

static void list_candidates(struct selection *selection, struct buffer *all, struct ranges *candidates) {
    SELECTION_EACH_PIECE (piece, selection) {
        if (piece->queue || !selection->launches)
            continue;
        uint64_t address = lookup_address(selection->trace, piece->root.id);
        struct candidate candidate = {{.start = address, .end = address + piece->size + 1}, piece};
        buffer_append(all, &candidate, sizeof candidate);
    }
    for (size_t i = 0; i < BUFFER_COUNT(all, struct candidate); i++)
        ranges_add(candidates, &BUFFER_ITEMS(all, struct candidate)[i].range);
}

static bool load_inputs(struct extraction *x) {
    struct selection *selection = &x->selection;
    struct buffer all = {0}, reached = {0};
    struct ranges candidates = {0};
    list_candidates(selection, &all, &candidates);
    if (selection->commands > 1) /* pointers come and go, so every allocation counts */
        reach(&candidates, 0, UINT64_MAX, &reached);
    follow_pointers(&candidates, selection->values.data, selection->values.size, &reached);
    SELECTION_EACH_PIECE (piece, selection)
        if (piece->queue && !error_is_set(x->error) && load_input(x, piece))
            follow_pointers(&candidates, piece->before.bytes, piece->size, &reached);
    for (size_t i = 0; i < BUFFER_COUNT(&reached, struct piece *) && !error_is_set(x->error); i++) {
        struct piece *piece = BUFFER_ITEMS(&reached, struct piece *)[i];
        if (selection_reach(selection, piece) && load_input(x, piece))
            follow_pointers(&candidates, piece->before.bytes, piece->size, &reached);
    }
    if (all.failed || reached.failed)
        error_set(x->error, "out of memory");
    buffer_free(&all);
    buffer_free(&reached);
    return !error_is_set(x->error);
}

/* A recorded result holds leftovers wherever nothing wrote, and the extract has the fill there. Such bytes
 * show each of two fills, the second in a replay of the source. */
static bool needs_refill(struct extraction *x, const unsigned char *recorded, const unsigned char *drafted,
                         uint64_t size) {
    uint64_t at = 0;
    while (at < size && (drafted[at] != FILL_FIRST || recorded[at] == FILL_FIRST))
        at++;
    struct pass_settings settings = x->settings;
    settings.fill = FILL_SECOND;
    return at < size &&
           (x->refilled.report || run_probe(x, x->selection.trace, settings,
                                            (struct probe){.cut = x->selection.end}, &x->refilled));
}

static void drop_leftovers(struct extraction *x, unsigned char *recorded, const unsigned char *drafted,
                           const unsigned char *refilled, uint64_t size) {
    for (uint64_t i = 0; refilled && i < size; i++) {
        if (drafted[i] == FILL_FIRST && refilled[i] == FILL_SECOND) {
            recorded[i] = FILL_FIRST;
            x->leftovers++;
        }
    }
}

static const unsigned char *result_of(const struct pass *pass, uint64_t call, uint64_t size,
                                      struct buffer *bytes) {
    struct payload payload = {0};
    bool found = pass->results && trace_payload(pass->results, call, DATA_RESULT, 0, &payload) &&
                 trace_load(pass->results, &payload, bytes) && bytes->size == size;
    payload_free(&payload);
    return found ? (unsigned char *)bytes->data : NULL;
}

static void list_payload(void *extraction, const struct data *data, const struct effect *effect,
                         uint64_t call, unsigned char *bytes) {
    struct extraction *x = extraction;
    struct upload upload = {call, data->size, region_is_linear(&effect->region) ? effect->memory->root : 0,
                            .offset = effect->region.offset};
    (void)bytes;
    if (data_is_output(data->role))
        buffer_append(&x->draft_calls, &call, sizeof call);
    else
        buffer_append(&x->uploads, &upload, sizeof upload);
}

static void blank(unsigned char *bytes, const struct upload *upload) {
    for (uint64_t i = 0; upload->unused && i < upload->size; i++)
        bytes[i] = upload_is_unused(upload, i) ? FILL_FIRST : bytes[i];
}

static void settle_payload(void *extraction, const struct data *data, const struct effect *effect,
                           uint64_t call, unsigned char *bytes) {
    struct extraction *x = extraction;
    struct buffer first = {0}, second = {0};
    (void)effect;
    if (!data_is_output(data->role)) {
        blank(bytes, &BUFFER_ITEMS(&x->uploads, struct upload)[x->inputs++]);
        return;
    }
    call = x->results < BUFFER_COUNT(&x->draft_calls, uint64_t)
               ? BUFFER_ITEMS(&x->draft_calls, uint64_t)[x->results++]
               : 0;
    const unsigned char *drafted = result_of(&x->draft, call, data->size, &first);
    if (drafted && needs_refill(x, bytes, drafted, data->size))
        drop_leftovers(x, bytes, drafted, result_of(&x->refilled, data->call, data->size, &second),
                       data->size);
    buffer_free(&first);
    buffer_free(&second);
}

static void drop_output(struct piece *piece) {
    free(piece->after.bytes);
    free(piece->after.is_lacking);
    piece->after = (struct holding){0};
}

static void load_output(struct extraction *x, struct piece *piece) {
    struct buffer first = {0}, second = {0};
    struct holding *after = &piece->after;
    bool is_kept = !piece->is_output && (x->selection.commands > 1 || piece->is_omitted ||
                                         was_probed(&x->draft, piece, piece->before.bytes));
    if (is_kept)
        return;
    load_recorded(x, piece, RECALL_AFTER);
    /* A kernel that changes what is no output of its own has cast a const away. */
    if (x->replayed_outputs || x->recall.is_raced || !piece->is_output) {
        memset(after->is_lacking, true, piece->size);
        after->recorded = 0;
    }
    if (after->recorded == piece->size && was_probed(&x->draft, piece, after->bytes))
        return;
    const unsigned char *drafted = probed(&x->draft, piece, &first);
    if (drafted)
        complete(after, piece->size, drafted);
    if (drafted && needs_refill(x, after->bytes, drafted, piece->size))
        drop_leftovers(x, after->bytes, drafted, probed(&x->refilled, piece, &second), piece->size);
    if (!drafted && after->recorded < piece->size)
        drop_output(piece);
    buffer_free(&first);
    buffer_free(&second);
}

static bool gives_expected(struct extraction *x, const struct pass *pass) {
    bool agrees = pass->results && pass->report->ending == PASS_DONE;
    SELECTION_EACH_PIECE (piece, &x->selection)
        agrees = agrees && (!piece->after.bytes || was_probed(pass, piece, piece->after.bytes));
    return agrees;
}

/* With no device that gives the expected outputs, only bytes that both sides leave as they were can be
 * unused. */
static uint8_t *find_untouched(const struct piece *piece) {
    uint8_t *untouched = message_allocate(howmany(piece->size, NBBY));
    for (uint64_t i = 0; piece->after.bytes && i < piece->size; i++)
        if (piece->before.bytes[i] == piece->after.bytes[i])
            setbit(untouched, i);
    return untouched;
}

/* What stays of the unused bytes is expected to be the fill, as a run of the draft with it in their place
 * shows. */
static void blank_outputs(struct extraction *x, struct trace *draft, const struct witness *witness) {
    struct pass_settings settings = witness->settings;
    struct probe probe = {.cut.before = PROBE_CALL};
    struct pass masked = {0};
    struct buffer first = {0}, second = {0};
    for (size_t i = 0; i < BUFFER_COUNT(&x->uploads, struct upload); i++) {
        const struct upload *u = &BUFFER_ITEMS(&x->uploads, struct upload)[i];
        if (u->unused_bits)
            buffer_append(&probe.masks, &(struct probe_mask){u->call, u->size, u->unused_bits},
                          sizeof(struct probe_mask));
        x->unused += u->unused;
    }
    if (x->unused && run_probe(x, draft, settings, probe, &masked)) {
        SELECTION_EACH_PIECE (piece, &x->selection) {
            const unsigned char *was = probed(witness->pass, piece, &first),
                                *is = probed(&masked, piece, &second);
            for (uint64_t i = 0; piece->after.bytes && was && is && i < piece->size; i++)
                if (is[i] == FILL_FIRST && piece->after.bytes[i] == was[i])
                    piece->after.bytes[i] = FILL_FIRST;
        }
    }
    pass_free(&masked);
    buffer_free(&probe.masks);
    buffer_free(&first);
    buffer_free(&second);
}

static void blank_unused(struct extraction *x, struct trace *draft, const struct witness *witnesses,
                         size_t count, bool agrees) {
    size_t in_range = BUFFER_COUNT(&x->uploads, struct upload), count_so_far = in_range;
    SELECTION_EACH_PIECE (piece, &x->selection) {
        struct upload upload = {piece->upload, piece->size, piece->root.id, piece->offset,
                                .is_overwritten = piece->after.bytes};
        if (!piece->queue || !piece->existed || piece->is_omitted)
            continue;
        buffer_append(&x->uploads, &upload, sizeof upload);
        if (x->uploads.failed)
            message_out_of_memory();
        struct upload *added = BUFFER_ITEMS(&x->uploads, struct upload) + count_so_far++;
        added->allowed_bits = agrees ? NULL : find_untouched(piece);
    }
    struct upload *uploads = BUFFER_ITEMS(&x->uploads, struct upload), *next = uploads + in_range;
    size_t skipped = agrees ? 0 : in_range;
    if (!unused_bytes_find(draft, witnesses, count, uploads + skipped,
                           BUFFER_COUNT(&x->uploads, struct upload) - skipped))
        x->kept = "the search for them ran out of time";
    else if (!agrees)
        x->kept = "no device here gives exactly the expected outputs";
    blank_outputs(x, draft, witnesses);
    SELECTION_EACH_PIECE (piece, &x->selection) {
        if (!piece->queue || !piece->existed || piece->is_omitted)
            continue;
        blank(piece->before.bytes, next);
        piece->unused = next->unused;
        piece->is_omitted = next->unused == piece->size;
        free(next++->allowed_bits);
    }
}

/* The device whose outputs are expected shows which bytes matter. If that is not the draft's, it may be the
 * recorded one. Either way the device under test must behave as before. */
static void leave_out_unused(struct extraction *x, struct trace *draft, bool agrees) {
    struct probe probe = {.cut.before = PROBE_CALL};
    struct pass other = {0};
    struct witness witnesses[2] = {{x->settings, &x->draft}};
    aim(x, draft, &witnesses[0].settings, &probe);
    witnesses[1] = (struct witness){witnesses[0].settings, &other};
    witnesses[1].settings.devices = x->replayed_outputs ? x->tested : (struct buffer){0};
    bool has_other = (x->replayed_outputs || (!agrees && x->settings.devices.size)) &&
                     pass_run(&witnesses[1].settings, draft, &other, &(struct error){0}) && other.results;
    if (has_other && !agrees && (agrees = has_other = gives_expected(x, &other))) {
        struct witness tested = witnesses[0];
        witnesses[0] = witnesses[1];
        witnesses[1] = tested;
    }
    if (witnesses[0].pass->report->ending == PASS_DONE)
        blank_unused(x, draft, witnesses, 1 + (has_other && witnesses[1].pass->report->ending != PASS_HUNG),
                     agrees);
    else
        x->kept = "the launch does not end on this device";
    pass_free(&other);
    buffer_free(&probe.memories);
}

/* Program-scope variables came with OpenCL C 2.0. */
static bool may_have_variables(struct trace *draft) {
    return database_integer(&draft->database,
                            DATABASE_QUERY(&draft->database,
                                           "SELECT 1 FROM programs WHERE source IS NULL OR options GLOB "
                                           "'*-cl-std=CL[23C]*' OR options LIKE '%-cl-std=c%++%'"),
                            0);
}

/* Program-scope variables cannot be read, so an extract starts them anew. That shows where the source trace,
 * on the same device, steadily gives other outputs than the draft does. */
static bool check_hidden_state(struct extraction *x, struct trace *draft, bool agrees) {
    struct pass whole = {0}, again = {0};
    struct buffer first = {0}, second = {0};
    bool differs = false;
    if (!x->selection.earlier_launch || x->recall.is_raced || x->draft.report->ending != PASS_DONE ||
        (agrees && !may_have_variables(draft)) ||
        !run_probe(x, x->selection.trace, x->settings, (struct probe){.cut = x->selection.end}, &whole)) {
        pass_free(&whole);
        return !error_is_set(x->error);
    }
    SELECTION_EACH_PIECE (piece, &x->selection) {
        const unsigned char *drafted = probed(&x->draft, piece, &first),
                            *true_ones = probed(&whole, piece, &second);
        for (uint64_t i = 0; piece->after.bytes && drafted && true_ones && i < piece->size; i++)
            differs |= true_ones[i] != drafted[i] && true_ones[i] != FILL_FIRST &&
                       whole.report->same_device &&
                       (piece->after.is_lacking[i] || true_ones[i] == piece->after.bytes[i]);
    }
    if (differs && run_probe(x, draft, x->settings, (struct probe){.cut.before = PROBE_CALL}, &again) &&
        unused_bytes_same_results(&x->draft, &again))
        error_set(x->error,
                  "cannot extract call %" PRIu64
                  " by itself: its result depends on what earlier launches left outside "
                  "memory objects, such as a program-scope variable; take those too, with --calls %" PRIu64
                  "..%" PRIu64,
                  x->selection.range.first, x->selection.earlier_launch, x->selection.range.last);
    pass_free(&whole);
    pass_free(&again);
    buffer_free(&first);
    buffer_free(&second);
    return !error_is_set(x->error);
}

static bool load_outputs(struct extraction *x, struct trace *draft) {
    struct pass_settings settings = x->settings;
    settings.timings = true; /* for the description of the device */
    if (!run_probe(x, draft, settings, (struct probe){.cut.before = PROBE_CALL}, &x->draft))
        return false;
    SELECTION_EACH_PIECE (piece, &x->selection)
        if (piece->queue && !error_is_set(x->error))
            load_output(x, piece);
    bool agrees = gives_expected(x, &x->draft);
    if (!error_is_set(x->error) && check_hidden_state(x, draft, agrees) && !x->is_scratch)
        leave_out_unused(x, draft, agrees);
    return trace_ok(x->draft.results, x->error) && !error_is_set(x->error);
}

static void name_recording(struct extraction *x) {
    struct database *database = &x->selection.trace->database;
    char *derived = trace_text(x->selection.trace, "derived");
    char *device = database_text(
        database,
        DATABASE_SQL(database,
                     "SELECT group_concat(DISTINCT name || ' (' || platform || ')') FROM devices WHERE id IN"
                     " (SELECT device FROM enqueues WHERE call_id BETWEEN ? AND ?)",
                     value_number(x->selection.range.first), value_number(x->selection.range.last)));
    if (derived)
        buffer_printf(&x->recorded_on, "taken from the %s", derived);
    else
        buffer_printf(&x->recorded_on, "recorded on %s", device ? device : "an unknown device");
    free(derived);
    free(device);
}

/* The trace names the device that gave the expected outputs, on which a replay compares them exactly. */
static void prepare_final(struct extraction *x) {
    const struct pass_report *report = x->draft.report;
    bool recorded = x->draft_calls.size || report->ending != PASS_DONE;
    uint64_t bytes = 0;
    SELECTION_EACH_PIECE (piece, &x->selection) {
        recorded |= piece->after.recorded > 0;
        bytes += piece->queue ? piece->size * x->selection.commands : 0;
    }
    buffer_printf(&x->replayed_on, "replayed on %s", report->device);
    x->assembly.replayed_on = buffer_text(&x->replayed_on);
    x->assembly.devices = recorded || report->same_device ? x->selection.trace : x->draft.results;
    x->assembly.hangs = report->ending == PASS_HUNG;
    x->assembly.level = x->is_scratch ? 1 : bytes > LARGE_BYTES ? LARGE_LEVEL : BEST_LEVEL;
    x->assembly.payload = settle_payload;
}

char *extraction_run(struct extraction *x, struct trace *trace, struct call_range range,
                     struct error *error) {
    struct buffer draft = {0}, path = {0};
    x->error = error;
    x->settings.fill = FILL_FIRST;
    if (!selection_make(&x->selection, trace, range, error) || !(x->settings.folder = scratch_folder(error)))
        return NULL;
    find_recorded(x);
    name_recording(x);
    static int extracts;
    buffer_printf(&draft, "%s/draft%d", x->settings.folder, ++extracts);
    buffer_printf(&path, "%s/extract%d", x->settings.folder, extracts);
    x->assembly = (struct assembly){&x->selection,

                                    .level = 1,
                                    .devices = trace,
                                    .recorded_on = buffer_text(&x->recorded_on),
                                    .replayed_on = "replayed",
                                    .payload = list_payload,
                                    .context = x};
    struct trace *drafted = NULL;
    if (trace_ok(trace, error) && load_inputs(x) &&
        assembly_write(&x->assembly, buffer_text(x->has_no_outputs ? &path : &draft), error) &&
        !x->has_no_outputs && (drafted = trace_open(buffer_text(&draft), error)) &&
        load_outputs(x, drafted)) {
        prepare_final(x);
        assembly_write(&x->assembly, buffer_text(&path), error);
    }
    pass_free(&x->draft);
    trace_close(drafted);
    buffer_free(&draft);
    if (error_is_set(error))
        buffer_free(&path);
    return path.data;
}

void extraction_free(struct extraction *x) {
    recall_free(&x->recall);
    selection_free(&x->selection);
    pass_free(&x->prefix);
    pass_free(&x->refilled);
    buffer_free(&x->draft_calls);
    for (size_t i = 0; i < BUFFER_COUNT(&x->uploads, struct upload); i++)
        free(BUFFER_ITEMS(&x->uploads, struct upload)[i].unused_bits);
    buffer_free(&x->uploads);
    buffer_free(&x->recorded_on);
    buffer_free(&x->replayed_on);
}
