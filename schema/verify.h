/* Verifies a trace file, and mends what a killed writer leaves. */
#pragma once

#include "schema/trace.h"

struct verified {
    uint64_t calls, payloads, bytes;
};

/* Checks the file's structure and schema, that every call decodes, and that every payload's chunks match
 * their hashes. The first damage found is the trace's error. */
struct verified verify_trace(struct trace *trace);

/* Whether part of the trace may lie in a write-ahead log beside it. */
bool verify_has_log(struct trace *trace);

/* Folds the write-ahead log into the file. Refuses while another process has the trace open. */
bool verify_recover(const char *path, struct error *error);
