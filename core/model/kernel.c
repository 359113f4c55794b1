#include "core/model/kernel.h"

#include "core/base/text.h"
#include "core/model/element.h"

#include <inttypes.h>
#include <stdlib.h>

struct kernel *kernel_new(const struct value *note) {
    size_t count = value_as_number(&note[4]);
    struct kernel *kernel = count <= KERNEL_MAX_ARGUMENTS ? calloc(1, sizeof *kernel) : NULL;
    if (!kernel)
        return NULL;
    kernel->id = value_as_number(&note[0]);
    kernel->program = value_as_number(&note[1]);
    kernel->build = value_as_number(&note[2]);
    kernel->references = 1;
    kernel->name = value_strdup(&note[3]);
    kernel->arguments = calloc(count + 1, sizeof *kernel->arguments);
    if (!kernel->name || !kernel->arguments) {
        kernel_free(kernel);
        return NULL;
    }
    kernel->count = count;
    return kernel;
}

static enum api_object object_taken(const struct argument *argument) {
    const char *type = argument->type ? argument->type : "";
    if (!strcmp(type, "sampler_t"))
        return OBJECT_SAMPLER;
    if (!strcmp(type, "queue_t"))
        return OBJECT_QUEUE;
    bool is_memory = argument->address == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
                     argument->address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                     (argument->qualifiers & CL_KERNEL_ARG_TYPE_PIPE) ||
                     (!strncmp(type, "image", 5) && argument->access != CL_KERNEL_ARG_ACCESS_NONE);
    return is_memory ? OBJECT_MEMORY : OBJECT_NONE;
}

void kernel_describe_parameter(struct kernel *kernel, const struct value *note) {
    uint64_t index = value_as_number(&note[1]);
    if (index >= kernel->count || kernel->arguments[index].name || kernel->arguments[index].type)
        return;
    struct argument *argument = &kernel->arguments[index];
    argument->name = value_strdup(&note[2]);
    argument->type = value_strdup(&note[3]);
    argument->address = value_as_number(&note[4]);
    argument->access = value_as_number(&note[5]);
    argument->qualifiers = value_as_number(&note[6]);
    argument->takes = object_taken(argument);
}

void kernel_free(void *kernel) {
    struct kernel *k = kernel;
    if (!k)
        return;
    for (size_t i = 0; i < k->count; i++) {
        free(k->arguments[i].name);
        free(k->arguments[i].type);
        buffer_free(&k->arguments[i].bytes);
    }
    buffer_free(&k->indirect);
    free(k->arguments);
    free(k->name);
    free(k);
}

static void set_argument(struct argument *argument, const struct call *call, bool drops_bytes) {
    const struct value *value = call_input(call, ROLE_VALUE);
    argument->size = call_number(call, ROLE_SIZE);
    argument->id = argument->offset = argument->bytes.size = 0;
    if (call->function->id != API_clSetKernelArg) {
        argument->kind = value->tag == VALUE_NULL ? ARGUMENT_NULL : ARGUMENT_POINTER;
        argument->id = value->tag == VALUE_OPAQUE ? ID_UNKNOWN : value_item(value, 0);
        argument->offset = value_item(value, 1);
    } else if (value->tag == VALUE_LIST) {
        argument->id = value_item(value, 1);
        argument->kind = value_item(value, 0) == OBJECT_SAMPLER ? ARGUMENT_SAMPLER
                         : value_item(value, 0) == OBJECT_QUEUE ? ARGUMENT_QUEUE
                         : argument->id                         ? ARGUMENT_MEMORY
                                                                : ARGUMENT_NULL;
    } else if (value->tag == VALUE_BYTES) {
        argument->kind = ARGUMENT_BYTES;
        if (!drops_bytes)
            buffer_append(&argument->bytes, value->bytes, value->count);
    } else {
        bool local = !argument->address || argument->address == CL_KERNEL_ARG_ADDRESS_LOCAL;
        argument->kind = local ? ARGUMENT_LOCAL : ARGUMENT_NULL;
    }
}

static unsigned reached_kinds(unsigned before, const struct call *call) {
    const struct value *value = call_input(call, ROLE_VALUE);
    uint64_t name = call_number(call, ROLE_NAME);
    unsigned kind = name == CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL     ? 1u << MEMORY_USM_HOST
                    : name == CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL ? 1u << MEMORY_USM_DEVICE
                    : name == CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL ? 1u << MEMORY_USM_SHARED
                                                                               : 0;
    return value_size(value) && value->bytes[0] ? before | kind : before & ~kind;
}

void kernel_apply(struct kernel *kernel, const struct call *call) {
    const struct value *value = call_input(call, ROLE_VALUE);
    if (call->function->operation == OP_SET_ARGUMENT) {
        if (call_number(call, ROLE_INDEX) < kernel->count)
            set_argument(&kernel->arguments[call_number(call, ROLE_INDEX)], call, kernel->drops_bytes);
    } else if (value->tag == VALUE_LIST) {
        buffer_clear(&kernel->indirect);
        for (size_t i = 0; i < value->count; i += 2)
            buffer_append(&kernel->indirect, &value->list[i], sizeof(uint64_t));
    } else {
        kernel->reaches_kinds = reached_kinds(kernel->reaches_kinds, call);
    }
}

void kernel_copy_arguments(struct kernel *to, const struct kernel *from) {
    for (size_t i = 0; i < to->count && i < from->count; i++) {
        struct argument *a = &to->arguments[i];
        const struct argument *b = &from->arguments[i];
        a->kind = b->kind;
        a->id = b->id;
        a->offset = b->offset;
        a->size = b->size;
        buffer_append(&a->bytes, b->bytes.data, b->bytes.size);
    }
    buffer_append(&to->indirect, from->indirect.data, from->indirect.size);
    to->reaches_kinds = from->reaches_kinds;
}

struct kernel *kernel_clone(const struct kernel *kernel) {
    struct kernel *clone = kernel_new(
        (struct value[]){value_number(kernel->id), value_number(kernel->program), value_number(kernel->build),
                         value_text(kernel->name), value_number(kernel->count)});
    for (size_t i = 0; clone && i < kernel->count; i++) {
        const struct argument *a = &kernel->arguments[i];
        if (a->name)
            kernel_describe_parameter(clone,
                                      (struct value[]){VALUE_OF_NULL, value_number(i), value_text(a->name),
                                                       value_text(a->type), value_number(a->address),
                                                       value_number(a->access), value_number(a->qualifiers)});
    }
    if (clone)
        kernel_copy_arguments(clone, kernel);
    return clone;
}

enum access argument_access(const struct argument *argument, const struct memory *memory) {
    static const struct argument UNDESCRIBED;
    const struct argument *a = argument ? argument : &UNDESCRIBED;
    if ((memory->flags & CL_MEM_READ_ONLY) || a->address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
        a->access == CL_KERNEL_ARG_ACCESS_READ_ONLY)
        return ACCESS_READ;
    if ((memory->flags & CL_MEM_WRITE_ONLY) || a->access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
        return ACCESS_WRITE;
    return ACCESS_READ | (a->qualifiers & CL_KERNEL_ARG_TYPE_CONST ? ACCESS_ASSUMED : ACCESS_WRITE);
}

const char *access_name(enum access access) {
    return !(access & ACCESS_WRITE) ? "read" : access & ACCESS_READ ? "both" : "write";
}

static void print_bytes(struct buffer *out, const struct argument *argument) {
    struct element element = element_from_name(argument->type);
    size_t size = element_size(element);
    if (element.type == ELEMENT_BYTES || argument->bytes.size < size * element.lanes) {
        buffer_puts(out, "<");
        text_hex(out, argument->bytes.data, argument->bytes.size);
        buffer_puts(out, ">");
        return;
    }
    for (size_t lane = 0; lane < element.lanes; lane++) {
        buffer_puts(out, lane ? ", " : element.lanes > 1 ? "(" : "");
        element_print(out, element, argument->bytes.data + lane * size);
    }
    buffer_puts(out, element.lanes > 1 ? ")" : "");
}

void argument_print(struct buffer *out, const struct argument *argument, const struct memory *memory) {
    if (argument->kind == ARGUMENT_BYTES)
        print_bytes(out, argument);
    else if (argument->kind == ARGUMENT_LOCAL)
        buffer_printf(out, "local %" PRIu64 " bytes", argument->size);
    else if (argument->kind == ARGUMENT_SAMPLER || argument->kind == ARGUMENT_QUEUE)
        buffer_printf(out, "%s %" PRIu64, argument->kind == ARGUMENT_QUEUE ? "queue" : "sampler",
                      argument->id);
    else if (memory)
        buffer_puts(out, memory_name(memory->kind, memory->id).text);
    else
        buffer_puts(out, argument->kind == ARGUMENT_NULL ? "NULL" : argument->kind ? "unknown" : "unset");
    if (argument->offset)
        buffer_printf(out, " + %" PRIu64, argument->offset);
}
