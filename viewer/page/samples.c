#include "viewer/page/samples.h"

#include "core/base/message.h"
#include "viewer/page/data.h"
#include "viewer/reports/values.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    LONGEST_SIDE = 160,
    LINE_POINTS = 400,
    MAX_CHANNELS = 4,
    FIRST_NUMBERS = 12,
    FIRST_STRUCTS = 4,
    NOT_FINITE = 256 /* finite samples are scaled to 0..255 */
};

struct square {
    double low, high;
    bool has_non_finite;
};

struct extreme {
    double value;
    unsigned char bytes[8];
};

struct sampler {
    struct trace *trace;
    const struct payload *payload;
    const struct picture_shape *shape;
    struct sampling_budget *budget;
    const char *chunk;
    size_t chunk_index, channels;
    uint64_t width, height, step, columns, rows;
    struct square *squares;
    struct extreme low, high;
    double mean;
    uint64_t finite, non_finite;
};

/* NULL if the chunk is damaged, or too many have been read. A number never straddles two chunks. */
static const char *read_at(struct sampler *s, uint64_t position) {
    size_t index = position / CHUNK_SIZE;
    if (!s->chunk || index != s->chunk_index) {
        if (!s->budget->chunks)
            return NULL;
        s->budget->chunks--;
        s->chunk_index = index;
        s->chunk =
            trace_chunk(s->trace, payload_hash(s->payload, index), chunk_size(s->payload->data.size, index));
    }
    return s->chunk ? s->chunk + position % CHUNK_SIZE : NULL;
}

static void put_first(struct json json, struct sampler *s, uint64_t count) {
    const struct layout *layout = &s->shape->layout;
    uint64_t most = layout->aggregate ? FIRST_STRUCTS : howmany(FIRST_NUMBERS, MAX(1, layout->element.lanes));
    const char *start = read_at(s, 0);
    struct buffer text = {0};
    json_open(json, "first", '[');
    for (uint64_t i = 0; start && i < MIN(most, count) && (i + 1) * s->shape->stride <= CHUNK_SIZE; i++) {
        buffer_clear(&text);
        values_text(&text, layout, start + i * s->shape->stride);
        json_text(json, NULL, buffer_text(&text));
    }
    json_close(json, ']');
    buffer_free(&text);
}

static void keep_extreme(struct extreme *extreme, double value, const char *bytes, size_t size) {
    extreme->value = value;
    memcpy(extreme->bytes, bytes, size);
}

static void take_number(struct sampler *s, struct square *square, const char *bytes) {
    struct element element = s->shape->layout.element;
    double value = element_value(element, bytes);
    if (!isfinite(value)) {
        square->has_non_finite = true;
        s->non_finite++;
        return;
    }
    square->low = MIN(square->low, value);
    square->high = MAX(square->high, value);
    if (value < s->low.value)
        keep_extreme(&s->low, value, bytes, element_size(element));
    if (value > s->high.value)
        keep_extreme(&s->high, value, bytes, element_size(element));
    s->finite++;
    s->mean += value / (double)(s->width * s->height * s->channels);
}

static bool scan(struct sampler *s, uint64_t step) {
    size_t size = element_size(s->shape->layout.element), count = s->columns * s->rows * s->channels;
    s->squares = message_allocate(count * sizeof *s->squares);
    for (size_t i = 0; i < count; i++)
        s->squares[i] = (struct square){INFINITY, -INFINITY, false};
    for (uint64_t y = 0; y < s->height; y += step) {
        for (uint64_t x = 0; x < s->width; x += step) {
            struct square *square = &s->squares[(y / s->step * s->columns + x / s->step) * s->channels];
            for (size_t channel = 0; channel < s->channels; channel++) {
                const char *bytes = read_at(s, (y * s->width + x) * s->shape->stride + channel * size);
                if (!bytes)
                    return false;
                take_number(s, square + channel, bytes);
            }
        }
    }
    s->mean *= s->finite ? (double)(s->width * s->height * s->channels) / (double)s->finite : 0;
    return true;
}

/* An image is drawn as it looks, where its format says what black and white are. */
static void choose_scale(const struct sampler *s, double *black, double *white) {
    struct element element = s->shape->layout.element;
    double full = element_is_float(element)                              ? 1
                  : element.type == ELEMENT_UCHAR                        ? UINT8_MAX
                  : element.type == ELEMENT_USHORT && element.normalized ? UINT16_MAX
                                                                         : 0;
    bool is_as_it_looks = s->shape->is_image && full > 0 && s->low.value >= 0 && s->high.value <= full;
    *black = is_as_it_looks ? 0 : s->low.value;
    *white = is_as_it_looks ? full : s->high.value;
}

static void put_extreme(struct json json, const char *key, const struct sampler *s,
                        const struct extreme *extreme) {
    struct buffer text = {0};
    if (s->finite)
        element_print(&text, s->shape->layout.element, extreme->bytes);
    data_text(json, key, buffer_text(&text));
    buffer_free(&text);
}

static void put_levels(struct json json, const struct sampler *s) {
    struct buffer packed = {0};
    double black, white;
    int before[MAX_CHANNELS] = {0};
    choose_scale(s, &black, &white);
    double half_range = white / 2 - black / 2; /* halved, so that it cannot overflow */
    for (size_t i = 0; i < s->columns * s->rows * s->channels; i++) {
        const struct square *square = &s->squares[i];
        double value = s->mean - square->low > square->high - s->mean ? square->low : square->high;
        int level = square->has_non_finite ? NOT_FINITE
                    : half_range > 0       ? (int)((value / 2 - black / 2) / half_range * 255 + 0.5)
                                           : 255 * (value > 0);
        data_pack(&packed, level - before[i % s->channels]);
        before[i % s->channels] = level;
    }
    json_text(json, "samples", buffer_text(&packed));
    buffer_free(&packed);
}

static bool put_picture(struct json json, struct sampler *s) {
    uint64_t numbers = s->width * s->height * s->channels;
    bool sees_all = numbers <= s->budget->numbers || s->step == 1;
    s->budget->numbers -= sees_all ? MIN(numbers, s->budget->numbers) : 0;
    bool is_whole = scan(s, sees_all ? 1 : s->step);
    if (is_whole) {
        json_number(json, "channels", s->channels);
        json_number(json, "step", s->step);
        data_number(json, "skips", !sees_all);
        data_number(json, "notFinite", (double)s->non_finite);
        put_extreme(json, "low", s, &s->low);
        put_extreme(json, "high", s, &s->high);
        put_levels(json, s);
    }
    free(s->squares);
    return is_whole;
}

bool samples_write(struct json json, struct trace *trace, const struct payload *payload,
                   const struct picture_shape *shape, struct sampling_budget *budget) {
    struct sampler s = {trace, payload, shape, budget, .low.value = INFINITY, .high.value = -INFINITY};
    struct buffer type = {0};
    uint64_t count = payload->data.size / shape->stride;
    bool is_grid = shape->height > 1 && count % shape->height == 0 && count / shape->height == shape->width;
    s.width = is_grid ? shape->width : count;
    s.height = is_grid ? shape->height : 1;
    s.step = 1 + (MAX(s.width, s.height) - 1) / (is_grid ? LONGEST_SIDE : LINE_POINTS);
    s.columns = 1 + (s.width - 1) / s.step;
    s.rows = 1 + (s.height - 1) / s.step;
    s.channels = MAX(1, MIN(shape->layout.element.lanes, MAX_CHANNELS));
    values_print_type(&type, &shape->layout);
    json_open(json, NULL, '{');
    json_text(json, "type", buffer_text(&type));
    json_number(json, "width", s.width);
    json_number(json, "height", s.height);
    put_first(json, &s, count);
    bool is_whole = shape->layout.aggregate ? s.chunk != NULL : put_picture(json, &s);
    json_close(json, '}');
    buffer_free(&type);
    return is_whole;
}
