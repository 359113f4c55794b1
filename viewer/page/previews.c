#include "viewer/page/previews.h"

#include "core/model/element.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    LONGEST_SIDE = 160,
    LINE_POINTS = 400,
    MAX_CHANNELS = 4,
    FIRST_VALUES = 12,
    NOT_FINITE = 256,     /* finite samples are scaled to 0..255 */
    BYTES_PER_TRY = 4096, /* of the allowance, for each payload that is looked at */
    BYTES_PER_READ = 32,  /* and for each chunk that is unpacked */
};

struct layout {
    struct element element;
    uint64_t stride;        /* bytes from one element to the next */
    uint64_t width, height; /* in elements, or 0 */
};

/* Reads elements of a payload in rising order, one chunk at a time. */
struct reader {
    struct trace *trace;
    struct payload payload;
    struct layout layout;
    const char *chunk;
    size_t chunk_index, reads_left;
};

static void observe_image(struct previews *previews, const struct memory *image) {
    struct layout *layout = table_add(&previews->layouts, image->id, sizeof *layout);
    if (layout)
        *layout = (struct layout){element_from_image(image), image->pixel_size, image->extent[0],
                                  image->extent[1] * image->extent[2]};
}

/* A buffer is taken for a grid if a launch has one work-item for each of its elements. */
static void observe_argument(struct previews *previews, const struct effect *effect,
                             const struct value *global) {
    struct layout *layout = table_get(&previews->layouts, effect->memory->id);
    if (!layout) {
        struct element element = argument_element(effect->argument);
        if (element.type == ELEMENT_BYTES ||
            !(layout = table_add(&previews->layouts, effect->memory->id, sizeof *layout)))
            return;
        *layout =
            (struct layout){element, element_size(element) * (element.lanes == 3 ? 4 : element.lanes), 0, 0};
    }
    uint64_t width = value_item(global, 0), height = value_item(global, 1);
    if (!layout->width && height > 1 && width * height * layout->stride == effect->memory->size) {
        layout->width = width;
        layout->height = height;
    }
}

void previews_observe(struct previews *previews, const struct activity *activity) {
    const struct call *call = &activity->walk.call;
    const struct objects *objects = &activity->walk.objects;
    const struct memory *made =
        memory_created_by(call->function) ? objects_memory(objects, call_result(call)) : NULL;
    if (made && made->pixel_size && !table_get(&previews->layouts, made->id))
        observe_image(previews, made);
    EACH_EFFECT (effect, &activity->effects)
        if (activity->kernel)
            observe_argument(previews, effect, call_input(call, ROLE_GLOBAL_SIZE));
}

/* NULL if the chunk is damaged, or too many have been read. A lane never straddles two chunks. */
static const void *read_lane(struct reader *reader, uint64_t element, size_t lane) {
    uint64_t position = element * reader->layout.stride + lane * element_size(reader->layout.element);
    size_t index = position / CHUNK_SIZE;
    if (!reader->chunk || index != reader->chunk_index) {
        if (!reader->reads_left)
            return NULL;
        reader->reads_left--;
        reader->chunk_index = index;
        reader->chunk = trace_chunk(reader->trace, payload_hash(&reader->payload, index),
                                    chunk_size(reader->payload.data.size, index));
    }
    return reader->chunk ? reader->chunk + position % CHUNK_SIZE : NULL;
}

static void put_first_values(struct json json, struct reader *reader, uint64_t count) {
    struct element element = reader->layout.element;
    struct buffer text = {0};
    const void *lane;
    for (size_t i = 0; i < FIRST_VALUES && i / element.lanes < count &&
                       (lane = read_lane(reader, i / element.lanes, i % element.lanes));
         i++) {
        buffer_puts(&text, i ? " " : "");
        element_print(&text, element, lane);
    }
    json_text(json, "first", buffer_text(&text));
    buffer_free(&text);
}

static void put_samples(struct json json, const struct buffer *samples, size_t channels) {
    const double *values = BUFFER_ITEMS(samples, double);
    size_t count = BUFFER_COUNT(samples, double);
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = isfinite(values[i]) && values[i] < low ? values[i] : low;
        high = isfinite(values[i]) && values[i] > high ? values[i] : high;
    }
    data_number(json, "low", low);
    data_number(json, "high", high);
    struct buffer packed = {0};
    double half_range = high / 2 - low / 2; /* halved, so that it cannot overflow */
    int before[MAX_CHANNELS] = {0};
    for (size_t i = 0; i < count; i++) {
        int level = !isfinite(values[i]) ? NOT_FINITE
                    : half_range > 0     ? (int)((values[i] / 2 - low / 2) / half_range * 255 + 0.5)
                                         : 0;
        data_pack(&packed, level - before[i % channels]);
        before[i % channels] = level;
    }
    json_text(json, "samples", buffer_text(&packed));
    buffer_free(&packed);
}

/* False if the payload could not be read. */
static bool describe_contents(struct json json, struct reader *reader) {
    const struct layout *layout = &reader->layout;
    uint64_t count = reader->payload.data.size / layout->stride;
    bool grid = layout->height > 1 && count % layout->height == 0 && count / layout->height == layout->width;
    uint64_t width = grid ? layout->width : count, height = grid ? layout->height : 1;
    uint64_t step = 1 + (MAX(width, height) - 1) / (grid ? LONGEST_SIDE : LINE_POINTS);
    size_t channels = MAX(1, MIN(layout->element.lanes, MAX_CHANNELS));
    json_open(json, NULL, '{');
    json_text(json, "type", element_name(layout->element));
    json_number(json, "lanes", layout->element.lanes);
    json_number(json, "channels", channels);
    json_number(json, "width", width);
    json_number(json, "height", height);
    json_number(json, "step", step);
    put_first_values(json, reader, count);

    struct buffer samples = {0};
    const void *lane = "";
    for (uint64_t y = 0; y < height && lane; y += step)
        for (uint64_t x = 0; x < width && lane; x += step)
            for (size_t i = 0; i < channels && (lane = read_lane(reader, y * width + x, i)); i++)
                buffer_append(&samples, &(double){element_value(layout->element, lane)}, sizeof(double));
    put_samples(json, &samples, channels);
    json_close(json, '}');
    buffer_free(&samples);
    return lane;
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
    static const struct layout BYTES = {{ELEMENT_BYTES, .lanes = 1}, 1, 0, 0};
    struct reader reader = {.trace = trace, .reads_left = allowance / BYTES_PER_READ};
    struct buffer note = {0};
    struct json json = json_compact(&data->json);
    sqlite3_stmt *row = lookup_telling_payloads(trace, first_call, allowance / BYTES_PER_TRY);
    json_open(json, "previews", '[');
    while (database_step(&trace->database, row)) {
        const struct data *payload = &reader.payload.data;
        if (!trace_payload(trace, sqlite3_column_int64(row, 0), sqlite3_column_int(row, 1),
                           sqlite3_column_int64(row, 2), &reader.payload))
            continue;
        const struct layout *layout = table_get(&previews->layouts, payload->memory);
        reader.layout = layout && payload->size >= layout->stride ? *layout : BYTES;
        reader.chunk = NULL;
        uint64_t contents = payload->size && describe_contents(json_compact(&note), &reader)
                                ? data_note(data, &note, &allowance)
                                : 0;
        buffer_clear(&note);
        if (contents)
            put_preview(json, payload, contents);
    }
    json_close(json, ']');
    buffer_free(&note);
    payload_free(&reader.payload);
    table_free(&previews->layouts, free);
}
