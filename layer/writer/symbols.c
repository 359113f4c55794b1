#include "layer/writer/symbols.h"

#include <dlfcn.h>
#include <limits.h>

#include "core/base/install.h"
#include "core/device/timing.h"
#include "layer/writer/debug_info.h"

/* The program's exit waits for this. */
#define PATIENCE_NS 3000000000LL

static const struct debug_info_reader *load_reader(void) {
    char path[PATH_MAX];
    void *library =
        install_find("/proc/self/exe", ".", DEBUG_INFO_LIBRARY, path) ? dlopen(path, RTLD_LAZY) : NULL;
    return library ? dlsym(library, "debug_info_reader") : NULL;
}

static void find_lines(struct store *store) {
    const struct debug_info_reader *reader = load_reader();
    if (!reader || !store_commit(store))
        return;
    struct debug_info *info = NULL;
    int64_t deadline = timing_now() + PATIENCE_NS;
    uint64_t open_base = UINT64_MAX;
    sqlite3_stmt *row = store_sites(store);
    while (database_step(&store->database, row)) {
        uint64_t address = sqlite3_column_int64(row, 0), base = sqlite3_column_int64(row, 1);
        if (timing_now() > deadline)
            continue;
        if (base != open_base) {
            reader->close(info);
            info = reader->open((const char *)sqlite3_column_text(row, 2));
            open_base = base;
        }
        if (!info)
            continue;
        struct source_place place =
            reader->find(info, address - base - 1); /* a return address is past its call */
        store_site_source(store, address, place.function, place.file, place.line);
    }
    if (info)
        reader->close(info);
}

void symbols_resolve(struct store *store) {
    find_lines(store);
    store_stack_sites(store);
}
