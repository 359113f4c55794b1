#include "viewer/page/previews.h"

#include "core/model/element.h"
#include "schema/lookup.h"
#include "viewer/page/samples.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    BYTES_PER_TRY = 4096,  /* of the allowance, for each payload that is looked at */
    BYTES_PER_CHUNK = 32,  /* and for each chunk that is unpacked */
    NUMBERS_PER_BYTE = 32, /* that are looked at */
};

static void observe_image(struct previews *previews, const struct memory *image) {
    struct picture_shape *shape = table_add(&previews->shapes, image->id, sizeof *shape);
    if (shape)
        *shape = (struct picture_shape){{.element = element_from_image(image)},
                                        image->pixel_size,
                                        image->extent[0],
                                        image->extent[1] * image->extent[2],
                                        true};
}

/* A buffer is taken for a grid if a launch has one work-item for each of its elements. */
static void observe_argument(struct previews *previews, const struct effect *effect,
                             const struct value *global) {
    struct picture_shape *shape = table_get(&previews->shapes, effect->memory->id);
    if (!shape) {
        struct layout layout = layout_of(argument_element(effect->argument), 0);
        layout.aggregate = argument_aggregate(effect->argument);
        if (!layout_is_known(&layout) ||
            !(shape = table_add(&previews->shapes, effect->memory->id, sizeof *shape)))
            return;
        *shape = (struct picture_shape){layout, .stride = layout_stride(&layout)};
    }
    uint64_t width = value_item(global, 0), height = value_item(global, 1);
    if (!shape->width && height > 1 && width * height * shape->stride == effect->memory->size) {
        shape->width = width;
        shape->height = height;
    }
}

void previews_observe(struct previews *previews, const struct activity *activity) {
    const struct call *call = &activity->walk.call;
    const struct objects *objects = &activity->walk.objects;
    const struct memory *made =
        memory_created_by(call->function) ? objects_memory(objects, call_result(call)) : NULL;
    if (made && made->pixel_size && !table_get(&previews->shapes, made->id))
        observe_image(previews, made);
    EACH_EFFECT (effect, &activity->effects)
        if (activity->kernel)
            observe_argument(previews, effect, call_input(call, ROLE_GLOBAL_SIZE));
}

static void put_preview(struct json json, const struct data *payload, uint64_t contents) {
    static const char *const ROLES[DATA_ROLE_COUNT] = {"sent", "stored", "read", "mapped", "shared", "left"};
    json_open(json, NULL, '{');
    json_number(json, "call", payload->call);
    json_number(json, "memory", payload->memory);
    json_text(json, "role", ROLES[payload->role]);
    json_number(json, "offset", payload->offset);
    json_number(json, "contents", contents);
    json_close(json, '}');
}

void previews_write(struct previews *previews, struct page_data *data, struct trace *trace,
                    uint64_t first_call, size_t allowance) {
    static const struct picture_shape BYTES = {{.element = {ELEMENT_BYTES, .lanes = 1}}, .stride = 1};
    struct sampling_budget budget = {allowance / BYTES_PER_CHUNK, allowance * NUMBERS_PER_BYTE};
    struct payload payload = {0};
    struct buffer note = {0};
    struct json json = json_compact(&data->json);
    uint64_t omitted = lookup_payloads_of_objects(trace);
    sqlite3_stmt *row = lookup_telling_payloads(trace, first_call, allowance / BYTES_PER_TRY);
    json_open(json, "previews", '{');
    json_open(json, "rows", '[');
    while (database_step(&trace->database, row)) {
        if (!trace_payload(trace, sqlite3_column_int64(row, 0), sqlite3_column_int(row, 1),
                           sqlite3_column_int64(row, 2), &payload))
            continue;
        const struct picture_shape *shape = table_get(&previews->shapes, payload.data.memory);
        bool fits = shape && payload.data.size >= shape->stride && payload.data.offset % shape->stride == 0;
        uint64_t contents = payload.data.size && samples_write(json_compact(&note), trace, &payload,
                                                               fits ? shape : &BYTES, &budget)
                                ? data_note(data, &note, &allowance)
                                : 0;
        buffer_clear(&note);
        if (contents)
            put_preview(json, &payload.data, contents);
        omitted -= contents != 0;
    }
    json_close(json, ']');
    json_number(json, "omitted", omitted);
    json_close(json, '}');
    buffer_free(&note);
    payload_free(&payload);
    table_free(&previews->shapes, free);
}
