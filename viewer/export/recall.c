#include "viewer/export/recall.h"

#include "schema/call_payloads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* What is known of an object that owns its bytes. */
struct shadow {
    unsigned char *bytes, *states;
    uint64_t size;
    bool all_unknown;
};

struct recaller {
    struct trace *trace;
    struct walk walk;
    struct call_payloads payloads;
    uint64_t call;
    bool reached;
    struct table shadows;
    struct recollection *wanted;
    size_t count;
};

static void free_shadow(void *shadow) {
    free(((struct shadow *)shadow)->bytes);
    free(((struct shadow *)shadow)->states);
    free(shadow);
}

static bool lacks_memory(struct recaller *r, uint64_t size) {
    return error_set(&r->trace->database.error, "no memory for an object of %" PRIu64 " bytes", size);
}

static void follow(struct recaller *r, uint64_t root) {
    if (!table_get(&r->shadows, root))
        table_add(&r->shadows, root, sizeof(struct shadow));
}

/* The wanted objects are followed, and those whose bytes may be copied into them. */
static void choose_objects(struct recaller *r) {
    struct buffer copies = {0}; /* pairs of roots */
    struct transfer transfer;
    for (size_t i = 0; i < r->count; i++)
        follow(r, r->wanted[i].root);
    for (walk_start(&r->walk, r->trace, 0); walk_next(&r->walk) && r->walk.call.id <= r->call;) {
        if (!objects_transfer(&r->walk.objects, &r->walk.call, &transfer))
            continue;
        const struct memory *from = objects_memory(&r->walk.objects, transfer.src.memory),
                            *to = objects_memory(&r->walk.objects, transfer.dst.memory);
        if (from && to)
            buffer_append(&copies, (uint64_t[]){from->root, to->root}, 2 * sizeof(uint64_t));
    }
    walk_end(&r->walk);
    for (size_t i = BUFFER_COUNT(&copies, uint64_t); i; i -= 2)
        if (table_get(&r->shadows, BUFFER_ITEMS(&copies, uint64_t)[i - 1]))
            follow(r, BUFFER_ITEMS(&copies, uint64_t)[i - 2]);
    buffer_free(&copies);
}

/* Makes the region one of the object that owns the bytes. NULL if that is not followed. */
static struct shadow *shadow_of(struct recaller *r, struct region *region) {
    const struct memory *memory = objects_memory(&r->walk.objects, region->memory);
    const struct memory *root = memory ? objects_memory(&r->walk.objects, memory->root) : NULL;
    struct shadow *shadow = root ? table_get(&r->shadows, root->id) : NULL;
    if (!shadow || !root->size)
        return NULL;
    /* A byte and its state are kept, and copied for each recollection. */
    if (!shadow->size && root->size / sysconf(_SC_PAGESIZE) < (uint64_t)sysconf(_SC_PHYS_PAGES) / 8) {
        shadow->bytes = calloc(root->size, 1);
        shadow->states = calloc(root->size, 1);
        shadow->size = root->size;
    }
    region->memory = root->id;
    region->offset += memory->offset;
    bool usable = (shadow->bytes && shadow->states) || lacks_memory(r, root->size);
    return usable && region_fits(region, shadow->size) ? shadow : NULL;
}

/* After the call, a write ends the hope of learning those bytes, and a look at them fulfils it. */
static void tell_wanted(struct recaller *r, const struct shadow *shadow, const struct region *region,
                        bool written) {
    for (struct recollection *w = r->wanted; w < r->wanted + r->count; w++) {
        if (w->root != region->memory)
            continue;
        for (uint64_t row = 0; w->unknown && row < region_size(region); row += region->width) {
            uint64_t start = region_locate(region, row), end = start + region->width;
            for (uint64_t at = start > w->offset ? start : w->offset; at < end && at < w->offset + w->size;
                 at++) {
                if (w->states[at - w->offset] != RECALL_UNKNOWN)
                    continue;
                w->states[at - w->offset] = written ? RECALL_LOST : RECALL_KNOWN;
                w->bytes[at - w->offset] = shadow->bytes[at];
                w->unknown--;
            }
        }
    }
}

static void set_states(struct shadow *shadow, const struct region *region, enum recall_state state) {
    if (state == RECALL_UNKNOWN && shadow->all_unknown)
        return;
    for (uint64_t row = 0; row < region_size(region); row += region->width)
        memset(shadow->states + region_locate(region, row), state, region->width);
    shadow->all_unknown = state == RECALL_UNKNOWN && region_size(region) == shadow->size;
}

static void apply_payload(struct recaller *r, const struct payload *payload, struct region region) {
    struct shadow *shadow = shadow_of(r, &region);
    if (!shadow || !trace_unpack(r->trace, payload, &region, shadow->bytes))
        return;
    set_states(shadow, &region, RECALL_KNOWN);
    tell_wanted(r, shadow, &region, !data_is_output(payload->data.role));
}

/* Bytes from the host stay unknown here: their payload follows. */
static void apply_write(struct recaller *r, struct region from, struct region to) {
    const struct call *call = &r->walk.call;
    const struct value *pattern = call_input(call, ROLE_PATTERN);
    struct shadow *target = shadow_of(r, &to), *source = target ? shadow_of(r, &from) : NULL;
    uint64_t size = region_size(&to);
    if (!target)
        return;
    tell_wanted(r, target, &to, true);
    if (source) {
        unsigned char *packed = malloc(size + 1);
        for (int states = 0; packed && states < 2; states++) {
            region_gather(&from, states ? source->states : source->bytes, 0, size, packed);
            region_scatter(&to, states ? target->states : target->bytes, 0, size, packed);
        }
        target->all_unknown = !packed && lacks_memory(r, size);
        free(packed);
    } else if (value_size(pattern) && !(call->function->flags & API_PIXELS)) { /* a colour needs a device */
        for (uint64_t at = 0; at < size; at++)
            target->bytes[to.offset + at] = pattern->bytes[at % pattern->count];
        set_states(target, &to, RECALL_KNOWN);
    } else {
        set_states(target, &to, RECALL_UNKNOWN);
    }
}

static void take(struct recaller *r, bool after) {
    for (struct recollection *w = r->wanted; r->walk.call.id == r->call && w < r->wanted + r->count; w++) {
        struct region region = region_linear(w->root, w->offset, w->size);
        const struct shadow *shadow = w->after == after ? shadow_of(r, &region) : NULL;
        if (!shadow)
            continue;
        w->states = (w->bytes = malloc(w->size)) ? malloc(w->size) : NULL;
        if (!w->states) {
            lacks_memory(r, w->size);
            return;
        }
        memcpy(w->bytes, shadow->bytes + w->offset, w->size);
        memcpy(w->states, shadow->states + w->offset, w->size);
        for (uint64_t at = 0; at < w->size; at++)
            w->unknown += w->states[at] == RECALL_UNKNOWN;
    }
}

/* The host's stores, or all others. */
static void apply_payloads(struct recaller *r, const struct transfer *transfer, bool stores) {
    EACH_CALL_PAYLOAD (payload, &r->payloads) {
        const struct data *data = &payload->data;
        const struct memory *memory = objects_memory(&r->walk.objects, data->memory);
        if (memory && stores == (data->role == DATA_STORE))
            apply_payload(r, payload,
                          data->role == DATA_SNAPSHOT ? transfer_whole(memory)
                          : data->role == DATA_STORE || data->role == DATA_SHARED
                              ? region_linear(data->memory, data->offset, data->size)
                          : data->role == DATA_INPUT ? transfer->dst
                                                     : transfer->src);
    }
}

static void apply_call(struct recaller *r) {
    const struct call *call = &r->walk.call;
    const struct objects *objects = &r->walk.objects;
    bool ran = !call->returned || call->status == CL_SUCCESS;
    const struct kernel *kernel = ran && call->function->operation == OP_LAUNCH
                                      ? objects_kernel(objects, call_number(call, ROLE_KERNEL))
                                      : NULL;
    struct transfer transfer = {0};
    struct use use;
    call_payloads_load(&r->payloads, r->trace, call->id);
    r->reached |= call->id == r->call;
    apply_payloads(r, &transfer, true);
    take(r, false);
    for (size_t cursor = 0; objects_next_use(objects, kernel, &cursor, &use);)
        if (use.access & ACCESS_WRITE)
            apply_write(r, (struct region){0}, transfer_whole(use.memory));
    if (!ran || !objects_transfer(objects, call, &transfer))
        transfer = (struct transfer){0};
    else if (call->function->operation != OP_UNMAP) /* which writes only if it has a payload */
        apply_write(r, transfer.src, transfer.dst);
    apply_payloads(r, &transfer, false);
    take(r, true);
}

static bool has_hope(const struct recaller *r) {
    bool hope = !r->reached;
    for (size_t i = 0; i < r->count; i++)
        hope |= r->wanted[i].unknown > 0;
    return hope;
}

bool recall(struct trace *trace, uint64_t call, struct recollection *wanted, size_t count) {
    struct recaller r = {.trace = trace, .call = call, .wanted = wanted, .count = count};
    choose_objects(&r);
    walk_start(&r.walk, trace, 0);
    walk_as_run(&r.walk, (uint64_t[OVERTAKEN_FENCES]){0});
    while (has_hope(&r) && walk_next(&r.walk))
        apply_call(&r);
    walk_end(&r.walk);
    call_payloads_free(&r.payloads);
    table_free(&r.shadows, free_shadow);
    return !error_is_set(&trace->database.error);
}
