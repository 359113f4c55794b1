#include "analysis/accesses.h"

#include "core/base/hash.h"
#include "core/base/message.h"

#include <stdlib.h>
#include <sys/param.h>

enum { FIRST_SWEEP = 8 };

static void forget(struct accesses *accesses, struct access_entry *entry) {
    ranges_remove(entry->writes ? &accesses->writes : &accesses->reads, &entry->range);
    accesses->count--;
    free(entry);
}

static bool covers(const struct access_entry *entry, const struct access_entry *other) {
    const struct region *outer = &entry->region, *inner = &other->region;
    if ((other->writes && !entry->writes) || entry->memory != other->memory ||
        (other->is_sure && !entry->is_sure))
        return false;
    return region_is_linear(outer) ? outer->offset <= inner->offset && region_end(inner) <= region_end(outer)
                                   : !memcmp(outer, inner, sizeof *outer);
}

static bool meet(struct accesses *accesses, struct access_entry *entry, struct ranges *earlier,
                 const struct access_search *search) {
    struct range *range = ranges_next(earlier, entry->range.start, entry->range.end, NULL), *next;
    for (size_t count = 0; range && (!search->most || count < search->most); range = next, count++) {
        struct access_entry *other = (struct access_entry *)range;
        next = ranges_next(earlier, entry->range.start, entry->range.end, range);
        if (order_precedes(search->order, other->moment, NULL) == ORDER_YES) {
            forget(accesses, other);
            continue;
        }
        bool is_past = other->call == entry->call ||
                       order_precedes(search->order, other->moment, search->command) == ORDER_YES ||
                       search->unordered(search->context, other, entry);
        if (is_past && search->command && covers(entry, other)) {
            entry->since = MIN(entry->since, other->since);
            forget(accesses, other);
        }
    }
    return !range;
}

/* Drops what has ended, and of equal entries on one chain all but the last. */
static void sweep(struct accesses *accesses, struct ranges *ranges, const struct order *order) {
    struct table last = {0};
    for (struct range *range = ranges_next(ranges, 0, UINT64_MAX, NULL), *next; range; range = next) {
        struct access_entry *entry = (struct access_entry *)range;
        next = ranges_next(ranges, 0, UINT64_MAX, range);
        if (order_precedes(order, entry->moment, NULL) == ORDER_YES) {
            forget(accesses, entry);
            continue;
        }
        uint64_t key =
            (hash_bytes(&entry->region, sizeof entry->region).low +
             2 * (entry->moment.chain * 0x9E3779B97F4A7C15U + entry->memory * 2 + entry->is_sure)) |
            1;
        struct access_entry *twin = table_get(&last, key),
                            *kept = twin && twin->moment.step > entry->moment.step ? twin : entry;
        table_put(&last, key, kept);
        if (twin) {
            kept->since = MIN(twin->since, entry->since);
            forget(accesses, kept == twin ? entry : twin);
        }
    }
    table_free(&last, NULL);
}

bool accesses_add(struct accesses *accesses, struct access_entry entry, const struct access_search *search) {
    bool met_all = meet(accesses, &entry, &accesses->writes, search);
    met_all &= !entry.writes || meet(accesses, &entry, &accesses->reads, search);
    if (!search->command)
        return met_all;
    if (accesses->count >= accesses->sweep_at) {
        sweep(accesses, &accesses->reads, search->order);
        sweep(accesses, &accesses->writes, search->order);
        accesses->sweep_at = 2 * accesses->count + FIRST_SWEEP;
    }
    struct access_entry *kept = message_allocate(sizeof *kept);
    *kept = entry;
    kept->moment = search->command->moment;
    kept->queue = search->command->queue;
    ranges_add(entry.writes ? &accesses->writes : &accesses->reads, &kept->range);
    accesses->count++;
    return met_all;
}

void accesses_free(void *item) {
    struct accesses *accesses = item;
    while (accesses && accesses->count)
        forget(accesses,
               (struct access_entry *)(accesses->reads.root ? accesses->reads.root : accesses->writes.root));
    free(accesses);
}
