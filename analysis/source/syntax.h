/* Small questions to Clang about a piece of the syntax tree. All types that they give are canonical. */
#pragma once

#include "core/base/buffer.h"

#include <clang-c/Index.h>

/* As clang_getAddressSpace() numbers them. A value that is in no place has none. */
enum space { SPACE_NONE, SPACE_GLOBAL, SPACE_LOCAL, SPACE_CONSTANT, SPACE_PRIVATE, SPACE_GENERIC };

/* Disposes of the string, and gives a copy from malloc. */
char *syntax_text(CXString string);

/* Appends each child that is a statement, an expression or a variable, as a CXCursor. */
void syntax_children(CXCursor cursor, struct buffer *children);

CXType syntax_type(CXCursor cursor);
enum space syntax_space(CXType type);
bool syntax_is_array(CXType type);

/* What a pointer points to. Clang shows a parameter that is declared as an array, and its value, as that
 * array. */
CXType syntax_pointee(CXType type);
enum space syntax_pointee_space(CXType type);

bool syntax_is_image(CXType type);

/* A pointer, an image or a pipe. */
bool syntax_leads_to_memory(CXType type);

/* Whether it, or any part of it, is a pointer. */
bool syntax_holds_pointer(CXType type);

bool syntax_is_union(CXType type);

/* Whether the compiler can work out an expression's value. */
bool syntax_is_constant(CXCursor expression);

/* Where a cursor's text lies in a file. What a macro made lies where the macro was used. */
struct extent_in_file {
    CXFile file;
    unsigned start, end, line;
};
struct extent_in_file syntax_extent(CXCursor cursor);

/* Whether an expression is 0 or NULL. */
bool syntax_is_zero(CXCursor expression);
