/* The checks on the device under test. Two runs have other bytes in the guard zones and in new memory. Each
 * shows stray writes, and a result that differs between them rests on such bytes. Only then do more runs find
 * which, and where. */
#include "replay/sanitize/sanitizer.h"

#include "analysis/compare/comparison.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

struct variant {
    uint8_t guard, fill;
    uint64_t other_guard_of, other_fill_of;
    bool snapshots;
};

static const struct variant USUAL = {FILL_FIRST, .fill = FILL_FIRST};

static bool run(struct sanitizer *s, struct variant variant, struct pass *pass) {
    struct pass_settings settings = s->settings;
    settings.checks = (struct launch_checks){&s->launches, variant.other_guard_of, .guard = variant.guard};
    settings.fill = variant.fill;
    settings.except.first = settings.except.last = variant.other_fill_of;
    settings.except.fill = FILL_SECOND;
    settings.snapshots = variant.snapshots;
    return pass_run(&settings, s->trace, pass, &(struct error){0}) && pass->report->ending == PASS_DONE;
}

static char *name_argument(struct sanitizer *s, uint64_t launch, uint64_t index) {
    struct database *database = &s->trace->database;
    char *name =
        database_text(database, DATABASE_SQL(database,
                                             "SELECT 'argument ' || idx || ifnull(' (' || name || ')', '') "
                                             "FROM launch_args WHERE call_id = ? AND idx = ?",
                                             value_number(launch), value_number(index)));
    return name ? name : message_copy("a stored pointer");
}

static struct finding *report(struct sanitizer *s, enum finding_rule rule, const struct sighting *sighting,
                              uint64_t kind) {
    char *kernel = lookup_kernel_name(s->trace, sighting->launch);
    bool is_wanted = launch_filter_takes(&s->launches, kernel, sighting->launch);
    struct finding *finding =
        is_wanted ? sanitizer_report(s, rule, rule == FINDING_FIRST_NAN ? SEVERITY_WARNING : SEVERITY_ERROR,
                                     sighting->launch, kind)
                  : NULL;
    free(kernel);
    if (!finding)
        return NULL;
    finding->has_argument = sighting->memory && sighting->argument < DATA_INDIRECT;
    finding->argument = sighting->argument;
    finding->memory = sighting->memory;
    finding->offset = sighting->offset;
    finding->bytes = sighting->offset < 0 ? 0 : sighting->bytes;
    if (rule != FINDING_FIRST_NAN)
        buffer_append(&s->suspects, &sighting->launch, sizeof sighting->launch);
    return finding;
}

static void report_writes(struct sanitizer *s, const struct pass_report *seen) {
    for (const struct sighting *write = seen->stray_writes;
         write < seen->stray_writes + seen->stray_write_count; write++) {
        struct finding *finding = report(s, FINDING_OUT_OF_BOUNDS, write, write->argument);
        if (!finding)
            continue;
        char *argument = name_argument(s, write->launch, write->argument);
        finding->count = write->count;
        buffer_printf(&finding->message,
                      "%s writes %s buffer %" PRIu64 ", through %s: %" PRIu64 " bytes from offset %" PRId64
                      " on.",
                      finding->kernel, write->offset < 0 ? "before the start of" : "past the end of",
                      write->memory, argument, write->bytes, write->offset);
        buffer_puts(&finding->fix, "Check the index against the buffer's size. A global size that is rounded "
                                   "up to whole groups needs such a test.");
        free(argument);
    }
}

static void report_nan(struct sanitizer *s, const struct sighting *nan) {
    struct finding *finding = nan->launch ? report(s, FINDING_FIRST_NAN, nan, 0) : NULL;
    if (!finding)
        return;
    char *argument = name_argument(s, nan->launch, nan->argument);
    buffer_printf(&finding->message,
                  "Launch %" PRIu64 " of %s is the first to turn finite inputs into NaN or infinity: %" PRIu64
                  " numbers in %s, the first at byte %" PRId64 ".",
                  nan->launch, finding->kernel, nan->count, argument, nan->offset);
    buffer_printf(&finding->fix,
                  "If that is not meant, `cltape show --call %" PRIu64
                  "` prints its arguments, and `cltape watch` its steps.",
                  nan->launch);
    free(argument);
}

/* The launch, or the last that could write it, of the first result that differs by more than rounding. 0 if
 * none does; a result that no launch wrote is lint's matter. */
static uint64_t first_changed(struct sanitizer *s, const struct pass *a, const struct pass *b) {
    struct judgement *judgement = judgement_new();
    struct trace *runs[] = {a->results, b->results};
    struct compare_request request = {s->trace, {&runs[0], 1, ""}, {&runs[1], 1, ""}, .same_kernels = true};
    uint64_t launch = comparison_run(judgement, &request, &(struct error){0}) && judgement->outcome.differing
                          ? judgement->outcome.first.launch
                          : 0;
    judgement_free(judgement);
    return launch;
}

static uint64_t try_variant(struct sanitizer *s, const struct pass *usual, struct variant variant) {
    struct pass pass;
    uint64_t launch = run(s, variant, &pass) ? first_changed(s, usual, &pass) : 0;
    pass_free(&pass);
    return launch;
}

/* Changes the zones, or the fill, of one of the launch's objects at a time. */
static struct sighting find_argument(struct sanitizer *s, const struct pass *usual, uint64_t launch,
                                     bool is_guard) {
    struct database *database = &s->trace->database;
    struct buffer arguments = {0};
    struct sighting found = {.launch = launch};
    sqlite3_stmt *row = DATABASE_SQL(database,
                                     "SELECT idx, ifnull(parent_id, id) FROM launch_args JOIN memory ON id = "
                                     "memory WHERE call_id = ? AND access IN ('read', 'both') LIMIT 16",
                                     value_number(launch));
    while (database_step(database, row))
        buffer_append(
            &arguments,
            &(struct sighting){launch, sqlite3_column_int64(row, 0), .memory = sqlite3_column_int64(row, 1)},
            sizeof found);
    BUFFER_EACH (const struct sighting, each, &arguments)
        if (!found.memory && try_variant(s, usual,
                                         (struct variant){FILL_FIRST, FILL_FIRST, is_guard ? each->memory : 0,
                                                          is_guard ? 0 : each->memory, true}) == launch)
            found = *each;
    buffer_free(&arguments);
    return found;
}

static void report_read(struct sanitizer *s, const struct pass *usual, bool is_guard) {
    uint64_t launch = try_variant(s, usual,
                                  (struct variant){is_guard ? FILL_SECOND : FILL_FIRST,
                                                   is_guard ? FILL_FIRST : FILL_SECOND, .snapshots = true});
    if (!launch)
        return;
    struct sighting read = find_argument(s, usual, launch, is_guard);
    struct finding *finding =
        report(s, is_guard ? FINDING_OUT_OF_BOUNDS : FINDING_UNINITIALISED, &read, read.argument);
    if (!finding)
        return;
    char *argument = read.memory ? name_argument(s, launch, read.argument) : message_copy("its arguments");
    buffer_printf(&finding->message,
                  read.memory || is_guard
                      ? "%s reads %s %s, and a result changes with them."
                      : "%s uses a value that nothing wrote: its result changes with what new memory holds.",
                  finding->kernel,
                  is_guard ? "bytes outside the buffer of" : "bytes that nothing wrote, through", argument);
    buffer_puts(&finding->fix,
                is_guard
                    ? "Check the index against the buffer's size, at both edges."
                    : "Write or fill all of the object before this launch, or read only what was written.");
    free(argument);
}

static void explain_change(struct sanitizer *s, const struct pass *plain) {
    bool differs[] = {try_variant(s, plain, (struct variant){FILL_FIRST, .fill = FILL_SECOND}),
                      try_variant(s, plain, (struct variant){FILL_SECOND, .fill = FILL_FIRST})};
    struct pass usual = {0};
    bool varies = false;
    for (int i = 0; i < 2 && !varies; i++)
        varies = try_variant(s, plain, USUAL);
    if (varies)
        remarks_printf(&s->findings->unchecked,
                       "reads of stray and unwritten bytes, since the results vary from run to run");
    else if (run(s, (struct variant){FILL_FIRST, FILL_FIRST, .snapshots = true}, &usual))
        for (int is_guard = 1; is_guard >= 0; is_guard--)
            if (differs[is_guard])
                report_read(s, &usual, is_guard);
    pass_free(&usual);
}

static void note_stop(struct sanitizer *s, const struct pass_report *report, const char *with) {
    s->is_incomplete = true;
    remarks_printf(&s->findings->unchecked, "all after call %" PRIu64 ", where the replay%s on %s stops: %s",
                   (uint64_t)report->call, with, report->device, pass_stop_reason(report));
    if (report->ending != PASS_DONE && report->suspects)
        buffer_append(&s->suspects, &report->launch, sizeof report->launch);
}

bool device_checks_run(struct sanitizer *s, struct error *error) {
    struct pass_settings settings = s->settings;
    struct pass plain, other = {0};
    settings.checks = (struct launch_checks){&s->launches, .guard = FILL_FIRST, .finds_nan = true};
    if (!pass_run(&settings, s->trace, &plain, error) || plain.report->ending == PASS_REFUSED) {
        error_set(error, "%s", plain.report ? plain.report->message : "");
        pass_free(&plain);
        return false;
    }
    s->device = message_copy(plain.report->device);
    report_writes(s, plain.report);
    report_nan(s, &plain.report->first_nan);
    if (plain.report->unchecked_launches)
        remarks_printf(&s->findings->unchecked,
                       "guard zones and NaNs in %" PRIu64
                       " launches that were enqueued while a user event was unset",
                       plain.report->unchecked_launches);
    if (plain.report->ending != PASS_DONE || plain.report->last_call)
        note_stop(s, plain.report, "");

    if (!s->settings.timeout) /* a kernel may loop for ever on other bytes */
        s->settings.timeout = 10 + 10 * plain.seconds;
    if (plain.report->ending == PASS_DONE &&
        !run(s, (struct variant){FILL_SECOND, .fill = FILL_SECOND}, &other) && other.report)
        note_stop(s, other.report, " with other bytes around and in new buffers");
    else if (other.results && first_changed(s, &plain, &other))
        explain_change(s, &plain);
    if (other.report)
        report_writes(s, other.report);
    pass_free(&plain);
    pass_free(&other);
    return true;
}
