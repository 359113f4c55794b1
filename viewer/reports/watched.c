#include "viewer/reports/watched.h"

#include "core/base/text.h"
#include "viewer/reports/values.h"

#include <inttypes.h>

enum { MOST_OPERANDS = 24, MOST_LOOKED_BACK = 4096, STEPS_BEFORE_PARTING = 8 };

static const struct logged_value *value_at(const struct buffer *values, size_t at) {
    return BUFFER_ITEMS(values, struct logged_value) + at;
}

/* Those of a function that the statement calls lie in between. */
const struct logged_value *watched_operand(const struct buffer *values, size_t step, size_t *at) {
    const struct watch_point *own = value_at(values, step)->point;
    while (*at && step - *at < MOST_LOOKED_BACK) {
        const struct logged_value *value = value_at(values, --*at);
        bool is_step = value->point->kind >= POINT_ASSIGNMENT,
             is_own = value->point->statement == own->statement;
        if (value->point == own || (is_step && !is_own && *at + 1 == step))
            return NULL;
        if (is_own && !is_step)
            return value;
    }
    return NULL;
}

static void put_plain(struct buffer *out, const char *text) {
    text_plain(out, text, strlen(text), false);
}

static void put_value(struct buffer *out, const struct logged_value *value) {
    if (value->point->is_truth)
        buffer_puts(out, *value->bytes ? "true" : "false");
    else
        element_print_whole(out, value->point->element, value->bytes, SIZE_MAX);
}

static void put_json_value(struct json out, const char *key, const struct logged_value *value) {
    if (!value)
        json_null(out, key);
    else if (value->point->is_truth)
        json_bool(out, key, *value->bytes);
    else
        values_json(out, key, &(struct layout){.element = value->point->element}, value->bytes);
}

static struct source_line line_of(const struct watched_side *side, const struct watch_point *point) {
    return source_lines_get(side->lines, point->build, point->file, point->line);
}

/* In the order in which they were read, each name once, and without the constants. */
static size_t list_operands(const struct buffer *values, size_t step, bool only_indices,
                            const struct logged_value *list[MOST_OPERANDS]) {
    size_t count = 0, at = step;
    for (const struct logged_value *value;
         count < MOST_OPERANDS && (value = watched_operand(values, step, &at));) {
        bool is_new = !strchr("0123456789", *value->point->name) || strchr(value->point->name, ' ');
        for (size_t i = 0; i < count; i++)
            is_new &= strcmp(list[i]->point->name, value->point->name) != 0;
        if (is_new && (!only_indices || (value->point->kind == POINT_INDEX &&
                                         strstr(value_at(values, step)->point->name, value->point->name)))) {
            memmove(list + 1, list, count++ * sizeof(struct logged_value *));
            list[0] = value;
        }
    }
    return count;
}

static void put_step(struct buffer *out, const struct buffer *values, size_t step, bool with_operands) {
    const struct logged_value *value = value_at(values, step), *operands[MOST_OPERANDS];
    put_plain(out, value->point->name);
    buffer_puts(out, value->point->kind == POINT_BRANCH ? ": " : " = ");
    put_value(out, value);
    for (size_t i = 0, count = list_operands(values, step, !with_operands, operands); i < count; i++) {
        buffer_puts(out, with_operands ? "\n      " : i ? ", " : "   where ");
        put_plain(out, operands[i]->point->name);
        buffer_puts(out, " = ");
        put_value(out, operands[i]);
    }
    buffer_puts(out, "\n");
}

static void put_line(struct buffer *out, const struct source_line *line) {
    buffer_printf(out, "%s:%" PRIu64 ": ", line->file, line->number);
    put_plain(out, line->text);
    buffer_puts(out, "\n");
}

static void put_steps(struct buffer *out, const struct watched_side *side, size_t first, size_t end) {
    const struct watch_point *last = NULL;
    for (size_t at = first; at < end; at++) {
        const struct watch_point *point = value_at(side->values, at)->point;
        if (point->kind < POINT_ASSIGNMENT)
            continue;
        if (!last || last->line != point->line || last->file != point->file) {
            struct source_line line = line_of(side, point);
            put_line(out, &line);
        }
        buffer_puts(out, "    ");
        put_step(out, side->values, at, false);
        last = point;
    }
}

static void put_item(struct buffer *out, const struct watched *watched) {
    for (uint32_t i = 0; i == 0 || i < watched->dimensions; i++)
        buffer_printf(out, "%s%" PRIu64, i ? "," : "", watched->item[i]);
}

struct source_line watched_parting_line(const struct watched *watched) {
    const struct watched_side *side = &watched->sides[watched->parting.side];
    return line_of(side, value_at(side->values, watched->parting.at[watched->parting.side])->point);
}

static const char *explain_load(const struct watched_parting *parting) {
    if (parting->reads_local)
        return "This line loads a value from local memory that already differs: another work-item stored it, "
               "or none did.";
    return parting->reads_global ? "This line loads a value from global memory that already differs: another "
                                   "work-item stored it, or it lies outside the object."
                                 : NULL;
}

void watched_parting_text(struct buffer *out, const struct watched *watched) {
    struct source_line line = watched_parting_line(watched);
    buffer_puts(out, "The values of work-item ");
    put_item(out, watched);
    buffer_puts(out, " first part at ");
    put_line(out, &line);
    for (int side = 0; side < SIDES; side++) {
        buffer_puts(out, side == TESTED ? "  tested, " : "  reference, ");
        put_plain(out, watched->sides[side].device);
        buffer_puts(out, "\n    ");
        if (watched->parting.has_value[side])
            put_step(out, watched->sides[side].values, watched->parting.at[side], true);
        else
            buffer_puts(out, "does not run this\n");
    }
    if (explain_load(&watched->parting))
        buffer_printf(out, "  %s\n", explain_load(&watched->parting));
}

void watched_text(struct buffer *out, const struct watched *watched) {
    const struct watched_side *tested = &watched->sides[TESTED];
    size_t end = watched->has_parted ? watched->parting.at[TESTED]
                                     : BUFFER_COUNT(tested->values, struct logged_value),
           first = watched->has_parted ? end : 0;
    for (int steps = 0; first && steps < STEPS_BEFORE_PARTING;)
        steps += value_at(tested->values, --first)->point->kind >= POINT_ASSIGNMENT;
    buffer_printf(out, "Launch %" PRIu64 " of ", watched->call);
    put_plain(out, watched->kernel);
    buffer_puts(out, ", work-item ");
    put_item(out, watched);
    buffer_puts(out, ", on ");
    put_plain(out, tested->device);
    buffer_puts(out, first ? "\n\n...\n" : "\n\n");
    put_steps(out, tested, first, end);
    buffer_puts(out, watched->is_cut && !watched->has_parted ? "The log is full: it was cut here.\n" : "");
    buffer_puts(out, watched->sides[REFERENCE].device ? "\n" : "");
    if (watched->has_parted)
        watched_parting_text(out, watched);
    else if (watched->sides[REFERENCE].device)
        buffer_puts(out, watched->outputs_differ ? "The outputs differ, but no line that was watched does.\n"
                                                 : "The outputs are the same, and no line differs.\n");
    BUFFER_EACH (const struct remark, note, &watched->notes.items) {
        buffer_puts(out, "note: ");
        put_plain(out, note->text);
        buffer_puts(out, "\n");
    }
}

/* ---- JSON */

static void put_json_item(struct json out, const struct watched *watched) {
    json_open(out, "work_item", '[');
    for (uint32_t i = 0; i == 0 || i < watched->dimensions; i++)
        json_number(out, NULL, watched->item[i]);
    json_close(out, ']');
}

static void put_json_place(struct json out, const struct watched_side *side, size_t step) {
    const struct watch_point *point = value_at(side->values, step)->point;
    struct source_line line = line_of(side, point);
    json_text(out, "source_file", line.file);
    json_number(out, "source_line", line.number);
    json_text(out, "source_text", line.text);
    json_text(out, "name", point->name);
}

static void put_json_operands(struct json out, const char *key, const struct buffer *values, size_t step) {
    const struct logged_value *operands[MOST_OPERANDS];
    json_open(out, key, '{');
    for (size_t i = 0, count = values ? list_operands(values, step, false, operands) : 0; i < count; i++)
        put_json_value(out, operands[i]->point->name, operands[i]);
    json_close(out, '}');
}

void watched_parting_json(struct json out, const char *key, const struct watched *watched) {
    static const char *const KEYS[][2] = {{"reference", "reference_operands"}, {"tested", "tested_operands"}};
    const struct watched_parting *parting = &watched->parting;
    if (!watched->has_parted) {
        json_null(out, key);
        return;
    }
    json_open(out, key, '{');
    put_json_item(out, watched);
    put_json_place(out, &watched->sides[parting->side], parting->at[parting->side]);
    for (int side = 0; side < SIDES; side++) {
        const struct buffer *values = parting->has_value[side] ? watched->sides[side].values : NULL;
        put_json_value(out, KEYS[side][0], values ? value_at(values, parting->at[side]) : NULL);
        put_json_operands(out, KEYS[side][1], values, parting->at[side]);
    }
    json_text(out, "message", explain_load(parting));
    json_close(out, '}');
}

void watched_json(struct json out, const struct watched *watched) {
    const struct watched_side *tested = &watched->sides[TESTED];
    json_open(out, NULL, '{');
    json_number(out, "call", watched->call);
    json_text(out, "kernel", watched->kernel);
    json_text(out, "device", tested->device);
    json_text(out, "reference_device", watched->sides[REFERENCE].device);
    put_json_item(out, watched);
    json_open(out, "steps", '[');
    for (size_t at = 0; at < BUFFER_COUNT(tested->values, struct logged_value); at++) {
        const struct logged_value *value = value_at(tested->values, at);
        if (value->point->kind < POINT_ASSIGNMENT)
            continue;
        json_open(out, NULL, '{');
        put_json_place(out, tested, at);
        json_text(out, "kind",
                  value->point->kind == POINT_BRANCH     ? "branch"
                  : value->point->place == PLACE_PRIVATE ? "assignment"
                                                         : "store");
        put_json_value(out, "value", value);
        put_json_operands(out, "operands", tested->values, at);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_bool(out, "cut", watched->is_cut);
    if (watched->sides[REFERENCE].device) {
        json_bool(out, "outputs_differ", watched->outputs_differ);
        watched_parting_json(out, "first_difference", watched);
    }
    json_open(out, "notes", '[');
    BUFFER_EACH (const struct remark, note, &watched->notes.items)
        json_text(out, NULL, note->text);
    json_close(out, ']');
    json_close(out, '}');
}
