#include "layer/writer/drain.h"

#include "core/device/timing.h"
#include "layer/writer/disk.h"
#include "layer/writer/process.h"
#include "layer/writer/symbols.h"
#include "schema/ingest.h"
#include "schema/parsing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

enum {
    COMMIT_EVERY_NS = 250000000,
    COMMIT_EVERY_BYTES = 16 << 20,
    SYNC_EVERY_NS = 1000000000,
    NAP_MS = 20,
    HOLE_PATIENCE_NS = 1000000000,
    PARSE_PATIENCE_MS = 3000,   /* for one build */
    MOST_DELAY_NS = 1500000000, /* by which parsing may hold the program up, in all */
    GROWTH = 4,                 /* the most that the file grows per byte of records, in practice */
    RESERVE = 192 << 10,        /* of any limit, for the rows that close the trace */
};

struct drain {
    struct ring *ring;
    struct store *store;
    struct ingest *ingest;
    struct window *window; /* under keep_last */
    struct error *why;
    struct table parts; /* struct buffer, by sender */
    uint64_t max_size, calls;
    uint32_t position;
    int64_t committed_at, synced_at, disk_reserve;
    size_t uncommitted;
    int64_t delay, asked_at;
    int64_t allowance; /* bytes of records that can be stored before the limits need another look */
};

static void commit(struct drain *d) {
    ingest_open_calls(d->ingest);
    store_commit(d->store);
    d->committed_at = timing_now();
    d->uncommitted = 0;
}

/* Returns how many bytes of records may be stored before the next look. */
static int64_t tend_window(struct drain *d) {
    struct window_needs needs = window_tend(d->window);
    d->ring->checkpoint_overdue = needs.overdue;
    d->ring->checkpoint_due = needs.due;
    if (needs.is_full)
        error_set(d->why, "the live objects and their programs alone need more room than keep_last gives");
    return (int64_t)needs.allowance / GROWTH;
}

/* Stopping short of a limit leaves room to close the trace as one file. */
static void check_limits(struct drain *d) {

    struct rlimit limit;
    commit(d);
    int64_t most = d->window ? MIN(tend_window(d), COMMIT_EVERY_BYTES) : COMMIT_EVERY_BYTES;
    int64_t size = (int64_t)store_size(d->store), room = INT64_MAX;
    const char *cause = "";
    if (d->max_size) {
        room = (int64_t)d->max_size - size - RESERVE;
        cause = DRAIN_MAX_SIZE;
    }
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < INT64_MAX &&
        (int64_t)limit.rlim_cur - size - RESERVE < room) {
        room = (int64_t)limit.rlim_cur - size - RESERVE;
        cause = "the trace has reached the limit on file size";
    }
    int64_t spare = disk_free(d->store->database.path) - d->disk_reserve;
    if (spare < 16 * COMMIT_EVERY_BYTES) { /* the log's pages are not in the file yet */
        store_shrink_log(d->store);
        spare = disk_free(d->store->database.path) - d->disk_reserve;
    }
    if (spare / 2 - RESERVE < room) {
        room = spare / 2 - RESERVE;
        cause = "the disk is nearly full";
    }
    if (room <= 0)
        error_set(d->why, "%s", cause);
    d->allowance = room / GROWTH < most ? room / GROWTH + 4096 : most;
}

static void free_parts(void *parts) {
    buffer_free(parts);
    free(parts);
}

static bool feed(struct drain *d, const struct ring_record *record) {
    enum record_type type = record->type & ~RING_IN_PARTS;
    const uint64_t *sender = (const uint64_t *)(record + 1);
    d->calls +=
        (uint16_t)(record->calls - d->calls) + (type == RECORD_ENTRY); /* a hole may have held entries */
    if (record->type == type && type != RECORD_PART)
        return stream_feed(ingest_stream(d->ingest), type, d->calls, record + 1, record->size);
    struct buffer *parts = record->size >= sizeof *sender ? table_get(&d->parts, *sender) : NULL;
    if (type == RECORD_PART && record->size >= sizeof *sender &&
        (parts || (parts = table_add(&d->parts, *sender, sizeof *parts)))) {
        buffer_append(parts, sender + 1, record->size - sizeof *sender);
        return !parts->failed;
    }
    bool valid = parts && stream_feed(ingest_stream(d->ingest), type, d->calls, parts->data, parts->size);
    if (parts)
        free_parts(table_remove(&d->parts, *sender));
    return valid;
}

static bool is_ready(const struct drain *d) {
    return atomic_load_explicit(&ring_at(d->ring, d->position)->stamp, memory_order_acquire) ==
           (d->ring->secret ^ d->position);
}

static void give_back_room(const struct drain *d) {
    d->ring->tail = d->position;
    if (d->ring->crowded && atomic_exchange(&d->ring->crowded, 0))
        ring_wake(&d->ring->tail);
}

/* Stores up to a sixteenth of the ring. Returns whether there was anything. */
static bool take_some(struct drain *d) {
    size_t taken = 0;
    while (taken < d->ring->size / 16 && (int64_t)taken < d->allowance && is_ready(d)) {
        const struct ring_record *record = ring_at(d->ring, d->position);
        if (record->size > RING_MAX_BODY + 8 || !feed(d, record))
            return error_set(d->why,
                             "the program overwrote cltape's shared memory, or the writer ran out of memory");
        taken += ring_footprint(record->size);
        d->position = (d->position + ring_footprint(record->size)) & RING_POSITION_MASK;
    }
    give_back_room(d);
    d->uncommitted += taken;
    d->allowance -= (int64_t)taken;
    return taken;
}

/* A thread that died while it wrote a record leaves a hole, and other threads' records may lie beyond. */
static bool skip_hole(struct drain *d, uint32_t end) {
    for (uint32_t skipped = 0; d->position != end && skipped < d->ring->size; skipped += 8) {
        d->position = (d->position + 8) & RING_POSITION_MASK;
        if (d->position != end && is_ready(d))
            return true;
    }
    return false;
}

static void nap(struct ring *ring) {
    ring->asleep = 1;
    if (!ring->closing && !ring->crowded)
        ring_wait(&ring->asleep, 1, NAP_MS);
}

/* The program waits for the writer when the ring is full, and at its exit. */
static bool may_wait_for_parser(void *context, int waited_milliseconds) {
    struct drain *d = context;
    bool holds_up = d->ring->crowded || d->ring->closing;
    int64_t now = timing_now();
    d->delay +=
        holds_up && waited_milliseconds && d->asked_at ? MIN(now - d->asked_at, NAP_MS * 1000000LL) : 0;
    d->asked_at = now;
    return waited_milliseconds < PARSE_PATIENCE_MS && (!holds_up || d->delay < MOST_DELAY_NS);
}

/* For `cltape save`: does what otherwise waits for the end. */
static void bring_up_to_date(struct drain *d) {
    commit(d);
    ingest_order(d->ingest);
    symbols_resolve(d->store);
    commit(d);
    d->ring->saving = 0;
    ring_wake(&d->ring->saving);
}

static void run(struct drain *d) {
    ingest_parsing(d->ingest)->may_wait = may_wait_for_parser;
    ingest_parsing(d->ingest)->context = d;
    struct ring *ring = d->ring;
    int64_t closing_since = 0;
    uint32_t end = 0;
    for (bool gone = false; !error_is_set(d->why) && !error_is_set(&d->store->database.error);) {
        if (d->allowance <= 0) {
            check_limits(d);
            continue;
        }
        bool busy = take_some(d);
        if (ring->saving)
            bring_up_to_date(d);
        if (d->uncommitted && timing_now() - d->committed_at > COMMIT_EVERY_NS)
            commit(d);
        if (d->committed_at > d->synced_at && timing_now() - d->synced_at > SYNC_EVERY_NS) {
            store_sync(d->store);
            d->synced_at = timing_now();
        }
        if (!closing_since && (ring->closing || (!busy && (gone = process_is_gone())))) {
            closing_since = timing_now();
            end = ring_position(ring->head);
        }
        /* Other threads may go on while the program exits: only what was begun by then is waited for. */
        if (closing_since && ((d->position - end) & RING_POSITION_MASK) <= RING_POSITION_MASK / 2)
            return;
        if (busy || is_ready(d))
            closing_since = closing_since ? timing_now() : 0;
        else if (!closing_since)
            nap(ring);
        else if ((gone || timing_now() - closing_since > HOLE_PATIENCE_NS) && !skip_hole(d, end))
            return;
    }
}

void drain(struct ring *ring, struct store *store, const struct options *options, struct error *why) {
    struct drain d = {.ring = ring,
                      .store = store,
                      .why = why,
                      .max_size = options->max_size,
                      .synced_at = timing_now(),
                      .disk_reserve = disk_reserve(disk_free(store->database.path))};
    d.ingest = ingest_new(store, !(options->flags & OPTION_NO_DATA));
    d.window = options->keep_last ? window_new(store, options->keep_last) : NULL;
    if (!d.window)
        store_limit_log(store, STORE_LONGEST_LOG);
    if (d.ingest && !d.window == !options->keep_last) {
        ingest_set_window(d.ingest, d.window);
        run(&d);
    } else {
        error_set(why, "the writer is out of memory");
    }
    if (d.ingest) {
        ingest_order(d.ingest);
        commit(&d);
    }
    if (error_is_set(&store->database.error)) {
        error_set(why, "%s", store->database.error.text);
        store_recover(store);
    }
    if (error_is_set(why)) {
        snprintf(ring->message, sizeof ring->message, "%s: recording stops here, and the program runs on",
                 why->text);
        ring->stopped_early = true;
        ring->state = RING_STOPPED;
        ring_wake(&ring->tail);
        store_set(store, "cut_short", value_text(why->text));
        store_commit(store);
        store_sync(store);
        while (!ring->closing && !process_is_gone()) {
            ring->crowded = 0;
            nap(ring);
        }
    }
    ingest_free(d.ingest);
    window_free(d.window);
    table_free(&d.parts, free_parts);
}
