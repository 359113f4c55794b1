#include "replay/run/prefilled.h"

#include "core/device/access.h"
#include "core/device/describe.h"
#include "replay/run/invoke.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* A kernel that strays a little past either end finds a margin, as it would in memory from the driver. */
enum { SMALLEST = 32 << 20, TILE = 4 << 20, MARGIN = 4096 };

struct pages {
    char *start;
    size_t size;
};

/* A file of TILE such bytes, or -1. It lasts as long as the pass. */
static int tile_of(struct player *player, uint8_t fill) {
    static int tiles[UINT8_MAX + 1];
    if (!tiles[fill]) {
        char *bytes = memset(player_alloc(player, TILE), fill, TILE);
        int tile = memfd_create("fill", MFD_CLOEXEC);
        tiles[fill] = write(tile, bytes, TILE) == TILE ? tile : -1;
        free(bytes);
    }
    return tiles[fill];
}

static void CL_CALLBACK unmap(cl_mem memory, void *context) {
    struct pages *pages = context;
    (void)memory;
    munmap(pages->start, pages->size);
    free(pages);
}

static bool map(struct pages *pages, int tile) {
    pages->start = mmap(NULL, pages->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool is_mapped = pages->start != MAP_FAILED;
    for (size_t at = 0; is_mapped && at < pages->size; at += TILE)
        is_mapped = mmap(pages->start + at, TILE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, tile, 0) !=
                    MAP_FAILED;
    return is_mapped;
}

/* Copying the pages would count towards the time of the first launch. */
static bool suits(struct player *player, const struct driver_call *current, const struct memory *shape) {
    const struct live *context = driver_call_context(player, &current->call);
    return memory_starts_unwritten(shape) && shape->size >= SMALLEST && !shape->has_device_address &&
           !player->settings->timings && !player->stopped && current->target && context &&
           describe_device_number(player->cl, context->device->handle, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
}

bool prefilled_create(struct player *player, struct driver_call *current, const struct memory *shape,
                      uint8_t fill) {
    if (!suits(player, current, shape))
        return false;
    struct pages *pages = player_alloc(player, sizeof *pages);
    uint64_t *flags = driver_call_word(current, ROLE_FLAGS), *host = driver_call_word(current, ROLE_HOST_PTR);
    uint64_t recorded_flags = *flags, recorded_host = *host;
    pages->size = roundup(access_size(shape) + 2 * (size_t)MARGIN, TILE);
    if (map(pages, tile_of(player, fill))) {
        *flags = (*flags & ~(uint64_t)CL_MEM_ALLOC_HOST_PTR) | CL_MEM_USE_HOST_PTR;
        *host = (uintptr_t)pages->start + MARGIN;
        invoke_call(player, current);
    }
    const struct live *memory = player_find(player, OBJECT_MEMORY, shape->id);
    if (memory)
        clSetMemObjectDestructorCallback(memory->handle, unmap, pages);
    else
        unmap(NULL, pages);
    *flags = recorded_flags;
    *host = recorded_host;
    return memory;
}
