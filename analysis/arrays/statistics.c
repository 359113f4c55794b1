#include "analysis/arrays/statistics.h"

#include "core/api/record.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FIELDS = 64 };

struct number {
    uint64_t offset;
    struct element element;
};

struct scan {
    struct array_statistics *out;
    const struct array *array;
    struct call_range range;
    struct buffer numbers; /* of one element */
    uint64_t index;
};

bool array_is_unwritten(const struct array *array, const unsigned char *bytes, const unsigned char *states) {
    uint64_t stride = layout_stride(&array->layout);
    /* A byte or two may well have the fill's value by right. */
    bool may_hold_fill = stride >= sizeof(cl_float) && memory_starts_unwritten(&array->root);
    for (uint64_t i = 0; i < stride; i++)
        if (states[i] != RECALL_UNWRITTEN &&
            !(may_hold_fill && states[i] == ARRAY_REPLAYED && bytes[i] == FILL_FIRST))
            return false;
    return true;
}

static void add(struct number_statistics *to, struct element element, const unsigned char *bytes,
                uint64_t index) {
    double value = element_value(element, bytes);
    if (!isfinite(value)) {
        to->first_bad = to->nan + to->infinite ? to->first_bad : index;
        ++*(isnan(value) ? &to->nan : &to->infinite);
        return;
    }
    struct extreme extreme = {{element.type, .lanes = 1}, .value = value};
    memcpy(extreme.bytes, bytes, element_size(element));
    if (!to->finite || value < to->least.value)
        to->least = extreme;
    if (!to->finite++ || value > to->greatest.value)
        to->greatest = extreme;
}

static void take(void *context, const unsigned char *bytes, const unsigned char *states, size_t size) {
    struct scan *scan = context;
    struct array_statistics *out = scan->out;
    uint64_t stride = layout_stride(&scan->array->layout);
    for (size_t at = 0; at + stride <= size; at += stride, scan->index++) {
        if (scan->index < scan->range.first || scan->index > scan->range.last)
            continue;
        out->count++;
        if (array_is_unwritten(scan->array, bytes + at, states + at)) {
            out->unwritten++;
            continue;
        }
        size_t field = 0;
        BUFFER_EACH (const struct number, number, &scan->numbers) {
            const unsigned char *lane = bytes + at + number->offset;
            if (states[at + number->offset] != RECALL_UNWRITTEN) {
                add(&out->all, number->element, lane, scan->index);
                if (field < BUFFER_COUNT(&out->fields, struct number_statistics))
                    add(BUFFER_ITEMS(&out->fields, struct number_statistics) + field, number->element, lane,
                        scan->index);
            }
            field++;
        }
    }
}

void array_statistics_find(struct array_statistics *out, const struct arrays *arrays,
                           const struct array *array, enum recall_time time, struct call_range range) {
    struct scan scan = {out, array, .range = range};
    *out = (struct array_statistics){0};
    for (uint64_t at = 0; at < layout_stride(&array->layout); at++) {
        struct buffer path = {0};
        bool is_field =
            array->layout.aggregate && BUFFER_COUNT(&out->fields, struct number_statistics) < MOST_FIELDS;
        struct leaf leaf = layout_leaf(&array->layout, at, is_field ? &path : NULL);
        if (!leaf.into && !leaf.is_padding) {
            buffer_append(&scan.numbers, &(struct number){at, leaf.element}, sizeof(struct number));
            if (is_field)
                buffer_append(&out->fields,
                              &(struct number_statistics){.path = message_copy(buffer_text(&path))},
                              sizeof(struct number_statistics));
        }
        buffer_free(&path);
    }
    arrays_scan(arrays, array, time, out->states, take, &scan);
    buffer_free(&scan.numbers);
}

void array_statistics_free(struct array_statistics *statistics) {
    BUFFER_EACH (struct number_statistics, field, &statistics->fields)
        free(field->path);
    buffer_free(&statistics->fields);
}
