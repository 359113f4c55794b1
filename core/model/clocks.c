#include "core/model/clocks.h"

#include <stdlib.h>

enum { MOST_CHAINS_IN_CLOCK = 1024 };

struct chain {
    uint64_t last, ended; /* steps: the newest, and the newest that the host has seen end */
    uint64_t queue;
    size_t merged_at; /* 1 + its index in `merged`, or 0 */
    bool is_listed;   /* in `idle` */
};

struct clock {
    size_t references, count;
    size_t followed; /* the chains before this one have gone on since */
    bool host_has;
    struct moment moments[]; /* by chain */
};

static struct chain *chain_of(const struct clocks *clocks, struct moment moment) {
    return &BUFFER_ITEMS(&clocks->chains, struct chain)[moment.chain];
}

static int by_chain(const void *first, const void *second) {
    const struct moment *a = first, *b = second;
    return (a->chain > b->chain) - (a->chain < b->chain);
}

static int newest_first(const void *first, const void *second) {
    const struct moment *a = first, *b = second;
    return (a->step < b->step) - (a->step > b->step);
}

bool clocks_ended(const struct clocks *clocks, const struct clock *clock, struct moment moment) {
    if (!moment.step || chain_of(clocks, moment)->ended >= moment.step)
        return true;
    const struct moment *found =
        clock ? bsearch(&moment, clock->moments, clock->count, sizeof moment, by_chain) : NULL;
    return found && found->step >= moment.step;
}

static void merge_moment(struct clocks *clocks, struct moment moment) {
    if (clocks_ended(clocks, NULL, moment))
        return;
    struct chain *chain = chain_of(clocks, moment);
    if (!chain->merged_at && buffer_extend(&clocks->merged, sizeof moment))
        chain->merged_at = BUFFER_COUNT(&clocks->merged, struct moment);
    struct moment *kept =
        chain->merged_at ? BUFFER_ITEMS(&clocks->merged, struct moment) + chain->merged_at - 1 : NULL;
    if (kept && kept->step < moment.step)
        *kept = moment;
}

void clocks_merge(struct clocks *clocks, const struct clock *clock, struct moment moment) {
    for (size_t i = 0; clock && !clock->host_has && i < clock->count; i++)
        merge_moment(clocks, clock->moments[i]);
    merge_moment(clocks, moment);
}

struct clock *clocks_finish_merge(struct clocks *clocks) {
    struct moment *moments = BUFFER_ITEMS(&clocks->merged, struct moment);
    size_t count = BUFFER_COUNT(&clocks->merged, struct moment);
    for (size_t i = 0; i < count; i++)
        chain_of(clocks, moments[i])->merged_at = 0;
    clocks->merged.size = 0;
    if (count > MOST_CHAINS_IN_CLOCK) {
        qsort(moments, count, sizeof *moments, newest_first);
        count = MOST_CHAINS_IN_CLOCK;
    }
    struct clock *clock = count ? malloc(sizeof *clock + count * sizeof *moments) : NULL;
    clocks->failed |= clocks->merged.failed || (count && !clock);
    if (clock) {
        *clock = (struct clock){.references = 1, .count = count};
        qsort(memcpy(clock->moments, moments, count * sizeof *moments), count, sizeof *moments, by_chain);
    }
    return clock;
}

bool clocks_can_follow(const struct clocks *clocks, struct moment moment, uint64_t queue) {
    return moment.step && chain_of(clocks, moment)->last == moment.step &&
           chain_of(clocks, moment)->queue == queue;
}

struct moment clocks_follow(struct clocks *clocks, struct moment moment) {
    struct chain *chain = chain_of(clocks, moment);
    clocks->busy += chain->ended == chain->last;
    return (struct moment){chain->last = ++clocks->steps, moment.chain};
}

struct moment clocks_place(struct clocks *clocks, struct clock *clock, uint64_t queue) {
    for (; clock && clock->followed < clock->count; clock->followed++)
        if (clocks_can_follow(clocks, clock->moments[clock->followed], queue))
            return clocks_follow(clocks, clock->moments[clock->followed]);

    struct moment fresh = {.chain = BUFFER_COUNT(&clocks->chains, struct chain)};
    for (size_t none = fresh.chain; fresh.chain == none && clocks->idle.size;) {
        clocks->idle.size -= sizeof(struct moment);
        struct moment idle =
            BUFFER_ITEMS(&clocks->idle, struct moment)[BUFFER_COUNT(&clocks->idle, struct moment)];
        struct chain *chain = chain_of(clocks, idle);
        chain->is_listed = false;
        fresh = chain->ended == chain->last ? idle : fresh;
    }
    if (!fresh.step && !buffer_extend(&clocks->chains, sizeof(struct chain))) {
        clocks->failed = true;
        return (struct moment){0};
    }
    chain_of(clocks, fresh)->queue = queue;
    return clocks_follow(clocks, fresh);
}

static void tell_of(struct clocks *clocks, struct moment moment) {
    if (clocks_ended(clocks, NULL, moment))
        return;
    struct chain *chain = chain_of(clocks, moment);
    if ((chain->ended = moment.step) < chain->last)
        return;
    clocks->busy--;
    if (!chain->is_listed)
        buffer_append(&clocks->idle, &moment, sizeof moment);
    chain->is_listed = true;
}

void clocks_tell_host(struct clocks *clocks, struct clock *clock, struct moment moment) {
    for (size_t i = 0; clock && !clock->host_has && i < clock->count; i++)
        tell_of(clocks, clock->moments[i]);
    if (clock)
        clock->host_has = true;
    tell_of(clocks, moment);
}

struct clock *clocks_share(struct clock *clock) {
    if (clock)
        clock->references++;
    return clock;
}

void clocks_drop(struct clock *clock) {
    if (clock && !--clock->references)
        free(clock);
}

void clocks_free(struct clocks *clocks) {
    buffer_free(&clocks->chains);
    buffer_free(&clocks->idle);
    buffer_free(&clocks->merged);
}
