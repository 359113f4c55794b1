/* Stores the files that a source includes, found as the compiler would find them. */
#pragma once

#include "core/api/value.h"

/* `embedded` holds the names of the headers given to clCompileProgram, a NUL after each. */
void include_files_store(uint64_t call, uint64_t build, const struct buffer *source, const char *options,
                         const struct value *embedded);
