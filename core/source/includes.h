/* Finds and redirects the #include directives of OpenCL C, with no preprocessor: every branch of an #if
 * counts. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

struct directive {
    uint64_t line;              /* of the '#', from 1 */
    const char *name, *operand; /* "include", and the rest of the directive; neither is NUL-terminated */
    size_t name_size, operand_size;
};

struct scanner {
    const char *at, *end;
    uint64_t line;
};

struct scanner includes_scan(const char *text, size_t size);

/* Gives the next directive outside comments and strings, then false. */
bool includes_next(struct scanner *scanner, struct directive *directive);
bool directive_is(const struct directive *directive, const char *name);

/* Adds an object-like macro to `macros`, from the operand of a #define or the text after -D. */
void includes_define(struct buffer *macros, const char *definition, size_t size);

/* The path that an #include names, with any macros expanded. A call of a function-like macro is taken to turn
 * its argument into a string. False if a macro in it has several definitions, or the result is no path. */
bool includes_path(const struct directive *directive, const struct buffer *macros, struct buffer *path);

/* Gives each place in a directive that names a file, as a directive with that name for its operand, then
 * false: the operand of an #include, or that of each __has_include. `*name` starts zeroed. */
bool includes_next_name(const struct directive *directive, struct directive *name);

/* The `line` of the n-th __has_include on a line, or of the n-th -include option on line 0. */
#define INCLUDES_NTH(line, n) ((line) + ((uint64_t)(n) << 32))

/* Appends `text`, with each name for which `target` gives another replaced by that. */
void includes_redirect(struct buffer *out, const char *text, size_t size,
                       const char *(*target)(void *context, const struct directive *name), void *context);
