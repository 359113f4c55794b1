/* Which bytes a call reads and writes. A sub-buffer, an image made from a buffer and a pointer resolve here
 * to their storage: the object that owns the bytes. The host's memory is storage 0. */
#pragma once

#include "core/model/objects.h"

struct effect {
    const struct memory *memory;     /* the object that the call names, or NULL for the host */
    struct region region;            /* in the storage; on the host, from the call's pointer */
    enum access access;              /* 0 for an argument that its kernel never uses */
    bool certain;                    /* it touches every byte; a launch or an unmap may leave any alone */
    const struct argument *argument; /* of a launch; NULL if a stored pointer leads to the object */
    uint64_t index;                  /* of that argument, or DATA_INDIRECT + the object's id */
};

/* A zeroed struct is empty, and can be filled again and again. It points into the objects that it came from.
 */
struct effects {
    struct buffer list; /* struct effect: those on objects, a transfer's source before its destination */
    const struct kernel *kernel; /* of a launch */

    /* The two ends of a transfer, on the host or not. One that it lacks has no access. A map reads its bytes
     * unless it invalidates them, and an unmap may write them unless they were mapped only for reading. */
    struct effect source, destination;

    bool unknown; /* it may also touch any other bytes */
};

#define EACH_EFFECT(item, effects) BUFFER_EACH (const struct effect, item, &(effects)->list)

/* `objects` are as the call found them, with any memory that it creates. A call that failed has no effects.
 */
void effects_find(struct effects *effects, const struct objects *objects, const struct call *call);

/* The same for a launch on a queue of this context. `memories` has, by id, every struct memory it could
 * reach. */
void effects_of_launch(struct effects *effects, const struct kernel *kernel, const struct table *memories,
                       uint64_t context);

/* Whether it is a launch that may follow a stored pointer, to an allocation that is not among its effects. */
bool effects_may_follow_pointers(const struct effects *effects);

/* Where a payload of the call lies, as a write or a look. False if that is in no live object. */
bool effects_of_payload(const struct effects *effects, const struct objects *objects, const struct data *data,
                        struct effect *out);

/* An effect on a region of an object, which is counted from that object's start. */
struct effect effect_on(const struct memory *memory, struct region region, enum access access);

/* The effect's region, counted from the start of the object that the call names. */
struct region effect_in_object(const struct effect *effect);

void effects_free(struct effects *effects);

/* Effects that outlast the objects and the kernel arguments that they came from. */
struct kept_effects {
    struct effects effects;
    struct memory *memories;
    struct kernel *kernel;
};

/* False when out of memory. They must be freed even then. */
bool effects_keep(struct kept_effects *kept, const struct effects *effects);
void effects_free_kept(struct kept_effects *kept);
