#include "replay/inspect/watch.h"

#include "replay/inspect/parting.h"

#include <inttypes.h>
#include <stdlib.h>

/* A log that is only compared can be longer than one that is printed. */
enum { PRINTED_WORDS = 1 << 17, COMPARED_WORDS = 1 << 22, MOST_TRIES = 24, MOST_LINES_NAMED = 12 };

static bool start_side(struct watch *watch, int which, const struct pass_settings *settings,
                       struct error *error) {
    struct watch_side *side = &watch->sides[which];
    side->settings = lone_launch_settings(watch->lone, settings);
    side->lines = (struct source_lines){watch->lone->trace, .changes = &side->settings.changes};
    struct pass_settings described = side->settings;
    described.timings = true; /* so that its results say which macros the device defines */
    if (!lone_launch_run(watch->lone, described, &side->plain, error) ||
        !logged_source_make(&side->source, watch->lone, &side->settings.changes, side->plain.results, error))
        return false;
    if (!side->settings.timeout) /* a work-item that logs may come to loop for ever */
        side->settings.timeout = 20 + 200 * side->plain.seconds;
    side->is_safe = memset(message_allocate(logged_source_count(&side->source) + 1), true,
                           logged_source_count(&side->source));
    watch->report.sides[which] =
        (struct watched_side){side->plain.report->device, &side->log.values, &side->lines};
    return true;
}

/* Keeps the log if the run gave the plain result, or if `is_trusted`. */
static bool try_logging(struct watch *watch, struct watch_side *side, const bool *is_logged, bool is_trusted,
                        struct error *error) {
    struct logging logging = {is_logged, watch->report.item,
                              watch->sides[REFERENCE].plain.report ? COMPARED_WORDS : PRINTED_WORDS};
    struct pass pass;
    struct value_log log;
    bool is_kept = logged_source_run(&side->source, &logging, side->settings, &pass, &log, error) &&
                   (is_trusted || pass_same_results(&side->plain, &pass));
    value_log_free(is_kept ? &side->log : &log);
    if (is_kept)
        side->log = log;
    pass_free(&pass);
    return is_kept;
}

/* Adds as many of the points in [first, end) as it can, by halves. Operands stay out. */
static void add_by_halves(struct watch *watch, struct watch_side *side, size_t first, size_t end,
                          int *tries) {
    const struct watch_point *points = BUFFER_ITEMS(&side->source.points, struct watch_point);
    size_t count = 0;
    for (size_t i = first; i < end && *tries < MOST_TRIES; i++)
        count += side->is_safe[i] = points[i].kind != POINT_OPERAND;
    if (!count)
        return;
    ++*tries;
    if (try_logging(watch, side, side->is_safe, false, &(struct error){0}))
        return;
    memset(side->is_safe + first, false, end - first);
    if (count > 1) {
        add_by_halves(watch, side, first, (first + end) / 2, tries);
        add_by_halves(watch, side, (first + end) / 2, end, tries);
    }
}

static void name_unwatched(struct watch *watch, const struct watch_side *side) {
    const struct watch_point *points = BUFFER_ITEMS(&side->source.points, struct watch_point);
    struct buffer lines = {0};
    uint64_t last = 0, named = 0;
    for (size_t i = 0; i < logged_source_count(&side->source); i++) {
        if (side->is_safe[i] || points[i].kind == POINT_OPERAND || points[i].line == last)
            continue;
        last = points[i].line;
        if (++named <= MOST_LINES_NAMED)
            buffer_printf(&lines, "%s%" PRIu64, named > 1 ? ", " : ", and so are values on the lines ", last);
    }
    buffer_puts(&lines, named > MOST_LINES_NAMED ? " and more" : "");
    watch->report.is_partial |= named;
    remarks_printf(&watch->report.notes,
                   "logging everything changes the result on %s, so the operands are left out%s",
                   side->plain.report->device, buffer_text(&lines));
    buffer_free(&lines);
}

static bool log_side(struct watch *watch, struct watch_side *side, struct error *error) {
    struct error failure = {0};
    if (try_logging(watch, side, side->is_safe, false, &failure))
        return true;
    struct pass again;
    bool varies = lone_launch_run(watch->lone, side->settings, &again, error) &&
                  !pass_same_results(&side->plain, &again);
    pass_free(&again);
    if (varies) {
        remarks_printf(
            &watch->report.notes,
            "the result varies from run to run on %s, so nothing shows that the logging left it alone",
            side->plain.report->device);
        return try_logging(watch, side, side->is_safe, true, error);
    }
    int tries = 0;
    memset(side->is_safe, false, logged_source_count(&side->source));
    if (error_is_set(&failure) && !try_logging(watch, side, side->is_safe, true, &(struct error){0}))
        return error_set(error, "cannot watch %s, for its rewritten source fails: %s", watch->lone->kernel,
                         failure.text);
    add_by_halves(watch, side, 0, logged_source_count(&side->source), &tries);
    name_unwatched(watch, side);
    return !error_is_set(error);
}

/* What one side cannot log must not pass for a step that it does not run. */
static void drop_unpaired(struct watch_side *side, const struct watch_side *other) {
    const struct watch_point *theirs = BUFFER_ITEMS(&other->source.points, struct watch_point);
    size_t count = logged_source_count(&other->source), kept = 0;
    if (!memchr(other->is_safe, false, count))
        return;
    BUFFER_EACH (const struct logged_value, value, &side->log.values) {
        const struct watch_point *point = value->point;
        size_t own = point - BUFFER_ITEMS(&side->source.points, struct watch_point);
        bool is_paired = point->kind != POINT_OPERAND &&
                         (count != logged_source_count(&side->source) || other->is_safe[own]);
        for (size_t i = 0; is_paired && count != logged_source_count(&side->source) && i < count; i++)
            is_paired = other->is_safe[i] || theirs[i].kind != point->kind || theirs[i].line != point->line;
        if (is_paired)
            BUFFER_ITEMS(&side->log.values, struct logged_value)[kept++] = *value;
    }
    side->log.values.size = kept * sizeof(struct logged_value);
}

/* Each work-item hashes what it stores in global memory, or else all the indices that it uses. */
static bool hash_stores(const struct watch_side *side, bool with_indices, struct value_log *log) {
    bool *is_logged = message_allocate(logged_source_count(&side->source) + 1), *next = is_logged;
    BUFFER_EACH (const struct watch_point, point, &side->source.points)
        *next++ = with_indices ? point->kind == POINT_INDEX
                               : point->kind == POINT_ASSIGNMENT && point->place == PLACE_GLOBAL;
    struct pass pass;
    bool ran = logged_source_run(&side->source, &(struct logging){.is_logged = is_logged}, side->settings,
                                 &pass, log, &(struct error){0});
    pass_free(&pass);
    free(is_logged);
    return ran;
}

static void choose_item(struct watch *watch) {
    const struct lone_launch *lone = watch->lone;
    struct value_log logs[SIDES] = {0};
    uint64_t count = lone->global[0] * lone->global[1] * lone->global[2], index = count;
    for (int with_indices = 0; with_indices < 2 && index == count; with_indices++) {
        bool ran = hash_stores(&watch->sides[REFERENCE], with_indices, &logs[REFERENCE]) &&
                   hash_stores(&watch->sides[TESTED], with_indices, &logs[TESTED]);
        for (index = ran ? 0 : count; index < count && value_log_hash(&logs[REFERENCE], index) ==
                                                           value_log_hash(&logs[TESTED], index);)
            index++;
        value_log_free(&logs[REFERENCE]);
        value_log_free(&logs[TESTED]);
    }
    for (int i = 0; index < count && i < 3; index /= lone->global[i++])
        watch->report.item[i] += index % lone->global[i];
}

static bool check_item(const struct lone_launch *lone, const uint64_t *item, struct error *error) {
    for (int i = 0; i < 3; i++)
        if (item[i] - lone->offset[i] >= lone->global[i] || item[i] > UINT32_MAX)
            return error_set(
                error, "--item: the launch has the ids %" PRIu64 " to %" PRIu64 " along %c, not %" PRIu64,
                lone->offset[i], lone->offset[i] + lone->global[i] - 1, "xyz"[i], item[i]);
    return true;
}

bool watch_run(struct watch *watch, const struct lone_launch *lone, const struct pass_settings *tested,
               const struct pass_settings *reference, const uint64_t *item, struct error *error) {
    struct watched *report = &watch->report;
    struct watch_side *sides = watch->sides;
    *watch = (struct watch){{lone->recorded_call, .dimensions = lone->dimensions, .kernel = lone->kernel},
                            .lone = lone};
    memcpy(report->item, item ? item : lone->offset, sizeof report->item);
    if (!check_item(lone, report->item, error) || !start_side(watch, TESTED, tested, error) ||
        (reference && !start_side(watch, REFERENCE, reference, error)))
        return false;
    report->outputs_differ = reference && !pass_same_results(&sides[REFERENCE].plain, &sides[TESTED].plain);
    if (report->outputs_differ && !item)
        choose_item(watch);
    if (!log_side(watch, &sides[TESTED], error) || (reference && !log_side(watch, &sides[REFERENCE], error)))
        return false;
    report->is_cut = sides[TESTED].log.is_cut || sides[REFERENCE].log.is_cut;
    if (!reference)
        return true;
    drop_unpaired(&sides[TESTED], &sides[REFERENCE]);
    drop_unpaired(&sides[REFERENCE], &sides[TESTED]);
    report->has_parted = parting_find(
        (const struct logged_source *[]){&sides[REFERENCE].source, &sides[TESTED].source},
        (const struct value_log *[]){&sides[REFERENCE].log, &sides[TESTED].log}, &report->parting);
    return true;
}

void watch_free(struct watch *watch) {
    for (struct watch_side *side = watch->sides; side < watch->sides + SIDES; side++) {
        pass_free(&side->plain);
        logged_source_free(&side->source);
        value_log_free(&side->log);
        source_lines_free(&side->lines);
        changes_free(&side->settings.changes);
        free(side->is_safe);
    }
    remarks_free(&watch->report.notes);
    *watch = (struct watch){0};
}
