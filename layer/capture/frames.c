#include "layer/capture/frames.h"

#include "core/base/buffer.h"
#include "core/base/hash.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

/* Losing an entry only repeats its notes. */
static _Atomic uint64_t seen[1 << 14];

uint64_t frames_id(const void *key, size_t size, bool *is_new) {
    uint64_t id = hash_bytes(key, size).low | (uint64_t)1 << 63;
    _Atomic uint64_t *entry = &seen[id % COUNT_OF(seen)];
    if ((*is_new = atomic_load_explicit(entry, memory_order_relaxed) != id))
        atomic_store_explicit(entry, id, memory_order_relaxed);
    return id;
}

static int count_loads(struct dl_phdr_info *module, size_t size, void *loads) {
    (void)size;
    *(uint64_t *)loads = module->dlpi_adds;
    return 1;
}

void *frames_find_symbol(const char *name, void *_Atomic *found, _Atomic uint64_t *loads) {
    uint64_t now = 0;
    void *symbol = atomic_load(found);
    if (symbol || !dl_iterate_phdr(count_loads, &now) || atomic_exchange(loads, now) == now)
        return symbol;
    if ((symbol = dlsym(RTLD_DEFAULT, name)))
        atomic_store(found, symbol);
    else
        dlerror(); /* which is not the program's */
    return symbol;
}

void frames_forget(void) {
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        seen[i] = 0;
}
