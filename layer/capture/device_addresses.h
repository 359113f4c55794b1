/* cl_ext_buffer_device_address: finds the buffer that an address on the device lies in. Any thread may call.
 */
#pragma once

#include "layer/capture/invocation.h"

/* For a new buffer that has such an address, and owns its bytes. */
void device_addresses_add(const struct invocation *invocation, struct object *buffer);
void device_addresses_remove(struct object *buffer);

/* The object that a pointer among this call's arguments leads into, or NULL: such a buffer if the call takes
 * device addresses, and otherwise an allocation. `offset` may be NULL. */
struct object *device_addresses_resolve(const struct invocation *invocation, const void *pointer,
                                        uint64_t *offset);

void device_addresses_forget(void);
