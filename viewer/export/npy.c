/* Version 1.0 of NumPy's format: a magic string, a Python dictionary, then the packed numbers. */
#include "viewer/export/npy.h"
#include "core/base/message.h"
#include "core/model/element.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_TYPE = 9000 }; /* NumPy refuses a header of more than 10,000 bytes */

static void put_number_type(struct buffer *out, struct element element) {
    bool is_unsigned = element.type == ELEMENT_BYTES || *element_name(element) == 'u';
    buffer_printf(out, "'<%c%zu'",
                  element_is_float(element) ? 'f'
                  : is_unsigned             ? 'u'
                                            : 'i',
                  element_size(element));
}

static void put_fields(struct buffer *out, const struct data_type *type);

/* A field's type, and then its shape if it has one. NumPy takes a field with no name for padding. */
static void put_field_type(struct buffer *out, const struct data_type *type) {
    struct buffer shape = {0};
    for (; type->kind == TYPE_ARRAY; type = type->item)
        buffer_printf(&shape, "%" PRIu64 ",", type->size / type->item->size);
    if (type->kind == TYPE_STRUCT)
        put_fields(out, type);
    else
        put_number_type(out, type->element);
    if (type->kind == TYPE_NUMBER && type->size > element_size(type->element))
        buffer_printf(&shape, "%" PRIu64 ",", type->size / element_size(type->element));
    if (shape.size)
        buffer_printf(out, ", (%s)", shape.data);
    buffer_free(&shape);
}

static void put_fields(struct buffer *out, const struct data_type *type) {
    uint64_t end = 0;
    buffer_puts(out, "[");
    BUFFER_EACH (const struct field, field, &type->fields) {
        if (out->size > LONGEST_TYPE)
            return;
        if (field->offset > end)
            buffer_printf(out, "('', '|V%" PRIu64 "'), ", field->offset - end);
        buffer_puts(out, "('");
        if (*field->name)
            folder_word(out, field->name);
        else
            buffer_printf(out, "at_%" PRIu64, field->offset);
        buffer_puts(out, "', ");
        put_field_type(out, field->type);
        buffer_puts(out, "), ");
        end = field->offset + field->type->size;
    }
    if (type->size > end)
        buffer_printf(out, "('', '|V%" PRIu64 "')", type->size - end);
    buffer_puts(out, "]");
}

static void put_dictionary(FILE *out, const struct buffer *type, const uint64_t shape[4]) {
    enum { PREFIX = 10, ALIGNMENT = 64 };
    struct buffer header = {0};
    buffer_printf(&header, "{'descr': %s, 'fortran_order': False, 'shape': (", buffer_text(type));
    for (size_t i = 0; i < 4; i++)
        if (shape[i])
            buffer_printf(&header, "%" PRIu64 ",", shape[i]);
    buffer_puts(&header, ")}");
    int size = (int)(header.size + PREFIX + ALIGNMENT) / ALIGNMENT * ALIGNMENT - PREFIX;
    fprintf(out, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, size, size >> 8, size - 1, buffer_text(&header));
    buffer_free(&header);
}

/* False if the array is not made of whole structs. */
static bool put_struct_header(const struct array *array, FILE *out) {
    const struct data_type *type = array->layout.aggregate;
    uint64_t size = region_size(&array->region);
    struct buffer fields = {0};
    if (type && type->kind == TYPE_STRUCT && size % type->size == 0 && region_is_linear(&array->region))
        put_fields(&fields, type);
    bool fits = fields.size && fields.size <= LONGEST_TYPE;
    if (fits)
        put_dictionary(out, &fields, (uint64_t[4]){size / type->size});
    buffer_free(&fields);
    return fits;
}

static void put_header(const struct array *array, FILE *out) {
    if (put_struct_header(array, out))
        return;
    const struct region *region = &array->region;
    uint32_t image_type = array->memory.image_type;
    struct element element =
        region->width % element_size(array->layout.element) ? element_from_name(NULL) : array->layout.element;
    uint64_t numbers = region->width / element_size(element),
             lanes = element.lanes + (element.lanes == 3 && array->layout.padded);
    bool has_slices = region->slices > 1 || image_type == CL_MEM_OBJECT_IMAGE3D ||
                      image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    bool has_rows = has_slices || region->rows > 1 || image_type == CL_MEM_OBJECT_IMAGE2D ||
                    image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    lanes = numbers % lanes ? 1 : lanes;
    const uint64_t shape[] = {has_slices ? region->slices : 0, has_rows ? region->rows : 0, numbers / lanes,
                              lanes > 1 ? lanes : 0};
    struct buffer type = {0};
    put_number_type(&type, element);
    put_dictionary(out, &type, shape);
    buffer_free(&type);
}

static void put_numbers(void *out, const unsigned char *bytes, const unsigned char *states, size_t size) {
    (void)states;
    fwrite(bytes, 1, size, out);
}

static void name_file(struct buffer *out, const struct arrays *arrays, const struct array *array,
                      enum recall_time time) {
    if (array->argument >= 0)
        buffer_printf(out, "%" PRId64 "_", array->argument);
    folder_word(out, array->name            ? array->name
                     : array->argument >= 0 ? "argument"
                                            : memory_name(array->memory.kind, array->memory.id).text);
    bool is_of_launch = arrays->is_launch && (array->argument >= 0 || array->access);
    buffer_printf(out, "%s.npy",
                  array->value.size       ? ".value"
                  : !is_of_launch         ? ""
                  : time == RECALL_BEFORE ? ".in"
                                          : ".out");
}

static void write_array(const struct folder *folder, const struct arrays *arrays, const struct array *array,
                        enum recall_time time, struct buffer *notes) {
    uint64_t counts[ARRAY_STATES] = {0};
    struct buffer name = {0};
    name_file(&name, arrays, array, time);
    FILE *out = folder_open(folder, buffer_text(&name));
    if (out) {
        put_header(array, out);
        arrays_scan(arrays, array, time, counts, put_numbers, out);
        folder_close(folder, out);
    }
    if (counts[RECALL_UNWRITTEN])
        buffer_printf(notes, "%s%s has zeros for %" PRIu64 " bytes that nothing had written",
                      notes->size ? "; " : "", buffer_text(&name), counts[RECALL_UNWRITTEN]);
    buffer_free(&name);
}

bool npy_takes(const struct array_request *request, const struct array *array, enum recall_time time) {
    if (request->before || request->memory || request->argument || array->value.size ||
        (array->argument < 0 && !array->access))
        return time == (request->before ? RECALL_BEFORE : RECALL_AFTER);
    return array->access & (time == RECALL_BEFORE ? ACCESS_READ : ACCESS_WRITE);
}

void npy_write(const struct folder *folder, const struct arrays *arrays,
               const struct array_request *request) {
    struct buffer notes = {0};
    EACH_ARRAY (array, arrays)
        for (enum recall_time time = RECALL_BEFORE; time <= RECALL_AFTER; time++)
            if (npy_takes(request, array, time))
                write_array(folder, arrays, array, time, &notes);
    if (trace_ok(folder->trace, folder->error) && notes.size && !error_is_set(folder->error))
        message_note("%s", notes.data);
    buffer_free(&notes);
}
