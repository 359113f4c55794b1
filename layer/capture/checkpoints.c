#include "layer/capture/checkpoints.h"

#include "core/device/access.h"
#include "layer/capture/fine_grained.h"
#include "layer/capture/mappings.h"
#include "layer/capture/own_callbacks.h"
#include "layer/capture/payloads.h"
#include "layer/capture/quiet_moments.h"
#include "layer/capture/readable.h"
#include "layer/transport/channel.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    PIECE = 256 * CHUNK_SIZE,
    REST = 10, /* after a try that failed, this many times as long as it took */
    POLL_US = 50,
    CALLBACK_PATIENCE_NS = 200000000
};
#define READ_PATIENCE_NS 10000000000LL

static _Atomic uint32_t taken;
static _Atomic int64_t next_try;
static atomic_flag busy;

struct reading {
    struct table queues; /* our own, by context */
    struct buffer bytes, record;
};

/* A program may free its array, and leak the object that uses it. */
static bool has_its_bytes(const struct object *memory) {
    void *host = NULL;
    if (memory->memory.shape.flags & CL_MEM_USE_HOST_PTR)
        layer.cl->clGetMemObjectInfo(memory->handle, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
    return !host || readable_still_mapped(host, memory->memory.shape.size);
}

/* The objects that own the bytes of all live memory. The contents of some need no reading: a mapped object
 * gets them from its unmap, fine-grained memory when it is next used, and one that was never used has its
 * first. */
static void list_storage(struct table *storage) {
    struct buffer live = {0};
    handles_list(OBJECT_MEMORY, &live);
    BUFFER_EACH (struct object *, item, &live) {
        struct object *root = (*item)->memory.root;
        const struct memory *shape = root ? &root->memory.shape : NULL;
        if (root && root->memory.fine_grained)
            fine_grained_forget_contents(root);
        else if (root && root->type == OBJECT_MEMORY && root->memory.was_used && shape->size &&
                 !shape->foreign && shape->kind != MEMORY_PIPE && !mappings_any_of(root) &&
                 has_its_bytes(root))
            table_put(storage, root->id, root);
    }
    buffer_free(&live);
}

static cl_command_queue queue_for(struct reading *reading, cl_context context) {
    cl_command_queue queue = table_get(&reading->queues, (uintptr_t)context);
    if (!queue && (queue = access_new_queue(layer.cl, context, NULL)))
        table_put(&reading->queues, (uintptr_t)context, queue);
    return queue;
}

static void release_queue(void *queue) {
    layer.cl->clReleaseCommandQueue(queue);
}

/* A read that is given up keeps its destination until it ends. */
static bool await(struct reading *reading, cl_event done) {
    cl_int status = CL_QUEUED;
    for (int64_t start = timing_now(); status > CL_COMPLETE; usleep(POLL_US)) {
        if (layer.cl->clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL) ||
            timing_now() - start > (quiet_moments_hold_callback() ? CALLBACK_PATIENCE_NS : READ_PATIENCE_NS))
            break;
    }
    if (status > CL_COMPLETE) {
        own_callbacks_set(done, free, reading->bytes.data);
        reading->bytes = (struct buffer){0};
    }
    layer.cl->clReleaseEvent(done);
    return status == CL_COMPLETE;
}

static bool take_piece(struct reading *reading, const struct access_target *target,
                       const struct region *piece) {
    struct region packed = region_linear(0, 0, region_size(piece));
    struct taking taking;
    cl_event done;
    if (!buffer_reserve(&reading->bytes, packed.width) ||
        access_read_region(target, piece, reading->bytes.data, NULL, &done) != CL_SUCCESS)
        return false;
    layer.cl->clFlush(target->queue);
    if (!await(reading, done))
        return false;
    payloads_begin(&taking, &packed, reading->bytes.data, true);
    const struct hash *hashes = payloads_hashes(&taking);
    if (hashes)
        buffer_append(&reading->record, hashes, chunk_count(packed.width) * sizeof *hashes);
    payloads_end(&taking, NULL);
    return hashes && !reading->record.failed;
}

static bool take_contents(struct reading *reading, uint64_t call, const struct object *root) {
    const struct memory *shape = &root->memory.shape;
    struct access_target target = {layer.cl, queue_for(reading, root->memory.context), shape, root->handle};
    struct data data = {call, DATA_STORE, root->id, root->id, .size = access_size(shape)};
    bool is_whole = target.queue;
    buffer_clear(&reading->record);
    buffer_append(&reading->record, &data, sizeof data);
    for (uint64_t at = 0; is_whole && at < data.size;) {
        struct region piece = shape->kind == MEMORY_IMAGE ? transfer_whole(shape)
                                                          : region_linear(0, at, MIN(PIECE, data.size - at));
        is_whole = take_piece(reading, &target, &piece);
        at += region_size(&piece);
    }
    if (is_whole)
        channel_send(RECORD_DATA, reading->record.data, reading->record.size);
    return is_whole;
}

/* The writer may drop any chunk that was sent before this, so each is sent once more when it is next seen. */
static uint64_t announce(uint64_t objects, uint64_t bytes) {
    struct invocation checkpoint;
    if (!invocation_begin_pseudo(&checkpoint, API_checkpoint,
                                 (struct value[]){value_number(objects), value_number(bytes)}))
        return 0;
    invocation_end_pseudo(&checkpoint);
    payloads_forget_sent();
    taken++;
    return checkpoint.call.id;
}

static bool take(void) {
    struct table storage = {0};
    struct reading reading = {0};
    const struct object *root;
    uint64_t bytes = 0;
    if (layer_takes_data())
        list_storage(&storage);
    for (size_t cursor = 0; (root = table_next(&storage, &cursor));)
        bytes += access_size(&root->memory.shape);
    uint64_t call = announce(storage.count, bytes);
    bool is_whole = call;
    for (size_t cursor = 0; is_whole && (root = table_next(&storage, &cursor));)
        is_whole = take_contents(&reading, call, root);
    table_free(&storage, NULL);
    table_free(&reading.queues, release_queue);
    buffer_free(&reading.bytes);
    buffer_free(&reading.record);
    return is_whole;
}

static void try_quietly(void) {
    int64_t start = timing_now();
    bool is_quiet = quiet_moments_begin(), is_whole = is_quiet && take();
    if (is_quiet)
        quiet_moments_end();
    next_try = is_whole ? 0 : start + (1 + REST) * (timing_now() - start);
}

void checkpoints_take_if_due(void) {
    if (!channel_wants_checkpoint(taken + 1, false) || layer.phase != PHASE_RECORDING ||
        atomic_flag_test_and_set(&busy))
        return;
    if (!thread.in_callback && channel_wants_checkpoint(taken + 1, false) && timing_now() >= next_try)
        try_quietly();
    if (channel_wants_checkpoint(taken + 1, true))
        announce(CHECKPOINT_NOT_QUIET, 0);
    atomic_flag_clear(&busy);
}

void checkpoints_forget(void) {
    taken = 0;
    next_try = 0;
    atomic_flag_clear(&busy);
    quiet_moments_forget();
}
