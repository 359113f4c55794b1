#include "layer/capture/allocations.h"

#include <pthread.h>
#include <search.h>

#include "layer/transport/channel.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static struct buffer *listed; /* during a walk of the tree */
static _Atomic size_t count;

/* Overlapping ranges compare as equal. */
static int compare(const void *first, const void *second) {
    const struct object *a = first, *b = second;
    uintptr_t x = (uintptr_t)a->handle, y = (uintptr_t)b->handle;
    return (x >= y + b->memory.shape.size) - (y >= x + a->memory.shape.size);
}

void allocations_add(struct object *allocation) {
    pthread_mutex_lock(&lock);
    while (tdelete(allocation, &tree, compare)) /* freed in a way that we did not see */
        count--;
    if (tsearch(allocation, &tree, compare))
        count++;
    else
        channel_out_of_memory();
    pthread_mutex_unlock(&lock);
}

void allocations_remove(const struct object *allocation) {
    pthread_mutex_lock(&lock);
    count -= tdelete(allocation, &tree, compare) != NULL;
    pthread_mutex_unlock(&lock);
}

struct object *allocations_find(const void *address) {
    if (!count)
        return NULL;
    struct object key = {.handle = (void *)address, .memory.shape.size = 1};
    pthread_mutex_lock(&lock);
    struct object **node = tfind(&key, &tree, compare), *found = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

static void append(const void *node, VISIT visit, int depth) {
    (void)depth;
    if (visit == postorder || visit == leaf)
        buffer_append(listed, node, sizeof(struct object *));
}

void allocations_list(struct buffer *out) {
    pthread_mutex_lock(&lock);
    listed = out;
    twalk(tree, append);
    pthread_mutex_unlock(&lock);
}

void allocations_forget(void) {
    pthread_mutex_init(&lock, NULL);
    tree = NULL;
    count = 0;
}
