/* Has Clang parse one unit as a device's compiler would. Clang sees the request's files and no others. */
#pragma once

#include "analysis/source/conditionals.h"
#include "core/base/error.h"

#include <clang-c/Index.h>

/* One way in which the source may have been compiled. */
struct reading {
    const struct request_device *device;
    int language;               /* 120 for OpenCL C 1.2, unless the options name one */
    const struct macro *raised; /* a MACRO_COMPILER that is taken to be defined, or NULL */
    enum {
        READ_CODE,
        READ_MACROS,  /* the tree also has each use of a macro */
        READ_MESSAGES /* only `#pragma message` counts: errors are passed over, and OpenCL's own macros are
                         left alone */
    } purpose;
};

/* NULL, with the compiler's first error, if it does not parse. */
CXTranslationUnit translation_parse(const struct request_unit *unit, const struct conditionals *conditionals,
                                    const struct reading *reading, struct error *error);

/* The language that the options name, or 0. */
int translation_language(const struct request_unit *unit);

/* Sets the item of each of the unit's files that the compiler read. */
void translation_mark_read(CXTranslationUnit translation, const struct request_unit *unit, bool *is_read);

/* NULL for a file that is not the request's. */
struct request_file *translation_find_file(const struct request_unit *unit, CXFile file);

/* The number of the file, and the line, where a declaration stands. */
void translation_locate(CXCursor cursor, const struct request_unit *unit, uint64_t *file, uint64_t *line);
