#include "replay/trial.h"

#include "core/options.h"
#include "replay/scratch.h"
#include "tool/message.h"

#include <stdlib.h>

static struct pass *first_of(const struct buffer *passes) {
    return BUFFER_ITEMS(passes, struct pass);
}

static bool ended_badly(const struct pass_report *report) {
    return report->ending == PASS_CRASHED || report->ending == PASS_HUNG;
}

/* After a crash or a hang with several launches under way, a slower run finds the one to blame. */
static bool run_pass(struct pass_settings settings, struct trace *trace, struct buffer *passes) {
    struct error error = {0};
    struct pass pass, again = {0};
    settings.quiet = passes->size;
    bool ran = pass_run(&settings, trace, &pass, &error);
    if (ran && ended_badly(pass.report) && pass.report->suspects > 1 && !passes->size) {
        settings.careful = settings.quiet = true;
        settings.expects_hang = pass.report->ending == PASS_HUNG;
        ran = pass_run(&settings, trace, &again, &error);
        if (ran && again.report->ending == pass.report->ending) {
            pass_free(&pass);
            pass = again;
        } else {
            pass_free(&again);
        }
    }
    buffer_append(passes, &pass, sizeof pass);
    if (!ran || pass.report->ending == PASS_REFUSED)
        message_fail("%s", ran ? pass.report->message : error.text);
    return ran && pass.report->ending != PASS_REFUSED;
}

static void add_failure(struct judgement *judgement, struct trace *trace, enum cause cause, uint64_t call,
                        uint64_t launch, const char *text) {
    struct database *database = &trace->database;
    char *kernel =
        database_text(database, DATABASE_SQL(database, "SELECT kernel FROM launches WHERE call_id = ?",
                                             value_number(launch)));
    judgement_add_failure(judgement, cause, call, launch, kernel, text);
    free(kernel);
}

static bool has_finding(const struct pass_report *report, const struct finding *finding) {
    for (size_t i = 0; report && i < report->finding_count; i++)
        if (report->findings[i].call == finding->call && !strcmp(report->findings[i].text, finding->text))
            return true;
    return false;
}

/* `other` is the other side's report, if there is one: a status that both devices give is no difference. */
static void add_findings(struct judgement *judgement, struct trace *trace, const struct pass_report *report,
                         const struct pass_report *other, bool is_reference) {
    struct buffer text = {0};
    for (const struct finding *f = report->findings; f < report->findings + report->finding_count; f++) {
        buffer_clear(&text);
        buffer_printf(&text, "%s%s", is_reference ? "on the reference device: " : "", f->text);
        if (f->kind == FINDING_ADAPTATION)
            judgement_add_adaptation(judgement, text.data);
        else if (f->kind == FINDING_REASON || (f->cause == CAUSE_STATUS && has_finding(other, f)))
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
    struct database *database = &pass->results->database;
    if (!ended_badly(pass->report))
        return pass->report->last_call;
    return database_integer(database, DATABASE_QUERY(database, "SELECT max(call) FROM t_data"), 1);
}

static bool compare(const struct trial_request *request, struct trace *trace, struct trial *trial) {
    struct database *database = &trace->database;
    struct buffer tested = {0}, reference = {0};
    const struct pass_report *report = first_of(&trial->tested)->report;
    char *recorded = database_text(
        database,
        DATABASE_QUERY(database, "SELECT group_concat(DISTINCT name || ' (' || platform || ')') FROM devices"
                                 " WHERE id IN (SELECT device FROM t_queue)"));
    struct judge_request judged = {
        .calls = trace,
        .reference = request->against ? side_of(&trial->reference, &reference)
                                      : (struct side){&trace, 1, recorded ? recorded : "the recording"},
        .tested = side_of(&trial->tested, &tested),
        .tolerance = request->tolerance,
        .same_device = request->against ? !strcmp(report->device, first_of(&trial->reference)->report->device)
                                        : report->same_device,
        .same_kernels = !report->varied,
        .isolated = request->isolate,
        .repeated = request->repeat > 1,
        .last_call = last_call_of(first_of(&trial->tested))};
    struct error error = {0};
    bool compared = judge_compare(trial->judgement, &judged, &error);
    if (!compared)
        message_fail("%s", error.text);
    buffer_free(&tested);
    buffer_free(&reference);
    free(recorded);
    return compared;
}

/* Runs again with the fills that the judge asks for. */
static bool explain(const struct trial_request *request, struct trace *trace, struct trial *trial,
                    struct pass_settings settings[2]) {
    struct buffer *passes[] = {&trial->tested, &trial->reference};
    for (bool more = true; more;) {
        more = false;
        for (int side = 0; side < (request->against ? 2 : 1); side++) {
            int fill = judge_wanted_fill(trial->judgement, side);
            const struct pass *last = &first_of(passes[side])[BUFFER_COUNT(passes[side], struct pass) - 1];
            if (fill < 0 || ended_badly(last->report))
                continue;
            settings[side].fill = fill;
            if (!run_pass(settings[side], trace, passes[side]))
                return false;
            more = true;
        }
        if (more && !compare(request, trace, trial))
            return false;
    }
    return true;
}

static bool check_sources(const struct pass_settings *settings, const struct pass_report *report) {
    if (!settings->changes.sources || report->used_sources || report->ending != PASS_DONE)
        return true;
    message_fail("%s holds no file of this trace; `cltape export --format sources` writes them",
                 settings->changes.sources);
    return false;
}

bool trial_run(const struct trial_request *request, struct trace *trace, struct trial *trial) {
    struct error error = {0};
    struct pass_settings settings[2] = {request->settings}, *tested = &settings[0], *reference = &settings[1];
    *trial = (struct trial){.judgement = judgement_new()};
    tested->fill = FILL_FIRST;
    tested->snapshots |= request->against != NULL;
    tested->timings |= request->repeat > 1;
    tested->snapshots |= request->repeat > 1;
    tested->runs_nothing = trace_options(trace) & OPTION_NO_DATA;
    if (!(tested->folder = scratch_folder(&error)))
        return !message_fail("%s", error.text);
    *reference = (struct pass_settings){.trace = tested->trace,
                                        .folder = tested->folder,
                                        .fill = FILL_FIRST,
                                        .snapshots = true,
                                        .runs_nothing = tested->runs_nothing,
                                        .timeout = tested->timeout};
    buffer_append(&reference->devices, &request->against, sizeof request->against);
    bool ran = !request->against || run_pass(*reference, trace, &trial->reference);
    if (ran && request->isolate)
        tested->isolate_from = request->against ? first_of(&trial->reference)->path : tested->trace;
    for (uint64_t i = 0; ran && (i == 0 || i < request->repeat); i++)
        ran = run_pass(*tested, trace, &trial->tested);
    ran = ran && check_sources(tested, first_of(&trial->tested)->report) && compare(request, trace, trial) &&
          explain(request, trace, trial, settings);
    buffer_free(&reference->devices);
    if (!ran)
        return false;
    const struct pass_report *other = request->against ? first_of(&trial->reference)->report : NULL;
    for (size_t i = 0; i == 0 || i < request->repeat; i++)
        add_findings(trial->judgement, trace, first_of(&trial->tested)[i].report, other, false);
    if (other)
        add_findings(trial->judgement, trace, other, first_of(&trial->tested)->report, true);
    return true;
}

void trial_free(struct trial *trial) {
    struct buffer *sides[] = {&trial->tested, &trial->reference};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (size_t i = 0; i < BUFFER_COUNT(sides[side], struct pass); i++)
            pass_free(&first_of(sides[side])[i]);
        buffer_free(sides[side]);
    }
    judgement_free(trial->judgement);
}
