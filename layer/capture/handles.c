#include "layer/capture/handles.h"

#include <stdlib.h>

enum { BUCKET_BITS = 16 };

static struct object *_Atomic buckets[1 << BUCKET_BITS];
static _Atomic uint64_t last_ids[OBJECT_COUNT];

static struct object *_Atomic *bucket_of(const void *handle) {
    return &buckets[(uintptr_t)handle * 0x9E3779B97F4A7C15u >> (64 - BUCKET_BITS)];
}

static struct object *find(const void *handle) {
    struct object *object = *bucket_of(handle);
    while (object && object->handle != handle)
        object = object->next;
    return object;
}

struct object *handles_find(const void *handle, enum api_object type) {
    struct object *object = find(handle);
    return object && object->type == type ? object : NULL;
}

uint64_t handles_id(const void *handle, enum api_object type) {
    const struct object *object = handles_find(handle, type);
    return object ? object->id : handle ? ID_UNKNOWN : 0;
}

uint64_t handles_next_id(enum api_object type) {
    return ++last_ids[type];
}

struct object *handles_add(void *handle, enum api_object type, uint64_t id) {
    struct object *object = find(handle);
    bool is_new = !object;
    if (is_new && !(object = calloc(1, sizeof *object)))
        return NULL;
    buffer_free(&object->owned);
    kernel_free(object->description);
    object->description = NULL;
    memset(&object->device, 0, sizeof *object - offsetof(struct object, device));
    object->type = type;
    object->id = id;
    atomic_store_explicit(&object->references, 1, memory_order_relaxed);
    if (is_new) {
        object->handle = handle;
        object->next = *bucket_of(handle);
        while (!atomic_compare_exchange_weak(bucket_of(handle), &object->next, object))
            continue;
    }
    return object;
}

void handles_list(enum api_object type, struct buffer *out) {
    for (size_t i = 0; i < COUNT_OF(buckets); i++)
        for (struct object *object = buckets[i]; object; object = object->next)
            if (object->type == type && object->references > 0)
                buffer_append(out, &object, sizeof object);
}

void handles_forget(void) {
    for (size_t i = 0; last_ids[OBJECT_PLATFORM] && i < COUNT_OF(buckets); i++)
        buckets[i] = NULL;
    for (size_t i = 0; i < OBJECT_COUNT; i++)
        last_ids[i] = 0;
}
