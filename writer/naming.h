/* Chooses the file that a process's trace goes to. */
#pragma once

#include "core/buffer.h"
#include "schema/store.h"

struct naming {
    const char *pattern; /* CLTAPE_OUTPUT, or NULL */
    const char *folder;  /* that a relative name is meant from */
    const char *run;     /* the same for all processes of one run */
    int pid;
    bool force;
};

/* Creates the trace under the given name if this process is the run's first to claim it, and otherwise as
 * NAME.PID.cltape. `warning` is set if a file from another run stood in the way. */
struct store *naming_create(const struct naming *naming, struct buffer *path, struct error *warning,
                            struct error *error);
