#include "replay/run/launches.h"

#include "core/device/access.h"
#include "replay/run/invoke.h"
#include "replay/run/launch_log.h"
#include "replay/run/pending_commands.h"
#include "replay/run/pointers.h"
#include "replay/run/printed.h"
#include "replay/run/simulator.h"
#include "replay/run/status_check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void launches_set_argument(struct player *player, struct driver_call *current) {
    const struct value *value = call_input(&current->call, ROLE_VALUE);
    const struct kernel *kernel =
        player->relocations
            ? objects_kernel(&player->plan.walk.objects, call_number(&current->call, ROLE_KERNEL))
            : NULL;
    uint64_t index = call_number(&current->call, ROLE_INDEX);
    if (current->step->text) {
        player->report->varied = true;
        player_adapted(player, "argument %s", current->step->text);
    }
    if (value->tag == VALUE_BYTES && kernel && index < kernel->count)
        pointers_relocate(player, (void *)*driver_call_word(current, ROLE_VALUE), value->count,
                          element_may_be_pointer(kernel->arguments[index].type));
    invoke_checked(player, current);
}

const void *launches_argument_value(struct player *player, struct driver_call *current,
                                    const struct argument *argument) {
    const struct live *object = player_find(
        player, argument->kind == ARGUMENT_SAMPLER ? OBJECT_SAMPLER : OBJECT_MEMORY, argument->id);
    if (argument->kind == ARGUMENT_POINTER && object && object->as_memory.device_address)
        return (char *)object->as_memory.device_address + argument->offset;
    if (argument->kind == ARGUMENT_POINTER)
        return object ? (char *)object->handle + argument->offset : NULL;
    if (argument->kind != ARGUMENT_BYTES)
        return object ? &object->handle : NULL;
    void *bytes = memcpy(driver_call_alloc(player, current, argument->bytes.size),
                         buffer_text(&argument->bytes), argument->bytes.size);
    pointers_relocate(player, bytes, argument->bytes.size, element_may_be_pointer(argument->type));
    return bytes;
}

static void copy_argument(struct player *player, struct driver_call *current, cl_uint index,
                          const struct argument *argument) {
    cl_kernel to = (cl_kernel)current->result;
    const void *value = launches_argument_value(player, current, argument);
    if (argument->kind == ARGUMENT_POINTER)
        player->cl->clSetKernelArgSVMPointer(to, index, value);
    else if (argument->kind != ARGUMENT_UNSET)
        clSetKernelArg(to, index, argument->kind == ARGUMENT_BYTES ? argument->bytes.size : argument->size,
                       value);
}

void launches_clone(struct player *player, struct driver_call *current) {
    const struct kernel *original =
        objects_kernel(&player->plan.walk.objects, call_number(&current->call, ROLE_KERNEL));
    bool by_hand = !current->target && original;
    if (by_hand) {
        cl_program program = NULL;
        clGetKernelInfo((cl_kernel)*driver_call_word(current, ROLE_KERNEL), CL_KERNEL_PROGRAM, sizeof program,
                        &program, NULL);
        player_adapted(player,
                       "the device lacks clCloneKernel: a new kernel with the same arguments stands in");
        driver_call_become(player, current, API_clCreateKernel);
        *driver_call_word(current, ROLE_PROGRAM) = (uintptr_t)program;
        *driver_call_word(current, ROLE_NAME) = (uintptr_t)original->name;
    }
    if (invoke_checked(player, current) && by_hand)
        for (size_t i = 0; i < original->count; i++)
            copy_argument(player, current, i, &original->arguments[i]);
}

static void refuse_local_size(struct player *player, struct driver_call *current, const char *rule) {
    const size_t *local = (size_t *)*driver_call_word(current, ROLE_LOCAL_SIZE),
                 *global = (size_t *)*driver_call_word(current, ROLE_GLOBAL_SIZE);
    for (size_t i = 0; local && global && i < call_number(&current->call, ROLE_DIMENSIONS); i++)
        if (global[i] % local[i])
            player_refuse(player,
                          "cannot replay call %" PRIu64
                          " with --local-size %s: %zu does not divide the global size %zu",
                          current->call.id, rule, local[i], global[i]);
    player_refuse(player,
                  "cannot replay call %" PRIu64
                  " with --local-size %s: %s does not support that work-group size for this kernel",
                  current->call.id, rule, player->report->device);
}

/* Makes `done` the launch's event, so that whatever waits for the launch waits for that too. */
static void follow_with(struct player *player, struct driver_call *current, struct pending_command *command,
                        cl_int status, cl_event done) {
    if (status != CL_SUCCESS) {
        player_incomplete(player, "the memory of launch %" PRIu64 " could not be reached for its snapshot",
                          current->call.id);
        free(command->owned);
        return;
    }
    clReleaseEvent(current->event);
    command->command = (struct timed_command){.event = current->event = done, .call = current->call.id};
    pending_commands_add(player, command);
}

static void snapshot(struct player *player, struct driver_call *current, const struct effect *effect,
                     const struct access_target *target) {
    const struct payload *recorded = call_payloads_find(&player->plan.payloads, DATA_SNAPSHOT, effect->index);
    struct payload fresh = {.data = {.call = current->call.id,
                                     .role = DATA_SNAPSHOT,
                                     .index = effect->index,
                                     .memory = effect->memory->id}};
    if (!recorded && !(player->settings->snapshots && (effect->access & ACCESS_WRITE)))
        return;
    struct region whole = region_linear(0, 0, access_size(effect->memory));
    struct pending_command command = {.owned = player_alloc(player, whole.width)};
    cl_event done = NULL;
    pending_commands_expect(&command, recorded ? recorded : &fresh, &whole, command.owned);
    cl_int status = access_read(target, command.owned, current->event, &done);
    follow_with(player, current, &command, status, done);
}

/* Later launches then get the reference's inputs, whatever this one did. */
static void isolate(struct player *player, struct driver_call *current, const struct effect *effect,
                    const struct access_target *target) {
    struct payload reference = {0};
    if (trace_payload(player->isolate_from, current->call.id, DATA_SNAPSHOT, effect->index, &reference)) {
        struct pending_command command = {.region = region_linear(0, 0, access_size(effect->memory))};
        cl_event done = NULL;
        command.owned = player_alloc(player, command.region.width);
        bool whole =
            pointers_unpack(player, player->isolate_from, &reference, &command.region, command.owned);
        cl_int status = whole ? access_write(target, command.owned, current->event, &done) : CL_INVALID_VALUE;
        follow_with(player, current, &command, status, done);
    }
    payload_free(&reference);
}

static void for_each_effect(struct player *player, struct driver_call *current,
                            void (*act)(struct player *, struct driver_call *, const struct effect *,
                                        const struct access_target *)) {
    const struct effects *effects = plan_effects(&player->plan);
    EACH_EFFECT (effect, effects) {
        const struct live *memory = player_find(player, OBJECT_MEMORY, effect->memory->id);
        if (memory && effect->memory->size && !player->stopped)
            act(player, current, effect,
                &(struct access_target){player->cl, current->queue->handle, effect->memory, memory->handle});
    }
}

static bool refuses_local_size(const struct driver_call *current) {
    return current->status == CL_INVALID_WORK_GROUP_SIZE || current->status == CL_INVALID_WORK_ITEM_SIZE;
}

/* Lets the driver choose, where the source shows that no result can tell. */
static void adapt_local_size(struct player *player, struct driver_call *current) {
    const struct kernel *kernel = objects_launched(&player->plan.walk.objects, &player->plan.walk.call);
    const struct kernel_facts *facts = kernel ? kernel->facts : NULL;
    if (!facts || (facts->uses & USES_WORK_GROUP) || !call_has(&current->call, ROLE_LOCAL_SIZE) ||
        (facts->varies_by_device && !player->report->same_device))
        return;
    cl_int refusal = current->status;
    *driver_call_word(current, ROLE_LOCAL_SIZE) = 0;
    invoke_call(player, current);
    if (current->status == CL_SUCCESS)
        player_adapted(player, "the device chooses the work-group size of %s, which does not depend on it",
                       kernel->name);
    else
        current->status = refusal;
}

void launches_launch(struct player *player, struct driver_call *current) {
    struct pass_report *report = player->report;
    const char *rule = current->step->text;
    bool snapshots = player->settings->snapshots || player->plan.payloads.all.size;
    bool simulated = current->queue && current->queue->device &&
                     !strcmp(current->queue->device->as_device.root->platform_name, "Oclgrind");
    if (rule) {
        report->varied = true;
        player_adapted(player, "work-group size %s", rule);
    }
    report->launch = current->call.id;
    report->suspects++;
    bool is_awaited = snapshots || player->careful || simulated;
    current->needs_event |= is_awaited;
    launch_log_attach(player, current);
    if (player->settings->simulation && current->queue)
        clFinish(current->queue->handle);
    simulator_before_launch(player);
    invoke_call(player, current);
    if (refuses_local_size(current) && rule)
        refuse_local_size(player, current, rule);
    else if (refuses_local_size(current))
        adapt_local_size(player, current);
    if (!status_check(player, current) || !is_awaited || !current->event || player->settings->reversed.first)
        return;
    if (snapshots)
        for_each_effect(player, current, snapshot);
    if (player->isolate_from)
        for_each_effect(player, current, isolate);
    if (plan_may_hold_commands(&player->plan))
        return;
    report->overdue = !current->call.returned || player->settings->expects_hang;
    player_wait(player, current->event);
    report->overdue = false;
    pending_commands_poll(player);
    report->suspects = player->stopped;
    printed_take(player);
    if (simulated)
        simulator_check(player);
}
