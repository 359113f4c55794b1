#include "analysis/compare/runs.h"

#include "analysis/compare/judgement.h"
#include "core/base/message.h"

#include <stdlib.h>

enum { REMEMBERED_CHUNKS = 1 << 16, VIEW_SIZE = CHUNK_SIZE + 2 * (size_t)VIEW_MARGIN };

void runs_start(struct runs *runs, const struct compare_request *request, bool fills) {
    size_t references = request->reference.count, count = references + request->tested.count;
    *runs = (struct runs){.items = message_allocate(count * sizeof *runs->items),
                          .count = count,
                          .first = {0, references, count},
                          .intact = message_allocate(REMEMBERED_CHUNKS * sizeof *runs->intact)};
    for (int side = 0; side < SIDES; side++)
        runs->views[side].again = message_allocate(count * sizeof *runs->views[side].again);
    for (size_t i = 0; i < count; i++) {
        struct trace *trace =
            i < references ? request->reference.runs[i] : request->tested.runs[i - references];
        int64_t fill = trace_integer(trace, "fill", -1);
        runs->items[i] = (struct run){.trace = trace,
                                      .fill = fills && fill >= 0 && fill <= UINT8_MAX ? (int)fill : -1,
                                      .view = message_allocate(VIEW_SIZE)};
    }
}

void runs_end(struct runs *runs) {
    for (size_t i = 0; i < runs->count; i++) {
        payload_free(&runs->items[i].payload);
        free(runs->items[i].view);
    }
    for (int side = 0; side < SIDES; side++)
        free(runs->views[side].again);
    free(runs->items);
    free(runs->intact);
}

bool runs_select(struct runs *runs, int side, uint64_t call, const struct data *data) {
    struct run *first = &runs->items[runs->first[side]], *end = &runs->items[runs->first[side + 1]];
    struct views *views = &runs->views[side];
    *views = (struct views){.first = first->view, .again = views->again, .fill = first->fill};
    runs->size = data->size;
    for (struct run *run = first; run < end; run++) {
        bool again = run->fill == first->fill, nans = run->fill == FILL_NAN,
             other = run->fill >= 0 && first->fill >= 0 && !views->other;
        run->used = (again || nans || other) &&
                    trace_payload(run->trace, call, data->role, data->index, &run->payload) &&
                    run->payload.data.size == data->size;
        if (run == first || !run->used)
            continue;
        if (again) {
            views->again[views->again_count++] = run->view;
        } else if (nans) {
            views->nans = run->view;
        } else {
            views->other = run->view;
            views->other_fill = run->fill;
        }
    }
    return first->used;
}

void runs_compare_tested_alone(struct runs *runs) {
    const struct views *tested = &runs->views[TESTED];
    struct views *reference = &runs->views[REFERENCE];
    for (size_t i = 0; i < runs->first[TESTED]; i++)
        runs->items[i].used = false;
    *reference = (struct views){tested->first, tested->other,     tested->nans, reference->again, 0,
                                tested->fill,  tested->other_fill};
}

static struct hash tested_hash(const struct runs *runs, size_t chunk) {
    return payload_hash(&runs->items[runs->first[TESTED]].payload, chunk);
}

bool runs_agree(const struct runs *runs, size_t chunk) {
    for (const struct run *run = runs->items; run < runs->items + runs->count; run++)
        if (run->used && !hash_equal(payload_hash(&run->payload, chunk), tested_hash(runs, chunk)))
            return false;
    return true;
}

bool runs_intact(struct runs *runs, size_t chunk) {
    struct hash hash = tested_hash(runs, chunk), *seen = &runs->intact[hash.low % REMEMBERED_CHUNKS];
    struct trace *reference = runs->items[0].trace, *tested = runs->items[runs->first[TESTED]].trace;
    if (!runs->items[0].used || (hash_equal(*seen, hash) && hash.high))
        return true;
    *seen = hash;
    return trace_chunk_intact(reference, hash) &&
           (tested->fallback == reference || trace_chunk_intact(tested, hash));
}

bool runs_only_fill(struct runs *runs, size_t chunk) {
    const struct views *views = runs->views;
    if (views[REFERENCE].fill < 0 || views[REFERENCE].fill != views[TESTED].fill || views[REFERENCE].other ||
        views[TESTED].other)
        return false;
    size_t size = chunk_size(runs->size, chunk);
    if (size != runs->filled_size) {
        runs->filled_hash = hash_bytes(memset(runs->items[0].view, views[REFERENCE].fill, size), size);
        runs->filled_size = size;
    }
    return hash_equal(runs->filled_hash, tested_hash(runs, chunk));
}

/* Copies `size` bytes from `from` in a chunk, or as many as it has. */
static bool copy_from(const struct runs *runs, struct run *run, size_t chunk, size_t from, size_t size,
                      unsigned char *to) {
    size_t whole = chunk_size(runs->size, chunk);
    const char *bytes = trace_chunk(run->trace, payload_hash(&run->payload, chunk), whole);
    if (bytes)
        memcpy(to, bytes + from, size < whole ? size : whole);
    return bytes;
}

bool runs_load(struct runs *runs, size_t chunk, bool with_margins) {
    size_t size = chunk_size(runs->size, chunk);
    bool before = with_margins && chunk, after = with_margins && chunk + 1 < chunk_count(runs->size);
    for (struct run *run = runs->items; run < runs->items + runs->count; run++) {
        unsigned char *bytes = run->view + VIEW_MARGIN;
        memset(run->view, run->fill, VIEW_MARGIN);
        memset(bytes + size, run->fill, VIEW_MARGIN);
        if (run->used && !(copy_from(runs, run, chunk, 0, size, bytes) &&
                           (!before || copy_from(runs, run, chunk - 1, CHUNK_SIZE - VIEW_MARGIN, VIEW_MARGIN,
                                                 run->view)) &&
                           (!after || copy_from(runs, run, chunk + 1, 0, VIEW_MARGIN, bytes + size))))
            return false;
    }
    return true;
}

bool runs_ok(const struct runs *runs, struct error *error) {
    for (size_t i = 0; i < runs->count; i++)
        if (!trace_ok(runs->items[i].trace, error))
            return false;
    return true;
}
