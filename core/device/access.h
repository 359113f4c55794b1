/* Reads, writes and fills the whole of any memory object or allocation, whatever its host-access flags. */
#pragma once

#include "core/model/transfer.h"

struct access_target {
    const cl_icd_dispatch *cl;
    cl_command_queue queue;
    const struct memory *shape;
    void *handle; /* the cl_mem, or the allocation's address */
};

/* An in-order queue for such commands, or NULL. A `device` of NULL means the context's first. */
cl_command_queue access_new_queue(const cl_icd_dispatch *cl, cl_context context, cl_device_id device);

/* The bytes that the packed contents take. */
static inline uint64_t access_size(const struct memory *shape) {
    struct region whole = transfer_whole(shape);
    return region_size(&whole);
}

/* These enqueue and do not wait. `host` holds the packed contents. `after` may be NULL. On success `*done` is
 * an event for the caller to release. */
cl_int access_read(const struct access_target *target, void *host, cl_event after, cl_event *done);
cl_int access_write(const struct access_target *target, const void *host, cl_event after, cl_event *done);

/* The same as access_read() for a region of the object. */
cl_int access_read_region(const struct access_target *target, const struct region *region, void *host,
                          cl_event after, cl_event *done);

/* Sets every byte, and waits for that. The queue is in order. */
cl_int access_fill(const struct access_target *target, uint8_t byte);
