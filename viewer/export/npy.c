/* Version 1.0 of NumPy's format: a magic string, a Python dictionary, then the packed numbers. */
#include "analysis/recall.h"
#include "core/base/message.h"
#include "core/model/element.h"
#include "core/recording/options.h"
#include "schema/lookup.h"
#include "viewer/export/export.h"
#include "viewer/export/folder.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_TYPE = 9000 }; /* NumPy refuses a header of more than 10,000 bytes */

struct array {
    char name[96];
    struct memory memory;
    struct region region; /* in the storage */
    struct element element;
    const struct data_type *aggregate; /* in its place, or NULL */
    enum recall_time time;
    struct buffer value; /* of an argument that is passed by value, in place of memory */
};

static void add(struct buffer *arrays, const char *name, const char *suffix, const struct effect *effect,
                const struct argument *argument, enum recall_time time) {
    const struct memory *memory = effect->memory;
    struct array array = {.memory = *memory, .region = effect->region, .time = time};
    array.element = memory->kind == MEMORY_IMAGE ? element_from_image(memory) : argument_element(argument);
    array.aggregate = memory->kind == MEMORY_IMAGE ? NULL : argument_aggregate(argument);
    if (array.aggregate && (effect->region.offset - memory->offset) % array.aggregate->size)
        array.aggregate = NULL;
    /* What lies after the last whole struct is no part of the array. */
    if (array.aggregate && region_is_linear(&array.region) &&
        region_size(&array.region) >= array.aggregate->size)
        array.region =
            region_linear(array.region.memory, array.region.offset,
                          region_size(&array.region) / array.aggregate->size * array.aggregate->size);
    snprintf(array.name, sizeof array.name, "%s%s.npy", name, suffix);
    if (region_size(&array.region))
        buffer_append(arrays, &array, sizeof array);
}

static void name_argument(struct buffer *name, const struct argument *argument, uint64_t index) {
    buffer_printf(name, "%" PRIu64 "_", index);
    folder_word(name, argument->name && *argument->name ? argument->name : "argument");
}

static void add_values(struct buffer *arrays, const struct kernel *kernel) {
    for (size_t i = 0; i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        struct array array = {.region = region_linear(0, 0, argument->bytes.size),
                              .element = argument_element(argument),
                              .aggregate = argument_aggregate(argument)};
        struct buffer name = {0};
        if (argument->kind != ARGUMENT_BYTES || !argument->bytes.size)
            continue;
        name_argument(&name, argument, i);
        snprintf(array.name, sizeof array.name, "%s.value.npy", buffer_text(&name));
        buffer_append(&array.value, argument->bytes.data, argument->bytes.size);
        buffer_append(arrays, &array, sizeof array);
        buffer_free(&name);
    }
}

static void add_reached(struct buffer *arrays, struct effect effect) {
    const struct argument *argument = effect.argument;
    const struct memory *memory = effect.memory;
    struct buffer name = {0};
    if (argument)
        name_argument(&name, argument, effect.index);
    else
        folder_word(&name, memory_name(memory->kind, memory->id).text);
    if (argument && argument->offset && argument->offset <= memory->size)
        effect = effect_on(memory, region_linear(0, argument->offset, memory->size - argument->offset),
                           effect.access);
    if (effect.access & ACCESS_READ)
        add(arrays, buffer_text(&name), ".in", &effect, argument, RECALL_BEFORE);
    if (effect.access & ACCESS_WRITE)
        add(arrays, buffer_text(&name), ".out", &effect, argument, RECALL_AFTER);
    buffer_free(&name);
}

/* A transfer is named and typed after the first kernel parameter that its object is given to. */
static void add_transfer(struct buffer *arrays, struct walk *walk, const struct effects *effects) {
    const struct effect *effect = effects->destination.memory ? &effects->destination : &effects->source;
    const struct memory *memory = effect->memory, *source = effects->source.memory;
    struct buffer name = {0};
    sqlite3_stmt *row = lookup_first_parameter(walk->trace, memory->id, source ? source->id : 0);
    const struct kernel *kernel =
        database_step(&walk->trace->database, row) ? walk_kernel(walk, sqlite3_column_int64(row, 0)) : NULL;
    uint64_t index = kernel ? sqlite3_column_int64(row, 1) : 0;
    const struct argument *argument = kernel && index < kernel->count ? &kernel->arguments[index] : NULL;
    folder_word(&name,
                argument && argument->name ? argument->name : memory_name(memory->kind, memory->id).text);
    add(arrays, buffer_text(&name), "", effect, argument, RECALL_AFTER);
    buffer_free(&name);
}

static bool list_arrays(struct trace *trace, uint64_t id, struct buffer *arrays, struct error *error) {
    struct walk walk;
    struct effects effects = {0};
    const struct call *call = &walk.call;
    for (walk_start(&walk, trace, 0); call->id < id && walk_next(&walk);)
        continue;
    if (!trace_ok(trace, error) || call->id != id)
        error_set(error, "%s has no call %" PRIu64, trace->database.path, id);
    else if (!call_accepted(call))
        error_set(error, "call %" PRIu64 " (%s) failed, so it touched no memory", id, call->function->name);
    else
        effects_find(&effects, &walk.objects, call);

    if (effects.kernel) {
        EACH_EFFECT (effect, &effects)
            add_reached(arrays, *effect);
        add_values(arrays, effects.kernel);
    } else if (effects.source.memory || effects.destination.memory) {
        add_transfer(arrays, &walk, &effects);
    }
    if (arrays->failed)
        error_set(error, "out of memory");
    else if (call->id == id && !arrays->size)
        error_set(error, "call %" PRIu64 " (%s) reads and writes no memory: choose a launch or a transfer",
                  id, call->function->name);
    effects_free(&effects);
    walk_end(&walk);
    return !error_is_set(error);
}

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
    const struct data_type *type = array->aggregate;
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
    bool is_image = array->memory.kind == MEMORY_IMAGE;
    uint32_t image_type = array->memory.image_type;
    struct element element =
        region->width % element_size(array->element) ? element_from_name(NULL) : array->element;
    uint64_t numbers = region->width / element_size(element),
             lanes = element.lanes + (element.lanes == 3 && !is_image);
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

/* Writes the array's numbers to `out`, and counts its bytes by their state. */
static void put_numbers(const struct recall *recall, const struct array *array, FILE *out, uint64_t *counts) {
    enum { PIECE = 1 << 20 };
    unsigned char *bytes = message_allocate(PIECE), *states = message_allocate(PIECE);
    EACH_RUN (run, &array->region) {
        for (uint64_t at = run.start, size; at < run.end && !counts[RECALL_UNKNOWN]; at += size) {
            size = run.end - at < PIECE ? run.end - at : PIECE;
            memset(bytes, 0, size);
            recall_load(recall, array->time, array->region.memory, at, size, bytes, states);
            for (size_t i = 0; i < size; i++)
                counts[states[i]]++;
            fwrite(bytes, 1, size, out);
        }
    }
    free(bytes);
    free(states);
}

static void write_array(const struct folder *folder, const struct recall *recall, const struct array *array,
                        struct buffer *notes) {
    uint64_t counts[RECALL_DERIVED + 1] = {0};
    FILE *out = folder_open(folder, array->name);
    if (!out)
        return;
    put_header(array, out);
    if (array->value.size)
        fwrite(array->value.data, 1, array->value.size, out);
    else
        put_numbers(recall, array, out, counts);
    folder_close(folder, out);
    if (trace_ok(folder->trace, folder->error) && counts[RECALL_UNKNOWN])
        error_set(folder->error,
                  "the trace lacks what %s held %s call %" PRIu64
                  " (%s): export from the trace that `cltape replay %s -o NEW.cltape --snapshots` writes",
                  memory_name(array->memory.kind, array->memory.id).text,
                  array->time == RECALL_AFTER ? "after" : "before", recall->first, array->name,
                  folder->trace->database.path);
    if (counts[RECALL_UNWRITTEN])
        buffer_printf(notes, "%s%s has zeros for %" PRIu64 " bytes that nothing had written",
                      notes->size ? "; " : "", array->name, counts[RECALL_UNWRITTEN]);
}

bool export_npy(struct trace *trace, uint64_t call, const char *path, struct error *error) {
    struct recall recall = {trace, .first = call, .last = call};
    struct buffer arrays = {0}, notes = {0};
    if (trace_options(trace) & OPTION_NO_DATA)
        return error_set(error, "cannot export %s: it was recorded with no_data", trace->database.path);
    if (list_arrays(trace, call, &arrays, error)) {
        BUFFER_EACH (const struct array, array, &arrays)
            table_put(&recall.storages, array->region.memory, &recall);
        recall_find(&recall);
        trace_ok(trace, error);
    }
    BUFFER_EACH (const struct array, array, &arrays)
        write_array(&(struct folder){path, trace, error}, &recall, array, &notes);
    if (notes.size && !error_is_set(error))
        message_note("%s", notes.data);
    recall_free(&recall);
    buffer_free(&notes);
    BUFFER_EACH (struct array, array, &arrays)
        buffer_free(&array->value);
    buffer_free(&arrays);
    return !error_is_set(error);
}
