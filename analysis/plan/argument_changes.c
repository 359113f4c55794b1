#include "analysis/plan/argument_changes.h"

#include "core/model/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static char *copy_part(const char *start, const char *end) {
    return memcpy(message_allocate(end - start + 1), start, end - start);
}

void argument_changes_add(struct buffer *changes, const char *text) {
    const char *dot = strchr(text, '.'), *equals = strchr(text, '=');
    if (!dot || !equals || dot == text || equals <= dot + 1)
        exit(message_fail("--set-arg needs KERNEL.PARAMETER[.FIELD]=VALUE[@A..B], not '%s'", text));
    const char *field = dot + 1 + strcspn(dot + 1, ".="), *at = equals + strcspn(equals, "@");
    struct argument_change change = {text,
                                     copy_part(text, dot),
                                     copy_part(dot + 1, field),
                                     copy_part(field, equals),
                                     copy_part(equals + 1, at),
                                     {1, UINT64_MAX}};
    if (*at)
        change.launches = message_require_range("--set-arg's range", at + 1);
    buffer_append(changes, &change, sizeof change);
}

static bool names(const struct argument_change *change, const struct kernel *kernel, size_t index) {
    char number[24];
    snprintf(number, sizeof number, "%zu", index);
    const char *name = kernel->arguments[index].name;
    return !strcmp(change->kernel, kernel->name) &&
           (!strcmp(change->parameter, number) || (name && !strcmp(change->parameter, name)));
}

static bool covers(const struct argument_change *change, uint64_t launch) {
    return launch >= change->launches.first && launch <= change->launches.last;
}

static bool is_within(const char *path, const char *field) {
    size_t length = strlen(field);
    return !strncmp(path, field, length) && strchr(".[", path[length]);
}

/* Gives each number within the field the next of the value's, which commas separate. */
static bool set(const struct argument_change *change, const struct argument *argument, struct buffer *bytes,
                struct error *error) {
    struct layout layout = layout_of(argument_element(argument), 0);
    layout.aggregate = argument_aggregate(argument);
    const char *type = layout.aggregate ? layout.aggregate->name : argument->type, *rest = change->value;
    bool is_memory = argument->address && argument->address != CL_KERNEL_ARG_ADDRESS_PRIVATE;
    if (is_memory || !bytes->size || !layout_is_known(&layout) || bytes->size > layout_stride(&layout))
        return error_set(
            error, "--set-arg %s: that parameter (%s) is no number, vector or struct that is passed by value",
            change->text, type ? type : "of unknown type");

    struct buffer path = {0};
    size_t numbers = 0, given = 0;
    for (size_t at = 0; at < bytes->size && !error_is_set(error); at++) {
        buffer_clear(&path);
        struct leaf leaf = layout_leaf(&layout, at, &path);
        if (leaf.into || leaf.is_padding || at + element_size(leaf.element) > bytes->size ||
            !is_within(buffer_text(&path), change->field))
            continue;
        numbers++;
        rest += strspn(rest, "({ ");
        char *number = copy_part(rest, rest + strcspn(rest, ",)}"));
        given += *number != 0;
        if (*number && !element_parse(leaf.element, number, bytes->data + at))
            error_set(error, "--set-arg %s: '%s' does not fit the type %s", change->text, number,
                      element_name(leaf.element));
        rest += strlen(number);
        rest += strspn(rest, ")} ");
        rest += *rest == ',';
        free(number);
    }
    buffer_free(&path);
    if (!numbers)
        error_set(error, "--set-arg %s: the type %s has no field '%s'", change->text, type,
                  change->field + (*change->field == '.'));
    else if (given != numbers || *rest)
        error_set(error, "--set-arg %s: %s%s takes %zu number%s", change->text, type, change->field, numbers,
                  numbers > 1 ? "s, with commas between them" : ", with a decimal point if any");
    return !error_is_set(error);
}

bool argument_changes_name(const struct buffer *changes, const struct kernel *kernel, size_t index) {
    BUFFER_EACH (const struct argument_change, change, changes)
        if (names(change, kernel, index))
            return true;
    return false;
}

const struct argument_change *argument_changes_apply(const struct buffer *changes,
                                                     const struct kernel *kernel, size_t index,
                                                     uint64_t launch, struct buffer *bytes) {
    const struct argument_change *last = NULL;
    BUFFER_EACH (const struct argument_change, change, changes)
        if (names(change, kernel, index) && covers(change, launch) &&
            set(change, &kernel->arguments[index], bytes, &(struct error){0}))
            last = change;
    return last;
}

/* Tries it on the first launch of each kernel object, since two programs may give a name different types. */
static void check(const struct argument_change *change, struct trace *trace, struct error *error) {
    struct walk walk;
    struct table tried = {0};
    struct buffer bytes = {0};
    for (walk_start(&walk, trace, 0); !error_is_set(error) && walk_next(&walk);) {
        const struct kernel *kernel = objects_launched(&walk.objects, &walk.call);
        if (!kernel || !covers(change, walk.call.id) || strcmp(kernel->name, change->kernel) != 0 ||
            table_get(&tried, kernel->id))
            continue;
        table_put(&tried, kernel->id, &tried);
        size_t index = 0;
        while (index < kernel->count && !names(change, kernel, index))
            index++;
        if (index == kernel->count) {
            error_set(error, "--set-arg %s: %s has no parameter '%s'", change->text, kernel->name,
                      change->parameter);
            break;
        }
        buffer_clear(&bytes);
        buffer_append(&bytes, kernel->arguments[index].bytes.data, kernel->arguments[index].bytes.size);
        set(change, &kernel->arguments[index], &bytes, error);
    }
    if (!tried.count)
        error_set(error, "--set-arg %s: the trace launches no kernel '%s'%s", change->text, change->kernel,
                  strchr(change->text, '@') ? " in that range of calls" : "");
    walk_end(&walk);
    table_free(&tried, NULL);
    buffer_free(&bytes);
}

bool argument_changes_check(const struct buffer *changes, struct trace *trace, struct error *error) {
    BUFFER_EACH (const struct argument_change, change, changes)
        check(change, trace, error);
    return !error_is_set(error);
}
