/* Writes a trace in other tools' formats. Each returns false, with `error` set, if it cannot; the caller
 * checks the stream for write errors. */
#pragma once

#include "schema/trace.h"

#include <stdio.h>

/* Trace Event JSON: a track per thread and queue, flows from calls and awaited events to commands, and a
 * counter of device memory. */
bool export_perfetto(struct trace *trace, FILE *out, struct error *error);

/* A Graphviz graph of the data flow. All launches of a kernel are one node, so that loops fold into cycles.
 */
bool export_dot(struct trace *trace, FILE *out, struct error *error);

/* The rest fill the empty folder at `path`. */

/* The files of schema/sources.h, for every build and every source that was never built. */
bool export_sources(struct trace *trace, const char *path, struct error *error);

/* A C program that makes the trace's calls and checks their results, with its sources and data. */
bool export_c(struct trace *trace, const char *path, struct error *error);
