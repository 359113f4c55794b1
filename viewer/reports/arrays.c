#include "viewer/reports/arrays.h"

#include "analysis/arrays/statistics.h"
#include "core/base/text.h"
#include "viewer/reports/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* How many elements are listed when no range is given. JSON has all those of a named object. */
enum { BRIEF_LINE = 4, LISTED = 32, BRIEF_JSON = 4096, BLOCK_BYTES = 1 << 20 };

struct printer {
    const struct shown_arrays *shown;
    FILE *stream;
    struct buffer text;
    const struct array *array;
    struct array_statistics statistics;
    struct buffer origin, type;
};

/* The last character stays, since the JSON writer looks at it. */
static void flush(struct printer *p, size_t kept) {
    size_t size = p->text.size - MIN(kept, p->text.size);
    fwrite(buffer_text(&p->text), 1, size, p->stream);
    if (size)
        memmove(p->text.data, p->text.data + size, (p->text.size -= size) + 1);
}

static void put_plain(struct printer *p, const char *text) {
    text_plain(&p->text, text, strlen(text), false);
}

static int coordinates_of(const struct array *array, uint64_t index, uint64_t coordinates[3]) {
    uint64_t at = region_locate(&array->region, index * layout_stride(&array->layout));
    return memory_coordinates(&array->memory, at - array->memory.offset, coordinates);
}

/* Hands the first `most` elements of the range to `put`, with NULL for those that nothing wrote. */
static void each_element(struct printer *p, uint64_t most,
                         void (*put)(struct printer *, uint64_t index, const void *bytes)) {
    uint64_t stride = layout_stride(&p->array->layout), block = MAX(BLOCK_BYTES / stride, 1);
    uint64_t index = p->shown->range ? p->shown->range->first : 0,
             end = index + MIN(most, p->statistics.count);
    unsigned char *bytes = message_allocate(block * stride), *states = message_allocate(block * stride);
    for (uint64_t count; (count = MIN(block, end - index)); index += count) {
        arrays_read(p->shown->arrays, p->array, p->shown->time, index * stride, count * stride, bytes,
                    states);
        for (uint64_t i = 0; i < count; i++)
            put(p, index + i,
                array_is_unwritten(p->array, bytes + i * stride, states + i * stride) ? NULL
                                                                                      : bytes + i * stride);
        flush(p, 1);
    }
    free(bytes);
    free(states);
}

/* ---- For people */

static void put_value(struct printer *p, const void *bytes) {
    if (bytes)
        values_text(&p->text, &p->array->layout, bytes);
    else
        buffer_puts(&p->text, "not written");
}

static void put_in_line(struct printer *p, uint64_t index, const void *bytes) {
    buffer_puts(&p->text, index > (p->shown->range ? p->shown->range->first : 0) ? ", " : "");
    put_value(p, bytes);
}

static void put_on_line(struct printer *p, uint64_t index, const void *bytes) {
    uint64_t coordinates[3];
    buffer_printf(&p->text, "  [%" PRIu64 "] ", index);
    for (int i = 0, count = coordinates_of(p->array, index, coordinates); i < count; i++)
        buffer_printf(&p->text, "%c=%" PRIu64 " ", "xyz"[i], coordinates[i]);
    buffer_puts(&p->text, " ");
    put_value(p, bytes);
    buffer_puts(&p->text, "\n");
}

static void put_statistics(struct printer *p, const struct number_statistics *numbers) {
    struct buffer *out = &p->text;
    buffer_puts(out, "  ");
    if (numbers->path) {
        put_plain(p, numbers->path);
        buffer_puts(out, ": ");
    }
    if (numbers->finite) {
        buffer_puts(out, "least ");
        element_print(out, numbers->least.element, numbers->least.bytes);
        buffer_puts(out, ", greatest ");
        element_print(out, numbers->greatest.element, numbers->greatest.bytes);
    } else {
        buffer_puts(out, "no finite number");
    }
    if (numbers->nan + numbers->infinite)
        buffer_printf(out, "; %" PRIu64 " NaN and %" PRIu64 " infinite, the first in element %" PRIu64,
                      numbers->nan, numbers->infinite, numbers->first_bad);
    buffer_puts(out, "\n");
}

static void put_text(struct printer *p) {
    const struct array *array = p->array;
    const struct array_statistics *statistics = &p->statistics;
    if (array->argument >= 0)
        buffer_printf(&p->text, "argument %" PRId64 " ", array->argument);
    put_plain(p, array->name ? array->name : "");
    buffer_puts(&p->text, array->name || array->argument >= 0 ? ": " : "");
    if (array->memory.id)
        buffer_printf(&p->text, "%s, %" PRIu64 " of ", memory_name(array->memory.kind, array->memory.id).text,
                      statistics->count);
    put_plain(p, buffer_text(&p->type));
    if (!array->memory.id) {
        buffer_puts(&p->text, " ");
        each_element(p, UINT64_MAX, put_in_line);
        buffer_puts(&p->text, "\n");
        return;
    }
    buffer_puts(&p->text, ", ");
    put_plain(p, buffer_text(&p->origin));
    if (statistics->unwritten)
        buffer_printf(&p->text, "; %" PRIu64 " not written", statistics->unwritten);
    buffer_puts(&p->text, "\n");
    if (statistics->unwritten == statistics->count)
        return;

    put_statistics(p, &statistics->all);
    if (p->shown->is_brief) {
        buffer_puts(&p->text, "  ");
        each_element(p, BRIEF_LINE, put_in_line);
        buffer_puts(&p->text, statistics->count > BRIEF_LINE ? ", ...\n" : "\n");
        return;
    }
    BUFFER_EACH (const struct number_statistics, field, &statistics->fields)
        put_statistics(p, field);
    each_element(p, p->shown->range ? UINT64_MAX : LISTED, put_on_line);
    if (!p->shown->range && statistics->count > LISTED)
        buffer_printf(&p->text, "  %" PRIu64 " more: --range A..B lists them\n", statistics->count - LISTED);
}

/* ---- JSON */

static void put_json_element(struct printer *p, uint64_t index, const void *bytes) {
    struct json out = {&p->text, true};
    uint64_t coordinates[3];
    json_open(out, NULL, '{');
    json_number(out, "element", index);
    for (int i = 0, count = coordinates_of(p->array, index, coordinates); i < count; i++)
        json_number(out, (const char[]){"xyz"[i], 0}, coordinates[i]);
    if (bytes)
        values_json(out, "value", &p->array->layout, bytes);
    else
        json_null(out, "value");
    json_close(out, '}');
}

static void put_json_statistics(struct json out, const struct number_statistics *numbers) {
    for (int i = 0; i < 2; i++) {
        const struct extreme *extreme = i ? &numbers->greatest : &numbers->least;
        if (numbers->finite)
            values_json(out, i ? "max" : "min", &(struct layout){.element = extreme->element},
                        extreme->bytes);
        else
            json_null(out, i ? "max" : "min");
    }
    json_number(out, "nan", numbers->nan);
    json_number(out, "infinite", numbers->infinite);
    json_optional(out, "first_not_finite", numbers->nan + numbers->infinite, numbers->first_bad);
}

static void put_json(struct printer *p) {
    struct json out = {&p->text, true};
    const struct array *array = p->array;
    json_open(out, NULL, '{');
    json_optional(out, "memory", array->memory.id, array->memory.id);
    json_optional(out, "argument", array->argument >= 0, array->argument);
    json_text(out, "argument_name", array->name);
    json_text(out, "type", buffer_text(&p->type));
    json_text(out, "origin", buffer_text(&p->origin));
    json_number(out, "count", p->statistics.count);
    json_number(out, "unwritten", p->statistics.unwritten);
    put_json_statistics(out, &p->statistics.all);
    json_open(out, "fields", '[');
    BUFFER_EACH (const struct number_statistics, field, &p->statistics.fields) {
        json_open(out, NULL, '{');
        json_text(out, "field", field->path);
        put_json_statistics(out, field);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_open(out, "values", '[');
    each_element(p, p->shown->is_brief ? BRIEF_JSON : UINT64_MAX, put_json_element);
    json_close(out, ']');
    json_close(out, '}');
}

static void put_array(struct printer *p, const struct array *array, bool json) {
    const struct shown_arrays *shown = p->shown;
    const uint64_t *states = p->statistics.states;
    p->array = array;
    array_statistics_find(&p->statistics, shown->arrays, array, shown->time,
                          shown->range ? *shown->range : (struct call_range){0, UINT64_MAX});
    values_print_type(&p->type, &array->layout);
    if (states[ARRAY_REPLAYED])
        buffer_printf(&p->origin, "replayed on %s%s", shown->device,
                      states[RECALL_SEEN] + states[RECALL_DERIVED] ? ", where the recording lacks it" : "");
    else
        buffer_puts(&p->origin, "recorded");
    (json ? put_json : put_text)(p);
    array_statistics_free(&p->statistics);
    buffer_free(&p->type);
    buffer_free(&p->origin);
}

void arrays_print(const struct shown_arrays *shown, FILE *stream, bool json) {
    struct printer p = {shown, .stream = stream};
    struct json out = {&p.text, true};
    if (json) {
        json_open(out, NULL, '{');
        json_number(out, "call", shown->arrays->recall.first);
        json_bool(out, "before", shown->time == RECALL_BEFORE);
        json_open(out, "objects", '[');
    } else {
        buffer_printf(&p.text, "%s call %" PRIu64 " (", shown->time == RECALL_BEFORE ? "Before" : "After",
                      shown->arrays->recall.first);
        put_plain(&p, shown->arrays->title);
        buffer_puts(&p.text, ")\n");
    }
    EACH_ARRAY (array, shown->arrays)
        put_array(&p, array, json);
    buffer_puts(&p.text, json ? "]}\n" : "");
    flush(&p, 0);
    buffer_free(&p.text);
}
