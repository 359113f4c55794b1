/* The live objects of a recorded program, followed call by call. Its size follows the live objects. */
#pragma once

#include "core/api/record.h"
#include "core/base/table.h"
#include "core/model/kernel.h"
#include "core/model/transfer.h"

struct queue {
    uint64_t id, context, device, properties, references;
};

/* An open map. Its id is that of the map call. */
struct mapping {
    struct region region;
    uint64_t flags;
};

/* A zeroed struct is empty. */
struct objects {
    struct table memories, kernels, queues, mappings;
    struct table with_variables; /* by id: the programs that have a MEMORY_VARIABLE */

    /* If set, told when the program's last reference to memory goes, and when nothing aliases it any more. */
    void (*on_release)(void *context, const struct memory *memory, uint64_t call);
    void (*on_destroy)(void *context, const struct memory *memory, uint64_t call);
    void *context;
};

/* Takes NOTE_KERNEL and NOTE_PARAMETER, and ignores other notes. */
void objects_note(struct objects *objects, enum note note, const struct value *values);

/* Creates, sets and releases as the call did, if it succeeded. */
void objects_apply(struct objects *objects, const struct call *call);
void objects_free(struct objects *objects);

/* These return NULL for an id that is not live. */
const struct memory *objects_memory(const struct objects *objects, uint64_t id);
const struct kernel *objects_kernel(const struct objects *objects, uint64_t id);
const struct queue *objects_queue(const struct objects *objects, uint64_t id);
const struct mapping *objects_mapping(const struct objects *objects, uint64_t id);

/* The bytes that a copy, fill, map or unmap moves, or a new object's initial contents. Ask before the call is
 * applied. An unmap goes from a packed host region to the mapped one. False if it moves none or is invalid.
 */
bool objects_transfer(const struct objects *objects, const struct call *call, struct transfer *out);

/* The kernel of a launch that the driver took on, or NULL for any other call. */
const struct kernel *objects_launched(const struct objects *objects, const struct call *call);
