#include "layer/capture/transfers.h"

#include "layer/capture/allocations.h"
#include "layer/capture/command_events.h"
#include "layer/capture/delayed_reads.h"
#include "layer/capture/fine_grained.h"
#include "layer/capture/host_copies.h"
#include "layer/capture/host_mirrors.h"
#include "layer/capture/host_pointers.h"
#include "layer/capture/image_arrays.h"
#include "layer/capture/late_uploads.h"
#include "layer/capture/mappings.h"
#include "layer/capture/minimize.h"
#include "layer/capture/payloads.h"
#include "layer/capture/pending_reads.h"
#include "layer/capture/readable.h"
#include "layer/capture/upload_sources.h"
#include "layer/transport/channel.h"

#include <stdlib.h>

enum { WORTH_OVERLAPPING = 1 << 20 };

struct moving {
    struct transfer transfer;
    struct object *src, *dst; /* NULL for the host */
    const char *host;
    struct taking taking; /* of an upload, if it has begun */
    bool is_late, watches_source;
};

static struct object *side(const struct invocation *invocation, enum api_role role) {
    const struct value *value = call_input(&invocation->call, role);
    void *word = invocation_pointer(invocation, role);
    return value->tag == VALUE_LIST     ? allocations_find(word)
           : value->tag == VALUE_NUMBER ? handles_find(word, OBJECT_MEMORY)
                                        : NULL;
}

static struct data data_of(uint64_t call, enum data_role role, const struct region *in_object,
                           const struct region *on_host, const char *base) {
    return (struct data){
        call, role, 0, in_object->memory, in_object->offset, 0, (uintptr_t)base + on_host->offset};
}

/* Whether a command that has not ended is to write this host memory. */
static bool awaited(const struct region *region, const char *base) {
    if (!pending_reads_writes(region, base) && !fine_grained_busy_at(base))
        return false;
    pending_reads_settle();
    return pending_reads_writes(region, base) || fine_grained_busy_at(base);
}

/* Whether the driver has no cause that we can see to refuse the upload, and so will read all of its source.
 */
static bool looks_valid(struct invocation *invocation, const struct moving *m) {
    const struct value *waits = call_input(&invocation->call, ROLE_WAIT_LIST);

    return invocation->queue && invocation->queue->queue.context == m->dst->memory.context &&
           m->dst->references > 0 &&
           !(m->dst->memory.shape.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) &&
           value_items(waits) == *invocation_length(invocation, ROLE_WAIT_LIST) &&
           (waits->tag == VALUE_NULL || value_item(waits, 0)) && region_size(&m->transfer.src) &&
           readable_ends(&m->transfer.src, m->host);
}

static void before_upload(struct invocation *invocation, struct moving *m) {
    const struct region *source = &m->transfer.src;
    bool blocking = invocation_word(invocation, ROLE_BLOCKING);
    bool large = region_size(source) >= WORTH_OVERLAPPING, minimizes = layer_wants(OPTION_MINIMIZE_COPIES);
    /* Behind a user event, programs do fill the source after the call. */
    bool late = awaited(source, m->host), gated = layer.unset_user_events > 0;
    m->is_late = (late || (gated && !blocking)) && layer_takes_data() && region_size(source);
    m->watches_source = !blocking && !m->is_late && layer_takes_data() &&
                        !host_pointers_hold(m->host + source->offset, region_span(source));
    invocation->needs_event |= m->is_late || m->watches_source;
    if (late || gated || !(minimizes || (large && layer_takes_data())) || !looks_valid(invocation, m))
        return;
    payloads_begin(&m->taking, source, m->host, layer_takes_data());
    if (minimizes)
        minimize_upload(invocation, &m->transfer, payloads_hashes(&m->taking));
}

static bool covers(const struct region *outer, const char *outer_base, const struct pending_read *inner) {
    const char *start = outer_base + outer->offset, *inner_start = inner->base + inner->region.offset;
    return region_is_linear(outer) && start <= inner_start &&
           inner_start + region_span(&inner->region) <= start + region_span(outer);
}

/* An earlier read into the same memory that has not ended is taken first, if the program could see its
 * result. */
static void before_download(struct invocation *invocation, const struct moving *m) {
    if (!awaited(&m->transfer.dst, m->host)) {
        host_copies_check(invocation->call.id, &m->transfer.dst, m->host);
        return;
    }
    for (struct pending_read earlier; pending_reads_next_contested(&m->transfer.dst, m->host, &earlier);
         command_events_let_go(earlier.event)) {
        if (earlier.data.call &&
            (layer.unset_user_events > 0 || !covers(&m->transfer.dst, m->host, &earlier)))
            delayed_reads_hold_back(invocation, &earlier);
        else
            pending_reads_cancel(earlier.data.call, &earlier.region, earlier.base);
    }
}

static void watch_host_pointers(struct invocation *invocation, const struct moving *m) {
    bool discards = invocation->call.function->operation == OP_MAP &&
                    (invocation_word(invocation, ROLE_FLAGS) & CL_MAP_WRITE_INVALIDATE_REGION);
    if (m->src && !discards)
        host_pointers_check(invocation, &m->src->memory.shape);
    invocation->needs_event |=
        m->dst && (m->dst->memory.shape.flags & CL_MEM_USE_HOST_PTR) && host_pointers_any();
}

void transfers_before(struct invocation *invocation) {
    const struct call *call = &invocation->call;
    enum api_operation operation = call->function->operation;
    struct moving *m = invocation->unknown ? NULL : invocation_alloc(invocation, sizeof *m);
    if (!m)
        return;
    *m = (struct moving){.src = side(invocation, ROLE_SRC), .dst = side(invocation, ROLE_DST)};
    if (!transfer_describe(call, m->src ? &m->src->memory.shape : NULL, m->dst ? &m->dst->memory.shape : NULL,
                           &m->transfer))
        return;
    invocation->state = m;
    handles_note_use(m->src);
    handles_note_use(m->dst);
    fine_grained_before_use(invocation, m->src);
    fine_grained_before_use(invocation, m->dst);
    m->host = operation == OP_MAP || (m->dst && (m->src || operation == OP_FILL))
                  ? NULL
                  : invocation_pointer(invocation, m->dst ? ROLE_SRC : ROLE_DST);
    struct region *on_host = m->dst ? &m->transfer.src : &m->transfer.dst;
    if (m->host && (m->dst || m->src))
        image_arrays_correct(invocation, m->dst ? m->dst : m->src, on_host);
    watch_host_pointers(invocation, m);
    if (m->host && !m->dst)
        upload_sources_excuse(m->host + on_host->offset, region_span(on_host));
    if (m->host && !m->dst && !invocation_word(invocation, ROLE_BLOCKING))
        host_mirrors_drop_at(m->host + on_host->offset, region_span(on_host));
    if (m->host && m->dst)
        before_upload(invocation, m);
    else if (m->host)
        before_download(invocation, m);
    if (m->host)
        host_copies_note(on_host, m->host);
    invocation->needs_event |= !m->dst && !invocation_word(invocation, ROLE_BLOCKING) &&
                               (layer_takes_data() || layer_wants(OPTION_MINIMIZE_COPIES));
}

/* Takes what the command gives the host, now or once it has ended. */
static void take_output(const struct invocation *invocation, struct data data, const struct region *region,
                        const char *base) {
    if (!invocation_word(invocation, ROLE_BLOCKING) && invocation->event)
        pending_reads_add(invocation,
                          &(struct pending_read){
                              .event = invocation->event, .data = data, .region = *region, .base = base});
    else if (data.call && layer_takes_data())
        payloads_take(data, region, base);
}

static uint64_t pitch_of(const struct invocation *invocation, enum api_role role) {
    const size_t *pitch = invocation_pointer(invocation, role);
    return pitch ? *pitch : 0;
}

static void after_map(struct invocation *invocation, const struct moving *m) {
    struct open_map *map = m->src ? malloc(sizeof *map) : NULL;
    if (!map)
        return;
    bool returns_pointer = invocation->call.function->returns == RETURNS_POINTER;
    *map = (struct open_map){.call = invocation->call.id,
                             .flags = invocation_word(invocation, ROLE_FLAGS),
                             .memory = m->src,
                             .pointer = returns_pointer ? (void *)invocation->result
                                                        : invocation_pointer(invocation, ROLE_SRC),
                             .in_object = m->transfer.src};
    map->on_host =
        transfer_on_host(&map->in_object, &m->src->memory.shape, pitch_of(invocation, ROLE_MAPPED_ROW_PITCH),
                         pitch_of(invocation, ROLE_MAPPED_SLICE_PITCH));
    bool shows_bytes = !(map->flags & CL_MAP_WRITE_INVALIDATE_REGION) && !m->src->memory.fine_grained;
    if (!m->src->memory.fine_grained)
        take_output(invocation,
                    data_of(shows_bytes ? map->call : 0,
                            map->flags == CL_MAP_WRITE ? DATA_MAPPED : DATA_RESULT, &map->in_object,
                            &map->on_host, map->pointer),
                    &map->on_host, map->pointer);
    host_copies_store_addresses(map->call, NULL, map->pointer);
    map->write = host_pointers_mapped(&m->src->memory.shape,
                                      region_size(&map->in_object) == m->src->memory.shape.size);
    mappings_add(map);
}

static void after_upload(struct invocation *invocation, struct moving *m) {
    const struct region *source = &m->transfer.src;
    struct data data = data_of(invocation->call.id, DATA_INPUT, &m->transfer.dst, source, m->host);
    if (m->taking.record)
        payloads_end(&m->taking, &data);
    else if (m->is_late)
        late_uploads_take(invocation, data, m->dst, &m->transfer.dst);
    else if (layer_takes_data())
        payloads_take(data, source, m->host);
    if (m->watches_source && invocation->event && readable_ends(source, m->host))
        upload_sources_watch(invocation, &data, m->host + source->offset,
                             region_is_linear(source) ? region_size(source) : source->width);
    if (fine_grained_any() && m->dst->memory.allocation && region_is_linear(source) &&
        readable_ends(source, m->host))
        fine_grained_find_pointers(m->host + source->offset, region_size(source));
}

void transfers_after(struct invocation *invocation) {
    struct moving *m = invocation->state;
    const struct call *call = &invocation->call;
    if (!call_succeeded(call)) {
        if (m && m->taking.record)
            payloads_end(&m->taking, NULL);
    } else if (!m) {
        if (!invocation->unknown)
            channel_gap(call->id, "%s reaches outside its memory object, or one whose layout is not known",
                        call->function->name);
    } else if (call->function->operation == OP_MAP) {
        after_map(invocation, m);
    } else {
        host_copies_store_addresses(call->id, m->src ? NULL : invocation_pointer(invocation, ROLE_SRC),
                                    m->dst ? NULL : m->host);
        if (m->host && m->dst)
            after_upload(invocation, m);
        else if (m->host)
            take_output(
                invocation,
                data_of(m->src ? call->id : 0, DATA_RESULT, &m->transfer.src, &m->transfer.dst, m->host),
                &m->transfer.dst, m->host);
        fine_grained_written_by(invocation, m->dst);
        if (m->dst)
            host_pointers_written(invocation, &m->dst->memory.shape);
        else if (m->host)
            host_pointers_written_at(invocation, m->host + m->transfer.dst.offset,
                                     region_span(&m->transfer.dst));
        if (m->dst && !m->host)
            host_mirrors_drop(m->dst->id, false);
        if (m->dst && m->dst->memory.allocation && invocation_word(invocation, ROLE_BLOCKING))
            pending_reads_settle();
    }
}

static struct data data_of_unmap(const struct invocation *invocation, const struct open_map *map) {
    return data_of(invocation->call.id, DATA_INPUT, &map->in_object, &map->on_host, map->pointer);
}

void transfers_before_unmap(struct invocation *invocation) {
    uint64_t id = call_number(&invocation->call, ROLE_MAPPING);
    struct open_map *map = invocation->state =
        id ? mappings_take(id, invocation_pointer(invocation, ROLE_MAPPING)) : NULL;
    if (!map)
        return;
    invocation->needs_event = map->write;
    /* A map that has not ended gave the program nothing to read or write. */
    if (awaited(&map->on_host, map->pointer) &&
        pending_reads_cancel(map->call, &map->on_host, map->pointer) && !awaited(&map->on_host, map->pointer))
        return;
    if (map->flags == CL_MAP_READ || map->memory->memory.fine_grained || !layer_takes_data())
        return;
    invocation->needs_event |= map->is_late = pending_reads_writes(&map->on_host, map->pointer);
    if (!map->is_late)
        payloads_take(data_of_unmap(invocation, map), &map->on_host, map->pointer);
    if (fine_grained_any() && map->memory->memory.allocation)
        fine_grained_find_pointers(map->pointer, map->on_host.width);
}

void transfers_unmapped(struct invocation *invocation) {
    struct open_map *map = invocation->state;
    if (map && !call_succeeded(&invocation->call)) {
        mappings_add(map);
        return;
    }
    if (!map)
        return;
    host_copies_store_addresses(invocation->call.id, map->pointer, NULL);
    upload_sources_excuse(map->pointer, region_span(&map->on_host));
    host_mirrors_drop_at(map->pointer, region_span(&map->on_host));
    host_pointers_unmapped(invocation, map->write);
    if (map->is_late)
        late_uploads_take(invocation, data_of_unmap(invocation, map), map->memory, &map->in_object);
    free(map);
}
