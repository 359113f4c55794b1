#include "core/model/source_facts.h"

#include "core/base/hash.h"

#include <stdlib.h>

enum { MOST_COLUMNS = 10, MOST_DEPTH = 32 };

struct reader {
    struct source_facts *facts;
    size_t first_type;
    struct data_type *type;
    struct kernel_facts *kernel;
    size_t next_parameter, parameter_count;
};

static uint64_t key_of(const char *name) {
    return hash_bytes(name, strlen(name)).low | 1;
}

static const struct data_type *type_numbered(const struct reader *r, const struct value *value) {
    uint64_t number = value_as_number(value);
    size_t count = BUFFER_COUNT(&r->facts->types, struct data_type *) - r->first_type;
    return number && number <= count
               ? BUFFER_ITEMS(&r->facts->types, struct data_type *)[r->first_type + number - 1]
               : NULL;
}

static bool is_sound(const struct data_type *type) {
    if (type->kind == TYPE_ARRAY)
        return type->item && type->size % type->item->size == 0 && type->depth < MOST_DEPTH;
    if (type->kind == TYPE_STRUCT || type->element.type == ELEMENT_BYTES)
        return true;
    uint32_t lanes = type->element.lanes;
    return lanes <= 16 && type->size == element_size(type->element) * (lanes + (lanes == 3));
}

static bool add_type(struct reader *r, const struct value *row) {
    uint64_t kind = value_as_number(&row[0]), size = value_as_number(&row[2]),
             element = value_as_number(&row[3]);
    struct data_type *type =
        kind <= TYPE_STRUCT && size && element <= ELEMENT_DOUBLE ? malloc(sizeof *type) : NULL;
    if (!type)
        return false;
    *type = (struct data_type){kind, value_strdup(&row[1]), size, element_from_name(NULL),
                               .item = kind == TYPE_ARRAY ? type_numbered(r, &row[5]) : NULL};
    if (kind == TYPE_NUMBER && element != ELEMENT_BYTES)
        type->element = (struct element){element, .lanes = value_as_number(&row[4])};
    type->depth = type->item ? type->item->depth + 1 : 0;
    buffer_append(&r->facts->types, &type, sizeof(struct data_type *));
    r->type = type;
    return type->name && !r->facts->types.failed && is_sound(type);
}

static bool add_field(struct reader *r, const struct value *row) {
    struct data_type *type = r->type;
    struct field field = {.offset = value_as_number(&row[1]), .type = type_numbered(r, &row[2])};
    if (!type || type->kind != TYPE_STRUCT || !field.type || field.type == type ||
        field.type->depth >= MOST_DEPTH || field.offset > type->size ||
        field.type->size > type->size - field.offset)
        return false;
    size_t count = BUFFER_COUNT(&type->fields, struct field);
    const struct field *last = count ? &BUFFER_ITEMS(&type->fields, struct field)[count - 1] : NULL;
    if ((last && last->offset + last->type->size > field.offset) || !(field.name = value_strdup(&row[0])))
        return false;
    type->depth = type->depth > field.type->depth ? type->depth : field.type->depth + 1;
    buffer_append(&type->fields, &field, sizeof field);
    return !type->fields.failed;
}

static bool add_kernel(struct reader *r, const struct value *row) {
    char *name = value_strdup(&row[0]);
    struct kernel_facts *kernel = name ? table_get(&r->facts->kernels, key_of(name)) : NULL;
    r->next_parameter = 0;
    r->parameter_count = value_as_number(&row[6]);
    if (kernel) {
        kernel->is_ambiguous |=
            BUFFER_COUNT(&kernel->parameters, struct parameter_facts) != r->parameter_count;
        free(name);
    } else if (name && (kernel = table_add(&r->facts->kernels, key_of(name), sizeof *kernel))) {
        *kernel = (struct kernel_facts){name, value_as_number(&row[1]), value_as_number(&row[2]),
                                        .line = value_as_number(&row[3])};
    } else {
        free(name);
        return false;
    }
    kernel->uses |= value_as_number(&row[4]);
    kernel->varies_by_device |= value_as_number(&row[5]) != 0;
    r->kernel = kernel;
    return true;
}

static void widen(struct parameter_facts *known, const struct parameter_facts *other) {
    if (!data_type_equal(known->type, other->type))
        known->type = NULL;
    known->possible |= other->possible;
    known->seen &= other->seen;
    known->flags = (known->flags & other->flags) | ((known->flags | other->flags) & PARAMETER_RECAST);
    known->roughness |= other->roughness;
    known->fed_by |= other->fed_by;
}

static bool add_parameter(struct reader *r, const struct value *row) {
    if (!r->kernel || r->next_parameter == r->parameter_count)
        return false;
    struct buffer *parameters = &r->kernel->parameters;
    struct parameter_facts parameter = {.type = type_numbered(r, &row[2]),
                                        .address = value_as_number(&row[3]),
                                        .flags = value_as_number(&row[4]),
                                        .possible = value_as_number(&row[5]) & ACCESS_BOTH,
                                        .seen = value_as_number(&row[6]) & ACCESS_BOTH,
                                        .roughness = value_as_number(&row[7]),
                                        .fed_by = value_as_number(&row[8])};
    if (r->next_parameter++ < BUFFER_COUNT(parameters, struct parameter_facts)) {
        widen(&BUFFER_ITEMS(parameters, struct parameter_facts)[r->next_parameter - 1], &parameter);
        return true;
    }
    parameter.name = value_strdup(&row[0]);
    parameter.type_name = value_strdup(&row[1]);
    buffer_append(parameters, &parameter, sizeof parameter);
    return parameter.name && parameter.type_name && !parameters->failed;
}

static bool add_row(struct reader *r, const struct value *row) {
    struct source_facts *facts = r->facts;
    switch (value_as_number(row++)) {
    case FACT_READING:
        *r = (struct reader){facts, .first_type = BUFFER_COUNT(&facts->types, struct data_type *)};
        return true;
    case FACT_TYPE:
        return add_type(r, row);
    case FACT_FIELD:
        return add_field(r, row);
    case FACT_KERNEL:
        return add_kernel(r, row);
    case FACT_PARAMETER:
        return add_parameter(r, row);
    case FACT_UNREAD:
        buffer_append(&facts->unread,
                      &(struct build_file){value_as_number(&row[0]), value_as_number(&row[1])},
                      sizeof(struct build_file));
        return true;
    case FACT_PROBLEM:
        facts->problem = facts->problem ? facts->problem : value_strdup(row);
        return true;
    default:
        return false;
    }
}

void source_facts_add(struct source_facts *facts, struct value rows) {
    struct reader reader = {facts, .first_type = BUFFER_COUNT(&facts->types, struct data_type *)};
    struct value row[MOST_COLUMNS];
    struct buffer lists = {0};
    bool sound = true;
    while (sound && values_take_row(&rows, row, MOST_COLUMNS, &lists))
        sound = add_row(&reader, row);
    if ((!sound || value_size(&rows)) && !facts->problem)
        facts->problem = strdup("what is known of it is malformed");
    buffer_free(&lists);
}

static void free_kernel(void *item) {
    struct kernel_facts *kernel = item;
    BUFFER_EACH (struct parameter_facts, parameter, &kernel->parameters) {
        free(parameter->name);
        free(parameter->type_name);
    }
    buffer_free(&kernel->parameters);
    free(kernel->name);
    free(kernel);
}

void source_facts_free(struct source_facts *facts) {
    BUFFER_EACH (struct data_type *, type, &facts->types) {
        BUFFER_EACH (struct field, field, &(*type)->fields)
            free(field->name);
        buffer_free(&(*type)->fields);
        free((*type)->name);
        free(*type);
    }
    buffer_free(&facts->types);
    buffer_free(&facts->unread);
    table_free(&facts->kernels, free_kernel);
    free(facts->problem);
    facts->problem = NULL;
}

const struct kernel_facts *source_facts_kernel(const struct source_facts *facts, const char *name) {
    const struct kernel_facts *kernel =
        facts && !facts->problem ? table_get(&facts->kernels, key_of(name)) : NULL;
    return kernel && !kernel->is_ambiguous ? kernel : NULL;
}

void source_facts_print_uses(struct buffer *out, unsigned uses) {
    static const char *const NAMES[] = {"local_memory", "barriers",          "local_ids", "sub_groups",
                                        "atomics",      "program_variables", "printf",    "rough_math",
                                        "unseen_code",  "addresses"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (uses >> i & 1)
            buffer_printf(out, "%s%s", uses & ((1u << i) - 1) ? ", " : "", NAMES[i]);
}
