/* Reads back the notes that a recording stored (core/api/record.h). */
#pragma once

#include "schema/trace.h"

/* Gives `sink` each note of a kind whose first value is `key`; for NOTE_BUILD, whose call is. For NOTE_DEVICE
 * it gives them all. The values last until `sink` returns. Errors are the trace's. */
void notes_read(struct trace *trace, enum note note, uint64_t key,
                void (*sink)(void *context, enum note note, const struct value *values), void *context);
