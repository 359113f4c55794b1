/* Leaves out of a trace what tells of the person and the machine: the program's arguments, the host name, the
 * environment, every folder, and the text of included files that no compiler reads. The names of the program
 * and of files stay. */
#pragma once

#include "schema/store.h"
#include "schema/trace.h"

/* From here on, this reader sees the trace without them. The file does not change. Errors are the trace's. */
void anonymous_read(struct trace *trace);

/* Takes them out of the file's rows. Its free space may still hold them: see store_pack(). */
void anonymous_store(struct store *store);
