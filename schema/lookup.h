/* The questions about a trace that its public views cannot answer, or not fast enough. Errors are the
 * trace's. Texts are from malloc, or NULL. A function that gives rows names their columns. */
#pragma once

#include "schema/trace.h"

/* ---- Calls, with the recorder's own among them */
uint64_t lookup_last_call(struct trace *trace);
uint64_t lookup_call_count(struct trace *trace);
bool lookup_is_creation(struct trace *trace, uint64_t call);

/* The first call after this one that could not be recorded, or INT64_MAX. A file that a build lacks does not
 * count: it shows by itself, if it matters. */
uint64_t lookup_gap_after(struct trace *trace, uint64_t call);

/* Why a call could not be recorded; for 0, why anything could not. */
char *lookup_gap_reason(struct trace *trace, uint64_t call);

/* "main, app.c:12" */
char *lookup_site_text(struct trace *trace, uint64_t site);

/* Those that have a queue: "NAME (PLATFORM)", with commas between them. */
char *lookup_recorded_devices(struct trace *trace);

/* ---- Commands */

/* False if the command was not seen to end. */
bool lookup_timing(struct trace *trace, uint64_t call, struct timing *out);
bool lookup_has_times(struct trace *trace);
bool lookup_any_command_failed(struct trace *trace);
bool lookup_is_serial(struct trace *trace);          /* it has no more than one queue, which is in order */
sqlite3_stmt *lookup_durations(struct trace *trace); /* call, status, duration; by call */
sqlite3_stmt *
lookup_busy_times(struct trace *trace); /* start, duration of each command that was timed; by call */
sqlite3_stmt *lookup_copies(struct trace *trace); /* call, direction, bytes, wasted or NULL; by call */
uint64_t lookup_elided_bytes(struct trace *trace, uint64_t call);
char *lookup_elision_proof(struct trace *trace, uint64_t call);

/* One of the tables of waste.sql. The caller finalizes it. */
sqlite3_stmt *lookup_waste(struct trace *trace, const char *table);

/* ---- Programs and kernels */
struct program_facts {
    bool has_source;          /* of its own */
    bool has_files;           /* some build of it includes files, or has a source of its own */
    uint64_t origin_program;  /* for one that was loaded from binaries: whose they were, or 0 */
    bool origin_was_compiled; /* and not linked */
};
struct program_facts lookup_program(struct trace *trace, uint64_t program);

uint64_t lookup_build(struct trace *trace, uint64_t call); /* or 0 */
bool lookup_build_has_kernels(struct trace *trace, uint64_t build);
/* The id of each program that is built, and that no launch, link or failed call needs. None if nothing is
 * launched. */
sqlite3_stmt *lookup_unused_programs(struct trace *trace);
uint64_t lookup_binaries_without_source(struct trace *trace);
sqlite3_stmt *lookup_source_sizes(struct trace *trace); /* "program 1", bytes */
sqlite3_stmt *lookup_binary_sizes(struct trace *trace); /* "a compiled program", bytes */
sqlite3_stmt *
lookup_builds(struct trace *trace); /* id, call_id, options, log, status, duration_ns, kernels */

char *lookup_kernel_name(struct trace *trace, uint64_t launch);
uint64_t lookup_first_launch_of_build(struct trace *trace, uint64_t build_call); /* or 0 */
void lookup_global_size(struct trace *trace, uint64_t launch, uint64_t size[3]); /* 0 where it has none */
uint64_t lookup_kernel_id(struct trace *trace, uint64_t launch);
struct hash lookup_code_hash(struct trace *trace, uint64_t build); /* of its sources and options */
const struct kernel_facts *lookup_kernel_facts(struct trace *trace, uint64_t launch); /* or NULL */
char *lookup_kernel_place(struct trace *trace, uint64_t launch, uint64_t *line);      /* its file */
sqlite3_stmt *lookup_launched_kernels(struct trace *trace); /* name; each once, sorted */
sqlite3_stmt *
lookup_launched_types(struct trace *trace); /* type of a pointer or an image, or NULL; each once */

/* Whether a text is the id of an object, or KERNEL.PARAMETER with a parameter's name or index. */
bool lookup_is_type_target(struct trace *trace, const char *target);

/* Kernel and index of the first parameter that `memory` is given to, or else `other`. */
sqlite3_stmt *lookup_first_parameter(struct trace *trace, uint64_t memory, uint64_t other);

/* ---- Memory and payloads */

sqlite3_stmt *lookup_host_changes(struct trace *trace,
                                  enum host_change kind); /* call, origin, memory, offset, bytes; by call */

/* The pointers that a transfer was given to the host's memory, or 0. */
void lookup_host_addresses(struct trace *trace, uint64_t call, uint64_t *source, uint64_t *destination);

/* Where an allocation was in the recorded process, or 0. */
uint64_t lookup_address(struct trace *trace, uint64_t allocation);

/* Time on the trace's clock, bytes of device memory in use from then on; in order. */
sqlite3_stmt *lookup_memory_in_use(struct trace *trace);

bool lookup_has_payloads(struct trace *trace, enum data_role role);
uint64_t lookup_last_payload_call(struct trace *trace); /* or 1 */
sqlite3_stmt *lookup_data_size(struct trace *trace);    /* "in all before compression", bytes */

/* Among a call's payloads of one role with an index from `lowest` on: how many come before this one, and the
 * index of the one that has `rank` before it, or UINT64_MAX. */
uint64_t lookup_payload_rank(struct trace *trace, const struct data *data, uint64_t lowest);
uint64_t lookup_payload_index(struct trace *trace, const struct data *data, uint64_t lowest, uint64_t rank);

uint64_t lookup_payloads_of_objects(struct trace *trace); /* how many; those of write maps do not count */

/* Call, role and index of up to `most` payloads of objects: those of one call first, then each object's last
 * and first, then the rest from the end. */
sqlite3_stmt *lookup_telling_payloads(struct trace *trace, uint64_t first_call, uint64_t most);
