/* Handlers for kernel arguments and launches, with their snapshots. */

#include "driver/access.h"
#include "replay/flights.h"
#include "replay/issue.h"
#include "replay/pointers.h"
#include "replay/simulator.h"
#include "replay/waits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void launches_set_argument(struct player *player, struct issue *issue) {
    const struct value *value = call_input(issue->call, ROLE_VALUE);
    const struct kernel *kernel =
        player->relocations ? objects_kernel(&player->walk.objects, call_number(issue->call, ROLE_KERNEL))
                            : NULL;
    uint64_t index = call_number(issue->call, ROLE_INDEX);
    if (value->tag == VALUE_BYTES && kernel && index < kernel->count)
        pointers_relocate(player, (void *)*issue_word(issue, ROLE_VALUE), value->count,
                          pointer_holders_type(kernel->arguments[index].type));
    issue_invoke(player, issue);
    issue_check(player, issue);
}

static void copy_argument(const struct player *player, cl_kernel to, cl_uint index,
                          const struct argument *argument) {
    const struct live *object = player_find(
        player, argument->kind == ARGUMENT_SAMPLER ? OBJECT_SAMPLER : OBJECT_MEMORY, argument->id);
    if (argument->kind == ARGUMENT_BYTES)
        clSetKernelArg(to, index, argument->bytes.size, argument->bytes.data);
    else if (argument->kind != ARGUMENT_UNSET)
        clSetKernelArg(to, index, argument->size, object ? &object->handle : NULL);
}

void launches_clone(struct player *player, struct issue *issue) {
    const struct kernel *original =
        objects_kernel(&player->walk.objects, call_number(issue->call, ROLE_KERNEL));
    bool by_hand = !issue->target && original;
    if (by_hand) {
        cl_program program = NULL;
        clGetKernelInfo((cl_kernel)issue->words[0], CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
        player_adapted(player,
                       "the device lacks clCloneKernel: a new kernel with the same arguments stands in");
        issue_become(player, issue, API_clCreateKernel);
        issue->words[0] = (uintptr_t)program;
        issue->words[1] = (uintptr_t)original->name;
    }
    issue_invoke(player, issue);
    if (issue_check(player, issue) && by_hand)
        for (size_t i = 0; i < original->count; i++)
            copy_argument(player, (cl_kernel)issue->result, i, &original->arguments[i]);
}

/* Returns the user's rule, if one applies. */
static const char *overrule_local_size(struct player *player, struct issue *issue,
                                       const struct kernel *kernel) {
    const struct changes *changes = &player->settings->changes;
    if (!changes->local_sizes.size || !kernel || !issue->function->positions[ROLE_LOCAL_SIZE])
        return NULL;
    size_t *sizes = issue_alloc(player, issue, 3 * sizeof *sizes);
    const char *rule = changes_local_size(changes, kernel->name, sizes);
    if (!rule)
        return NULL;
    *issue_word(issue, ROLE_LOCAL_SIZE) = sizes[0] ? (uintptr_t)sizes : 0;
    player->report->varied = true;
    player_adapted(player, "work-group size %s", rule);
    return rule;
}

static void refuse_local_size(struct player *player, struct issue *issue, const char *rule) {
    const size_t *local = (size_t *)*issue_word(issue, ROLE_LOCAL_SIZE),
                 *global = (size_t *)*issue_word(issue, ROLE_GLOBAL_SIZE);
    for (size_t i = 0; local && global && i < issue->words[2] && i < 3; i++)
        if (global[i] % local[i])
            player_refuse(player,
                          "cannot replay call %" PRIu64
                          " with --local-size %s: %zu does not divide the global size %zu",
                          issue->call->id, rule, local[i], global[i]);
    player_refuse(player,
                  "cannot replay call %" PRIu64
                  " with --local-size %s: %s does not support that work-group size for this kernel",
                  issue->call->id, rule, player->report->device);
}

/* Makes `done` the launch's event, so that whatever waits for the launch waits for that too. */
static void follow_with(struct player *player, struct issue *issue, struct flight *flight, cl_int status,
                        cl_event done) {
    if (status != CL_SUCCESS) {
        player_incomplete(player, "the memory of launch %" PRIu64 " could not be reached for its snapshot",
                          issue->call->id);
        free(flight->owned);
        return;
    }
    clReleaseEvent(issue->event);
    flight->command = (struct timed_command){.event = issue->event = done, .call = issue->call->id};
    flights_add(player, flight);
}

static void snapshot(struct player *player, struct issue *issue, const struct use *use,
                     const struct access_target *target) {
    const struct payload *recorded = call_payloads_find(&player->payloads, DATA_SNAPSHOT, use->index);
    struct payload fresh = {
        .data = {
            .call = issue->call->id, .role = DATA_SNAPSHOT, .index = use->index, .memory = use->memory->id}};
    if (!recorded && !(player->settings->snapshots && (use->access & ACCESS_WRITE)))
        return;
    struct region whole = region_linear(0, 0, access_size(use->memory));
    struct flight flight = {.owned = player_alloc(player, whole.width)};
    cl_event done = NULL;
    flights_expect(&flight, recorded ? recorded : &fresh, &whole, flight.owned);
    cl_int status = access_read(target, flight.owned, issue->event, &done);
    follow_with(player, issue, &flight, status, done);
}

/* Later launches then get the reference's inputs, whatever this one did. */
static void isolate(struct player *player, struct issue *issue, const struct use *use,
                    const struct access_target *target) {
    struct payload reference = {0};
    if (trace_payload(player->isolate_from, issue->call->id, DATA_SNAPSHOT, use->index, &reference)) {
        struct flight flight = {.region = region_linear(0, 0, access_size(use->memory))};
        cl_event done = NULL;
        flight.owned = player_alloc(player, flight.region.width);
        bool whole = pointers_unpack(player, player->isolate_from, &reference, &flight.region, flight.owned);
        cl_int status = whole ? access_write(target, flight.owned, issue->event, &done) : CL_INVALID_VALUE;
        follow_with(player, issue, &flight, status, done);
    }
    payload_free(&reference);
}

static void for_each_use(struct player *player, struct issue *issue, const struct kernel *kernel,
                         void (*act)(struct player *, struct issue *, const struct use *,
                                     const struct access_target *)) {
    struct use use;
    for (size_t cursor = 0; objects_next_use(&player->walk.objects, kernel, &cursor, &use);) {
        const struct live *memory = player_find(player, OBJECT_MEMORY, use.memory->id);
        if (memory && use.memory->size && !player->stopped)
            act(player, issue, &use,
                &(struct access_target){player->cl, issue->queue->handle, use.memory, memory->handle});
    }
}

void launches_launch(struct player *player, struct issue *issue) {
    static const size_t ONE = 1;
    struct pass_report *report = player->report;
    const struct kernel *kernel =
        objects_kernel(&player->walk.objects, call_number(issue->call, ROLE_KERNEL));
    bool snapshots = player->settings->snapshots || player->payloads.all.size;
    bool simulated = issue->queue && issue->queue->device &&
                     !strcmp(issue->queue->device->as_device.root->platform_name, "Oclgrind");
    if (issue->function->id == API_clEnqueueTask) {
        uint64_t words[] = {issue->words[0], issue->words[1], 1, 0, (uintptr_t)&ONE, (uintptr_t)&ONE,
                            issue->words[2], issue->words[3], 0};
        issue_become(player, issue, API_clEnqueueNDRangeKernel);
        memcpy(issue->words, words, sizeof words);
    }
    const char *rule = overrule_local_size(player, issue, kernel);
    report->launch = issue->call->id;
    report->suspects++;
    issue->needs_event = snapshots || player->careful || simulated;
    issue_invoke(player, issue);
    if (rule && (issue->status == CL_INVALID_WORK_GROUP_SIZE || issue->status == CL_INVALID_WORK_ITEM_SIZE))
        refuse_local_size(player, issue, rule);
    if (!issue_check(player, issue) || !issue->needs_event || !issue->event)
        return;
    if (snapshots)
        for_each_use(player, issue, kernel, snapshot);
    if (player->isolate_from)
        for_each_use(player, issue, kernel, isolate);
    if (player->unset_user_events)
        return;
    report->overdue = !issue->call->returned || player->settings->expects_hang;
    waits_now(player, issue->event);
    report->overdue = false;
    flights_poll(player);
    report->suspects = player->stopped;
    if (simulated)
        simulator_check(player);
}
