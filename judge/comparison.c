#include "judge/comparison.h"

#include "core/options.h"
#include "judge/tolerance_options.h"

#include <stdlib.h>

static bool exists(struct trace *trace, const char *query) {
    return database_integer(&trace->database, DATABASE_QUERY(&trace->database, query), 0);
}

void comparison_start(struct comparison *comparison, struct judgement *judgement,
                      const struct judge_request *request) {
    struct findings *findings = &judgement->findings;
    findings_clear(findings);
    findings->devices[REFERENCE] = judge_copy(request->reference.device);
    findings->devices[TESTED] = judge_copy(request->tested.device);
    findings->isolated = request->isolated;
    findings->repeated = request->repeated;
    tolerance_describe(&findings->tolerance, tolerance_rule(&request->tolerance, request->same_device));
    *comparison = (struct comparison){.findings = findings,
                                      .request = request,
                                      .fills = exists(request->calls,
                                                      "SELECT 1 FROM t_memory WHERE parent IS NULL"
                                                      " AND ifnull(flags, '') NOT LIKE '%USE_HOST_PTR%'"
                                                      " AND ifnull(flags, '') NOT LIKE '%COPY_HOST_PTR%'")};
    result_start(&comparison->result, request, comparison->fills);
}

char *comparison_kernel_name(struct trace *trace, uint64_t launch) {
    return database_text(&trace->database,
                         DATABASE_SQL(&trace->database, "SELECT kernel FROM launches WHERE call_id = ?",
                                      value_number(launch)));
}

static void blame(struct comparison *comparison, struct remarks *kernels, const struct sample *sample) {
    char *kernel = comparison_kernel_name(comparison->request->calls,
                                          result_writer(&comparison->result, sample->position).launch);
    if (kernel)
        remarks_add(kernels, kernel, 0);
    free(kernel);
}

/* Once a result is seen to vary by itself, a change with the fill proves nothing. */
static enum cause settle(enum cause cause, const struct tally *tally) {
    return cause == CAUSE_DEPENDS_ON_UNWRITTEN && (tally->varies[REFERENCE] || tally->varies[TESTED])
               ? CAUSE_VARIES
               : cause;
}

static void describe_first(struct comparison *comparison, const struct tally *tally) {
    struct trace *trace = comparison->request->calls;
    struct result *result = &comparison->result;
    struct difference *first = &comparison->findings->first;
    result_measure(result, !tally->wrong.count, first);
    struct sample *samples = first->deviation.samples;
    for (size_t i = 0; i < first->deviation.sample_count; i++)
        samples[i].cause = settle(samples[i].cause, tally);
    struct writer writer = result_writer(result, samples[0].position);
    first->cause = samples[0].cause;
    first->call = result->data.call;
    first->in_snapshot = result->data.role == DATA_SNAPSHOT;
    first->launch = writer.launch;
    first->kernel = comparison_kernel_name(trace, writer.launch);
    first->argument = writer.launch && writer.argument < DATA_INDIRECT ? (int64_t)writer.argument : -1;
    first->argument_name = database_text(
        &trace->database,
        DATABASE_SQL(&trace->database, "SELECT name FROM launch_args WHERE call_id = ? AND idx = ?",
                     value_number(writer.launch), value_number(first->argument)));
}

static void add_doubts(struct comparison *comparison, const struct tally *tally, uint64_t call) {
    struct remarks *reasons = &comparison->findings->reasons;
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
    if (tally->cut)
        remarks_add(reasons,
                    "the result holds only part of a number that differs, so no tolerance can be applied: "
                    "compare snapshots, or use --exact",
                    call);
}

/* Judges the result that the runs have selected. With `alone`, the reference has no say in it. */
static void add_selected(struct comparison *comparison, const struct data *data, bool alone) {
    struct findings *findings = comparison->findings;
    struct tally tally;
    result_tally(&comparison->result, data, &tally);
    bool varies = tally.varies[REFERENCE] || tally.varies[TESTED];
    bool differs = tally.wrong.count || (tally.latent.count && !varies && !alone);
    if (!alone && !differs)
        add_doubts(comparison, &tally, data->call);
    if (!alone) {
        findings->unwritten_bytes += tally.unwritten;
        findings->inexact += tally.inexact && !differs;
    }
    for (int side = 0; side < SIDES; side++) {
        comparison->unsettled[side] |= differs || tally.unsure || (side == TESTED && tally.unwritten);
        comparison->depends[side] |= tally.depends[side];
    }
    findings->compared += differs || (tally.numbers && !alone && data->role != DATA_MAPPED);
    if (!differs)
        return;
    const struct sample *sample = tally.wrong.count ? tally.wrong.samples : tally.latent.samples;
    if (findings->isolated)
        blame(comparison, &findings->differing_kernels, sample);
    if (tally.varies[TESTED])
        blame(comparison, &findings->varying_kernels, sample);
    if (!findings->differing++)
        describe_first(comparison, &tally);
}

void comparison_add(struct comparison *comparison, const struct data *reference, const struct data *tested) {
    struct runs *runs = &comparison->result.runs;
    uint64_t last = comparison->request->last_call;
    if (runs_select(runs, REFERENCE, reference->call, reference) &&
        runs_select(runs, TESTED, tested->call, tested))
        add_selected(comparison, reference, false);
    else if (reference->role != DATA_SNAPSHOT && (!last || tested->call < last))
        remarks_add(&comparison->findings->reasons, "the tested run lacks this result of the reference",
                    reference->call);
}

void comparison_add_gaps(struct comparison *comparison, struct trace *trace, const char *prefix) {
    struct remarks *reasons = &comparison->findings->reasons;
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

static int wanted_fill(const struct comparison *comparison, int side) {
    const struct runs *runs = &comparison->result.runs;
    const struct run *first = &runs->items[runs->first[side]];
    size_t count = runs->first[side + 1] - runs->first[side], others = 0;
    for (size_t i = 0; i < count; i++)
        others += first[i].fill != first->fill;
    if (!comparison->fills)
        return count == 1 && comparison->findings->differing ? FILL_SECOND : -1;
    /* Two runs with one fill agree on all that it caused, so a filled reference always needs the other. */
    bool hidden = side == TESTED && runs->items[0].fill == first->fill;
    if (first->fill != FILL_FIRST)
        return -1;
    if (!others)
        return comparison->unsettled[side] || hidden ? FILL_SECOND : -1;
    return count == 2 && comparison->depends[side] ? FILL_FIRST : -1;
}

bool comparison_finish(struct comparison *comparison, struct error *error) {
    struct findings *findings = comparison->findings;
    struct trace *calls = comparison->request->calls;
    if (!findings->compared && !remarks_count(&findings->reasons) && exists(calls, "SELECT 1 FROM launches"))
        remarks_add(&findings->reasons,
                    findings->unwritten_bytes
                        ? "kernels ran, but every result holds only bytes that nothing wrote"
                        : "kernels ran, but there is no result to compare: record with snapshots, or replay "
                          "with --against DEVICE",
                    0);
    for (int side = 0; side < SIDES; side++)
        findings->wanted_fill[side] = wanted_fill(comparison, side);
    bool ok = trace_ok(calls, error) && runs_ok(&comparison->result.runs, error);
    result_end(&comparison->result);
    if (!ok)
        remarks_add(&findings->reasons, error->text, 0);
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

bool judge_compare(struct judgement *judgement, const struct judge_request *request, struct error *error) {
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
        times_measure_spread(&judgement->findings, request);
    return comparison_finish(&comparison, error);
}
