#include "core/api/api.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/api/value.h"

const struct api_function *api_find(const char *name) {
    for (int i = 0; i < API_COUNT; i++)
        if (!strcmp(api_functions[i].name, name))
            return &api_functions[i];
    return NULL;
}

static int compare_constant(const void *key, const void *item) {
    int64_t a = *(const int64_t *)key, b = ((const struct api_constant *)item)->value;
    return (a > b) - (a < b);
}

const char *api_constant_name(int64_t value) {
    const struct api_constant *found =
        bsearch(&value, api_constants, api_constant_count, sizeof *found, compare_constant);
    return found ? found->name : NULL;
}

const char *api_object_name(enum api_object object) {
    static const char *const NAMES[OBJECT_COUNT] = {"object", "platform", "device",        "context",
                                                    "queue",  "memory",   "sampler",       "program",
                                                    "kernel", "event",    "command_buffer"};
    return NAMES[object < OBJECT_COUNT ? object : OBJECT_NONE];
}

bool api_is_harmless(const struct value *name) {
    char text[128];
    snprintf(text, sizeof text, "%.*s", (int)value_size(name), value_size(name) ? name->bytes : "");
    for (const char *const *pattern = api_harmless; *pattern; pattern++)
        if (fnmatch(*pattern, text, 0) == 0)
            return true;
    return false;
}
