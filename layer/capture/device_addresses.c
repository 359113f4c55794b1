#include "layer/capture/device_addresses.h"

#include "core/base/ranges.h"
#include "layer/capture/allocations.h"
#include "layer/state.h"
#include "layer/transport/channel.h"

#include <pthread.h>
#include <stdlib.h>

struct placed_buffer {
    struct range range; /* first, so that this has its address */
    struct object *buffer;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ranges placed;

void device_addresses_add(const struct invocation *invocation, struct object *buffer) {
    cl_ulong address = 0;
    if (layer.cl->clGetMemObjectInfo(buffer->handle, MEM_DEVICE_ADDRESS, sizeof address, &address, NULL) !=
        CL_SUCCESS) {
        channel_gap(invocation->call.id, "buffer %llu has no single address on the device",
                    (unsigned long long)buffer->id);
        return;
    }
    struct placed_buffer *place = buffer->memory.place = malloc(sizeof *place);
    if (!place)
        return;
    *place = (struct placed_buffer){{.start = address, .end = address + buffer->memory.shape.size}, buffer};
    pthread_mutex_lock(&lock);
    ranges_add(&placed, &place->range);
    pthread_mutex_unlock(&lock);
    CHANNEL_NOTE(NOTE_ADDRESS, value_number(buffer->id), value_number(address));
}

void device_addresses_remove(struct object *buffer) {
    if (!buffer->memory.place)
        return;
    pthread_mutex_lock(&lock);
    ranges_remove(&placed, &buffer->memory.place->range);
    pthread_mutex_unlock(&lock);
    free(buffer->memory.place);
    buffer->memory.place = NULL;
}

static bool takes_device_addresses(const struct invocation *invocation) {
    enum api_id id = invocation->call.function->id;
    return id == API_clSetKernelArgDevicePointerEXT ||
           (id == API_clSetKernelExecInfo &&
            invocation_word(invocation, ROLE_NAME) == KERNEL_EXEC_INFO_DEVICE_PTRS);
}

struct object *device_addresses_resolve(const struct invocation *invocation, const void *pointer,
                                        uint64_t *offset) {
    uintptr_t address = (uintptr_t)pointer, start;
    struct object *found;
    if (takes_device_addresses(invocation)) {
        pthread_mutex_lock(&lock);
        const struct placed_buffer *place =
            (struct placed_buffer *)ranges_next(&placed, address, address + 1, NULL);
        found = place ? place->buffer : NULL;
        start = place ? place->range.start : 0;
        pthread_mutex_unlock(&lock);
    } else {
        found = allocations_find(pointer);
        start = found ? (uintptr_t)found->handle : 0;
    }
    if (offset)
        *offset = found ? address - start : 0;
    return found;
}

void device_addresses_forget(void) {
    pthread_mutex_init(&lock, NULL);
    placed = (struct ranges){0};
}
