/* Stores a stream of records as a trace: calls, objects, payloads and conclusions. */
#pragma once

#include "core/model/stream.h"
#include "schema/store.h"
#include "schema/window.h"

struct ingest;

/* The store stays the caller's, and must outlive this. NULL when out of memory. */
struct ingest *ingest_new(struct store *store, bool has_data);
void ingest_free(struct ingest *ingest);

/* Before the first record: lets a window, which stays the caller's, see all and decide what is stored. */
void ingest_set_window(struct ingest *ingest, struct window *window);

/* How it parses the kernels' sources, for a caller that cannot always wait for that. */
struct parsing *ingest_parsing(struct ingest *ingest);

/* Where the records go. */
struct stream *ingest_stream(const struct ingest *ingest);

/* Stores the calls that have not returned, as such. Each is stored again if it returns. */
void ingest_open_calls(struct ingest *ingest);

/* After the last record: stores which commands were overtaken (overtaken.h). */
void ingest_order(struct ingest *ingest);
