/* Takes folders and arguments out of text that is to be sent to others. Each appends what is left to `out`.
 */
#pragma once

#include "core/base/buffer.h"

/* Leaves the file's name. */
void redact_path(struct buffer *out, const char *path);

/* Leaves the program's name, of a command line as text_shell() writes it. */
void redact_command(struct buffer *out, const char *command);

/* For a compiler's log or a message of ours: leaves the file's name of each path. */
void redact_message(struct buffer *out, const char *text);

/* These leave what builds the same program from the files in a trace. Line numbers stay. */
void redact_options(struct buffer *out, const char *options);
void redact_source(struct buffer *out, const char *source);
