/* Handlers that make and free memory. What starts unwritten is filled with the pass's byte. */
#include "driver/access.h"
#include "driver/describe.h"
#include "replay/flights.h"
#include "replay/issue.h"
#include "replay/pointers.h"

#include <inttypes.h>
#include <stdlib.h>

static void fill(struct player *player, const struct memory *shape, const struct live *memory) {
    struct live *context = memory->context;
    if (!memory_starts_unwritten(shape) || !context)
        return;
    if (!context->as_context.own)
        context->as_context.own = clCreateCommandQueue(context->handle, context->device->handle, 0, NULL);
    const struct pass_settings *settings = player->settings;
    bool is_excepted = shape->id >= settings->except.first && shape->id <= settings->except.last;
    if (access_fill(&(struct access_target){player->cl, context->as_context.own, shape, memory->handle},
                    is_excepted ? settings->except.fill : settings->fill) != CL_SUCCESS)
        player_adapted(player, "%s could not be filled, so bytes that nothing wrote there may differ",
                       memory_name(shape->kind, shape->id).text);
}

static void CL_CALLBACK free_host_memory(cl_mem memory, void *host) {
    (void)memory;
    free(host);
}

/* The initial contents, laid out as the call says, or NULL. */
static void *initial_contents(struct player *player, const struct call *call, const struct memory *shape) {
    enum { ALIGNMENT = 4096 };
    const struct payload *payload = call_payloads_find(&player->payloads, DATA_INPUT, 0);
    struct transfer initial;
    void *host = NULL;
    if (!transfer_describe_initial(call, shape, &initial))
        return NULL;
    /* A driver may read the padding of the last row. */
    size_t size = region_span(&initial.src) + initial.src.slice_pitch * (shape->kind == MEMORY_IMAGE);
    if (!payload) {
        player_incomplete(player, "the trace lacks the initial contents of %s",
                          memory_name(shape->kind, shape->id).text);
        player_stop(player, call->id - 1);
    } else if (posix_memalign(&host, ALIGNMENT, size) != 0) {
        player_refuse(player, "call %" PRIu64 " needs %zu bytes of host memory, which this machine lacks",
                      call->id, size);
    } else {
        pointers_unpack(player, player->trace, payload, &initial.src, host);
    }
    return host;
}

static void drop_empty_properties(struct player *player, struct issue *issue) {
    if (issue->target || !issue->function->positions[ROLE_PROPERTIES] ||
        value_items(call_input(issue->call, ROLE_PROPERTIES)))
        return;
    const char *lacking = issue->function->name;
    memmove(&issue->words[1], &issue->words[2], (issue->function->count - 2) * sizeof *issue->words);
    issue_become(player, issue,
                 issue->function->positions[ROLE_FORMAT] ? API_clCreateImage : API_clCreateBuffer);
    player_adapted(player, "the device lacks %s: %s stands in", lacking, issue->function->name);
}

/* Whether a sub-buffer's offset is too fine for the device. */
static bool must_detach(const struct player *player, const struct memory *shape, const struct live *parent) {
    if (shape->kind != MEMORY_SUB_BUFFER || player->report->same_device || !parent || !parent->context)
        return false;
    uint64_t alignment =
        describe_device_number(player->cl, parent->context->device->handle, CL_DEVICE_MEM_BASE_ADDR_ALIGN) /
        8;
    return alignment && shape->offset % alignment;
}

static void CL_CALLBACK release_parent(cl_mem memory, void *parent) {
    (void)memory;
    clReleaseMemObject(parent);
}

static void create_detached(struct player *player, struct issue *issue, const struct memory *shape,
                            const struct live *parent) {
    player_adapted(
        player,
        "the device cannot align some sub-buffers: each has its own bytes, copied around its commands");
    issue_become(player, issue, API_clCreateBuffer);
    memcpy(issue->words, (uint64_t[]){(uintptr_t)parent->context->handle, CL_MEM_READ_WRITE, shape->size, 0},
           4 * sizeof(uint64_t));
    issue_invoke(player, issue);
    struct live *memory = issue_check(player, issue) ? player_find(player, OBJECT_MEMORY, shape->id) : NULL;
    if (!memory)
        return;
    memory->as_memory.detached_from = parent->handle;
    memory->as_memory.detached_at = value_item(call_input(issue->call, ROLE_REGION), 0);
    player->has_detached = true;
    clRetainMemObject(parent->handle);
    clSetMemObjectDestructorCallback(memory->handle, release_parent, parent->handle);
}

void memories_create(struct player *player, struct issue *issue) {
    const struct memory *shape = objects_memory(&player->walk.objects, call_result(issue->call));
    if (!shape)
        return;
    const struct live *parent = player_find(player, OBJECT_MEMORY, shape->parent);
    if (must_detach(player, shape, parent)) {
        create_detached(player, issue, shape, parent);
        return;
    }
    void *host = initial_contents(player, issue->call, shape);
    drop_empty_properties(player, issue);
    if (host)
        *issue_word(issue, ROLE_HOST_PTR) = (uintptr_t)host;
    struct transfer initial;
    if (host && transfer_describe_initial(issue->call, shape, &initial) &&
        transfer_other_layer_pitch(issue->call, shape, &initial.src))
        ((cl_image_desc *)*issue_word(issue, ROLE_DESC))->image_row_pitch = initial.src.row_pitch;
    if (!player->stopped)
        issue_invoke(player, issue);
    const struct live *memory =
        issue_check(player, issue) ? player_find(player, OBJECT_MEMORY, shape->id) : NULL;
    if (memory && host && (shape->flags & CL_MEM_USE_HOST_PTR))
        clSetMemObjectDestructorCallback(memory->handle, free_host_memory, host);
    else
        free(host);
    if (memory)
        fill(player, shape, memory);
}

static const char *missing_support(const struct player *player, const struct issue *issue,
                                   const struct memory *shape) {
    const struct live *context = player_find(player, OBJECT_CONTEXT, call_number(issue->call, ROLE_CONTEXT));
    if (shape->kind != MEMORY_SVM)
        return issue->target ? NULL : "Intel unified shared memory (USM)";
    uint64_t has = issue->target && context ? describe_device_number(player->cl, context->device->handle,
                                                                     CL_DEVICE_SVM_CAPABILITIES)
                                            : 0;
    if (memory_is_fine_grained(shape))
        return has & CL_DEVICE_SVM_FINE_GRAIN_BUFFER ? NULL : "fine-grained shared virtual memory (SVM)";
    return has ? NULL : "shared virtual memory (SVM)";
}

void memories_allocate(struct player *player, struct issue *issue) {
    const struct memory *shape = objects_memory(&player->walk.objects, call_result(issue->call));
    if (!shape) /* clSVMAlloc gave NULL, which has no status to compare */
        return;
    const char *missing = missing_support(player, issue, shape);
    if (!missing)
        issue_invoke(player, issue);
    const struct live *memory = player_find(player, OBJECT_MEMORY, shape->id);
    if (!memory) {
        player_refuse(player, "cannot replay call %" PRIu64 " (%s): %s lacks %s", issue->call->id,
                      issue->function->name, player->report->device, missing ? missing : "the memory for it");
        return;
    }
    player->fine_grained += memory_is_fine_grained(shape);
    pointers_add(player, shape, memory->handle);
    fill(player, shape, memory);
}

void memories_free(struct player *player, struct issue *issue) {
    const struct value *freed = call_input(issue->call, ROLE_OBJECTS);
    bool command = issue->function->flags & API_COMMAND;
    if (freed->tag == VALUE_OPAQUE) /* not an allocation */
        return;
    /* Results that lie in it are taken first. */
    if (!command || !player->unset_user_events)
        flights_land(player, 0);
    issue->needs_event = call_has(issue->call, ROLE_CALLBACK);
    issue_invoke(player, issue);
    if (!issue_check(player, issue))
        return;
    if (issue->needs_event)
        flights_add(player, &(struct flight){.command = {.event = issue->event, .call = issue->call->id}});
    for (size_t i = 0; !issue->needs_event && i < value_items(freed); i += 2)
        pointers_retire(player, freed->list[i]);
}
