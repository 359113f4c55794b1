#include "support.h"

#include <string.h>

static struct allocation {
    uint64_t recorded, here, size;
    char *seen; /* what it held when the host last looked, if that has happened */
    struct allocation *older;
} * allocations;

void add_allocation(void *address, size_t size, uint64_t recorded_address) {
    if (!address)
        quit(FAILED, "FAILED: cannot allocate %zu bytes of shared memory", size);
    if (!recorded_address)
        return;
    struct allocation *added = allocate(sizeof *added);
    *added = (struct allocation){recorded_address, (uintptr_t)address, size, NULL, allocations};
    allocations = added;
}

void *relocate(void *bytes, size_t size) {
    for (size_t at = 0; allocations && at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (char *)bytes + at, sizeof word);
        /* A pointer just past the end counts, unless another allocation starts there. */
        const struct allocation *found = NULL;
        for (const struct allocation *each = allocations; each; each = each->older)
            if (word - each->recorded <= each->size &&
                (!found || (word == found->recorded + found->size && word == each->recorded)))
                found = each;
        if (found) {
            word += found->here - found->recorded;
            memcpy((char *)bytes + at, &word, sizeof word);
        }
    }
    return bytes;
}

void load_pointers_into(void *memory, struct rows rows, const char *file) {
    size_t size;
    char *bytes = load(file, &size);
    copy_rows(relocate(bytes, size), size, memory, rows, true);
    remember(memory, size);
    free(bytes);
}

/* Where the copy of these bytes of an allocation is kept, or NULL if they are in none. */
static char *seen_at(const void *memory, size_t size) {
    for (struct allocation *each = allocations; each; each = each->older) {
        uint64_t offset = (uintptr_t)memory - each->here;
        if (offset >= each->size || size > each->size - offset)
            continue;
        if (!each->seen)
            each->seen = memset(allocate(each->size), 0, each->size);
        return each->seen + offset;
    }
    return NULL;
}

void remember(const void *memory, size_t size) {
    char *seen = seen_at(memory, size);
    if (seen)
        memcpy(seen, memory, size);
}

void adopt_host_writes(void *memory, const char *file) {
    size_t size, step = is_other_device || sources_edited ? sizeof(cl_uint) : 1;
    char *recorded = load(file, &size), *now = memory;
    const char *seen = seen_at(memory, size);
    relocate(recorded, size);
    for (size_t at = 0; seen && at + step <= size; at += step) {
        if (!memcmp(now + at, seen + at, step) && memcmp(now + at, recorded + at, step) != 0) {
            memcpy(now + at, recorded + at, step);
            cannot_judge("the host may have written fine-grained memory while a kernel ran");
        }
    }
    remember(memory, size);
    free(recorded);
}
