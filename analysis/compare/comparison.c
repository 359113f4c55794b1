#include "analysis/compare/comparison.h"

#include "analysis/compare/kernel_times.h"
#include "analysis/compare/tolerance_options.h"
#include "core/base/message.h"
#include "core/recording/options.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

/* Runs on the recorded device that must agree before a kernel is blamed there. */
enum { MOST_RUNS = 8 };

static bool exists(struct trace *trace, const char *query) {
    return database_integer(&trace->database, DATABASE_QUERY(&trace->database, query), 0);
}

void comparison_start(struct comparison *comparison, struct judgement *judgement,
                      const struct compare_request *request) {
    struct outcome *outcome = &judgement->outcome;
    outcome_clear(outcome);
    outcome->devices[REFERENCE] = message_copy(request->reference.device);
    outcome->devices[TESTED] = message_copy(request->tested.device);
    outcome->isolated = request->isolated;
    outcome->lists_all = request->lists_all;
    judgement->waivers =
        (struct waivers){request->tolerance.file, request->calls->database.path, outcome->devices[TESTED]};
    outcome->same_kernels = request->same_kernels;
    outcome->against_recording = request->against_recording;
    outcome->repeated = request->repeated;
    tolerance_describe(&outcome->tolerance, tolerance_rule(&request->tolerance, request->same_device));
    *comparison = (struct comparison){.outcome = outcome,
                                      .request = request,
                                      .fills = exists(request->calls,
                                                      "SELECT 1 FROM memory WHERE parent_id IS NULL"
                                                      " AND ifnull(flags, '') NOT LIKE '%USE_HOST_PTR%'"
                                                      " AND ifnull(flags, '') NOT LIKE '%COPY_HOST_PTR%'")};
    result_start(&comparison->result, request, comparison->fills);
    comparison->flow = data_flow_start(request->calls, false);
}

static void blame(struct comparison *comparison, struct remarks *kernels, const struct sample *sample) {
    char *kernel = lookup_kernel_name(comparison->request->calls,
                                      result_writer(&comparison->result, sample->position).launch);
    if (kernel)
        remarks_add(kernels, kernel, 0);
    free(kernel);
}

static bool is_same_code(const struct comparison *comparison) {
    return comparison->request->same_device && comparison->request->same_kernels;
}

/* Once a result is seen to vary by itself, a change with the fill proves nothing. Nor, with the same code on
 * both sides, does a value that happens to stay. */
static enum cause settle(const struct comparison *comparison, enum cause cause, const struct tally *tally) {
    bool varies = tally->varies[REFERENCE] || tally->varies[TESTED];
    return varies && (cause == CAUSE_DEPENDS_ON_UNWRITTEN || is_same_code(comparison)) ? CAUSE_VARIES : cause;
}

/* The first difference may have a cause that only another value or a later result shows. */
static void note_unsteady(struct comparison *comparison, const struct tally *tally) {
    const struct deviation *deviations[] = {&tally->wrong, &tally->latent};
    for (size_t i = 0; i < COUNT_OF(deviations); i++)
        if (deviations[i]->sample_count &&
            settle(comparison, deviations[i]->samples->cause, tally) == CAUSE_VARIES)
            blame(comparison, &comparison->unsteady_kernels, deviations[i]->samples);
}

static void settle_first(struct comparison *comparison) {
    struct difference *first = &comparison->outcome->first;
    if (!comparison->outcome->differing || first->cause != CAUSE_VALUE || !is_same_code(comparison))
        return;
    if (first->kernel && remarks_has(&comparison->unsteady_kernels, first->kernel)) {
        first->cause = CAUSE_VARIES;
        first->text = message_copy("another result of this kernel is seen to vary");
    } else if (first->launch && table_get(&comparison->result.dependent_launches, first->launch)) {
        first->cause = CAUSE_DEPENDS_ON_UNWRITTEN;
        first->text =
            message_copy("other values of this launch are seen to change with what new memory holds");
    }
}

static void describe_first(struct comparison *comparison, const struct tally *tally) {
    struct trace *trace = comparison->request->calls;
    struct result *result = &comparison->result;
    struct difference *first = &comparison->outcome->first;
    result_measure(result, !tally->wrong.count, first);
    struct sample *samples = first->deviation.samples;
    for (size_t i = 0; i < first->deviation.sample_count; i++)
        samples[i].cause = settle(comparison, samples[i].cause, tally);
    struct writer writer = result_writer(result, samples[0].position);
    first->cause = samples[0].cause;
    first->call = result->data.call;
    first->fill = samples[0].fill;
    first->in_reference = samples[0].in_reference;
    first->in_snapshot = result->data.role == DATA_SNAPSHOT;
    first->launch = writer.launch;
    first->kernel = lookup_kernel_name(trace, writer.launch);
    first->argument = writer.launch && writer.argument < DATA_INDIRECT ? (int64_t)writer.argument : -1;
    first->argument_name = database_text(
        &trace->database,
        DATABASE_SQL(&trace->database, "SELECT name FROM launch_args WHERE call_id = ? AND idx = ?",
                     value_number(writer.launch), value_number(first->argument)));
}

static void add_doubts(struct comparison *comparison, const struct tally *tally, uint64_t call) {
    struct remarks *reasons = &comparison->outcome->reasons;
    if (tally->unsure && comparison->result.runs.views[REFERENCE].fill < 0)
        remarks_add(
            reasons,
            "some bytes were never written here, and the trace cannot tell whether the reference wrote "
            "them: replay with --against DEVICE, or record with fill_new_memory",
            call);
    else if (tally->unsure)
        remarks_add(
            reasons,
            "some bytes of the reference equal the pattern of fill_new_memory, and one run cannot tell "
            "whether it wrote them: replay with --against DEVICE",
            call);
    if (tally->doubtful)
        remarks_add(
            reasons,
            "some values differ in a way that could be a fault, and could be rounding, a NaN's payload or a "
            "vector's padding: --exact shows them, and --atol, --rtol or --type settles it",
            call);
    if (tally->unreliable)
        remarks_add(
            reasons,
            tally->varies[REFERENCE]
                ? "the reference varies from run to run, so it cannot judge the changed kernels, which do not"
                : "the reference depends on memory that nothing wrote, so it cannot judge the changed "
                  "kernels, which do not",
            call);
    if (tally->cut)
        remarks_add(reasons,
                    "the result holds only part of a number that differs, so no tolerance can be applied: "
                    "compare snapshots, or use --exact",
                    call);
}

static const char MISTAKEN_POINTER[] =
    "the result differs, but the replay may have mistaken a number for a pointer to shared "
    "memory, or a pointer for a number";

/* Why a difference need not be the fault of any kernel, or NULL. A number that was moved can be another in
 * each run. Short of that and of an unknown order, it takes the same code to give one steady result that is
 * not the recorded one. */
static const char *excuse(struct comparison *comparison, const struct data *data, const struct tally *tally) {
    const struct compare_request *request = comparison->request;
    if (request->has_look_alikes)
        return MISTAKEN_POINTER;
    if (!request->against_recording || comparison->outcome->differing || tally->depends[TESTED] ||
        tally->varies[TESTED])
        return NULL;
    unsigned doubts = data_flow_doubts(comparison->flow, data);
    if (doubts & DOUBT_ORDER)
        return "the result differs, but threads put commands on one queue at once, and the trace cannot tell "
               "their "
               "order: replay with --against DEVICE";
    if (!is_same_code(comparison))
        return NULL;
    if (request->guessed_pointers)
        return MISTAKEN_POINTER;
    if (doubts & DOUBT_UNCHECKED)
        return "the result differs, but it comes from a large non-blocking upload or from "
               "CL_MEM_USE_HOST_PTR memory, which the program "
               "may have changed unseen: record with --watch-host-memory";
    return doubts & DOUBT_HOST_MEMORY
               ? "the result differs, but it comes from CL_MEM_USE_HOST_PTR memory, which the program "
                 "may have changed with no map or transfer"
               : NULL;
}

/* Judges the result that the runs have selected. With `alone`, the reference has no say in it. */
static void add_selected(struct comparison *comparison, const struct data *data, bool alone) {
    struct outcome *outcome = comparison->outcome;
    struct tally tally;
    result_tally(&comparison->result, data, &tally);
    bool varies = tally.varies[REFERENCE] || tally.varies[TESTED];
    bool differs = tally.wrong.count || (tally.latent.count && !varies && !alone);
    const char *excused = differs && !alone ? excuse(comparison, data, &tally) : NULL;
    for (int side = 0; side < SIDES; side++) {
        comparison->unsettled[side] |=
            differs || tally.unsure || tally.unreliable || (side == TESTED && tally.unwritten);
        comparison->depends[side] |= tally.depends[side];
    }
    comparison->widened |= tally.widened;
    if (tally.waiver)
        waivers_count(&outcome->waived, tally.waiver, data->call);
    if (excused) {
        remarks_add(&outcome->reasons, excused, data->call);
        outcome->excused = outcome->excused.call ? outcome->excused : *data;
        return;
    }
    if (!alone && !differs)
        add_doubts(comparison, &tally, data->call);
    /* What a write map shows counts only if it differs. */
    bool counts = !alone && data->role != DATA_MAPPED;
    if (counts) {
        outcome->unwritten_bytes += tally.unwritten;
        outcome->inexact += tally.inexact && !differs;
    }
    if (differs || (counts && tally.numbers)) {
        outcome->compared++;
        data_flow_compared(comparison->flow, data);
    }
    note_unsteady(comparison, &tally);
    if (!differs)
        return;
    const struct sample *sample = tally.wrong.count ? tally.wrong.samples : tally.latent.samples;
    if (outcome->isolated)
        blame(comparison, &outcome->differing_kernels, sample);
    if (tally.varies[TESTED])
        blame(comparison, &outcome->varying_kernels, sample);
    uint64_t launch = outcome->lists_all ? result_writer(&comparison->result, sample->position).launch : 0;
    if (outcome->lists_all)
        buffer_append(&outcome->listed,
                      &(struct listed_difference){*data, launch, comparison->result.memory.id,
                                                  tally.wrong.count + tally.latent.count,
                                                  lookup_kernel_name(comparison->request->calls, launch),
                                                  .cause = settle(comparison, sample->cause, &tally)},
                      sizeof(struct listed_difference));
    if (!outcome->differing++)
        describe_first(comparison, &tally);
}

void comparison_add(struct comparison *comparison, const struct data *reference, const struct data *tested) {
    struct runs *runs = &comparison->result.runs;
    uint64_t last = comparison->request->last_call;
    if (runs_select(runs, REFERENCE, reference->call, reference) &&
        runs_select(runs, TESTED, tested->call, tested))
        add_selected(comparison, reference, false);
    else if (reference->role != DATA_SNAPSHOT && (!last || tested->call < last) &&
             !data_flow_is_cancelled(comparison->flow, reference))
        remarks_add(&comparison->outcome->reasons, "the tested run lacks this result of the reference",
                    reference->call);
}

void comparison_add_gaps(struct comparison *comparison, struct trace *trace, const char *prefix) {
    struct remarks *reasons = &comparison->outcome->reasons;
    struct buffer text = {0};
    sqlite3_stmt *gap = DATABASE_QUERY(&trace->database, "SELECT call_id, ifnull(reason, 'a gap') FROM gaps");
    while (database_step(&trace->database, gap)) {
        buffer_clear(&text);
        buffer_printf(&text, "%s%s", prefix, sqlite3_column_text(gap, 1));
        remarks_add(reasons, buffer_text(&text), sqlite3_column_int64(gap, 0));
    }
    if (trace_options(trace) & OPTION_NO_DATA) {
        buffer_clear(&text);
        buffer_printf(&text, "%sthe trace was recorded with no_data, so it holds no results", prefix);
        remarks_add(reasons, buffer_text(&text), 0);
    }
    buffer_free(&text);
}

static bool may_read_floats(struct trace *trace) {
    sqlite3_stmt *row = lookup_launched_types(trace);
    bool found = false;
    while (database_step(&trace->database, row)) {
        struct element element = element_from_name((const char *)sqlite3_column_text(row, 0));
        found |= element_is_float(element) || element.type == ELEMENT_BYTES;
    }
    return found;
}

static int wanted_fill(const struct comparison *comparison, int side) {
    const struct runs *runs = &comparison->result.runs;
    const struct outcome *outcome = comparison->outcome;
    const struct run *first = &runs->items[runs->first[side]];
    size_t count = runs->first[side + 1] - runs->first[side], seconds = 0, nans = 0;
    for (size_t i = 0; i < count; i++) {
        seconds += first[i].fill == FILL_SECOND;
        nans += first[i].fill == FILL_NAN;
    }
    /* Two runs with one fill agree on all that it caused, so a filled reference always needs the others. */
    bool hidden = comparison->fills && side == TESTED && runs->items[0].fill == first->fill;
    if (comparison->fills && first->fill != FILL_FIRST)
        return -1;
    if (comparison->fills && !seconds)
        return comparison->unsettled[side] || hidden ? FILL_SECOND : -1;
    if (hidden && !nans && !outcome->differing && may_read_floats(comparison->request->calls))
        return FILL_NAN;
    if (count - seconds - nans == 1 && (comparison->fills ? comparison->depends[side] : outcome->differing))
        return FILL_FIRST;
    bool blames = outcome->excused.call || (outcome->differing && outcome->first.cause != CAUSE_VARIES);
    return side == TESTED && is_same_code(comparison) && blames && count < MOST_RUNS ? FILL_FIRST : -1;
}

static void check_coverage(struct comparison *comparison) {
    struct outcome *outcome = comparison->outcome;
    bool none_read = data_flow_list_unread(comparison->flow, &outcome->unread_kernels);
    if (remarks_count(&outcome->reasons) || comparison->request->has_printed)
        return;
    if (!lookup_last_call(comparison->request->calls))
        remarks_add(&outcome->reasons, "the trace holds no calls", 0);
    else if (none_read && outcome->unwritten_bytes && !outcome->compared)
        remarks_add(&outcome->reasons, "kernels ran, but every result holds only bytes that nothing wrote",
                    0);
    else if (none_read)
        remarks_add(&outcome->reasons,
                    "kernels ran, but there is no result of theirs to compare: record with snapshots, or "
                    "replay with --against DEVICE",
                    0);
}

bool comparison_finish(struct comparison *comparison, struct error *error) {
    struct outcome *outcome = comparison->outcome;
    struct trace *calls = comparison->request->calls;
    if (!comparison->compares_inputs)
        check_coverage(comparison);
    settle_first(comparison);
    if (comparison->widened)
        buffer_printf(&outcome->tolerance,
                      ", and %g for results of half_ or native_ functions or relaxed maths", ROUGH_RELATIVE);
    for (int side = 0; side < SIDES; side++)
        outcome->wanted_fill[side] = wanted_fill(comparison, side);
    bool ok = trace_ok(calls, error) && runs_ok(&comparison->result.runs, error);
    result_end(&comparison->result);
    data_flow_end(comparison->flow);
    remarks_free(&comparison->unsteady_kernels);
    if (!ok)
        remarks_add(&outcome->reasons, error->text, 0);
    return ok;
}

static bool next_output(struct trace *trace, struct payload *payload) {
    while (trace_next_payload(trace, payload))
        if (data_is_output(payload->data.role))
            return true;
    return false;
}

/* A snapshot that the reference lacks can still show that a kernel varies. */
static void add_tested_snapshot(struct comparison *comparison, const struct data *data) {
    struct runs *runs = &comparison->result.runs;
    if (data->role != DATA_SNAPSHOT || runs_select(runs, REFERENCE, data->call, data) ||
        !runs_select(runs, TESTED, data->call, data))
        return;
    runs_compare_tested_alone(runs);
    add_selected(comparison, data, true);
}

bool comparison_run(struct judgement *judgement, const struct compare_request *request, struct error *error) {
    if (!tolerance_check_targets(&request->tolerance, request->calls, error))
        return false;
    struct comparison comparison;
    struct trace *reference = request->reference.runs[0], *tested = request->tested.runs[0];
    struct payload there = {0}, here = {0};
    comparison_start(&comparison, judgement, request);
    comparison_add_gaps(&comparison, request->calls, "");
    bool more_there = next_output(reference, &there),
         more_here = request->repeated && next_output(tested, &here);
    while (more_there || more_here) {
        if (more_here && (!more_there || here.data.call < there.data.call)) {
            add_tested_snapshot(&comparison, &here.data);
            more_here = next_output(tested, &here);
        } else {
            comparison_add(&comparison, &there.data, &there.data);
            more_there = next_output(reference, &there);
        }
    }
    payload_free(&there);
    payload_free(&here);
    if (request->repeated)
        kernel_times_measure_spread(&judgement->outcome, request->calls, &request->tested);
    return comparison_finish(&comparison, error);
}

static void locate_kernel(struct difference *difference, struct trace *trace) {
    if (difference->launch && !difference->place.file)
        difference->place.file = lookup_kernel_place(trace, difference->launch, &difference->place.line);
}

void comparison_locate_kernels(struct judgement *judgement, struct trace *trace) {
    locate_kernel(&judgement->outcome.first, trace);
    locate_kernel(&judgement->failure, trace);
}

void comparison_name_unwritten(struct judgement *judgement, struct trace *trace, uint64_t memory) {
    struct difference *first = &judgement->outcome.first;
    struct database *database = &trace->database;
    struct buffer text = {0};
    first->unwritten_memory = memory;
    first->unwritten_launch = data_flow_first_reader(trace, memory);
    char *kernel = lookup_kernel_name(trace, first->unwritten_launch);
    char *kind = database_text(
        database, DATABASE_SQL(database, "SELECT kind FROM memory WHERE id = ?", value_number(memory)));
    buffer_printf(&text, "%sit changes with what %s %" PRIu64 " holds when it is made",
                  first->in_reference ? "in the reference, " : "", kind ? kind : "object", memory);
    if (kernel)
        buffer_printf(&text, "; launch %" PRIu64 ", kernel %s, is the first to be given that",
                      first->unwritten_launch, kernel);
    free(first->text);
    first->text = text.data;
    free(kernel);
    free(kind);
}
