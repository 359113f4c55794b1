/* Hooks for building, compiling and linking. Sources are built with argument information, which is hidden. */
#pragma once

#include "layer/capture/invocation.h"

hook builds_before, builds_after, builds_before_query, builds_before_argument_query;

/* Stores the log of a build that has ended, and makes the program known if a link is still returning it. */
struct build;
void builds_ended(struct build *build, cl_program program);

/* In a forked child. */
void builds_forget(void);
