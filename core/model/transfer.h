/* Reads the source and destination of any copy, fill, map or creation from its arguments. */
#pragma once

#include "core/model/memory.h"
#include "core/model/region.h"

struct transfer {
    struct region src, dst; /* a fill's source and a map's destination are packed host regions */
};

/* The object or allocation on one side (ROLE_SRC or ROLE_DST), or 0 if that is the host. */
uint64_t transfer_memory(const struct call *call, enum api_role side);

/* `src` and `dst` are what transfer_memory() names, NULL for the host. False if the transfer is not within
 * them, which a driver refuses. */
bool transfer_describe(const struct call *call, const struct memory *src, const struct memory *dst,
                       struct transfer *out);

/* The initial contents of the object that the call creates. False if it has none. */
bool transfer_describe_initial(const struct call *call, const struct memory *created, struct transfer *out);

/* Makes the call create an object that owns its bytes with no initial contents. `desc` must outlive it. */
void transfer_drop_initial(struct call *call, uint64_t desc[DESC_COUNT]);

/* All of an object. */
struct region transfer_whole(const struct memory *memory);

/* How the host holds the rows of `in_object`, a region of `memory`. A pitch of 0 means packed. */
struct region transfer_on_host(const struct region *in_object, const struct memory *memory,
                               uint64_t row_pitch, uint64_t slice_pitch);

/* The specification puts the layers of a 1D image array a slice pitch apart on the host, as `on_host` does.
 * Many drivers put them a row pitch apart. Gives that row pitch if the call is one where it matters, and else
 * 0. */
uint64_t transfer_other_layer_pitch(const struct call *call, const struct memory *image,
                                    const struct region *on_host);
