#include "viewer/reports/values.h"

#include <math.h>

void values_text(struct buffer *out, const struct layout *layout, const void *bytes) {
    if (layout->aggregate)
        data_type_print(out, layout->aggregate, bytes);
    else if (layout->element.type == ELEMENT_BYTES && layout->element.lanes == 1)
        element_print(out, layout->element, bytes);
    else
        element_print_whole(out, layout->element, bytes, layout_stride(layout));
}

static void put_lane(struct json out, const char *key, struct element element, const void *bytes) {
    double value = element_value(element, bytes);
    if (!isfinite(value)) {
        json_text(out, key, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
        return;
    }
    json_item(out, key);
    element_print(out.out,
                  (struct element){element.type == ELEMENT_BYTES ? ELEMENT_UCHAR : element.type, .lanes = 1},
                  bytes);
}

static void put_lanes(struct json out, const char *key, struct element element, const char *bytes) {
    if (element.lanes == 1) {
        put_lane(out, key, element, bytes);
        return;
    }
    json_open(out, key, '[');
    for (uint32_t lane = 0; lane < element.lanes; lane++)
        put_lane(out, NULL, element, bytes + lane * element_size(element));
    json_close(out, ']');
}

static void put_typed(struct json out, const char *key, const struct data_type *type, const char *bytes) {
    if (type->kind == TYPE_NUMBER) {
        put_lanes(out, key,
                  type->element.type == ELEMENT_BYTES ? (struct element){ELEMENT_BYTES, .lanes = type->size}
                                                      : type->element,
                  bytes);
        return;
    }
    json_open(out, key, type->item ? '[' : '{');
    for (uint64_t at = 0; type->item && at < type->size; at += type->item->size)
        put_typed(out, NULL, type->item, bytes + at);
    BUFFER_EACH (const struct field, field, &type->fields)
        put_typed(out, field->name, field->type, bytes + field->offset);
    json_close(out, type->item ? ']' : '}');
}

void values_json(struct json out, const char *key, const struct layout *layout, const void *bytes) {
    if (layout->aggregate)
        put_typed(out, key, layout->aggregate, bytes);
    else
        put_lanes(out, key, layout->element, bytes);
}

void values_print_type(struct buffer *out, const struct layout *layout) {
    if (layout->aggregate)
        buffer_puts(out, layout->aggregate->name);
    else
        element_print_type(out, layout->element);
}
