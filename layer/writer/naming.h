/* Chooses the file that a process's trace goes to. */
#pragma once

#include "core/base/buffer.h"
#include "schema/store.h"

struct naming {
    const char *pattern; /* CLTAPE_OUTPUT, or NULL */
    const char *folder;  /* that a relative name is meant from */
    const char *run;     /* the same for all processes of one run */
    int pid;
    bool force;
};

/* Where a trace is while it is recorded, and the old trace whose place it is to take. */
struct trace_name {
    struct buffer path, replaces;
};

/* Creates the trace under the given name if this process is the run's first to claim it, and otherwise as
 * NAME.PID.cltape. So too while it is to replace an old trace. The file appears whole, with what `describe`
 * stores in it. `warning` is set if a file from another run stood in the way. */
struct store *naming_create(const struct naming *naming, void (*describe)(struct store *store, void *context),
                            void *context, struct trace_name *name, struct error *warning,
                            struct error *error);

/* Once the trace is closed, moves it into the old one's place. False, with `error` set, if it stays where it
 * is. */
bool naming_replace(struct trace_name *name, struct error *error);
