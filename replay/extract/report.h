/* What `extract` prints: all that the file holds, and a Markdown text for the bug report. */
#pragma once

#include "replay/extract/extraction.h"
#include "replay/run/checked_replay.h"

/* `extract` is the finished file at `path`, and `replay` its replay on the device under test. Errors are the
 * trace's. */
void report_contents(struct buffer *out, const struct extraction *extraction, struct trace *extract,
                     const char *path);
void report_markdown(struct buffer *out, struct trace *extract, const char *path,
                     const struct checked_replay *replay, const struct tolerance *tolerance);

/* Text from a trace stands only in indented blocks, where Markdown reads no markup. */
void report_block(struct buffer *out, const struct buffer *text);
