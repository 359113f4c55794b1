/* Version 1.0 of NumPy's format: a magic string, a Python dictionary, then the packed numbers. */
#include "core/element.h"
#include "core/options.h"
#include "tool/message.h"
#include "viewer/export/export.h"
#include "viewer/export/folder.h"
#include "viewer/export/recall.h"

#include <inttypes.h>
#include <stdlib.h>

struct array {
    char name[96];
    struct memory memory;
    struct region region; /* its offset counts from the start of its recollection */
    struct element element;
};

/* Two lists of the same length. */
struct arrays {
    struct buffer arrays, recollections;
};

static void add(struct arrays *all, const char *name, const char *suffix, const struct memory *memory,
                struct region region, const char *type, bool after) {
    struct recollection wanted = {memory->root, memory->offset + region.offset, region_span(&region),
                                  .after = after};
    struct array array = {.memory = *memory, .region = region};
    if (!wanted.size)
        return;
    array.region.offset = 0;
    array.element = memory->kind == MEMORY_IMAGE ? element_from_image(memory) : element_from_name(type);
    snprintf(array.name, sizeof array.name, "%s%s.npy", name, suffix);
    buffer_append(&all->arrays, &array, sizeof array);
    buffer_append(&all->recollections, &wanted, sizeof wanted);
}

static void add_use(struct arrays *all, const struct use *use) {
    const struct argument *argument = use->argument;
    struct region region = transfer_whole(use->memory);
    struct buffer name = {0};
    if (argument) {
        buffer_printf(&name, "%" PRIu64 "_", use->index);
        folder_word(&name, argument->name && *argument->name ? argument->name : "argument");
    } else {
        folder_word(&name, memory_name(use->memory->kind, use->memory->id).text);
    }
    if (argument && argument->offset && argument->offset <= use->memory->size)
        region = region_linear(region.memory, argument->offset, use->memory->size - argument->offset);
    for (int after = 0; after < 2; after++)
        if (use->access & (after ? ACCESS_WRITE : ACCESS_READ))
            add(all, buffer_text(&name), after ? ".out" : ".in", use->memory, region,
                argument ? argument->type : NULL, after);
    buffer_free(&name);
}

/* A transfer is named and typed after the first kernel parameter that its object is given to. */
static void add_transfer(struct arrays *all, struct trace *trace, const struct objects *objects,
                         const struct transfer *transfer) {
    const struct region *region = transfer->dst.memory ? &transfer->dst : &transfer->src;
    const struct memory *memory = objects_memory(objects, region->memory);
    struct buffer name = {0};
    if (!memory)
        return;
    sqlite3_stmt *row = DATABASE_SQL(
        &trace->database,
        "SELECT p.name, p.type FROM t_argset a CROSS JOIN t_binding i ON i.binding = a.binding"
        " CROSS JOIN t_bound b ON b.id = i.bound JOIN t_parameter p ON p.kernel = a.kernel AND p.idx = i.idx"
        " WHERE b.memory IN (?, ?) AND p.name <> '' ORDER BY b.memory <> ?, a.id",
        value_number(transfer->src.memory), value_number(transfer->dst.memory), value_number(memory->id));
    bool bound = database_step(&trace->database, row);
    folder_word(&name, bound ? (const char *)sqlite3_column_text(row, 0)
                             : memory_name(memory->kind, memory->id).text);
    add(all, buffer_text(&name), "", memory, *region,
        bound ? (const char *)sqlite3_column_text(row, 1) : NULL, true);
    buffer_free(&name);
}

static bool list_arrays(struct trace *trace, uint64_t id, struct arrays *all, struct error *error) {
    struct walk walk;
    const struct call *call = &walk.call;
    struct transfer transfer;
    struct use use;
    for (walk_start(&walk, trace, 0); call->id < id && walk_next(&walk);)
        continue;
    if (!trace_ok(trace, error) || call->id != id) {
        error_set(error, "%s has no call %" PRIu64, trace->database.path, id);
    } else if (call->returned && call->status != CL_SUCCESS) {
        error_set(error, "call %" PRIu64 " (%s) failed, so it touched no memory", id, call->function->name);
    } else if (call->function->operation == OP_LAUNCH) {
        const struct kernel *kernel = objects_kernel(&walk.objects, call_number(call, ROLE_KERNEL));
        for (size_t cursor = 0; objects_next_use(&walk.objects, kernel, &cursor, &use);)
            add_use(all, &use);
    } else if (objects_transfer(&walk.objects, call, &transfer)) {
        add_transfer(all, trace, &walk.objects, &transfer);
    }
    if (all->arrays.failed || all->recollections.failed)
        error_set(error, "out of memory");
    else if (call->id == id && !all->arrays.size)
        error_set(error, "call %" PRIu64 " (%s) reads and writes no memory: choose a launch or a transfer",
                  id, call->function->name);
    walk_end(&walk);
    return !error_is_set(error);
}

static void put_header(const struct array *array, FILE *out) {
    enum { PREFIX = 10, ALIGNMENT = 64 };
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
    struct buffer header = {0};
    buffer_printf(&header, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
                  element_is_float(element)                                        ? 'f'
                  : element.type == ELEMENT_BYTES || *element_name(element) == 'u' ? 'u'
                                                                                   : 'i',
                  element_size(element));
    for (size_t i = 0; i < COUNT_OF(shape); i++)
        if (shape[i])
            buffer_printf(&header, "%" PRIu64 ",", shape[i]);
    buffer_puts(&header, ")}");
    int size = (int)(header.size + PREFIX + ALIGNMENT) / ALIGNMENT * ALIGNMENT - PREFIX;
    fprintf(out, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, size, size >> 8, size - 1, buffer_text(&header));
    buffer_free(&header);
}

static void write_array(const struct folder *folder, const struct array *array,
                        const struct recollection *from, uint64_t call, struct buffer *notes) {
    const struct region *region = &array->region;
    uint64_t counts[RECALL_LOST + 1] = {0}, size = region_size(region);
    for (uint64_t row = 0; from->states && row < size; row += region->width)
        for (uint64_t at = region_locate(region, row), end = at + region->width; at < end; at++)
            counts[from->states[at]]++;
    if (counts[RECALL_KNOWN] + counts[RECALL_UNWRITTEN] < size) {
        error_set(folder->error,
                  "the trace lacks what %s held %s call %" PRIu64
                  " (%s): export from the trace that `cltape replay %s -o NEW.cltape --snapshots` writes",
                  memory_name(array->memory.kind, array->memory.id).text, from->after ? "after" : "before",
                  call, array->name, folder->trace->database.path);
        return;
    }
    if (counts[RECALL_UNWRITTEN])
        buffer_printf(notes, "%s%s has zeros for %" PRIu64 " bytes that nothing had written",
                      notes->size ? "; " : "", array->name, counts[RECALL_UNWRITTEN]);
    FILE *out = folder_open(folder, array->name);
    if (out)
        put_header(array, out);
    for (uint64_t row = 0; out && row < size; row += region->width)
        fwrite(from->bytes + region_locate(region, row), 1, region->width, out);
    folder_close(folder, out);
}

bool export_npy(struct trace *trace, uint64_t call, const char *path, struct error *error) {
    struct arrays all = {0};
    struct buffer notes = {0};
    if (trace_options(trace) & OPTION_NO_DATA)
        return error_set(error, "cannot export %s: it was recorded with no_data", trace->database.path);
    bool listed = list_arrays(trace, call, &all, error);
    struct recollection *recollections = BUFFER_ITEMS(&all.recollections, struct recollection);
    size_t count = BUFFER_COUNT(&all.recollections, struct recollection);
    if (listed)
        recall(trace, call, recollections, count);
    for (size_t i = 0; i < count; i++) {
        if (trace_ok(trace, error) && !error_is_set(error))
            write_array(&(struct folder){path, trace, error}, &BUFFER_ITEMS(&all.arrays, struct array)[i],
                        &recollections[i], call, &notes);
        free(recollections[i].bytes);
        free(recollections[i].states);
    }
    if (notes.size && !error_is_set(error))
        message_note("%s", notes.data);
    buffer_free(&notes);
    buffer_free(&all.arrays);
    buffer_free(&all.recollections);
    return !error_is_set(error);
}
