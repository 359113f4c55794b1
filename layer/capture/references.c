#include "layer/capture/references.h"

#include "layer/capture/device_addresses.h"
#include "layer/capture/events.h"
#include "layer/capture/host_mirrors.h"
#include "layer/capture/host_pointers.h"

void references_count(struct invocation *invocation) {
    const struct api_function *function = invocation->call.function;
    struct object *object = invocation_subject(invocation);
    int change = function->operation == OP_RETAIN ? 1 : -1;
    if (!object || atomic_fetch_add(&object->references, change) != -change)
        return;
    if (object->type == OBJECT_EVENT) {
        events_released(object);
    } else if (object->type == OBJECT_MEMORY) {
        host_pointers_released(&object->memory.shape);
        host_mirrors_drop(object->id, true);
        device_addresses_remove(object);
    }
}
