#include "replay/run/pointers.h"

#include "core/base/ranges.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { MOST_RETIRED = 256 };
enum space { RECORDED, HERE };

/* Numbers that fall into an allocation by chance fall within this many bytes of it far more often. */
static const uint64_t NEAR = (uint64_t)1 << 34;

/* Where an allocation is in each space. A pointer just past the end counts too. */
struct relocation {
    struct range in[2];
};

struct relocations {
    struct table live; /* struct relocation, by id */
    struct ranges by_address[2];
    struct relocation retired[MOST_RETIRED];
    size_t retirements;
    uint64_t lowest[2], highest[2];
};

void pointers_add(struct player *player, const struct memory *allocation, const void *address) {
    uint64_t recorded = pointer_holders_target(&player->pointer_holders, player->trace, allocation->id);
    if (!player->relocations) {
        player->relocations = player_alloc(player, sizeof *player->relocations);
        player->relocations->lowest[RECORDED] = player->relocations->lowest[HERE] = UINT64_MAX;
    }
    struct relocations *all = player->relocations;
    struct relocation *added = recorded ? table_add(&all->live, allocation->id, sizeof *added) : NULL;
    for (enum space space = RECORDED; added && space <= HERE; space++) {
        struct range *range = &added->in[space];
        range->start = space == HERE ? (uintptr_t)address : recorded;
        range->end = range->start + allocation->size + 1;
        ranges_add(&all->by_address[space], range);
        all->lowest[space] = MIN(all->lowest[space], range->start);
        all->highest[space] = MAX(all->highest[space], range->end - 1);
    }
}

void pointers_retire(struct player *player, uint64_t allocation) {
    struct relocations *all = player->relocations;
    struct relocation *gone = all ? table_remove(&all->live, allocation) : NULL;
    if (!gone)
        return;
    for (enum space space = RECORDED; space <= HERE; space++)
        ranges_remove(&all->by_address[space], &gone->in[space]);
    all->retired[all->retirements++ % MOST_RETIRED] = *gone;
    free(gone);
}

/* Where one allocation ends and the next starts, the pointer is the next one's. */
static const struct relocation *find(const struct relocations *all, enum space space, uint64_t address) {
    const struct range *found = NULL;
    for (const struct range *next;
         (next = ranges_next(&all->by_address[space], address, address + 1, found));)
        found = next;
    for (size_t age = 1; !(found && found->start <= address && address < found->end); age++) {
        if (age > MOST_RETIRED || age > all->retirements)
            return NULL;
        found = &all->retired[(all->retirements - age) % MOST_RETIRED].in[space];
    }
    return (const struct relocation *)(found - space);
}

/* Returns how many words look like pointers. They change only if `moves`. */
static uint64_t move(const struct relocations *all, enum space from, char *bytes, size_t size, bool moves) {
    uint64_t count = 0;
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        const struct relocation *found =
            word >= all->lowest[from] && word <= all->highest[from] ? find(all, from, word) : NULL;
        count += found != NULL;
        if (found && moves) {
            word += found->in[!from].start - found->in[from].start;
            memcpy(bytes + at, &word, sizeof word);
        }
    }
    return count;
}

static bool has_near_miss(const struct relocations *all, const char *bytes, size_t size) {
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        if (word > NEAR && word - NEAR <= all->highest[RECORDED] &&
            ranges_next(&all->by_address[RECORDED], word - NEAR, word + NEAR, NULL) &&
            !find(all, RECORDED, word))
            return true;
    }
    return false;
}

void pointers_relocate(const struct player *player, void *bytes, size_t size, bool may_hold) {
    struct pass_report *report = player->report;
    bool moves = may_hold || player->settings->moves_every_word;
    if (!player->relocations)
        return;
    report->has_near_miss =
        report->has_near_miss || (moves && has_near_miss(player->relocations, bytes, size));
    *(moves ? &report->moved_words : &report->unmoved_words) +=
        move(player->relocations, RECORDED, bytes, size, moves);
}

const void *pointers_as_recorded(const struct player *player, uint64_t memory, const void *bytes, size_t size,
                                 void *scratch) {
    if (!player->relocations ||
        !(pointer_holders_has(&player->pointer_holders, memory) || player->settings->moves_every_word))
        return bytes;
    player->report->moved_words += move(player->relocations, HERE, memmove(scratch, bytes, size), size, true);
    return scratch;
}

bool pointers_unpack(struct player *player, struct trace *from, const struct payload *payload,
                     const struct region *region, void *base) {
    player->report->building = true;
    bool whole = trace_unpack(from, payload, region, base);
    player->report->building = false;
    if (!whole)
        player_refuse(player, "%s", from->database.error.text);
    for (uint64_t at = 0; whole && player->relocations && at < region_size(region); at += region->width)
        pointers_relocate(player, (char *)base + region_locate(region, at), region->width,
                          pointer_holders_has(&player->pointer_holders, payload->data.memory));
    return whole;
}
