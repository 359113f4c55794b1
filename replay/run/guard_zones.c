#include "replay/run/guard_zones.h"

#include "core/base/hash.h"

#include <sys/param.h>

/* The smallest is a multiple of every device's alignment. */
enum { SMALLEST_ZONE = 4096, LARGEST_ZONE = 65536 };

static size_t zone_size(uint64_t size) {
    return MIN(roundup(size, SMALLEST_ZONE), LARGEST_ZONE);
}

static uint8_t guard_of(const struct player *player, uint64_t memory) {
    return memory == player->settings->checks.other_guard_of ? FILL_SECOND : player->settings->checks.guard;
}

/* Writes the zones, and between them `host` if there is one. */
static bool fill_whole(const struct player *player, cl_command_queue queue, cl_mem whole,
                       const struct memory *shape, const void *host) {
    static unsigned char zone[LARGEST_ZONE];
    size_t size = zone_size(shape->size);
    memset(zone, guard_of(player, shape->id), size);
    return clEnqueueWriteBuffer(queue, whole, CL_FALSE, 0, size, zone, 0, NULL, NULL) == CL_SUCCESS &&
           clEnqueueWriteBuffer(queue, whole, CL_FALSE, size + shape->size, size, zone, 0, NULL, NULL) ==
               CL_SUCCESS &&
           (!host || clEnqueueWriteBuffer(queue, whole, CL_FALSE, size, shape->size, host, 0, NULL, NULL) ==
                         CL_SUCCESS) &&
           clFinish(queue) == CL_SUCCESS;
}

bool guard_zones_create(struct player *player, struct driver_call *current, const struct memory *shape,
                        const void *host) {
    const struct memory *root = objects_memory(&player->plan.walk.objects, shape->root);
    const struct live *parent = player_find(player, OBJECT_MEMORY, shape->parent);
    struct live *context = driver_call_context(player, &current->call);
    bool is_part = shape->kind == MEMORY_SUB_BUFFER && parent && parent->as_memory.guarded;
    if (!player->settings->checks.launches || !context || !root || shape->foreign ||
        shape->has_device_address || (shape->kind != MEMORY_BUFFER && !is_part))
        return false;

    cl_buffer_region region = {zone_size(root->size) + shape->offset, shape->size};
    cl_mem_flags flags =
        shape->flags & ~(cl_mem_flags)(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    cl_mem whole = is_part ? parent->as_memory.guarded
                           : clCreateBuffer(context->handle, CL_MEM_READ_WRITE,
                                            shape->size + 2 * region.origin, NULL, NULL);
    bool is_ready = is_part || (whole && fill_whole(player, player_own_queue(context), whole, shape, host));
    cl_mem part =
        is_ready ? clCreateSubBuffer(whole, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL) : NULL;
    if (whole && !is_part) /* it lasts as long as its part */
        clReleaseMemObject(whole);
    if (!part)
        return false;
    struct live *memory = player_add(player, OBJECT_MEMORY, shape->id, part);
    memory->context = context;
    memory->as_memory.guarded = is_part ? NULL : whole;
    return true;
}

static void note_write(struct player *player, const struct kernel *kernel, struct sighting sighting) {
    struct pass_report *report = player->report;
    uint64_t key = hash_bytes(kernel->name, strlen(kernel->name)).low + sighting.argument;
    size_t i = 0;
    while (i < report->stray_write_count && player->stray_kernels[i] != key)
        i++;
    if (i < report->stray_write_count) {
        report->stray_writes[i].count++;
    } else if (i < COUNT_OF(report->stray_writes)) {
        player->stray_kernels[report->stray_write_count++] = key;
        report->stray_writes[i] = sighting;
    }
}

void guard_zones_check(struct player *player, cl_command_queue queue, const struct kernel *kernel,
                       const struct effect *effect) {
    static unsigned char zones[2 * LARGEST_ZONE];
    const struct memory *root = objects_memory(&player->plan.walk.objects, effect->region.memory);
    const struct live *live = player_find(player, OBJECT_MEMORY, effect->region.memory);
    if (!root || !live || !live->as_memory.guarded || live->as_memory.is_guard_unsure)
        return;
    size_t size = zone_size(root->size);
    uint8_t guard = guard_of(player, root->id);
    cl_mem whole = live->as_memory.guarded;
    if (clEnqueueReadBuffer(queue, whole, CL_FALSE, 0, size, zones, 0, NULL, NULL) != CL_SUCCESS ||
        clEnqueueReadBuffer(queue, whole, CL_TRUE, size + root->size, size, zones + size, 0, NULL, NULL) !=
            CL_SUCCESS ||
        (zones[0] == guard && !memcmp(zones, zones + 1, 2 * size - 1)))
        return;

    size_t first = 0, last;
    while (zones[first] == guard)
        first++;
    for (last = first < size ? size - 1 : 2 * size - 1; zones[last] == guard;)
        last--;
    int64_t offset = (int64_t)(first - size + (first < size ? 0 : root->size) - effect->memory->offset);
    note_write(player, kernel,
               (struct sighting){player->plan.walk.call.id, effect->index, effect->memory->id, 1, offset,
                                 last - first + 1});
    fill_whole(player, queue, whole, root, NULL);
}
