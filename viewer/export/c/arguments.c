#include "viewer/export/c/arguments.h"

#include "core/api/print.h"

#include <math.h>

struct expression {
    struct main_file *file;
    const struct call *call;
    const struct api_parameter *parameter;
    const struct value *value;
    struct buffer *out;
};

typedef void item_writer(const struct expression *e, size_t index);

static void put_number(struct buffer *out, uint64_t number) {
    buffer_printf(out, "%" PRIu64 "%s", number, number > INT64_MAX ? "U" : "");
}

static void put_constant(struct buffer *out, uint64_t number) {
    if (number && number < INT32_MAX)
        print_constant(out, (int64_t)number);
    else
        put_number(out, number);
}

static void put_bits(struct buffer *out, const struct api_constant *names, uint64_t bits) {
    struct buffer text = {0};
    print_bits(&text, names, bits);
    for (const char *at = buffer_text(&text); *at; at++)
        buffer_printf(out, *at == '|' ? " |\n" : "%c", *at);
    buffer_free(&text);
}

static void number(const struct expression *e) {
    if (e->parameter->bits)
        put_bits(e->out, e->parameter->bits, e->value->number);
    else if (e->parameter->kind == KIND_SIGNED)
        buffer_printf(e->out, "%d", (int32_t)e->value->number);
    else
        (e->parameter->kind == KIND_ENUM ? put_constant : put_number)(e->out, e->value->number);
}

static void handle(const struct expression *e) {
    buffer_puts(e->out, main_file_name(e->file, e->parameter->object, e->value->number));
}

static void array(const struct expression *e, const char *type, size_t count, item_writer *item) {
    buffer_printf(e->out, "(%.*s[]){%s", (int)strlen(type) - 1, type, count ? "" : "0");
    for (size_t i = 0; i < count; i++) {
        buffer_puts(e->out, i ? ",\n" : "");
        item(e, i);
    }
    buffer_puts(e->out, "}");
}

static void handle_item(const struct expression *e, size_t index) {
    buffer_puts(e->out, main_file_name(e->file, e->parameter->object, e->value->list[index]));
}

static void number_item(const struct expression *e, size_t index) {
    put_number(e->out, e->value->list[index]);
}

static void property_item(const struct expression *e, size_t index) {
    (index % 2 ? put_number : put_constant)(e->out, value_item(e->value, index));
}

static void pointer_item(const struct expression *e, size_t index) {
    buffer_puts(e->out, main_file_name(e->file, OBJECT_MEMORY, value_item(e->value, 2 * index)));
    if (value_item(e->value, 2 * index + 1))
        buffer_printf(e->out, " + %" PRIu64, value_item(e->value, 2 * index + 1));
}

static void handles(const struct expression *e) {
    array(e, e->parameter->type + strlen("const "), e->value->count, handle_item);
}

static void sizes(const struct expression *e) {
    array(e, "size_t*", e->value->count, number_item);
}

static void properties(const struct expression *e) {
    array(e, e->parameter->type, e->value->count + 1, property_item);
}

static void pointer(const struct expression *e) {
    pointer_item(e, 0);
}

static void pointers(const struct expression *e) {
    array(e, e->parameter->kind == KIND_POINTERS ? e->parameter->type : "void**", e->value->count / 2,
          pointer_item);
}

static void format(const struct expression *e) {
    buffer_puts(e->out, "&(cl_image_format){");
    put_constant(e->out, value_item(e->value, 0));
    buffer_puts(e->out, ", ");
    put_constant(e->out, value_item(e->value, 1));
    buffer_puts(e->out, "}");
}

static void image_desc(const struct expression *e) {
    buffer_puts(e->out, "&(cl_image_desc){.image_type = ");
    put_constant(e->out, value_item(e->value, DESC_TYPE));
    for (int i = DESC_WIDTH; i < DESC_MEMORY; i++)
        if (value_item(e->value, i))
            buffer_printf(e->out, ",\n.%s = %" PRIu64, print_image_fields[i], value_item(e->value, i));
    if (value_item(e->value, DESC_MEMORY))
        buffer_printf(e->out, ",\n.buffer = %s",
                      main_file_name(e->file, OBJECT_MEMORY, value_item(e->value, DESC_MEMORY)));
    buffer_puts(e->out, "}");
}

static void object_argument(const struct expression *e) {
    uint64_t id = value_item(e->value, 1);
    buffer_printf(e->out, "&%s",
                  id ? main_file_name(e->file, value_item(e->value, 0), id) : "(cl_mem){NULL}");
}

static void string(const struct expression *e) {
    main_file_literal(e->out, e->value->bytes, e->value->count);
}

static void strings(const struct expression *e) {
    buffer_puts(e->out, "(const char *[]){");
    for (size_t at = 0, length; at < e->value->count; at += length + 1) {
        length = strnlen(e->value->bytes + at, e->value->count - at);
        main_file_literal(e->out, e->value->bytes + at, length);
        buffer_puts(e->out, ",\n");
    }
    buffer_puts(e->out, "NULL}");
}

/* The type of a kernel's parameter, if a literal of that type gives exactly these bytes. */
static struct element literal_type(const struct expression *e) {
    const struct kernel *kernel =
        objects_kernel(main_file_objects(e->file), call_number(e->call, ROLE_KERNEL));
    uint64_t index = call_number(e->call, ROLE_INDEX);
    struct element element = argument_element(
        e->parameter->kind == KIND_ARGUMENT && kernel && index < kernel->count ? &kernel->arguments[index]
                                                                               : NULL);
    size_t size = element_size(element);
    bool exact = e->value->count % size == 0 && element.type != ELEMENT_HALF;
    for (size_t at = 0; exact && at < e->value->count; at += size) {
        double value = element_value(element, e->value->bytes + at);
        exact = isfinite(value) && (element.type != ELEMENT_LONG || value > (double)INT64_MIN);
    }
    return exact ? element : element_from_name(NULL);
}

static void bytes(const struct expression *e) {
    struct element element = literal_type(e);
    size_t size = element_size(element);
    bool may_point = e->parameter->kind == KIND_ARGUMENT && e->file->allocations &&
                     e->value->count >= sizeof(uint64_t) && element_may_be_pointer(element_name(element));
    buffer_printf(e->out, e->value->count == size ? "%s&(cl_%s){%s" : "%s(cl_%s[]){%s",
                  may_point ? "relocate(" : "", element.type ? element_name(element) : "uchar",
                  e->value->count ? "" : "0");
    for (size_t at = 0; at < e->value->count; at += size) {
        buffer_puts(e->out, at ? ",\n" : "");
        size_t start = e->out->size;
        element_print(e->out, element, e->value->bytes + at);
        if (element_is_float(element) && !strpbrk(buffer_text(e->out) + start, ".e"))
            buffer_puts(e->out, ".0");
        buffer_puts(e->out, element.type == ELEMENT_FLOAT ? "f" : element.type == ELEMENT_ULONG ? "U" : "");
    }
    buffer_printf(e->out, may_point ? "}, %u)" : "}", e->value->count);
}

/* By the parameter's kind and the value's tag. */
static void (*const WRITERS[KIND_INFO + 1][VALUE_BYTES + 1])(const struct expression *e) = {
    [KIND_NUMBER][VALUE_NUMBER] = number,
    [KIND_SIGNED][VALUE_NUMBER] = number,
    [KIND_ENUM][VALUE_NUMBER] = number,
    [KIND_BITS][VALUE_NUMBER] = number,
    [KIND_HANDLE][VALUE_NUMBER] = handle,
    [KIND_MAPPING][VALUE_NUMBER] = handle,
    [KIND_HANDLES][VALUE_LIST] = handles,
    [KIND_SIZES][VALUE_LIST] = sizes,
    [KIND_STRING][VALUE_BYTES] = string,
    [KIND_STRINGS][VALUE_BYTES] = strings,
    [KIND_BYTES][VALUE_BYTES] = bytes,
    [KIND_COLOR][VALUE_BYTES] = bytes,
    [KIND_PROPERTIES][VALUE_LIST] = properties,
    [KIND_FORMAT][VALUE_LIST] = format,
    [KIND_IMAGE_DESC][VALUE_LIST] = image_desc,
    [KIND_POINTER][VALUE_LIST] = pointer,
    [KIND_POINTERS][VALUE_LIST] = pointers,
    [KIND_ARGUMENT] = {[VALUE_LIST] = object_argument, [VALUE_BYTES] = bytes},
    [KIND_EXEC_INFO] = {[VALUE_LIST] = pointers, [VALUE_BYTES] = bytes},
};

/* No callback is set, since the calls that the program's own made are in the trace. */
static void argument(const struct expression *e) {
    enum api_kind kind = e->parameter->kind;
    if (kind == KIND_STATUS)
        buffer_puts(e->out, "&status");
    else if (e->value->tag == VALUE_NULL || kind >= KIND_CALLBACK)
        buffer_puts(e->out, kind <= KIND_BITS ? "0" : "NULL");
    else if (WRITERS[kind][e->value->tag])
        WRITERS[kind][e->value->tag](e);
    else
        main_file_refuse(e->file, "the trace does not hold its argument %s", e->parameter->name);
}

void arguments_call(struct main_file *file, const struct call *call, const char *const given[ROLE_COUNT],
                    struct buffer *out) {
    const struct api_function *function = call->function;
    buffer_printf(out, function->flags & API_EXTENSION ? "EXTENSION(%s)(" : "%s(", function->name);
    for (int i = 0; i < function->count; i++) {
        const struct api_parameter *parameter = &function->parameters[i];

        buffer_puts(out, i ? ",\n" : "");
        if (given[parameter->role])
            buffer_puts(out, given[parameter->role]);
        else
            argument(&(struct expression){file, call, parameter, &call->inputs[i], out});
    }
    buffer_puts(out, ")");
}
