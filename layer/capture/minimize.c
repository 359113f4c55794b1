#include "layer/capture/minimize.h"

#include "layer/transport/channel.h"
#include "layer/transport/live_model.h"

#include <stdlib.h>

/* Each further write costs about as much as sending a chunk or two. */
enum { MOST_WRITES = 64 };

static uint64_t shrink_to_one(struct invocation *invocation, const struct transfer *transfer) {
    static const size_t ONE[3] = {1, 1, 1};
    const struct region *host = &transfer->src;
    const struct value *region = call_input(&invocation->call, ROLE_REGION);
    if (region->tag == VALUE_NULL) {
        invocation_set(invocation, ROLE_SIZE, 1);
        return 1;
    }
    /* Origins are counted in pitches, which default to the region's size. */
    bool pixels = invocation->call.function->flags & API_PIXELS;
    uint64_t columns = value_item(region, 0);
    if (!columns || host->slice_pitch % host->row_pitch ||
        (!pixels && transfer->dst.slice_pitch % transfer->dst.row_pitch) || host->row_pitch < host->width ||
        host->slice_pitch < host->row_pitch * host->rows ||
        (pixels &&
         (call_number(&invocation->call, ROLE_SRC_ROW_PITCH) ||
          call_number(&invocation->call, ROLE_SRC_SLICE_PITCH)) &&
         host->rows == 1))
        return region_size(host);
    if (!pixels) {
        invocation_set(invocation, ROLE_SRC_ROW_PITCH, host->row_pitch);
        invocation_set(invocation, ROLE_SRC_SLICE_PITCH, host->slice_pitch);
        invocation_set(invocation, ROLE_DST_ROW_PITCH, transfer->dst.row_pitch);
        invocation_set(invocation, ROLE_DST_SLICE_PITCH, transfer->dst.slice_pitch);
    }
    invocation_set(invocation, ROLE_REGION, (uintptr_t)ONE);
    return host->width / columns;
}

/* All runs of changed chunks but the last go ahead as writes of our own; the program's call takes the rest.
 * On an out-of-order queue that call takes all from the first change to the last. Returns the bytes sent. */
static uint64_t shrink_to_changes(struct invocation *invocation, const struct transfer *transfer,
                                  const bool *same) {
    uint64_t size = region_size(&transfer->dst), sent = 0;
    const char *host = invocation_pointer(invocation, ROLE_SRC);
    size_t first = 0, end = chunk_count(size);
    while (same[end - 1])
        end--;
    for (int writes = 1;; writes++) {
        while (same[first])
            first++;
        size_t last = first;
        while (last < end && !same[last])
            last++;
        if (last == end || writes == MOST_WRITES || invocation->queue->queue.out_of_order ||
            layer.cl->clEnqueueWriteBuffer(
                invocation->queue->handle, invocation_pointer(invocation, ROLE_DST), CL_FALSE,
                transfer->dst.offset + first * CHUNK_SIZE, (last - first) * CHUNK_SIZE,
                host + first * CHUNK_SIZE, *invocation_length(invocation, ROLE_WAIT_LIST),
                invocation_pointer(invocation, ROLE_WAIT_LIST), NULL) != CL_SUCCESS)
            break;
        sent += (last - first) * CHUNK_SIZE;
        first = last;
    }
    uint64_t rest = (end * CHUNK_SIZE < size ? end * CHUNK_SIZE : size) - first * CHUNK_SIZE;
    invocation_set(invocation, ROLE_DST_OFFSET, transfer->dst.offset + first * CHUNK_SIZE);
    invocation_set(invocation, ROLE_SRC, (uintptr_t)(host + first * CHUNK_SIZE));
    invocation_set(invocation, ROLE_SIZE, rest);
    return sent + rest;
}

void minimize_upload(struct invocation *invocation, const struct transfer *transfer,
                     const struct hash *hashes) {
    uint64_t size = region_size(&transfer->dst), sent = size;
    bool *same = hashes && layer.phase == PHASE_RECORDING ? calloc(chunk_count(size), sizeof *same) : NULL;
    struct buffer reason = {0};
    uint64_t unchanged =
        same ? live_model_prove_unchanged(&invocation->call, &transfer->dst, hashes, same, &reason) : 0;
    if (unchanged == size)
        sent = shrink_to_one(invocation, transfer) < size ? 0 : size;
    else if (unchanged && invocation->call.function->id == API_clEnqueueWriteBuffer)
        sent = shrink_to_changes(invocation, transfer, same);
    if (sent < size)
        CHANNEL_NOTE(NOTE_ELIDED, value_number(invocation->call.id), value_number(transfer->dst.memory),
                     value_number(size - sent), value_text(buffer_text(&reason)));
    buffer_free(&reason);
    free(same);
}
