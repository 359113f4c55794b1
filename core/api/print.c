#include "core/api/print.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <inttypes.h>

/* The text form is the JSON form with fewer quotes. */
struct printer {
    struct buffer *out;
    bool json;
    const char *argument; /* stands for the value of a kernel's argument, or is NULL */
};

static void put(struct printer *p, const char *json, const char *text) {
    buffer_puts(p->out, p->json ? json : text);
}

static void quote(struct printer *p) {
    put(p, "\"", "");
}

/* Starts an item of a list, or with a name an argument. */
static void key(struct printer *p, const char *name, bool first) {
    if (p->json)
        json_item((struct json){.out = p->out}, name);
    else
        buffer_printf(p->out, "%s%s%s", first ? "" : ", ", name ? name : "", name ? "=" : "");
}

void print_bits(struct buffer *out, const struct api_constant *names, uint64_t bits) {
    const char *separator = "";
    for (; names->name; names++) {
        uint64_t mask = names->value;
        if (mask ? (bits & mask) == mask : !bits) {
            buffer_printf(out, "%s%s", separator, names->name);
            separator = "|";
            bits &= ~mask;
        }
    }
    if (bits || !*separator)
        buffer_printf(out, "%s%#" PRIx64, separator, bits);
}

void print_constant(struct buffer *out, int64_t value) {
    const char *name = api_constant_name(value);
    if (name)
        buffer_puts(out, name);
    else
        buffer_printf(out, "%" PRId64, value);
}

void print_partition(struct buffer *out, const struct value *list) {
    uint64_t type = value_item(list, 0);
    for (size_t i = 0; i < value_items(list) && list->list[i]; i++) {
        buffer_puts(out, i ? " " : "");
        if (i == 0)
            print_constant(out, (int64_t)type);
        else if (type == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN)
            print_bits(out, api_bits_cl_device_affinity_domain, list->list[i]);
        else
            buffer_printf(out, "%" PRId64, (int64_t)list->list[i]);
    }
}

static void constant(struct printer *p, uint64_t value) {
    const char *name = value && value < INT32_MAX ? api_constant_name((int64_t)value) : NULL;
    if (name)
        buffer_printf(p->out, p->json ? "\"%s\"" : "%s", name);
    else
        text_number(p->out, value);
}

static void bits(struct printer *p, const struct api_constant *names, uint64_t value) {
    quote(p);
    print_bits(p->out, names, value);
    quote(p);
}

static void number(struct printer *p, uint64_t value) {
    text_number(p->out, value);
}

static void id(struct printer *p, uint64_t value) {
    if (value == ID_UNKNOWN)
        put(p, "\"unknown\"", "?");
    else if (value == 0)
        put(p, "null", "NULL");
    else
        number(p, value);
}

static void array(struct printer *p, const struct value *list, void (*item)(struct printer *, uint64_t)) {
    buffer_puts(p->out, "[");
    for (size_t i = 0; i < value_items(list); i++) {
        key(p, NULL, !i);
        item(p, list->list[i]);
    }
    buffer_puts(p->out, "]");
}

void print_sizes(struct buffer *out, const struct value *list) {
    array(&(struct printer){out, .json = true}, list, number);
}

static void pointer(struct printer *p, uint64_t memory, uint64_t offset) {
    if (memory == 0 || memory == ID_UNKNOWN)
        id(p, memory);
    else
        buffer_printf(p->out,
                      p->json ? "{\"memory\":%" PRIu64 ",\"offset\":%" PRIu64 "}"
                              : "memory %" PRIu64 "+%" PRIu64,
                      memory, offset);
}

static void pairs(struct printer *p, const struct value *list, bool pointers) {
    buffer_puts(p->out, "[");
    for (size_t i = 0; i + 1 < list->count; i += 2) {
        key(p, NULL, !i);
        if (pointers) {
            pointer(p, list->list[i], list->list[i + 1]);
            continue;
        }
        constant(p, list->list[i]);
        key(p, NULL, false);
        if (list->list[i] == CL_QUEUE_PROPERTIES)
            bits(p, api_bits_cl_command_queue_properties, list->list[i + 1]);
        else if (list->list[i] == CL_SAMPLER_ADDRESSING_MODE || list->list[i] == CL_SAMPLER_FILTER_MODE)
            constant(p, list->list[i + 1]);
        else
            number(p, list->list[i + 1]);
    }
    buffer_puts(p->out, "]");
}

const char *const print_image_fields[DESC_COUNT] = {
    "image_type",      "image_width",       "image_height",   "image_depth", "image_array_size",
    "image_row_pitch", "image_slice_pitch", "num_mip_levels", "num_samples", "mem_object"};

static void image_desc(struct printer *p, const struct value *desc) {
    put(p, "{", "{");
    for (int i = 0; i < DESC_COUNT; i++) {
        key(p, print_image_fields[i], i == 0);
        (i == DESC_TYPE ? constant : i == DESC_MEMORY ? id : number)(p, value_item(desc, i));
    }
    put(p, "}", "}");
}

static void list(struct printer *p, enum api_kind kind, const struct value *value) {
    switch (kind) {
    case KIND_HANDLES:
    case KIND_NEW_HANDLES:
        array(p, value, id);
        break;
    case KIND_PROPERTIES:
    case KIND_POINTERS:
    case KIND_EXEC_INFO:
        pairs(p, value, kind != KIND_PROPERTIES);
        break;
    case KIND_PARTITION:
        quote(p);
        print_partition(p->out, value);
        quote(p);
        break;
    case KIND_IMAGE_DESC:
        image_desc(p, value);
        break;
    case KIND_POINTER:
        pointer(p, value_item(value, 0), value_item(value, 1));
        break;
    case KIND_ARGUMENT:
        buffer_printf(p->out, p->json ? "{\"%s\":" : "%s ", api_object_name(value_item(value, 0)));
        id(p, value_item(value, 1));
        put(p, "}", "");
        break;
    default:
        array(p, value, kind == KIND_FORMAT ? constant : number);
    }
}

/* The type of a query's answer is not recorded: it is shown as text if it looks like text. */
static bool looks_like_text(const struct value *value) {
    size_t length = 0;
    while (length < value->count && value->bytes[length] >= ' ' && value->bytes[length] < 0x7F)
        length++;
    return length + 1 == value->count && !value->bytes[length];
}

static void bytes(struct printer *p, enum api_kind kind, const struct value *value) {
    if (kind == KIND_STRING) {
        json_quote(p->out, value->bytes, value->count);
    } else if (kind == KIND_STRINGS) {
        buffer_puts(p->out, "[");
        for (size_t at = 0, length; at < value->count; at += length + 1) {
            length = strnlen(value->bytes + at, value->count - at);
            key(p, NULL, !at);
            json_quote(p->out, value->bytes + at, length);
        }
        buffer_puts(p->out, "]");
    } else if (kind == KIND_INFO && looks_like_text(value)) {
        json_quote(p->out, value->bytes, value->count - 1);
    } else if (kind == KIND_INFO && (value->count == 4 || value->count == 8)) {
        uint64_t word = 0;
        memcpy(&word, value->bytes, value->count);
        number(p, word);
    } else {
        put(p, "\"", "<");
        text_hex(p->out, value->bytes, value->count);
        put(p, "\"", ">");
    }
}

static void argument(struct printer *p, const struct api_parameter *parameter, const struct value *value) {
    enum api_kind kind = parameter->kind;
    if (value->tag == VALUE_NULL)
        id(p, 0);
    else if (value->tag == VALUE_OPAQUE)
        put(p, "\"pointer\"", "...");
    else if (value->tag == VALUE_LIST)
        list(p, kind, value);
    else if (kind == KIND_ARGUMENT && p->argument)
        buffer_puts(p->out, p->argument);
    else if (value->tag == VALUE_BYTES)
        bytes(p, kind, value);
    else if (parameter->bits)
        bits(p, parameter->bits, value->number);
    else if (kind == KIND_SIGNED)
        buffer_printf(p->out, "%d", (int32_t)value->number);
    else
        (kind == KIND_ENUM                             ? constant
         : kind == KIND_HANDLE || kind == KIND_MAPPING ? id
                                                       : number)(p, value->number);
}

/* An output parameter shows what the call wrote there, where that is known. */
static struct value shown_value(const struct call *call, int at, size_t *numbers_used, bool json) {
    const struct value *input = &call->inputs[at], *output = input;
    enum api_kind kind = call->function->parameters[at].kind;
    if (input->tag == VALUE_NULL || !call_succeeded(call))
        return *input;
    if (kind == KIND_NEW_EVENT && !json) /* the JSON is shared by many calls; the view adds the event */
        return value_number(call->id);
    if (kind == KIND_NEW_NUMBER && *numbers_used < value_items(&call->outputs[OUTPUT_NUMBERS]))
        return value_number(call->outputs[OUTPUT_NUMBERS].list[(*numbers_used)++]);
    if (kind == KIND_NEW_HANDLES || kind == KIND_INFO)
        output = &call->outputs[kind == KIND_INFO ? OUTPUT_INFO : OUTPUT_CREATED];
    return output->tag == VALUE_NULL ? *input : *output;
}

static int arguments(struct printer *p, const struct call *call) {
    size_t numbers_used = 0;
    int printed = 0;
    for (int i = 0; i < call->function->count; i++) {
        const struct api_parameter *parameter = &call->function->parameters[i];
        if (parameter->kind == KIND_STATUS)
            continue;
        struct value value = shown_value(call, i, &numbers_used, p->json);
        key(p, parameter->name, !printed++);
        argument(p, parameter, &value);
    }
    return printed;
}

void print_arguments_json(struct buffer *out, const struct call *call) {
    struct printer p = {out, .json = true};
    buffer_puts(out, "{");
    int printed = arguments(&p, call);
    if (call_result(call) && call->function->returns >= RETURNS_HANDLE) {
        key(&p, "result", !printed);
        id(&p, call_result(call));
    }
    buffer_puts(out, "}");
}

void print_call(struct buffer *out, const struct call *call) {
    print_call_with_value(out, call, NULL);
}

void print_call_with_value(struct buffer *out, const struct call *call, const char *value) {
    const struct api_function *function = call->function;
    buffer_printf(out, "%s(", function->name);
    arguments(&(struct printer){out, false, value}, call);
    buffer_puts(out, ") = ");
    if (!call->returned)
        buffer_puts(out, "? (never returned)");
    else if (call->status == CL_SUCCESS && call_result(call) && function->returns >= RETURNS_HANDLE)
        buffer_printf(out, "%s %" PRIu64,
                      api_object_name(function->operation == OP_ALLOCATE ? OBJECT_MEMORY : function->result),
                      call_result(call));
    else
        print_constant(out, call->status);
    if (call->is_implied)
        buffer_puts(out, " # implied by a command buffer");
}
