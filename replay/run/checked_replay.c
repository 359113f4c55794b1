#include "replay/run/checked_replay.h"

#include "analysis/compare/comparison.h"
#include "analysis/compare/tolerance.h"
#include "core/base/message.h"
#include "core/base/scratch.h"
#include "core/recording/options.h"
#include "replay/run/printed_lines.h"
#include "replay/run/unwritten_source.h"
#include "schema/lookup.h"

#include <stdlib.h>

/* Runs past the third, which only look for a result that varies, stop when they have taken this long. */
enum { REPEATS_SECONDS = 30 };

static struct pass *first_of(const struct buffer *passes) {
    return BUFFER_ITEMS(passes, struct pass);
}

static bool ended_badly(const struct pass_report *report) {
    return report->ending == PASS_CRASHED || report->ending == PASS_HUNG;
}

/* Runs a pass again with other settings, and keeps the new one if it ends as wanted. */
static bool try_again(const struct pass_settings *settings, struct trace *trace, enum pass_ending wanted,
                      struct pass *pass, struct error *error) {
    struct pass again;
    bool kept = pass_run(settings, trace, &again, error) && again.report->ending == wanted;
    pass_free(kept ? pass : &again);
    if (kept)
        *pass = again;
    return kept;
}

/* A crash may come from a pointer that was taken for a number. And where more than one launch, or a launch
 * and a build, were under way, a slower run finds which is to blame. */
static void look_into_failure(struct pass_settings *settings, struct trace *trace, struct pass *pass,
                              struct error *error) {
    struct pass_settings other = *settings;
    other.quiet = other.moves_every_word = true;
    if (pass->report->unmoved_words &&
        (settings->moves_every_word = try_again(&other, trace, PASS_DONE, pass, error)))
        return;
    other.moves_every_word = false;
    other.careful = true;
    other.expects_hang = pass->report->ending == PASS_HUNG;
    if (pass->report->suspects + pass->report->building > 1)
        try_again(&other, trace, pass->report->ending, pass, error);
}

/* Later passes mostly give the same bytes again. */
static void build_on(struct pass_settings *settings, const struct pass *earlier) {
    if (settings->earlier || !earlier->results)
        return;
    settings->earlier = earlier->path;
    settings->earlier_results = earlier->results;
}

static bool run_pass(struct pass_settings *settings, struct trace *trace, struct buffer *passes) {
    struct error error = {0};
    struct pass pass;
    struct pass_settings own = *settings;
    own.quiet |= passes->size > 0;
    if (pass_run(&own, trace, &pass, &error) && ended_badly(pass.report) && !passes->size)
        look_into_failure(settings, trace, &pass, &error);
    bool ran = !error_is_set(&error);
    buffer_append(passes, &pass, sizeof pass);
    build_on(settings, &pass);
    if ((!ran || pass.report->ending == PASS_REFUSED) && !settings->quiet)
        message_fail("%s", ran ? pass.report->message : error.text);
    return ran && pass.report->ending != PASS_REFUSED;
}

static void add_failure(struct judgement *judgement, struct trace *trace, enum cause cause, uint64_t call,
                        uint64_t launch, const char *text) {
    char *kernel = lookup_kernel_name(trace, launch);
    judgement_add_failure(judgement, cause, call, launch, kernel, text);
    free(kernel);
}

static bool has_note(const struct pass_report *report, const struct pass_note *note) {
    for (size_t i = 0; report && i < report->note_count; i++)
        if (report->notes[i].call == note->call && !strcmp(report->notes[i].text, note->text))
            return true;
    return false;
}

/* `other` is the other side's report, if there is one: a status that both devices give is no difference. */
static void add_notes(struct judgement *judgement, struct trace *trace, const struct pass_report *report,
                      const struct pass_report *other, bool is_reference) {
    struct buffer text = {0};
    for (const struct pass_note *f = report->notes; f < report->notes + report->note_count; f++) {
        buffer_clear(&text);
        buffer_printf(&text, "%s%s", is_reference ? "on the reference device: " : "", f->text);
        if (f->kind == PASS_NOTE_ADAPTATION)
            judgement_add_adaptation(judgement, text.data);
        else if (f->kind == PASS_NOTE_REASON ||
                 ((f->cause == CAUSE_STATUS || f->cause == CAUSE_PROBE) && has_note(other, f)))
            judgement_add_reason(judgement, text.data);
        else
            add_failure(judgement, trace, f->cause, f->call, f->launch, text.data);
    }
    buffer_clear(&text);
    buffer_printf(&text, "%s%s", is_reference ? "on the reference device: " : "", report->message);
    if (ended_badly(report))
        add_failure(judgement, trace, report->ending == PASS_HUNG ? CAUSE_HANG : CAUSE_CRASH, report->call,
                    report->suspects ? report->launch : 0, text.data);
    buffer_free(&text);
}

/* Only runs that got as far as the first can explain it. */
static struct side side_of(const struct buffer *passes, struct buffer *runs) {
    buffer_clear(runs);
    for (size_t i = 0; i < BUFFER_COUNT(passes, struct pass); i++)
        if (i == 0 || !ended_badly(first_of(passes)[i].report))
            buffer_append(runs, &first_of(passes)[i].results, sizeof(struct trace *));
    return (struct side){BUFFER_ITEMS(runs, struct trace *), BUFFER_COUNT(runs, struct trace *),
                         first_of(passes)->report->device};
}

static uint64_t last_call_of(const struct pass *pass) {
    return ended_badly(pass->report) ? lookup_last_payload_call(pass->results) : pass->report->last_call;
}

static bool is_same_device(const struct pass_report *a, const struct pass_report *b) {
    return !strcmp(a->device, b->device) && driver_identity_equal(a->driver, b->driver);
}

static bool compare(const struct checked_replay_request *request, struct trace *trace,
                    struct checked_replay *replay) {
    struct buffer tested = {0}, reference = {0};
    const struct pass_report *report = first_of(&replay->tested)->report;
    char *recorded = lookup_recorded_devices(trace);
    struct compare_request judged = {
        .calls = trace,
        .reference = request->against ? side_of(&replay->reference, &reference)
                                      : (struct side){&trace, 1, recorded ? recorded : "the recording"},
        .tested = side_of(&replay->tested, &tested),
        .tolerance = request->tolerance,
        .same_device = request->against ? is_same_device(report, first_of(&replay->reference)->report)
                                        : report->same_device,
        .same_kernels = !report->varied,
        .against_recording = !request->against,
        .guessed_pointers = report->moved_words || report->unmoved_words,
        .has_look_alikes = report->moved_words && report->has_near_miss,
        .isolated = request->isolate,
        .lists_all = request->lists_all,
        .has_printed = report->has_printed,
        .repeated = request->repeat > 1,
        .last_call = last_call_of(first_of(&replay->tested))};
    struct error error = {0};
    bool compared = comparison_run(replay->judgement, &judged, &error);
    if (!compared)
        message_fail("%s", error.text);
    buffer_free(&tested);
    buffer_free(&reference);
    free(recorded);
    return compared;
}

static bool may_run_again(const struct buffer *passes) {
    size_t count = BUFFER_COUNT(passes, struct pass);
    return !ended_badly(first_of(passes)[count - 1].report) &&
           (count < 3 || (double)(count - 2) * first_of(passes)->seconds < REPEATS_SECONDS);
}

/* Runs again with the fills that the comparison asks for. A kernel may loop for ever on one, so these runs
 * have a limit. */
static bool explain(const struct checked_replay_request *request, struct trace *trace,
                    struct checked_replay *replay, struct pass_settings settings[2]) {
    struct buffer *passes[] = {&replay->tested, &replay->reference};
    int sides = request->against ? 2 : 1;
    for (int side = 0; side < sides; side++)
        if (!settings[side].timeout)
            settings[side].timeout = 10 + 10 * first_of(passes[side])->seconds;
    for (bool more = true; more;) {
        more = false;
        for (int side = 0; side < sides; side++) {
            int fill = judgement_wanted_fill(replay->judgement, side);
            if (fill < 0 || !may_run_again(passes[side]))
                continue;
            settings[side].fill = fill;
            if (!run_pass(&settings[side], trace, passes[side]))
                return false;
            if (ended_badly(first_of(passes[side])[BUFFER_COUNT(passes[side], struct pass) - 1].report))
                judgement_add_reason(replay->judgement,
                                     "a further run, with other bytes in new memory, crashed or hung");
            more = true;
        }
        if (more && !compare(request, trace, replay))
            return false;
    }
    const struct difference *first = judgement_first_difference(replay->judgement);
    if (first && first->deviation.count && first->deviation.samples[0].cause == CAUSE_DEPENDS_ON_UNWRITTEN &&
        first->in_reference < sides) {
        uint64_t memory = unwritten_source_find(settings[first->in_reference], trace,
                                                first_of(passes[first->in_reference]), first);
        if (memory)
            comparison_name_unwritten(replay->judgement, trace, memory);
    }
    return true;
}

static void compare_printed(const struct checked_replay_request *request, struct trace *trace,
                            struct checked_replay *replay) {
    enum { MOST_LAUNCHES = 64 };
    const struct pass *reference = first_of(&replay->reference), *tested = first_of(&replay->tested);
    bool is_exact =
        tolerance_rule(&request->tolerance, is_same_device(reference->report, tested->report)).kind ==
        RULE_EXACT;
    struct buffer text = {0};
    uint64_t launch = 0;
    for (int i = 0;
         i < MOST_LAUNCHES && (launch = printed_lines_compare(reference, tested, is_exact, launch, &text));
         i++) {
        add_failure(replay->judgement, trace, CAUSE_PRINTED, launch, launch, buffer_text(&text));
        buffer_clear(&text);
    }
    if (launch)
        judgement_add_reason(replay->judgement,
                             "so many launches print other lines that the rest were not compared");
    buffer_free(&text);
}

/* A device that is compared with itself says nothing of the recorded one. */
static bool check_stand_in(const struct checked_replay_request *request, struct checked_replay *replay) {
    const struct pass_report *report = first_of(&replay->tested)->report;
    if (!report->stand_in_for[0])
        return true;
    judgement_set_stand_in(replay->judgement, report->stand_in_for);
    if (!request->against || !is_same_device(report, first_of(&replay->reference)->report))
        return true;
    message_fail("the recorded device, %s, is not here, and %s would be compared with itself; choose the "
                 "device under test with --device",
                 report->stand_in_for, report->device);
    return false;
}

bool checked_replay_run(const struct checked_replay_request *request, struct trace *trace,
                        struct checked_replay *replay) {
    struct error error = {0};
    struct pass_settings settings[2] = {request->settings}, *tested = &settings[0], *reference = &settings[1];
    *replay = (struct checked_replay){.judgement = judgement_new()};
    tested->fill = FILL_FIRST;
    tested->snapshots |= request->against != NULL;
    tested->timings |= request->repeat > 1;
    tested->keeps_printed = request->against;
    tested->snapshots |= request->repeat > 1;
    tested->runs_nothing = trace_options(trace) & OPTION_NO_DATA;
    replay->takes_turns = tested->snapshots || lookup_has_payloads(trace, DATA_SNAPSHOT);
    if (!(tested->folder = scratch_folder(&error)))
        return !message_fail("%s", error.text);
    *reference = pass_reference_settings(tested, request->against);
    reference->snapshots = true;
    reference->changes = request->reference_changes;
    reference->timings = request->times_reference;
    bool ran = !request->against || run_pass(reference, trace, &replay->reference);
    for (uint64_t i = 1; ran && request->against && request->times_reference && i < request->repeat; i++)
        ran = run_pass(reference, trace, &replay->reference);
    if (ran && request->isolate)
        tested->isolate_from = request->against ? first_of(&replay->reference)->path : tested->trace;
    if (ran && request->against)
        build_on(tested, first_of(&replay->reference));
    for (uint64_t i = 0; ran && (i == 0 || i < request->repeat); i++)
        ran = run_pass(tested, trace, &replay->tested) && check_stand_in(request, replay);
    ran = ran && compare(request, trace, replay) &&
          (request->skips_fills || explain(request, trace, replay, settings));
    if (!tested->quiet)
        parsing_report_losses(&trace->parsing);
    buffer_free(&reference->devices);
    if (!ran)
        return false;
    const struct pass_report *other = request->against ? first_of(&replay->reference)->report : NULL;
    for (size_t i = 0; i == 0 || i < request->repeat; i++)
        add_notes(replay->judgement, trace, first_of(&replay->tested)[i].report, other, false);
    if (other) {
        add_notes(replay->judgement, trace, other, first_of(&replay->tested)->report, true);
        compare_printed(request, trace, replay);
    }
    replay->judgement->unbuilt = first_of(&replay->tested)->report->unbuilt;
    replay->judgement->checkpoint = first_of(&replay->tested)->report->checkpoint;
    return true;
}

void checked_replay_free(struct checked_replay *replay) {
    struct buffer *sides[] = {&replay->tested, &replay->reference};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (size_t i = 0; i < BUFFER_COUNT(sides[side], struct pass); i++)
            pass_free(&first_of(sides[side])[i]);
        buffer_free(sides[side]);
    }
    judgement_free(replay->judgement);
}
