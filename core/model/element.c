#include "core/model/element.h"

#include "core/base/text.h"
#include "core/model/rounding.h"
#include <CL/cl_half.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const struct {
    const char *name;
    uint8_t size, digits;
    bool is_signed;
} TYPES[] = {{"bytes", 1, 0, false},  {"char", 1, 0, true}, {"uchar", 1, 0, false}, {"short", 2, 0, true},
             {"ushort", 2, 0, false}, {"int", 4, 0, true},  {"uint", 4, 0, false},  {"long", 8, 0, true},
             {"ulong", 8, 0, false},  {"half", 2, 5, true}, {"float", 4, 9, true},  {"double", 8, 17, true}};

static bool skip(const char **text, const char *prefix) {
    bool found = !strncmp(*text, prefix, strlen(prefix));
    *text += found ? strlen(prefix) : 0;
    return found;
}

struct element element_from_name(const char *name) {
    if (!name)
        return (struct element){ELEMENT_BYTES, .lanes = 1};
    skip(&name, "atomic_");
    bool is_unsigned = skip(&name, "unsigned ");
    for (size_t type = ELEMENT_CHAR; type < COUNT_OF(TYPES); type++) {
        const char *rest = name;
        if (!skip(&rest, TYPES[type].name))
            continue;
        char *end;
        unsigned long lanes = strtoul(rest, &end, 10);
        if (lanes <= 16 && (!*end || !strcmp(end, "*") || !strcmp(end, " *")))
            return (struct element){type + (is_unsigned && type < ELEMENT_HALF && TYPES[type].is_signed),
                                    .lanes = lanes ? lanes : 1};
    }
    return (struct element){ELEMENT_BYTES, .lanes = 1};
}

struct element element_from_image(const struct memory *image) {
    static const struct {
        uint32_t channel_type;
        enum element_type type;
        bool normalized;
    } CHANNELS[] = {{CL_SNORM_INT8, ELEMENT_CHAR, true},     {CL_UNORM_INT8, ELEMENT_UCHAR, true},
                    {CL_SNORM_INT16, ELEMENT_SHORT, true},   {CL_UNORM_INT16, ELEMENT_USHORT, true},
                    {CL_SIGNED_INT8, ELEMENT_CHAR, false},   {CL_UNSIGNED_INT8, ELEMENT_UCHAR, false},
                    {CL_SIGNED_INT16, ELEMENT_SHORT, false}, {CL_UNSIGNED_INT16, ELEMENT_USHORT, false},
                    {CL_SIGNED_INT32, ELEMENT_INT, false},   {CL_UNSIGNED_INT32, ELEMENT_UINT, false},
                    {CL_HALF_FLOAT, ELEMENT_HALF, false},    {CL_FLOAT, ELEMENT_FLOAT, false}};
    for (size_t i = 0; i < COUNT_OF(CHANNELS) && image->pixel_size; i++)
        if (CHANNELS[i].channel_type == image->channel_type)
            return (struct element){CHANNELS[i].type, image->pixel_size / TYPES[CHANNELS[i].type].size,
                                    .normalized = CHANNELS[i].normalized};
    static const uint32_t PACKED[] = {[PACKED_565] = CL_UNORM_SHORT_565,
                                      [PACKED_555] = CL_UNORM_SHORT_555,
                                      [PACKED_101010] = CL_UNORM_INT_101010,
                                      [PACKED_101010_2] = CL_UNORM_INT_101010_2};
    for (size_t i = PACKED_565; i < COUNT_OF(PACKED); i++)
        if (PACKED[i] == image->channel_type && image->pixel_size)
            return (struct element){i <= PACKED_555 ? ELEMENT_USHORT : ELEMENT_UINT, 1, true, i};
    return (struct element){ELEMENT_BYTES, .lanes = image->pixel_size ? image->pixel_size : 1};
}

size_t element_size(struct element element) {
    return TYPES[element.type].size;
}

const char *element_name(struct element element) {
    return TYPES[element.type].name;
}

/* The lane's bits, sign-extended if its type has a sign. */
static uint64_t load(struct element element, const void *bytes) {
    uint64_t bits = 0;
    int spare = 64 - 8 * TYPES[element.type].size;
    const unsigned char *first = bytes, *at = first + TYPES[element.type].size;
    do
        bits = bits << 8 | *--at;
    while (at > first);
    return TYPES[element.type].is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits;
}

double element_value(struct element element, const void *bytes) {
    if (element_is_float(element))
        return rounding_value(bytes, element_size(element));
    uint64_t bits = load(element, bytes);
    return TYPES[element.type].is_signed ? (double)(int64_t)bits : (double)bits;
}

void element_print(struct buffer *out, struct element element, const void *bytes) {
    unsigned channels[4];
    if (element.packing)
        for (int i = 0, count = rounding_unpack(element.packing, bytes, channels); i < count; i++)
            buffer_printf(out, "%s%u%s", i ? ", " : "(", channels[i], i + 1 < count ? "" : ")");
    else if (element_is_float(element))
        buffer_printf(out, "%.*g", TYPES[element.type].digits, element_value(element, bytes));
    else if (element.type == ELEMENT_BYTES)
        buffer_printf(out, "0x%02" PRIx64, load(element, bytes));
    else
        buffer_printf(out, TYPES[element.type].is_signed ? "%" PRId64 : "%" PRIu64, load(element, bytes));
}

void element_print_whole(struct buffer *out, struct element element, const void *bytes, size_t size) {
    if (element.type == ELEMENT_BYTES || size < element_size(element) * element.lanes) {
        buffer_puts(out, "<");
        text_hex(out, bytes, size);
        buffer_puts(out, ">");
        return;
    }
    for (size_t lane = 0; lane < element.lanes; lane++) {
        buffer_puts(out, lane ? ", " : element.lanes > 1 ? "(" : "");
        element_print(out, element, (const char *)bytes + lane * element_size(element));
    }
    buffer_puts(out, element.lanes > 1 ? ")" : "");
}

/* Maps lanes to unsigned numbers in the same order, with neighbours one apart. */
static uint64_t rank(struct element element, const void *bytes) {
    uint64_t bits = load(element, bytes), middle = (uint64_t)1 << 63;
    if (element_is_float(element) && bits >= middle)
        return middle - (bits & ((middle - 1) >> (64 - 8 * element_size(element))));
    return TYPES[element.type].is_signed ? bits + middle : bits;
}

uint64_t element_distance(struct element element, const void *a, const void *b) {
    if (element.packing)
        return rounding_packed_distance(element.packing, a, b);
    double x = element_value(element, a), y = element_value(element, b);
    if (!isfinite(x) || !isfinite(y))
        return x == y || (isnan(x) && isnan(y)) ? 0 : UINT64_MAX;
    uint64_t first = rank(element, a), second = rank(element, b);
    return first > second ? first - second : second - first;
}

/* Bytes serve as raw memory, and 64-bit integers as addresses. */
bool element_may_be_pointer(const char *type) {
    struct element element = element_from_name(type);
    return !element_is_float(element) &&
           (element_size(element) == 1 || element_size(element) == sizeof(uint64_t));
}

void element_print_type(struct buffer *out, struct element element) {
    buffer_puts(out, element_name(element));
    if (element.lanes > 1 && element.type != ELEMENT_BYTES)
        text_number(out, element.lanes);
}

static bool parse_real(struct element element, const char *text, void *bytes) {
    char *end;
    errno = 0;
    double value = strtod(text, &end);
    if (end == text || end[strspn(end, "fF ")] || (errno && (value == 0 || isinf(value))))
        return false;
    if (element.type == ELEMENT_HALF)
        memcpy(bytes, &(cl_half){cl_half_from_double(value, CL_HALF_RTE)}, sizeof(cl_half));
    else if (element.type == ELEMENT_FLOAT)
        memcpy(bytes, &(float){strtof(text, NULL)}, sizeof(float));
    else
        memcpy(bytes, &value, sizeof value);
    double stored = element_value(element, bytes);
    return !isinf(stored) == !isinf(value) && (stored == 0) == (value == 0);
}

bool element_parse(struct element element, const char *text, void *bytes) {
    if (element_is_float(element))
        return parse_real(element, text, bytes);
    char *end;
    bool is_signed = TYPES[element.type].is_signed;
    int base = strpbrk(text, "xX") ? 16 : 10;
    errno = 0;
    uint64_t bits = is_signed ? (uint64_t)strtoll(text, &end, base) : strtoull(text, &end, base);
    memcpy(bytes, &bits, element_size(element));
    return end != text && !end[strspn(end, "uUlL ")] && !errno && (is_signed || !strchr(text, '-')) &&
           load(element, bytes) == bits;
}
