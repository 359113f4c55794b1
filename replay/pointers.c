#include "replay/pointers.h"

#include "replay/flights.h"

#include <inttypes.h>

enum { MOST_RETIRED = 256 };
enum space { RECORDED, HERE };

struct relocation {
    uint64_t id, size, base[2];
};

/* Live allocations are sorted by their address in each space. */
struct relocations {
    struct buffer live[2];
    struct relocation retired[MOST_RETIRED];
    size_t retirements;
    uint64_t lowest[2], highest[2];
};

/* How many start at or below the address. */
static size_t count_below(const struct relocations *all, enum space space, uint64_t address) {
    size_t low = 0, high = BUFFER_COUNT(&all->live[space], struct relocation);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (BUFFER_ITEMS(&all->live[space], struct relocation)[middle].base[space] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void pointers_add(struct player *player, const struct memory *allocation, const void *address) {
    struct database *database = &player->trace->database;
    uint64_t recorded = database_integer(
        database,
        DATABASE_SQL(database, "SELECT address FROM t_memory WHERE id = ?", value_number(allocation->id)), 0);
    struct relocation added = {allocation->id, allocation->size, {recorded, (uintptr_t)address}};
    if (!player->relocations) {
        player->relocations = player_alloc(player, sizeof *player->relocations);
        player->relocations->lowest[RECORDED] = player->relocations->lowest[HERE] = UINT64_MAX;
    }
    struct relocations *all = player->relocations;
    for (enum space space = RECORDED; recorded && space <= HERE; space++) {
        size_t at = count_below(all, space, added.base[space]),
               count = BUFFER_COUNT(&all->live[space], struct relocation);
        if (!buffer_extend(&all->live[space], sizeof added))
            return;
        struct relocation *items = BUFFER_ITEMS(&all->live[space], struct relocation);
        memmove(items + at + 1, items + at, (count - at) * sizeof added);
        items[at] = added;
        if (added.base[space] < all->lowest[space])
            all->lowest[space] = added.base[space];
        if (added.base[space] + added.size > all->highest[space])
            all->highest[space] = added.base[space] + added.size;
    }
}

void pointers_retire(struct player *player, uint64_t allocation) {
    struct relocations *all = player->relocations;
    for (enum space space = RECORDED; all && space <= HERE; space++) {
        struct relocation *items = BUFFER_ITEMS(&all->live[space], struct relocation);
        size_t count = BUFFER_COUNT(&all->live[space], struct relocation), at = 0;
        while (at < count && items[at].id != allocation)
            at++;
        if (at == count)
            continue;
        if (space == HERE)
            all->retired[all->retirements++ % MOST_RETIRED] = items[at];
        memmove(items + at, items + at + 1, (count - at - 1) * sizeof *items);
        all->live[space].size -= sizeof *items;
    }
}

/* A pointer just past the end counts too. */
static const struct relocation *find(const struct relocations *all, enum space space, uint64_t address) {
    size_t below = count_below(all, space, address);
    const struct relocation *found =
        below ? &BUFFER_ITEMS(&all->live[space], struct relocation)[below - 1] : NULL;
    for (size_t age = 1; !(found && address - found->base[space] <= found->size); age++) {
        if (age > MOST_RETIRED || age > all->retirements)
            return NULL;
        found = &all->retired[(all->retirements - age) % MOST_RETIRED];
    }
    return found;
}

static void move(const struct relocations *all, enum space from, char *bytes, size_t size) {
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        const struct relocation *found =
            word >= all->lowest[from] && word <= all->highest[from] ? find(all, from, word) : NULL;
        if (found) {
            word += found->base[!from] - found->base[from];
            memcpy(bytes + at, &word, sizeof word);
        }
    }
}

void pointers_relocate(const struct player *player, void *bytes, size_t size) {
    if (player->relocations)
        move(player->relocations, RECORDED, bytes, size);
}

const void *pointers_as_recorded(const struct player *player, const void *bytes, size_t size, void *scratch) {
    if (!player->relocations)
        return bytes;
    move(player->relocations, HERE, memmove(scratch, bytes, size), size);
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
        pointers_relocate(player, (char *)base + region_locate(region, at), region->width);
    return whole;
}

/* The address of the fine-grained allocation that a payload lies in, or NULL. */
static char *place_of(struct player *player, const struct payload *payload, struct region *region) {
    const struct memory *shape = objects_memory(&player->walk.objects, payload->data.memory);
    const struct live *live = player_find(player, OBJECT_MEMORY, payload->data.memory);
    *region = region_linear(0, payload->data.offset, payload->data.size);
    return live && shape && memory_is_fine_grained(shape) && region_fits(region, shape->size) ? live->handle
                                                                                              : NULL;
}

void pointers_apply_stores(struct player *player) {
    const struct payload *all = BUFFER_ITEMS(&player->payloads, struct payload);
    for (size_t i = 0; i < BUFFER_COUNT(&player->payloads, struct payload); i++) {
        struct region region;
        char *base = all[i].data.role == DATA_STORE ? place_of(player, &all[i], &region) : NULL;
        if (base)
            pointers_unpack(player, player->trace, &all[i], &region, base);
    }
}

void pointers_take_shared(struct player *player) {
    const struct payload *all = BUFFER_ITEMS(&player->payloads, struct payload);
    for (size_t i = 0; !player->stopped && i < BUFFER_COUNT(&player->payloads, struct payload); i++) {
        struct region region;
        struct flight flight = {0};
        char *base = all[i].data.role == DATA_SHARED ? place_of(player, &all[i], &region) : NULL;
        if (!base)
            continue;
        flights_expect(&flight, &all[i], &region, base);
        flights_store(player, &flight);
    }
}
