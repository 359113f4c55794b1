#include "analysis/lint/image_uses.h"

#include "core/base/hash.h"
#include "schema/walk.h"

#include <inttypes.h>
#include <stdlib.h>

/* A sampler, as Clang has it. */
enum { NORMALIZED = 1, ADDRESSING = 0xE, REPEAT = 6, LINEAR = 0x20, KNOWN = 0x100 };

struct check {
    struct findings *findings;
    struct source_lines *lines;
    struct walk walk;
    struct table samplers; /* their bits, by id */
    struct table calls;    /* struct buffer: the rows of each kernel's calls */
};

static uint64_t bits_of_sampler(const struct call *call) {
    uint64_t normalized = CL_TRUE, addressing = CL_ADDRESS_CLAMP, filter = CL_FILTER_NEAREST;
    const struct value *properties = call_input(call, ROLE_PROPERTIES);
    if (call->function->id == API_clCreateSampler) {
        normalized = call_number(call, ROLE_NORMALIZED);
        addressing = call_number(call, ROLE_ADDRESSING);
        filter = call_number(call, ROLE_FILTER);
    }
    value_property(properties, CL_SAMPLER_NORMALIZED_COORDS, &normalized);
    value_property(properties, CL_SAMPLER_ADDRESSING_MODE, &addressing);
    value_property(properties, CL_SAMPLER_FILTER_MODE, &filter);
    return KNOWN | (normalized ? NORMALIZED : 0) | (2 * (addressing - CL_ADDRESS_NONE) & ADDRESSING) |
           (filter == CL_FILTER_LINEAR ? LINEAR : 0);
}

static uint64_t key_of(const struct kernel *kernel) {
    return (hash_bytes(kernel->name, strlen(kernel->name)).low + 2 * kernel->build) | 1;
}

static const struct buffer *calls_of(struct check *check, const struct kernel *kernel) {
    struct buffer *rows = table_get(&check->calls, key_of(kernel));
    struct error error = {0};
    if (rows)
        return rows;
    table_put(&check->calls, key_of(kernel), rows = message_allocate(sizeof *rows));
    if (!parsing_ask(&check->lines->trace->database,
                     &(struct parser_task){REQUEST_IMAGE_CALLS, kernel->build, kernel->name,
                                           .change = changes_of_source(check->lines->changes)},
                     rows, &error))
        remarks_printf(&check->findings->unchecked, "how %s uses its images: %s", kernel->name, error.text);
    return rows;
}

static const struct argument *argument_at(const struct kernel *kernel, const struct value *index) {
    return index->tag == VALUE_NUMBER && index->number < kernel->count ? &kernel->arguments[index->number]
                                                                       : NULL;
}

/* 'f', 'i' or 'u': the kind of numbers that a function takes, and that an image holds. */
static char kind_of_function(const struct value *name) {
    const char *end = name->bytes + value_size(name);
    return (char)(value_size(name) < 2 || end[-1] != 'i' ? 'f' : end[-2] == 'u' ? 'u' : 'i');
}

static char kind_of_image(const struct memory *image) {
    struct element element = element_from_image(image);
    if (element.type == ELEMENT_BYTES)
        return 0;
    return (char)(element.normalized || element_is_float(element) ? 'f'
                  : *element_name(element) == 'u'                 ? 'u'
                                                                  : 'i');
}

static const char *fault_of_sampler(uint64_t bits, const struct value *row) {
    bool has_integers = value_as_number(&row[IMAGE_CALL_HAS_INTEGER_COORDINATES]);
    if ((bits & LINEAR) && kind_of_function(&row[IMAGE_CALL_NAME]) != 'f')
        return "a sampler with CLK_FILTER_LINEAR, which cannot blend integers";
    if (has_integers && (bits & (LINEAR | NORMALIZED)))
        return "integer coordinates, and a sampler with CLK_FILTER_LINEAR or normalized coordinates";
    if ((bits & ADDRESSING) >= REPEAT && !(bits & NORMALIZED))
        return "a sampler that repeats, which needs normalized coordinates";
    return NULL;
}

/* A kernel may choose its function by the format. */
static bool has_fitting_call(const struct buffer *calls, const struct value *image, char kind) {
    struct value rows = value_of_buffer(calls), row[IMAGE_CALL_COLUMNS];
    struct buffer lists = {0};
    bool found = false;
    while (!found && values_take_row(&rows, row, IMAGE_CALL_COLUMNS, &lists))
        found = row[IMAGE_CALL_IMAGE].tag && row[IMAGE_CALL_IMAGE].number == image->number &&
                kind_of_function(&row[IMAGE_CALL_NAME]) == kind;
    buffer_free(&lists);
    return found;
}

static void report(struct check *check, const struct kernel *kernel, const struct value *row,
                   const struct memory *image, const char *fault) {
    const struct call *call = &check->walk.call;
    uint64_t line = value_as_number(&row[IMAGE_CALL_LINE]), key = key_of(kernel) + 2 * line;
    struct finding *finding = findings_get(check->findings, key);
    if (finding) {
        finding->count++;
        return;
    }
    finding = findings_add(check->findings, key,
                           &(struct finding){FINDING_UNDEFINED_IMAGE_ACCESS, SEVERITY_ERROR, call->id,
                                             .place.site = call->site, .has_argument = image,
                                             .argument = value_as_number(&row[IMAGE_CALL_IMAGE]),
                                             .memory = image ? image->id : 0});
    if (!finding)
        return;
    struct source_line text = source_lines_get(check->lines, value_as_number(&row[IMAGE_CALL_BUILD]),
                                               value_as_number(&row[IMAGE_CALL_FILE]), line);
    finding_set_line(finding, &text);
    finding->kernel = message_copy(kernel->name);
    buffer_printf(&finding->message, "%s calls %.*s with %s. OpenCL leaves the result undefined.",
                  kernel->name, (int)value_size(row), row->bytes, fault);
    buffer_puts(&finding->fix, "Use the function that fits the image's format, and a sampler that fits the "
                               "function and its coordinates.");
}

static void check_launch(struct check *check, const struct kernel *kernel) {
    const struct buffer *calls = calls_of(check, kernel);
    struct value rows = value_of_buffer(calls), row[IMAGE_CALL_COLUMNS];
    struct buffer lists = {0};
    while (values_take_row(&rows, row, IMAGE_CALL_COLUMNS, &lists)) {
        const struct argument *sampler = argument_at(kernel, &row[IMAGE_CALL_SAMPLER]),
                              *given = argument_at(kernel, &row[IMAGE_CALL_IMAGE]);
        const struct memory *image =
            given ? objects_memory(&check->walk.objects, argument_memory(given)) : NULL;
        const char *fault = fault_of_sampler(sampler ? (uintptr_t)table_get(&check->samplers, sampler->id)
                                                     : value_as_number(&row[IMAGE_CALL_BITS]),
                                             row);
        char kind = (char)(image ? kind_of_image(image) : 0);
        bool fits = !kind || kind == kind_of_function(&row[IMAGE_CALL_NAME]);
        if (fault && fits)
            report(check, kernel, row, image, fault);
        else if (!fits && !has_fitting_call(calls, &row[IMAGE_CALL_IMAGE], kind))
            report(check, kernel, row, image,
                   kind == 'f'   ? "an image of floats or normalized numbers"
                   : kind == 'u' ? "an image of unsigned integers"
                                 : "an image of signed integers");
    }
    buffer_free(&lists);
}

static bool takes_image(const struct check *check, const struct kernel *kernel) {
    for (size_t i = 0; i < kernel->count; i++) {
        const struct memory *memory =
            objects_memory(&check->walk.objects, argument_memory(&kernel->arguments[i]));
        if (memory && memory->kind == MEMORY_IMAGE)
            return true;
    }
    return false;
}

static void free_rows(void *rows) {
    buffer_free(rows);
    free(rows);
}

void image_uses_check(struct findings *findings, struct source_lines *lines,
                      const struct launch_filter *filter) {
    struct check check = {findings, .lines = lines};
    const struct call *call = &check.walk.call;
    for (walk_start(&check.walk, lines->trace, 0); walk_next(&check.walk);) {
        const struct kernel *kernel = objects_launched(&check.walk.objects, call);
        if (call->function->result == OBJECT_SAMPLER && call_result(call))
            table_put(&check.samplers, call_result(call), (void *)(uintptr_t)bits_of_sampler(call));
        else if (kernel && launch_filter_takes(filter, kernel->name, call->id) && takes_image(&check, kernel))
            check_launch(&check, kernel);
    }
    walk_end(&check.walk);
    table_free(&check.samplers, NULL);
    table_free(&check.calls, free_rows);
}
