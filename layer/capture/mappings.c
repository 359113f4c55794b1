#include "layer/capture/mappings.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ranges maps;

/* Each map that starts at the pointer or has it in its first row. The caller holds the lock. */
static struct open_map *next_at(const void *pointer, const struct open_map *after) {
    return (struct open_map *)ranges_next(&maps, (uintptr_t)pointer, (uintptr_t)pointer + 1,
                                          (const struct range *)after);
}

void mappings_add(struct open_map *map) {
    map->range.start = (uintptr_t)map->pointer;
    map->range.end = map->range.start + (map->on_host.width ? map->on_host.width : 1);
    pthread_mutex_lock(&lock);
    ranges_add(&maps, &map->range);
    pthread_mutex_unlock(&lock);
}

uint64_t mappings_call(const void *handle, const void *pointer) {
    uint64_t call = 0;
    pthread_mutex_lock(&lock);
    for (const struct open_map *map = NULL; (map = next_at(pointer, map));)
        if (map->pointer == pointer && map->call > call &&
            (handle ? map->memory->handle == handle : memory_is_allocation(&map->memory->memory.shape)))
            call = map->call;
    pthread_mutex_unlock(&lock);
    return call;
}

struct open_map *mappings_take(uint64_t call, const void *pointer) {
    struct open_map *map = NULL;
    pthread_mutex_lock(&lock);
    while ((map = next_at(pointer, map)) && map->call != call)
        continue;
    if (map)
        ranges_remove(&maps, &map->range);
    pthread_mutex_unlock(&lock);
    return map;
}

bool mappings_hold(const struct object *allocation, const char *pointer) {
    const struct open_map *map = NULL;
    pthread_mutex_lock(&lock);
    while ((map = next_at(pointer, map)) && map->memory != allocation)
        continue;
    pthread_mutex_unlock(&lock);
    return map;
}

static const struct open_map *next_of_all(const struct open_map *after) {
    return (struct open_map *)ranges_next(&maps, 0, UINT64_MAX, (const struct range *)after);
}

static bool is_whole_write(const struct open_map *map) {
    const struct memory *shape = &map->memory->memory.shape;
    return map->flags != CL_MAP_READ && shape->root == shape->id &&
           region_size(&map->in_object) == shape->size;
}

bool mappings_are_whole_writes(void) {
    const struct open_map *map = NULL;
    pthread_mutex_lock(&lock);
    while ((map = next_of_all(map)) && is_whole_write(map))
        continue;
    pthread_mutex_unlock(&lock);
    return !map;
}

bool mappings_any_of(const struct object *memory) {
    const struct open_map *map = NULL;
    pthread_mutex_lock(&lock);
    while ((map = next_of_all(map)) && map->memory != memory)
        continue;
    pthread_mutex_unlock(&lock);
    return map;
}

void mappings_forget(void) {
    pthread_mutex_init(&lock, NULL);
    maps = (struct ranges){0};
}
