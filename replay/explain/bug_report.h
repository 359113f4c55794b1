/* `explain -o DIR`: the Markdown text, the launch as a trace of its own, and a C program that needs only
 * OpenCL. */
#pragma once

#include "replay/explain/inquiry.h"

/* Fills an empty folder. */
bool bug_report_write(struct inquiry *inquiry, const char *path, bool anonymous, struct error *error);
