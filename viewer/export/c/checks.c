/* The lines that compare results, with the types that `replay` would read them as. */
#include "viewer/export/c/calls.h"

#include <ctype.h>

/* The `struct part`s of the runtime. Neighbours of one type are merged. */
struct parts {
    struct buffer text;
    char type[160], flags[64]; /* `flags` are those of the whole result */
    uint64_t size;
};

static void add_part(struct parts *parts, struct layout layout, const struct writer *writer, uint64_t size) {
    char type[sizeof parts->type];
    if (!size)
        return;
    snprintf(type, sizeof type, "%s%s%s%s%s%s", element_name(layout.element),
             layout.padded ? " | padded" : "",
             layout.padded && writer->fourth_launch ? " | fourth_is_data" : "",
             layout.element.normalized ? " | normalized" : "",
             writer->kind == WRITER_NONE ? " | no_kernel" : "", parts->flags);
    for (char *at = type; *at; at++)
        *at = (char)toupper(*at);
    if (parts->size && strcmp(type, parts->type) != 0) {
        buffer_printf(&parts->text, "{%s, %" PRIu64 "},\n", parts->type, parts->size);
        parts->size = 0;
    }
    memcpy(parts->type, type, sizeof type);
    parts->size += size;
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Adds the bytes from `at` of a root object on. Numbers that are cut are bytes, and cut vectors numbers. */
static void add_stretch(struct parts *parts, struct writer writer, uint64_t at, uint64_t size) {
    struct layout bytes = {.element = element_from_name(NULL)}, numbers = {.element = writer.layout.element};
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
static void compare(struct script *script, const struct payload *payload, const struct region *region,
                    const struct writer *own, const char *opening) {
    const struct memory *memory = objects_memory(script_objects(script), region->memory);
    uint64_t size = payload->data.size, row = region_is_linear(region) ? size : region->width;
    struct parts parts = {.type = "BYTES"};
    if (!memory || size != region_size(region)) {
        script_refuse(script, "its result has the wrong size");
        return;
    }
    const char *file = script_file(script, payload);
    unsigned doubts = flow_doubts(script->flow, &payload->data);
    snprintf(parts.flags, sizeof parts.flags, "%s%s%s",
             script->allocations && pointer_holders_has(&script->pointer_holders, memory->id) ? " | pointers"
                                                                                              : "",
             doubts & DOUBT_ORDER ? " | unordered" : "", doubts & DOUBT_HOST_MEMORY ? " | host_memory" : "");
    if (payload->data.role != DATA_MAPPED)
        flow_compared(script->flow, &payload->data);
    for (uint64_t position = 0, length; position < size; position += length) {
        uint64_t at = memory->offset + region_locate(region, position);
        struct span span = writers_find(&script->writers, memory->root, at);
        if (own && (own->layout.element.type != ELEMENT_BYTES || !span.writer.launch))
            span = (struct span){0, UINT64_MAX, *own};
        writers_impose_layout(&script->writers, memory, &span.writer.layout);
        length = least(row - position % row, span.end > at ? span.end - at : row);
        add_stretch(&parts, span.writer, at, length);
    }
    if (parts.text.size)
        script_line(script, "%s,\n\"%s\",\nPARTS(%s{%s, 0}));", opening, file, parts.text.data, parts.type);
    else
        script_line(script, "%s,\n\"%s\",\nALL(%s));", opening, file, parts.type);
    buffer_free(&parts.text);
}

void checks_result(struct script *script, const struct payload *payload, const struct region *region,
                   const char *memory, const char *rows, bool later) {
    struct buffer opening = {0};
    buffer_printf(&opening, "%s(%s,\n%s", later ? "compare_later" : "compare", memory, rows);
    compare(script, payload, region, NULL, buffer_text(&opening));
    buffer_free(&opening);
}

void checks_shared(struct script *script) {
    EACH_CALL_PAYLOAD (payload, &script->payloads) {
        const struct data *data = &payload->data;
        const struct memory *memory = objects_memory(script_objects(script), data->memory);
        struct region region = region_linear(data->memory, data->offset, data->size);
        char place[128];
        if (data->role != DATA_SHARED || !memory || !memory_is_fine_grained(memory) ||
            !region_fits(&region, memory->size))
            continue;
        snprintf(place, sizeof place, "%s + %" PRIu64, script_name(script, OBJECT_MEMORY, memory->id),
                 data->offset);
        script_line(script, "adopt_host_writes(%s, \"%s\");", place, script_file(script, payload));
        checks_result(script, payload, &region, place, "PACKED", false);
    }
}

/* Reads all of an object into `host`; through a copy, if the host may not read it. */
static void read_back(struct script *script, const struct queue *in, const struct memory *memory,
                      uint64_t size) {
    const char *queue = script_name(script, OBJECT_QUEUE, in->id),
               *name = script_name(script, OBJECT_MEMORY, memory->id);
    bool is_image = memory->kind == MEMORY_IMAGE;
    char pixels[128];
    snprintf(pixels, sizeof pixels, "(size_t[]){0, 0, 0},\n(size_t[]){%" PRIu64 ", %" PRIu64 ", %" PRIu64 "}",
             memory->extent[0], memory->extent[1], memory->extent[2]);
    script_line(script, "host = allocate(%" PRIu64 ");", size);
    if (memory_is_allocation(memory)) {
        script_line(script, "CHECK(%s(%s, CL_TRUE, host, %s, %" PRIu64 ",\n0, NULL, NULL));",
                    memory->kind == MEMORY_SVM ? "clEnqueueSVMMemcpy" : "EXTENSION(clEnqueueMemcpyINTEL)",
                    queue, name, size);
    } else if (memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) {
        script_line(script, "read_through_copy(%s, %s,\n%s%s, %" PRIu64 ");", queue, name,
                    is_image ? "" : "NULL", is_image ? strchr(pixels, '\n') + 1 : "", size);
    } else if (is_image) {
        script_line(script, "CHECK(clEnqueueReadImage(%s, %s, CL_TRUE,\n%s,\n0, 0, host, 0, NULL, NULL));",
                    queue, name, pixels);
    } else {
        script_line(script,
                    "CHECK(clEnqueueReadBuffer(%s, %s, CL_TRUE, 0, %" PRIu64 ",\nhost, 0, NULL, NULL));",
                    queue, name, size);
    }
}

void checks_launch(struct script *script, struct statement *statement) {
    const struct objects *objects = script_objects(script);
    const struct kernel *kernel = objects_kernel(objects, call_number(&statement->call, ROLE_KERNEL));
    const struct queue *queue = objects_queue(objects, call_number(&statement->call, ROLE_QUEUE));
    bool finished = false;
    struct use use;
    calls_regular(script, statement);
    for (size_t cursor = 0; queue && objects_next_use(objects, kernel, &cursor, &use);) {
        const struct payload *snapshot = call_payloads_find(&script->payloads, DATA_SNAPSHOT, use.index);
        struct region whole = transfer_whole(use.memory);
        if (!snapshot)
            continue;
        if (script->unset_user_events) {
            script_line(script, "/* Its snapshots are not compared: it may be waiting for a user event. */");
            error_set(&script->incomplete, "the snapshots of a launch behind a user event are not compared");
            return;
        }
        if (!finished)
            script_line(script, "CHECK(clFinish(%s));", script_name(script, OBJECT_QUEUE, queue->id));
        finished = true;
        struct writer own = writers_of_use(&script->writers, kernel, &use);
        read_back(script, queue, use.memory, snapshot->data.size);
        compare(script, snapshot, &whole, &own, "compare(host, PACKED");
        script_line(script, "free(host);");
    }
}
