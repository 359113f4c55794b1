#include "analysis/compare/diff.h"

#include "analysis/compare/align.h"
#include "analysis/compare/comparison.h"
#include "analysis/compare/kernel_times.h"
#include "analysis/compare/launch_diff.h"
#include "analysis/compare/tolerance_options.h"
#include "core/api/print.h"
#include "core/base/message.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

struct diff {
    struct judgement *judgement;
    struct trace *traces[SIDES];
    struct comparison comparison;
    struct alignment alignment;
    struct payload next; /* A's first payload that is not yet dealt with, if `more` */
    bool more;
    bool commands_failed; /* on a device, in either trace */
};

/* The devices that have a queue, with their drivers. From malloc; NULL if there is none. */
static char *devices_of(struct trace *trace) {
    return database_text(&trace->database,
                         DATABASE_QUERY(&trace->database,
                                        "SELECT group_concat(device, '; ') FROM (SELECT DISTINCT"
                                        " name || ifnull(', driver ' || driver, '') AS device FROM devices"
                                        " WHERE id IN (SELECT device FROM queues) ORDER BY 1)"));
}

/* Whether the devices that have queues have the same drivers, given that they have the same names. */
static bool same_drivers(struct trace *a, struct trace *b) {
    static const char USED[] =
        "SELECT id FROM devices WHERE id IN (SELECT device FROM queues) GROUP BY name ORDER BY name";
    sqlite3_stmt *in_a = DATABASE_QUERY(&a->database, USED), *in_b = DATABASE_QUERY(&b->database, USED);
    bool same = true;
    while (same && database_step(&a->database, in_a) && database_step(&b->database, in_b))
        same = driver_identity_equal(trace_driver(a, sqlite3_column_int64(in_a, 0)),
                                     trace_driver(b, sqlite3_column_int64(in_b, 0)));
    return same;
}

static bool is_recording(struct trace *trace) {
    char *derived = trace_text(trace, "derived");
    free(derived);
    return !derived;
}

static void add_status(struct diff *diff, const struct call *call, const char *verb, int64_t a, int64_t b) {
    if (a == b)
        return;
    struct buffer text = {0};
    char *kernel = lookup_kernel_name(diff->traces[REFERENCE], call->id);
    buffer_printf(&text, "%s %s ", call->function->name, verb);
    print_constant(&text, a);
    buffer_puts(&text, " in A and ");
    print_constant(&text, b);
    buffer_puts(&text, " in B");
    bool is_probe = call->status && (b || !(call->function->flags & API_COMMAND));
    judgement_add_failure(diff->judgement, is_probe ? CAUSE_PROBE : CAUSE_STATUS, call->id,
                          kernel ? call->id : 0, kernel, buffer_text(&text));
    buffer_free(&text);
    free(kernel);
}

static void compare_statuses(struct diff *diff, const struct call *call, const struct counterpart *other) {
    if (!call->returned || !other->returned || !alignment_status_matters(call->function))
        return;
    add_status(diff, call, "returned", call->status, other->status);
    if (!diff->commands_failed || !(call->function->flags & API_COMMAND))
        return;
    int64_t ends[SIDES];
    for (int side = 0; side < SIDES; side++) {
        struct timing timing;
        bool ended = lookup_timing(diff->traces[side], side == TESTED ? other->call : call->id, &timing);
        ends[side] = ended ? timing.status : CL_QUEUED;
    }
    /* Drivers choose their own codes for a command that failed. */
    if (ends[0] <= 0 && ends[1] <= 0 && !ends[0] != !ends[1])
        add_status(diff, call, "ended with", ends[0], ends[1]);
}

/* Some outputs are indexed by a memory id, which B may have given otherwise: there, the n-th of the call in
 * A goes with the n-th in B. */
static uint64_t index_in_b(struct diff *diff, const struct data *data, uint64_t call) {

    uint64_t lowest = data->role == DATA_SNAPSHOT ? DATA_INDIRECT : 0;
    if (data->role != DATA_SHARED && data->index < DATA_INDIRECT)
        return data->index;
    struct data in_b = {call, data->role, .index = 0};
    return lookup_payload_index(diff->traces[TESTED], &in_b, lowest,
                                lookup_payload_rank(diff->traces[REFERENCE], data, lowest));
}

/* Compares the outputs of a call of A with those of `other`, which is 0 if it has no counterpart. Returns
 * whether it has a read's result. */
static bool compare_outputs(struct diff *diff, uint64_t call, uint64_t other, bool parted) {
    bool has_result = false;
    for (; diff->more && diff->next.data.call <= call;
         diff->more = trace_next_payload(diff->traces[REFERENCE], &diff->next)) {
        struct data data = diff->next.data, counterpart = data;
        if (!data_is_output(data.role) || parted)
            continue;
        has_result |= data.role == DATA_RESULT;
        counterpart.call = data.call == call ? other : 0;
        counterpart.index = index_in_b(diff, &data, counterpart.call);
        comparison_add(&diff->comparison, &data, &counterpart);
    }
    return has_result;
}

static void add_reason(struct diff *diff, const char *text, uint64_t call) {
    remarks_add(&diff->judgement->outcome.reasons, text, call);
}

static void compare_calls(struct diff *diff) {
    struct walk walk;
    struct payload extra = {0};
    diff->more = trace_next_payload(diff->traces[REFERENCE], &diff->next);
    for (walk_start_ahead(&walk, diff->traces[REFERENCE]); walk_next(&walk);) {
        const struct call *call = &walk.call;
        struct counterpart other = {0};
        enum pairing pairing = alignment_pair(&diff->alignment, &walk, &other);
        bool has_result = compare_outputs(diff, call->id, other.call, pairing == PAIRING_PARTED);
        if (pairing == PAIRING_NONE && call->returned && call->status &&
            alignment_status_matters(call->function))
            add_reason(diff, "it failed in A and has no counterpart in B", call->id);
        if (pairing != PAIRING_FOUND)
            continue;
        compare_statuses(diff, call, &other);
        if (!has_result && (call->function->operation == OP_COPY || call->function->operation == OP_MAP) &&
            trace_payload(diff->traces[TESTED], other.call, DATA_RESULT, 0, &extra))
            add_reason(diff, "only B has the result of this call", call->id);
    }
    compare_outputs(diff, UINT64_MAX, 0, false);
    walk_end(&walk);
    payload_free(&extra);
    payload_free(&diff->next);
}

/* From malloc. A launch is followed by its kernel's name. */
static char *describe_call(struct trace *trace, uint64_t id) {
    struct walk walk;
    struct buffer text = {0};
    char *kernel = lookup_kernel_name(trace, id);
    walk_start(&walk, trace, id);
    if (walk_next(&walk))
        print_call(&text, &walk.call);
    walk_end(&walk);
    if (kernel)
        buffer_printf(&text, " (kernel %s)", kernel);
    free(kernel);
    return text.data;
}

/* Returns whether there is one. */
static bool add_parting(struct diff *diff, const uint64_t calls[SIDES], const char *reason) {
    struct parting *parting = &diff->judgement->parting;
    for (int side = 0; side < SIDES; side++)
        if ((parting->calls[side] = calls[side]))
            parting->texts[side] = describe_call(diff->traces[side], calls[side]);
    if (calls[REFERENCE] || calls[TESTED])
        add_reason(diff, reason, 0);
    return calls[REFERENCE] || calls[TESTED];
}

static void add_leftovers(struct diff *diff) {
    alignment_finish(&diff->alignment);
    if (add_parting(diff, diff->alignment.parting,
                    "the calls part, and the commands that only one side has were not compared; `diff "
                    "--launches` pairs launches whatever lies between"))
        return;
    uint64_t failed = alignment_unpaired_failure(&diff->alignment);
    if (failed)
        add_reason(diff, "it failed in B and has no counterpart in A", failed);
}

/* A replay that crashed or hung says so. Returns the call that it stopped at, or 0. */
static uint64_t add_failure(struct diff *diff, int side) {
    struct trace *trace = diff->traces[side];
    char *failure = trace_text(trace, "failure");
    if (!failure)
        return 0;
    bool hung = !strcmp(failure, cause_name(CAUSE_HANG));
    uint64_t call = trace_integer(trace, "failed_call", 0), launch = trace_integer(trace, "failed_launch", 0);
    char *kernel = lookup_kernel_name(trace, launch), text[64];
    snprintf(text, sizeof text, "the replay that made %c %s", "AB"[side], hung ? "hung" : "crashed");
    judgement_add_failure(diff->judgement, hung ? CAUSE_HANG : CAUSE_CRASH, call, launch, kernel, text);
    free(kernel);
    free(failure);
    return call;
}

bool diff_compare(struct judgement *judgement, struct trace *a, struct trace *b, enum diff_pairing pairing,
                  const struct tolerance *tolerance, struct error *error) {
    if (!tolerance_check_targets(tolerance, a, error))
        return false;
    struct diff diff = {
        judgement, {a, b}, .commands_failed = lookup_any_command_failed(a) || lookup_any_command_failed(b)};
    char *devices[SIDES] = {devices_of(a), devices_of(b)};
    struct compare_request request = {
        .calls = a,
        .reference = {&diff.traces[REFERENCE], 1, devices[REFERENCE]},
        .tested = {&diff.traces[TESTED], 1, devices[TESTED]},
        .tolerance = *tolerance,
        .same_device = !devices[REFERENCE] || !devices[TESTED] ||
                       (!strcmp(devices[REFERENCE], devices[TESTED]) && same_drivers(a, b)),
        .against_recording = is_recording(a) && !is_recording(b)};
    judgement->is_diff = true;
    add_failure(&diff, REFERENCE);
    request.last_call = add_failure(&diff, TESTED);
    comparison_start(&diff.comparison, judgement, &request);
    comparison_add_gaps(&diff.comparison, a, "in A, ");
    comparison_add_gaps(&diff.comparison, b, "in B, ");
    if (pairing == DIFF_BY_LAUNCHES) {
        uint64_t parting[SIDES];
        diff.comparison.compares_inputs = true;
        launch_diff_compare(judgement, &request, parting);
        add_parting(&diff, parting, "the launches part, so what follows was not compared");
    } else {
        alignment_start(&diff.alignment, a, b, judgement->unpaired);
        compare_calls(&diff);
        add_leftovers(&diff);
    }
    kernel_times_compare(judgement, a, b);

    trace_is_unchanged(a);
    trace_is_unchanged(b);
    bool ok = comparison_finish(&diff.comparison, error) &&
              (!error_is_set(&diff.alignment.steps.error) ||
               error_set(error, "%s", diff.alignment.steps.error.text));
    alignment_end(&diff.alignment);
    free(devices[REFERENCE]);
    free(devices[TESTED]);
    return ok;
}
