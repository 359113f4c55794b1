/* A C expression for each kind of argument. */
#pragma once

#include "viewer/export/c/main_file.h"

/* Appends "clFlush(queue1)". `given` has, by role, the text of those that the caller writes itself. */
void arguments_call(struct main_file *file, const struct call *call, const char *const given[ROLE_COUNT],
                    struct buffer *out);
