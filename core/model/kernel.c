#include "core/model/kernel.h"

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
    argument->trusts_const = true;
}

static bool agrees(const struct kernel *kernel, const struct kernel_facts *facts) {
    const struct parameter_facts *parameters = BUFFER_ITEMS(&facts->parameters, struct parameter_facts);
    bool same = BUFFER_COUNT(&facts->parameters, struct parameter_facts) == kernel->count;
    for (size_t i = 0; same && i < kernel->count; i++) {
        const struct argument *a = &kernel->arguments[i];
        same = !a->name || !*a->name || !strcmp(a->name, parameters[i].name);
    }
    return same;
}

void kernel_explain(struct kernel *kernel, const struct source_facts *source) {
    const struct kernel_facts *facts = source_facts_kernel(source, kernel->name);
    kernel->facts = facts && agrees(kernel, facts) ? facts : NULL;
    kernel->problem = kernel->facts     ? NULL
                      : !source         ? "it was not parsed"
                      : source->problem ? source->problem
                                        : "the source, as Clang reads it, has no such kernel";
    for (size_t i = 0; i < kernel->count; i++) {
        struct argument *a = &kernel->arguments[i];
        a->trusts_const = false;
        a->facts = kernel->facts ? &BUFFER_ITEMS(&facts->parameters, struct parameter_facts)[i] : NULL;
        if (a->facts && !a->name && !a->type) {
            a->name = strdup(a->facts->name);
            a->type = strdup(a->facts->type_name);
            a->address = a->facts->address;
        }
    }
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
        clone->arguments[i].facts = a->facts;
        clone->arguments[i].trusts_const = a->trusts_const;
    }
    if (clone) {
        kernel_copy_arguments(clone, kernel);
        clone->facts = kernel->facts;
        clone->problem = kernel->problem;
    }
    return clone;
}

enum access argument_access(const struct argument *argument, const struct memory *memory) {
    static const struct argument UNDESCRIBED;
    const struct argument *a = argument ? argument : &UNDESCRIBED;
    enum access allowed =
        a->address == CL_KERNEL_ARG_ADDRESS_CONSTANT || a->access == CL_KERNEL_ARG_ACCESS_READ_ONLY
            ? ACCESS_READ
        : a->access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? ACCESS_WRITE
                                                       : ACCESS_BOTH;
    enum access flagged = memory->flags & CL_MEM_READ_ONLY    ? ACCESS_READ
                          : memory->flags & CL_MEM_WRITE_ONLY ? ACCESS_WRITE
                                                              : ACCESS_BOTH;
    /* Most drivers let a kernel do what the object's flags forbid. */
    if (a->facts)
        return allowed & a->facts->possible & (flagged | a->facts->seen);
    if (allowed != ACCESS_BOTH || flagged != ACCESS_BOTH)
        return flagged == ACCESS_READ || allowed == ACCESS_READ ? ACCESS_READ : ACCESS_WRITE;
    return ACCESS_READ |
           (a->trusts_const && (a->qualifiers & CL_KERNEL_ARG_TYPE_CONST) ? ACCESS_ASSUMED : ACCESS_WRITE);
}

struct element argument_element(const struct argument *argument) {
    if (argument && argument->facts && argument->facts->type)
        return argument->facts->type->element;
    return element_from_name(argument ? argument->type : NULL);
}

const struct data_type *argument_aggregate(const struct argument *argument) {
    const struct data_type *type = argument && argument->facts ? argument->facts->type : NULL;
    return type && type->kind != TYPE_NUMBER ? type : NULL;
}

const char *access_name(enum access access) {
    return (const char *[]){"none", "read", "write", "both"}[access & ACCESS_BOTH];
}

void argument_print_bytes(struct buffer *out, const struct argument *argument, const void *bytes,
                          size_t size) {
    const struct data_type *aggregate = argument_aggregate(argument);
    if (aggregate && aggregate->size == size)
        data_type_print(out, aggregate, bytes);
    else
        element_print_whole(out, argument_element(argument), bytes, size);
}

void argument_print(struct buffer *out, const struct argument *argument, const struct memory *memory) {
    if (argument->kind == ARGUMENT_BYTES)
        argument_print_bytes(out, argument, argument->bytes.data, argument->bytes.size);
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
