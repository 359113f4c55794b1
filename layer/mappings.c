#include "layer/mappings.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct open_map *maps;

void mappings_add(struct open_map *map) {
    pthread_mutex_lock(&lock);
    map->next = maps;
    maps = map;
    pthread_mutex_unlock(&lock);
}

uint64_t mappings_call(const void *handle, const void *pointer) {
    pthread_mutex_lock(&lock);
    const struct open_map *map = maps;
    while (map && (map->pointer != pointer || (handle ? map->memory->handle != handle
                                                      : !memory_is_allocation(&map->memory->memory.shape))))
        map = map->next;
    uint64_t call = map ? map->call : 0;
    pthread_mutex_unlock(&lock);
    return call;
}

struct open_map *mappings_take(uint64_t call) {
    pthread_mutex_lock(&lock);
    struct open_map **link = &maps;
    while (*link && (*link)->call != call)
        link = &(*link)->next;
    struct open_map *map = *link;
    if (map)
        *link = map->next;
    pthread_mutex_unlock(&lock);
    return map;
}

bool mappings_hold(const struct object *allocation, const char *pointer) {
    pthread_mutex_lock(&lock);
    const struct open_map *map = maps;
    while (map && (map->memory != allocation || (size_t)(pointer - map->pointer) >= map->on_host.width))
        map = map->next;
    pthread_mutex_unlock(&lock);
    return map;
}

void mappings_forget(void) {
    pthread_mutex_init(&lock, NULL);
    maps = NULL;
}
