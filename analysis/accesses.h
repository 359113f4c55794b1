/* The accesses to a storage that a later command could still conflict with. Its size follows the commands
 * that the host has not seen end. */
#pragma once

#include "core/base/ranges.h"
#include "core/model/order.h"

/* One effect of a command. It also stands for the earlier ones that it came after and covers. */
struct access_entry {
    struct range range; /* first, so that the entry has its address. It may be wider than the region. */
    struct region region;
    uint64_t call, queue;
    struct moment moment;
    bool writes;
    /* These are the user's own. An entry gets the least `since` of those that it stands for. */
    bool is_launch, is_sure, uses_atomics;
    uint32_t argument;
    uint64_t since, memory, origin, site;
};

/* A zeroed struct is empty. */
struct accesses {
    struct ranges reads, writes;
    size_t count, sweep_at;
};

struct access_search {
    const struct order *order;
    const struct command *command; /* or NULL for the host */
    /* Gets each earlier entry whose range meets the new one's, if one of them writes and nothing puts them in
     * order. It returns whether the earlier one can be forgotten, provided that the new one covers it. */
    bool (*unordered)(void *context, const struct access_entry *earlier, const struct access_entry *later);
    void *context;
    size_t most; /* entries to look at, or 0 for all */
};

/* Meets the earlier entries, and keeps a copy of the new one if it is a command's. False if `most` was too
 * few. */
bool accesses_add(struct accesses *accesses, struct access_entry entry, const struct access_search *search);

/* Also frees the struct, which is from malloc. */
void accesses_free(void *item);
