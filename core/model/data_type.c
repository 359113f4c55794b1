#include "core/model/data_type.h"

#include "core/base/text.h"

#include <inttypes.h>

static const struct field *field_at(const struct data_type *type, uint64_t offset) {
    const struct field *fields = BUFFER_ITEMS(&type->fields, struct field);
    size_t low = 0;
    for (size_t high = BUFFER_COUNT(&type->fields, struct field); low < high;) {
        size_t middle = (low + high) / 2;
        if (fields[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low && offset - fields[low - 1].offset < fields[low - 1].type->size ? &fields[low - 1] : NULL;
}

void data_type_print_lane(struct buffer *out, struct element element, uint32_t lane) {
    if (element.lanes > 4)
        buffer_printf(out, ".s%" PRIx32, lane);
    else if (element.lanes > 1)
        buffer_printf(out, ".%c", "xyzw"[lane % 4]);
}

struct leaf data_type_leaf(const struct data_type *type, uint64_t offset, struct buffer *path) {
    const struct field *field = NULL;
    for (offset %= type->size; type->kind != TYPE_NUMBER;) {
        if (type->kind == TYPE_ARRAY) {
            type = type->item;
            if (path)
                buffer_printf(path, "[%" PRIu64 "]", offset / type->size);
            offset %= type->size;
        } else if ((field = field_at(type, offset))) {
            if (path && *field->name)
                buffer_printf(path, ".%s", field->name);
            offset -= field->offset;
            type = field->type;
        } else {
            return (struct leaf){type->element, .is_padding = true};
        }
    }
    size_t size = element_size(type->element);
    uint32_t lane = type->element.type == ELEMENT_BYTES ? 0 : offset / size;
    if (path)
        data_type_print_lane(path, type->element, lane);
    return (struct leaf){type->element, lane, offset % size, lane >= type->element.lanes, field};
}

void data_type_print(struct buffer *out, const struct data_type *type, const void *bytes) {
    const char *start = bytes;
    if (type->kind == TYPE_NUMBER) {
        element_print_whole(out, type->element, bytes, type->size);
        return;
    }
    buffer_puts(out, "{");
    for (uint64_t at = 0; type->item && at < type->size; at += type->item->size) {
        buffer_puts(out, at ? ", " : "");
        data_type_print(out, type->item, start + at);
    }
    BUFFER_EACH (const struct field, field, &type->fields) {
        buffer_puts(out, (const char *)field == type->fields.data ? "" : ", ");
        text_plain(out, field->name, strlen(field->name), false);
        buffer_puts(out, *field->name ? "=" : "");
        data_type_print(out, field->type, start + field->offset);
    }
    buffer_puts(out, "}");
}

/* `budget` ends the comparison of types that share their parts over and over. */
static bool equal(const struct data_type *a, const struct data_type *b, size_t *budget) {
    if (!a || !b || !*budget)
        return a == b;
    --*budget;
    bool same = a->kind == b->kind && a->size == b->size && a->element.type == b->element.type &&
                a->element.lanes == b->element.lanes && a->fields.size == b->fields.size &&
                equal(a->item, b->item, budget);
    const struct field *other = BUFFER_ITEMS(&b->fields, struct field);
    BUFFER_EACH (const struct field, field, &a->fields) {
        if (!(same = same && field->offset == other->offset && equal(field->type, other->type, budget)))
            break;
        other++;
    }
    return same;
}

bool data_type_equal(const struct data_type *a, const struct data_type *b) {
    return equal(a, b, &(size_t){1 << 16});
}
