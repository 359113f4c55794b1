/* --set-arg KERNEL.PARAMETER[.FIELD]=VALUE[@A..B]: other values for arguments that are passed by value. */
#pragma once

#include "core/base/message.h"
#include "schema/walk.h"

struct argument_change {
    const char *text;                         /* as it was written */
    char *kernel, *parameter, *field, *value; /* `field` is "" or a path such as ".velocity.y" */
    struct call_range launches;
};

/* Appends a struct argument_change. Exits with a message if the text has another form. */
void argument_changes_add(struct buffer *changes, const char *text);

/* False if one names no argument of a launch in its range, or has a value that does not fit. */
bool argument_changes_check(const struct buffer *changes, struct trace *trace, struct error *error);

/* Whether any is about this argument, in whatever launch. */
bool argument_changes_name(const struct buffer *changes, const struct kernel *kernel, size_t index);

/* Changes the argument's bytes as they are to be for this launch. Returns the last change made, or NULL. */
const struct argument_change *argument_changes_apply(const struct buffer *changes,
                                                     const struct kernel *kernel, size_t index,
                                                     uint64_t launch, struct buffer *bytes);
