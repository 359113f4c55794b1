/* Turns Clang's types into rows of FACT_TYPE and FACT_FIELD. */
#pragma once

#include "analysis/source/syntax.h"
#include "core/base/table.h"
#include "core/model/element.h"

/* A zeroed struct with `out` set starts a reading. */
struct types {
    struct buffer *out;
    struct table numbers;
    uint64_t count;
};

/* These write the type unless it has been, and give its number. That is 0 for one that has no layout, such as
 * void. */
uint64_t types_add(struct types *types, CXType type);
uint64_t types_add_number(struct types *types, struct element element);

/* Plain bytes for all but a scalar, a vector, an enumeration, an atomic or a pointer. */
struct element types_element(CXType type);

/* With no qualifiers, and no typedefs but that of a struct which has no other name: "float4", "struct body".
 */
void types_print(struct buffer *out, CXType type);
