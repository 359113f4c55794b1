#include "replay/run/memories.h"

#include "core/device/access.h"
#include "core/device/describe.h"
#include "replay/run/followed_bytes.h"
#include "replay/run/guard_zones.h"
#include "replay/run/invoke.h"
#include "replay/run/pending_commands.h"
#include "replay/run/pointers.h"
#include "replay/run/prefilled.h"
#include "replay/run/status_check.h"
#include "replay/run/substitutes.h"

#include <inttypes.h>
#include <stdlib.h>

static uint8_t fill_of(const struct player *player, const struct memory *shape) {
    const struct pass_settings *settings = player->settings;
    bool is_excepted = shape->id >= settings->except.first && shape->id <= settings->except.last;
    return is_excepted ? settings->except.fill : settings->fill;
}

static void fill(struct player *player, const struct memory *shape, const struct live *memory) {
    struct live *context = memory->context;
    if (!memory_starts_unwritten(shape) || !context)
        return;
    cl_command_queue queue = player_own_queue(context);
    if (access_fill(&(struct access_target){player->cl, queue, shape, memory->handle},
                    fill_of(player, shape)) == CL_SUCCESS)
        return;
    /* The next launch would be blamed for a device that the fill has brought down. */
    if (queue && !player->report->suspects && clFinish(queue) != CL_SUCCESS)
        player_refuse(player, "%s gave up when the replay filled the new %s", player->report->device,
                      memory_name(shape->kind, shape->id).text);
    else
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
    const struct payload *payload = call_payloads_find(&player->plan.payloads, DATA_INPUT, 0);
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

/* Whether a sub-buffer's offset is too fine for the device. */
static bool is_unaligned(const struct player *player, const struct memory *shape, const struct live *parent) {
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

static void create_unaligned(struct player *player, struct driver_call *current, const struct memory *shape,
                             const struct live *parent) {
    player_adapted(
        player,
        "the device cannot align some sub-buffers: each has its own bytes, copied around its commands");
    uint64_t offset = value_item(call_input(&current->call, ROLE_REGION), 0);
    driver_call_become(player, current, API_clCreateBuffer);
    *driver_call_word(current, ROLE_CONTEXT) = (uintptr_t)parent->context->handle;
    *driver_call_word(current, ROLE_FLAGS) = CL_MEM_READ_WRITE;
    *driver_call_word(current, ROLE_SIZE) = shape->size;
    struct live *memory =
        invoke_checked(player, current) ? player_find(player, OBJECT_MEMORY, shape->id) : NULL;
    if (!memory)
        return;
    memory->as_memory.unaligned_parent = parent->handle;
    memory->as_memory.unaligned_offset = offset;
    player->has_unaligned_buffers = true;
    clRetainMemObject(parent->handle);
    clSetMemObjectDestructorCallback(memory->handle, release_parent, parent->handle);
}

/* A driver may pass over a property that it does not know. */
static void take_device_address(struct player *player, const struct memory *shape, struct live *memory) {
    uint64_t *address = &memory->as_memory.device_address;
    if (clGetMemObjectInfo(memory->handle, MEM_DEVICE_ADDRESS, sizeof *address, address, NULL) == CL_SUCCESS)
        pointers_add(player, shape, (void *)*address);
    else
        player_refuse(player, "cannot replay call %" PRIu64 ": %s lacks cl_ext_buffer_device_address",
                      player->plan.walk.call.id, player->report->device);
}

void memories_create(struct player *player, struct driver_call *current) {
    const struct memory *shape = objects_memory(&player->plan.walk.objects, call_result(&current->call));

    const struct live *parent = player_find(player, OBJECT_MEMORY, shape->parent);
    if (is_unaligned(player, shape, parent)) {
        create_unaligned(player, current, shape, parent);
        return;
    }
    void *host = initial_contents(player, &current->call, shape);
    if (guard_zones_create(player, current, shape, host)) {
        free(host);
        fill(player, shape, player_find(player, OBJECT_MEMORY, shape->id));
        return;
    }
    substitutes_if_lacking(player, current);
    if (prefilled_create(player, current, shape, fill_of(player, shape)))
        return;
    if (host)
        *driver_call_word(current, ROLE_HOST_PTR) = (uintptr_t)host;

    if (!player->stopped)
        invoke_call(player, current);
    struct live *memory =
        status_check(player, current) ? player_find(player, OBJECT_MEMORY, shape->id) : NULL;
    if (memory && host && (shape->flags & CL_MEM_USE_HOST_PTR))
        clSetMemObjectDestructorCallback(memory->handle, free_host_memory, host);
    else
        free(host);
    if (memory && shape->has_device_address && !parent)
        take_device_address(player, shape, memory);
    if (memory)
        fill(player, shape, memory);
}

void memories_restore(struct player *player, const struct step *step) {
    const struct memory *shape = objects_memory(&player->plan.walk.objects, step->id);
    const struct live *memory = player_find(player, OBJECT_MEMORY, step->id);
    if (!memory || !memory->context)
        return;
    struct access_target target = {player->cl, player_own_queue(memory->context), shape, memory->handle};
    struct region packed = region_linear(0, 0, shape->size);
    void *bytes = player_alloc(player, shape->size);
    cl_event done = NULL;
    if (pointers_unpack(player, player->trace, step->payload, &packed, bytes) &&
        (access_write(&target, bytes, NULL, &done) != CL_SUCCESS || clFinish(target.queue) != CL_SUCCESS))
        player_refuse(player, "cannot give %s the contents that it had at the checkpoint",
                      memory_name(shape->kind, shape->id).text);
    if (done)
        clReleaseEvent(done);
    free(bytes);
    if (player->settings->followed && player->settings->followed->root.id == shape->id)
        followed_bytes_look(player, NULL);
}

static const char *missing_support(const struct player *player, const struct driver_call *current,
                                   const struct memory *shape) {
    const struct live *context =
        player_find(player, OBJECT_CONTEXT, call_number(&current->call, ROLE_CONTEXT));
    if (shape->kind != MEMORY_SVM)
        return current->target ? NULL : "Intel unified shared memory (USM)";
    uint64_t has = current->target && context ? describe_device_number(player->cl, context->device->handle,
                                                                       CL_DEVICE_SVM_CAPABILITIES)
                                              : 0;
    if (memory_is_fine_grained(shape))
        return has & CL_DEVICE_SVM_FINE_GRAIN_BUFFER ? NULL : "fine-grained shared virtual memory (SVM)";
    return has ? NULL : "shared virtual memory (SVM)";
}

/* Returns what the device lacks for that, or NULL. */
static const char *find_variable(struct player *player, struct driver_call *current, uint64_t id) {
    void *pointer = NULL;
    driver_call_become(player, current, API_clGetDeviceGlobalVariablePointerINTEL);
    *driver_call_word(current, ROLE_SIZE) = (uintptr_t) & (size_t){0};
    *driver_call_word(current, ROLE_RESULT) = (uintptr_t)&pointer;
    if (!current->target || current->call.function->invoke(current->target, current->words) != CL_SUCCESS)
        return "Intel's pointers to program-scope variables";
    player_add(player, OBJECT_MEMORY, id, pointer)->context = driver_call_context(player, &current->call);
    return NULL;
}

void memories_allocate(struct player *player, struct driver_call *current) {
    const struct memory *shape = objects_memory(&player->plan.walk.objects, call_result(&current->call));

    bool is_variable = shape->kind == MEMORY_VARIABLE;
    const char *missing =
        is_variable ? find_variable(player, current, shape->id) : missing_support(player, current, shape);
    if (!missing && !is_variable)
        invoke_call(player, current);
    const struct live *memory = player_find(player, OBJECT_MEMORY, shape->id);
    if (!memory) {
        player_refuse(player, "cannot replay call %" PRIu64 " (%s): %s lacks %s", current->call.id,
                      current->call.function->name, player->report->device,
                      missing ? missing : "the memory for it");
        return;
    }

    pointers_add(player, shape, memory->handle);
    fill(player, shape, memory);
}

void memories_free(struct player *player, struct driver_call *current) {
    const struct value *freed = call_input(&current->call, ROLE_OBJECTS);
    bool command = current->call.function->flags & API_COMMAND;

    /* Results that lie in it are taken first. */
    if (!command || !plan_may_hold_commands(&player->plan))
        pending_commands_wait(player, 0);
    if (!invoke_checked(player, current))
        return;
    for (size_t i = 0; i < value_items(freed); i += 2)
        pointers_retire(player, freed->list[i]);
}
