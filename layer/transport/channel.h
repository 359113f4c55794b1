/* Sends records to the writer. Any thread may call. A full ring makes the caller wait; once the writer has
 * stopped or died, the layer warns and records are dropped. */
#pragma once

#include "core/api/value.h"
#include "core/recording/ring.h"
#include "layer/state.h"

/* Makes the shared memory and starts the writer with these arguments. False, after a warning, on failure. */
bool channel_open(char *const *writer);

/* Waits until the trace is complete, and returns its path, or NULL. */
const char *channel_close(int exit_status);

/* Returns the call's id, for an entry. */
uint64_t channel_send(enum record_type type, const void *body, size_t size);

/* The same for the two records of a call, each followed by the encoding of its values. */
uint64_t channel_send_entry(const struct record_entry *entry, const struct value *inputs, size_t count);
void channel_send_exit(const struct record_exit *record, const struct value *outputs, size_t count);

/* Sends a chunk, and returns the hash of the bytes as they were copied: a racing program may be changing
 * them. */
struct hash channel_send_chunk(const void *bytes, size_t size);

/* A note_sink, whose context is unused. */
void channel_note(void *context, enum note note, const struct value *values);
#define CHANNEL_NOTE(note, ...) channel_note(NULL, note, (const struct value[NOTE_MAX_VALUES]){__VA_ARGS__})

/* Notes something that the trace cannot hold. */
void channel_gap(uint64_t call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether the writer wants the checkpoint of this number, or if `at_once` can wait for it no longer. */
bool channel_wants_checkpoint(uint32_t number, bool at_once);

/* Ends the recording, which would lack whatever there was no memory for. Allocates nothing. */
void channel_out_of_memory(void);

/* In a forked child: lets go of the parent's writer. */
void channel_forget(void);
