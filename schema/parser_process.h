/* Runs `cltape-source` on one request, beside the caller. It sets its own limits on time and memory. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#include <sys/types.h>

/* A zeroed struct is one that does not run. */
struct parser_process {
    pid_t pid;
    int answer, alive; /* `alive` is a pipe that closes when the process ends */
};

bool parser_process_start(struct parser_process *process, const struct buffer *request, struct error *error);

/* Whether it has ended, after waiting that long at most, or for ever with -1. */
bool parser_process_wait(const struct parser_process *process, int milliseconds);

/* Ends it if it still runs, and appends its answer. False if it gave none. */
bool parser_process_finish(struct parser_process *process, struct buffer *answer, struct error *error);
