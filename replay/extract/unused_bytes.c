#include "replay/extract/unused_bytes.h"

#include <stdlib.h>
#include <sys/param.h>

#include "core/base/message.h"
#include "core/device/timing.h"
#include "replay/run/probe.h"

/* Each guess costs a pass. It starts from a seed at either end of an upload and in its middle, and grows. */
enum { MOST_SECONDS = 30, SEED = 16, STEP = 4 };

/* What stands in for the bytes on replay. As numbers, the fills are hugely negative, tiny and hugely
 * positive.
 */
enum { SCRAMBLED = -1 };
static const int FILLS[] = {SCRAMBLED, FILL_FIRST, FILL_SECOND, 0x7F};

struct search {
    struct trace *draft;
    const struct witness *witnesses;
    size_t witness_count, count;
    struct upload *uploads;
    int64_t deadline;
};

/* An unused byte that nothing overwrites stays where it was put. */
static bool was_put(const struct search *search, uint64_t root, uint64_t at, int fill, uint8_t byte) {
    for (const struct upload *u = search->uploads; u < search->uploads + search->count; u++)
        if (u->root == root && upload_is_unused(u, at - u->offset) &&
            byte == (fill == SCRAMBLED ? probe_scramble(u->call, at - u->offset) : fill))
            return true;
    return false;
}

static bool same_chunk(const struct search *search, const struct pass *passes[2],
                       const struct payload payloads[2], size_t chunk, int fill) {
    size_t size = chunk_size(payloads[0].data.size, chunk);
    if (hash_equal(payload_hash(&payloads[0], chunk), payload_hash(&payloads[1], chunk)))
        return true;
    static unsigned char expected[CHUNK_SIZE];
    const unsigned char *bytes =
        search && payloads[0].data.call == PROBE_CALL
            ? trace_chunk(passes[0]->results, payload_hash(&payloads[0], chunk), size)
            : NULL;
    if (!bytes)
        return false;
    memcpy(expected, bytes, size);
    bytes = trace_chunk(passes[1]->results, payload_hash(&payloads[1], chunk), size);
    for (size_t i = 0; bytes && i < size; i++)
        if (bytes[i] != expected[i] &&
            !was_put(search, payloads[0].data.index, chunk * CHUNK_SIZE + i, fill, bytes[i]))
            return false;
    return bytes;
}

static bool same_results(const struct search *search, const struct pass *base, const struct pass *other,
                         int fill) {
    struct payload payloads[2] = {0};
    const struct data *data = &payloads[0].data;
    bool same = base->results && other->results && base->report->ending == other->report->ending;
    while (same && trace_next_payload(base->results, &payloads[0])) {
        same = trace_payload(other->results, data->call, data->role, data->index, &payloads[1]) &&
               payloads[1].data.size == data->size;
        for (size_t i = 0; same && i < chunk_count(data->size); i++)
            same = same_chunk(search, (const struct pass *[]){base, other}, payloads, i, fill);
    }
    payload_free(&payloads[0]);
    payload_free(&payloads[1]);
    return same;
}

bool unused_bytes_same_results(const struct pass *a, const struct pass *b) {
    return same_results(NULL, a, b, 0);
}

static bool run_masked(const struct search *search, const struct witness *witness, int fill) {
    struct pass_settings settings = witness->settings;
    struct probe probe = {settings.probe->cut, .memories = settings.probe->memories,
                          .scrambles = fill == SCRAMBLED};
    struct pass pass = {0};
    for (const struct upload *u = search->uploads; u < search->uploads + search->count; u++)
        if (u->unused_bits)
            buffer_append(&probe.masks, &(struct probe_mask){u->call, u->size, u->unused_bits},
                          sizeof(struct probe_mask));
    settings.probe = &probe;
    settings.fill = fill == SCRAMBLED ? FILL_FIRST : fill;
    settings.timeout = 1 + 3 * witness->pass->seconds; /* a kernel may loop for ever on the fill */
    bool same = timing_now() < search->deadline && !probe.masks.failed &&
                pass_run(&settings, search->draft, &pass, &(struct error){0}) &&
                same_results(search, witness->pass, &pass, fill);
    pass_free(&pass);
    buffer_free(&probe.masks);
    return same;
}

/* Whether the results stay the same without [start, end) too. Only a thorough look settles that, and marks
 * them. */
static bool is_unused(const struct search *search, struct upload *upload, uint64_t start, uint64_t end,
                      bool thorough, bool marks) {
    uint8_t *before = upload->unused_bits, *bits = message_allocate(howmany(upload->size, NBBY));
    bool same = true;
    uint64_t added = 0;
    if (before)
        memcpy(bits, before, howmany(upload->size, NBBY));
    for (uint64_t i = start; i < end; i++) {
        if (isclr(bits, i) && (!upload->allowed_bits || isset(upload->allowed_bits, i))) {
            setbit(bits, i);
            added++;
        }
    }
    upload->unused_bits = bits;
    for (size_t i = 0; added && same && i < (thorough ? COUNT_OF(FILLS) : 1); i++)
        same = run_masked(search, search->witnesses, FILLS[i]);
    if (added && same && thorough && search->witness_count > 1)
        same = run_masked(search, &search->witnesses[1], FILL_FIRST);
    bool keeps = same && added && marks;
    free(keeps ? before : bits);
    upload->unused_bits = keeps ? bits : before;
    upload->unused += keeps ? added : 0;
    return same && added;
}

/* Moves one end of an unused stretch as far towards `limit` as it goes. */
static void grow(const struct search *search, struct upload *upload, uint64_t stretch[2], int end,
                 uint64_t limit, bool thorough) {
    uint64_t good = stretch[end];
    for (uint64_t bad = limit, next = limit; next != good && (next != bad || next == limit);) {
        stretch[end] = next;
        *(is_unused(search, upload, stretch[0], stretch[1], thorough, false) ? &good : &bad) = next;
        next = (good + bad) / 2 / STEP * STEP;
        if (next <= MIN(good, bad))
            break;
    }
    stretch[end] = good;
}

static void grow_seed(const struct search *search, struct upload *upload, uint64_t at) {
    for (int thorough = 0; thorough < 2; thorough++) {
        uint64_t stretch[] = {at, MIN(at + SEED, upload->size)};
        if (upload_is_unused(upload, at) ||
            !is_unused(search, upload, stretch[0], stretch[1], thorough, false))
            return;
        grow(search, upload, stretch, 0, 0, thorough);
        grow(search, upload, stretch, 1, upload->size, thorough);
        if (is_unused(search, upload, stretch[0], stretch[1], true, true))
            return;
    }
}

bool unused_bytes_find(struct trace *draft, const struct witness *witnesses, size_t witness_count,
                       struct upload *uploads, size_t count) {
    struct search search = {draft, witnesses, witness_count,
                            count, uploads,   timing_now() + MOST_SECONDS * 1000000000LL};
    for (struct upload *u = uploads; u < uploads + count; u++)
        if (u->is_overwritten || u->allowed_bits)
            is_unused(&search, u, 0, u->size, true, true);
    for (struct upload *u = uploads; u < uploads + count && timing_now() < search.deadline; u++) {
        uint64_t seeds[] = {u->size - MIN(SEED, u->size), 0, u->size / 2 / STEP * STEP};
        for (size_t i = 0; i < COUNT_OF(seeds) && (!i || u->size > 2 * SEED); i++)
            grow_seed(&search, u, seeds[i]);
    }
    return timing_now() < search.deadline;
}
