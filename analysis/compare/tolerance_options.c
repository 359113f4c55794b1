#include "analysis/compare/tolerance_options.h"

#include "analysis/settings_file.h"
#include "core/base/message.h"
#include "schema/lookup.h"

#include <math.h>
#include <stdlib.h>

enum { KEY_ULP = 0x7400, KEY_RTOL, KEY_ATOL, KEY_EXACT, KEY_TYPE, KEY_SETTINGS };

static const struct argp_option OPTIONS[] = {
    {"ulp", KEY_ULP, "N", 0, "Let floats differ by N representable values", 0},
    {"rtol", KEY_RTOL, "X", 0, "Let floats differ by X times the reference", 0},
    {"atol", KEY_ATOL, "X", 0, "Let floats differ by X", 0},
    {"settings", KEY_SETTINGS, "FILE", 0, SETTINGS_HELP, 0},
    {"exact", KEY_EXACT, NULL, 0, "Compare bit for bit, on any device", 0},
    {"type", KEY_TYPE, "TARGET=TYPE", 0,
     "Read a memory object (by its id) or a KERNEL.ARGUMENT as this OpenCL C type, such as float4", 0},
    {0}};

static double require_bound(const char *option, const char *text) {
    char *end;
    double bound = strtod(text, &end);
    if (end == text || *end || !isfinite(bound) || bound < 0)
        exit(message_fail("%s needs a number of 0 or more, not '%s'", option, text));
    return bound;
}

struct element tolerance_require_type(const char *name) {
    struct element element = element_from_name(name);
    if (element.type == ELEMENT_BYTES && strcmp(name, element_name(element)) != 0)
        exit(message_fail("--type needs a scalar or vector type such as float4, or bytes, not '%s'", name));
    return element;
}

void tolerance_add_type(struct tolerance *tolerance, const char *text) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        exit(message_fail("--type needs MEMORY=TYPE or KERNEL.ARGUMENT=TYPE, not '%s'", text));
    struct element element = tolerance_require_type(equals + 1);
    struct type_override *type = buffer_extend(&tolerance->types, sizeof *type);
    if (!type || !(type->target = strndup(text, equals - text)))
        exit(message_fail("out of memory"));
    type->element = element;
}

static error_t parse(int key, char *text, struct argp_state *state) {
    struct tolerance *tolerance = state->input;
    switch (key) {
    case KEY_ULP:
        tolerance->ulp = message_require_number("--ulp", text, 0);
        tolerance->has_ulp = true;
        return 0;
    case KEY_RTOL:
        tolerance->rtol = require_bound("--rtol", text);
        tolerance->has_rtol = true;
        return 0;
    case KEY_ATOL:
        tolerance->atol = require_bound("--atol", text);
        tolerance->has_atol = true;
        return 0;
    case KEY_SETTINGS:
        tolerance->settings_path = text;
        return 0;
    case KEY_EXACT:
        tolerance->exact = true;
        return 0;
    case KEY_TYPE:
        tolerance_add_type(tolerance, text);
        return 0;
    case ARGP_KEY_END:
        if (tolerance->exact && (tolerance->has_ulp || tolerance->has_rtol || tolerance->has_atol))
            exit(message_fail("--exact cannot be combined with --ulp, --rtol or --atol"));
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp tolerance_argp = {.options = OPTIONS, .parser = parse};

bool tolerance_load_settings(struct tolerance *tolerance, const char *trace, struct error *error) {
    tolerance->file = settings_file_load(tolerance->settings_path, trace, error);
    return !error_is_set(error);
}

void tolerance_free(struct tolerance *tolerance) {
    for (size_t i = 0; i < BUFFER_COUNT(&tolerance->types, struct type_override); i++)
        free((void *)BUFFER_ITEMS(&tolerance->types, struct type_override)[i].target);
    buffer_free(&tolerance->types);
}

bool tolerance_check_targets(const struct tolerance *tolerance, struct trace *trace, struct error *error) {

    struct database *database = &trace->database;
    for (size_t i = 0; i < BUFFER_COUNT(&tolerance->types, struct type_override); i++) {
        const char *target = BUFFER_ITEMS(&tolerance->types, struct type_override)[i].target;
        if (!lookup_is_type_target(trace, target))
            return trace_ok(trace, error) &&
                   error_set(error, "--type: %s has no memory object or KERNEL.ARGUMENT '%s'", database->path,
                             target);
    }
    return true;
}
