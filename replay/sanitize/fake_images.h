/* Oclgrind can take any pixel for uninitialised, and so too an image's size and format. These macros stand in
 * for the image functions, so that the uninitialised values that it still reports are the kernel's own. */
#pragma once

#include "schema/trace.h"

bool fake_images_are_needed(struct trace *trace);

/* Lines to put before each source, from malloc. A question about an image gets the answer that all images of
 * the trace share. Where they differ, Oclgrind cannot run a kernel that asks it. */
char *fake_images_prelude(struct trace *trace);
