#include "layer/capture/call_sites.h"

#include "layer/capture/loader.h"
#include "layer/transport/channel.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdlib.h>

#define IN_LOADER ((uintptr_t)1 << 63)

/* Losing an entry only repeats its notes. */
static _Atomic uintptr_t seen[4096];

static void describe(void *address) {
    Dl_info info;
    struct link_map *module;
    if (!dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP))
        return;
    char *path = realpath(module->l_name[0] ? module->l_name : "/proc/self/exe", NULL);
    CHANNEL_NOTE(NOTE_MODULE, value_number(module->l_addr), value_text(path ? path : module->l_name));
    CHANNEL_NOTE(NOTE_SITE, value_number((uintptr_t)address), value_number(module->l_addr),
                 value_text(info.dli_sname));
    free(path);
}

/* Returns whether the address is the loader's. */
static bool visit(void *address) {
    _Atomic uintptr_t *entry = &seen[((uintptr_t)address * 0x9E3779B97F4A7C15u >> 32) % COUNT_OF(seen)];
    uintptr_t known = atomic_load_explicit(entry, memory_order_relaxed);
    if ((known & ~IN_LOADER) != (uintptr_t)address) {
        known = (uintptr_t)address | (loader_holds(address) ? IN_LOADER : 0);
        if (!(known & IN_LOADER))
            describe(address);
        atomic_store_explicit(entry, known, memory_order_relaxed);
    }
    return known & IN_LOADER;
}

uint64_t call_sites_note(void *return_address) {
    if (!visit(return_address))
        return (uintptr_t)return_address;
    /* Most loaders jump to a layer. One that calls it has a frame of its own to step over. */
    void *frames[8];
    int count = backtrace(frames, COUNT_OF(frames));
    for (int i = 0; i + 1 < count; i++)
        if (frames[i] == return_address && !visit(frames[i + 1]))
            return (uintptr_t)frames[i + 1];
    return 0;
}

void call_sites_describe(uint64_t address) {
    visit((void *)address);
}

void call_sites_forget(void) {
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        seen[i] = 0;
}
