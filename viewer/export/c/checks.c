#include "viewer/export/c/checks.h"

#include <ctype.h>

/* A struct with more runs of one type than this is compared as bytes. */
enum { MOST_FIELDS = 512 };

/* The `struct part`s of the runtime. Neighbours of one type are merged. */
struct parts {
    struct buffer text;
    char type[200], flags[64]; /* `flags` are those of the whole result */
    uint64_t size;
};

static void name_type(char type[200], const struct parts *parts, struct layout layout,
                      const struct writer *writer, bool is_padding) {
    char more[48] = "";
    if (layout.element.packing || (writer->roughness && element_is_float(layout.element)))
        snprintf(more, sizeof more, layout.element.packing ? " | packing(%u)" : " | roughness(%u)",
                 layout.element.packing ? layout.element.packing : writer->roughness);
    snprintf(type, sizeof parts->type, "%s%s%s%s%s%s%s", element_name(layout.element),
             layout.padded ? " | padded"
             : is_padding  ? " | padding"
                           : "",
             (layout.padded || is_padding) && writer->padding_launch ? " | padding_is_data" : "",
             layout.element.normalized ? " | normalized" : "", more,
             writer->kind == WRITER_NONE ? " | no_kernel" : "", parts->flags);
    for (char *at = type; *at; at++)
        *at = (char)toupper(*at);
}

static void end_part(struct parts *parts) {
    if (parts->size)
        buffer_printf(&parts->text, "{%s, .size = %" PRIu64 "},\n", parts->type, parts->size);
    parts->size = 0;
}

static void add_part(struct parts *parts, struct layout layout, const struct writer *writer, uint64_t size) {
    char type[sizeof parts->type];
    if (!size)
        return;
    name_type(type, parts, layout, writer, false);
    if (strcmp(type, parts->type) != 0)
        end_part(parts);
    memcpy(parts->type, type, sizeof type);
    parts->size += size;
}

/* Adds `size` bytes of an array of structs, which start at `into` of one. False if it has too many fields. */
static bool add_fields(struct parts *parts, const struct writer *writer, uint64_t into, uint64_t size) {
    const struct data_type *type = writer->layout.aggregate;
    struct buffer text = {0};
    uint64_t start = 0;
    for (size_t count = 0; start < type->size && count < MOST_FIELDS && type->size <= CHUNK_SIZE; count++) {
        struct leaf first = data_type_leaf(type, start, NULL), next = first;
        uint64_t end = start;
        char name[sizeof parts->type];
        while (end < type->size && next.field == first.field && next.is_padding == first.is_padding)
            next = data_type_leaf(type, end += element_size(next.element), NULL);
        name_type(name, parts, (struct layout){.element = first.element}, writer, first.is_padding);
        buffer_printf(&text, "{%s, %" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRId64 "},\n", name, size,
                      type->size, end - start, (int64_t)(start - into + (end <= into ? type->size : 0)));
        start = end;
    }
    if (start == type->size) {
        end_part(parts);
        buffer_printf(&parts->text, "%s{BYTES, %" PRIu64 ", 1, 0, 0},\n", buffer_text(&text), size);
    }
    buffer_free(&text);
    return start == type->size;
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Adds the bytes from `at` of a root object on. Numbers that are cut are bytes, and cut vectors numbers. */
static void add_stretch(struct parts *parts, struct writer writer, uint64_t at, uint64_t size) {
    struct layout bytes = {.element = element_from_name(NULL)}, numbers = {.element = writer.layout.element};
    if (writer.layout.aggregate) {
        if (!add_fields(parts, &writer, (at - writer.layout.base) % writer.layout.aggregate->size, size))
            add_part(parts, bytes, &writer, size);
        return;
    }
    uint64_t lane = element_size(numbers.element), vector = writer.layout.padded ? 4 * lane : lane;
    uint64_t head = least(size, (writer.layout.base - at) % vector), tail = (size - head) % vector;
    uint64_t cut = least(head, (writer.layout.base - at) % lane);
    add_part(parts, bytes, &writer, cut);
    add_part(parts, (head - cut) % lane ? bytes : numbers, &writer, head - cut);
    add_part(parts, writer.layout, &writer, size - head - tail);
    add_part(parts, numbers, &writer, tail - tail % lane);
    add_part(parts, bytes, &writer, tail % lane);
}

/* `own` is the launch whose snapshot it is, or NULL. */
static void compare(struct main_file *file, const struct payload *payload, const struct region *region,
                    const struct writer *own, const char *opening) {
    const struct memory *memory = objects_memory(main_file_objects(file), region->memory);
    uint64_t size = payload->data.size, row = region_is_linear(region) ? size : region->width;
    struct parts parts = {.type = "BYTES"};
    if (!memory || size != region_size(region)) {
        main_file_refuse(file, "its result has the wrong size");
        return;
    }
    const char *expected = main_file_data(file, payload);
    unsigned doubts = data_flow_doubts(file->flow, &payload->data);
    snprintf(parts.flags, sizeof parts.flags, "%s%s%s",
             file->allocations && pointer_holders_has(&file->pointer_holders, memory->id) ? " | pointers"
                                                                                          : "",
             doubts & DOUBT_ORDER ? " | unordered" : "", doubts & DOUBT_HOST_MEMORY ? " | host_memory" : "");
    if (payload->data.role != DATA_MAPPED)
        data_flow_compared(file->flow, &payload->data);
    last_writer_seek(&file->writers, payload->data.call);
    for (uint64_t position = 0, length; position < size; position += length) {
        uint64_t at = memory->offset + region_locate(region, position);
        struct written span = last_writer_find(&file->writers, memory->root, at);
        if (own && (layout_is_known(&own->layout) || !span.writer.launch))
            span = (struct written){0, UINT64_MAX, *own};
        last_writer_impose_layout(&file->writers, memory, &span.writer.layout);
        length = least(row - position % row, span.end > at ? span.end - at : row);
        add_stretch(&parts, span.writer, at, length);
    }
    if (parts.text.size)
        main_file_line(file, "%s,\n\"%s\",\nPARTS(%s{%s, .size = 0}));", opening, expected, parts.text.data,
                       parts.type);
    else
        main_file_line(file, "%s,\n\"%s\",\nALL(%s));", opening, expected, parts.type);
    buffer_free(&parts.text);
}

void checks_result(struct main_file *file, const struct payload *payload, const struct region *region,
                   const char *memory, const char *rows, bool later) {
    struct buffer opening = {0};
    buffer_printf(&opening, "%s(%s,\n%s", later ? "compare_later" : "compare", memory, rows);
    compare(file, payload, region, NULL, buffer_text(&opening));
    buffer_free(&opening);
}

void checks_fine_grained(struct main_file *file, const struct step *step) {
    char place[128];
    snprintf(place, sizeof place, "%s + %" PRIu64, main_file_name(file, OBJECT_MEMORY, step->region.memory),
             step->region.offset);
    main_file_line(file, "adopt_host_writes(%s, \"%s\");", place, main_file_data(file, step->payload));
    checks_result(file, step->payload, &step->region, place, "PACKED", false);
}

/* Reads all of an object into `host`; through a copy, if the host may not read it. */
static void read_back(struct main_file *file, const struct queue *in, const struct memory *memory,
                      uint64_t size) {
    const char *queue = main_file_name(file, OBJECT_QUEUE, in->id),
               *name = main_file_name(file, OBJECT_MEMORY, memory->id);
    bool is_image = memory->kind == MEMORY_IMAGE;
    char pixels[128];
    snprintf(pixels, sizeof pixels, "(size_t[]){0, 0, 0},\n(size_t[]){%" PRIu64 ", %" PRIu64 ", %" PRIu64 "}",
             memory->extent[0], memory->extent[1], memory->extent[2]);
    main_file_line(file, "host = allocate(%" PRIu64 ");", size);
    if (memory_is_allocation(memory)) {
        main_file_line(file, "CHECK(%s(%s, CL_TRUE, host, %s, %" PRIu64 ",\n0, NULL, NULL));",
                       memory->kind == MEMORY_SVM ? "clEnqueueSVMMemcpy" : "EXTENSION(clEnqueueMemcpyINTEL)",
                       queue, name, size);
    } else if (memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) {
        main_file_line(file, "read_through_copy(%s, %s,\n%s%s, %" PRIu64 ");", queue, name,
                       is_image ? "" : "NULL", is_image ? strchr(pixels, '\n') + 1 : "", size);
    } else if (is_image) {
        main_file_line(file, "CHECK(clEnqueueReadImage(%s, %s, CL_TRUE,\n%s,\n0, 0, host, 0, NULL, NULL));",
                       queue, name, pixels);
    } else {
        main_file_line(file,
                       "CHECK(clEnqueueReadBuffer(%s, %s, CL_TRUE, 0, %" PRIu64 ",\nhost, 0, NULL, NULL));",
                       queue, name, size);
    }
}

void checks_launch(struct main_file *file, struct statement *statement) {
    const struct queue *queue =
        objects_queue(main_file_objects(file), call_number(&statement->call, ROLE_QUEUE));
    const struct effects *effects = plan_effects(&file->plan);
    bool finished = false;
    statement_write(file, statement);
    EACH_EFFECT (effect, effects) {
        const struct payload *snapshot =
            call_payloads_find(&file->plan.payloads, DATA_SNAPSHOT, effect->index);
        struct region whole = transfer_whole(effect->memory);
        if (!snapshot || !queue)
            continue;
        if (plan_may_hold_commands(&file->plan)) {
            main_file_line(file, "/* Its snapshots are not compared: it may be waiting for a user event. */");
            error_set(&file->incomplete, "the snapshots of a launch behind a user event are not compared");
            return;
        }
        if (!finished)
            main_file_line(file, "CHECK(clFinish(%s));", main_file_name(file, OBJECT_QUEUE, queue->id));
        finished = true;
        last_writer_seek(&file->writers, statement->call.id);
        struct writer own = last_writer_of_launch(
            &file->writers, &(struct turn){&statement->call, .effects = effects}, effect);
        read_back(file, queue, effect->memory, snapshot->data.size);
        compare(file, snapshot, &whole, &own, "compare(host, PACKED");
        main_file_line(file, "free(host);");
    }
}
