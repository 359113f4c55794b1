#include "layer/capture/mutable_dispatch.h"

#include "layer/capture/command_buffers.h"
#include "layer/capture/implied_calls.h"
#include "layer/capture/readable.h"
#include "layer/transport/channel.h"

enum { DISPATCH_CONFIG_TYPE = 0, MOST_ITEMS = 1 << 16 };

static const enum api_role SIZE_ROLES[] = {ROLE_GLOBAL_OFFSET, ROLE_GLOBAL_SIZE, ROLE_LOCAL_SIZE};

static bool can_read(const void *items, size_t count, size_t size) {
    return !count || (items && count <= MOST_ITEMS && readable_bytes(items, count * size));
}

static struct recorded_command *launch_of(const struct recorded_commands *commands,
                                          const struct dispatch_config *config) {
    EACH_RECORDED_COMMAND(command, commands)
    if ((*command)->kernel && (*command)->handle && (*command)->handle == config->command)
        return *command;
    return NULL;
}

static bool set_sizes(struct recorded_command *launch, const struct dispatch_config *config,
                      uint64_t *fields) {
    size_t dimensions = call_number(&launch->enqueue.call, ROLE_DIMENSIONS);
    for (size_t i = 0; i < COUNT_OF(SIZE_ROLES); i++, fields += 4) {
        if (!config->sizes[i])
            continue;
        if (dimensions > 3 || !can_read(config->sizes[i], dimensions, sizeof(size_t)))
            return false;
        fields[0] = true;
        memcpy(fields + 1, config->sizes[i], dimensions * sizeof(size_t));
        memcpy(launch->sizes[i], config->sizes[i], dimensions * sizeof(size_t));
        call_set(&launch->enqueue.call, SIZE_ROLES[i], value_list(launch->sizes[i], dimensions));
    }
    return true;
}

static bool set_list(const struct invocation *invocation, struct recorded_command *launch,
                     const struct dispatch_config *config, enum dispatch_list list, struct buffer *stored) {
    static const enum api_id SETTERS[] = {API_clSetKernelArg, API_clSetKernelArgSVMPointer,
                                          API_clSetKernelExecInfo};
    if (!can_read(config->lists[list], config->counts[list], sizeof(struct dispatch_argument)))
        return false;
    for (size_t i = 0; i < config->counts[list]; i++) {
        const struct dispatch_argument *item = &config->lists[list][i];
        uint64_t words[] = {(uintptr_t)launch->kernel->handle, item->index,
                            list == LIST_OF_POINTERS ? (uintptr_t)item->value : item->size,
                            (uintptr_t)item->value};
        if (!implied_calls_set(invocation, SETTERS[list], words))
            return false;
        if (list == LIST_OF_EXEC_INFOS)
            continue;
        command_buffers_hold_argument(invocation, launch, item->index);
        buffer_append(stored, &words[1], sizeof *words);
    }
    return true;
}

static bool apply(struct invocation *invocation, const struct recorded_commands *commands,
                  const struct dispatch_config *config, struct buffer *stored) {
    struct recorded_command *launch =
        can_read(config, 1, sizeof *config) ? launch_of(commands, config) : NULL;
    if (!launch)
        return false;
    uint64_t fields[DISPATCH_FIELDS] = {
        launch->recorded_by, launch->kernel->id, config->dimensions, config->counts[LIST_OF_EXEC_INFOS],
        (uint64_t)config->counts[LIST_OF_ARGUMENTS] + config->counts[LIST_OF_POINTERS]};
    invocation->state = invocation; /* which says that something may have changed */
    bool is_whole = set_sizes(launch, config, fields + DISPATCH_SIZES);
    buffer_append(stored, fields, sizeof fields);
    for (enum dispatch_list list = LIST_OF_ARGUMENTS; is_whole && list <= LIST_OF_EXEC_INFOS; list++)
        is_whole = set_list(invocation, launch, config, list, stored);
    return is_whole;
}

void mutable_dispatch_ahead(struct invocation *invocation) {
    const struct recorded_commands *commands = command_buffers_commands(invocation);
    const struct dispatch_config *const *configs = invocation_pointer(invocation, ROLE_DISPATCHES);
    const cl_uint *types = invocation_pointer(invocation, ROLE_TYPES);
    size_t count = invocation_word(invocation, ROLE_OBJECT_COUNT);
    struct buffer stored = {0};
    bool is_whole =
        commands && can_read(configs, count, sizeof *configs) && can_read(types, count, sizeof *types);
    for (size_t i = 0; is_whole && i < count; i++)
        is_whole = types[i] == DISPATCH_CONFIG_TYPE && apply(invocation, commands, configs[i], &stored);
    uint64_t *list = is_whole && count ? invocation_alloc(invocation, stored.size) : NULL;
    if (list && !stored.failed)
        call_set(&invocation->call, ROLE_DISPATCHES,
                 value_list(memcpy(list, stored.data, stored.size), BUFFER_COUNT(&stored, uint64_t)));
    buffer_free(&stored);
}

void mutable_dispatch_after(struct invocation *invocation) {
    const struct call *call = &invocation->call;
    if (call_succeeded(call) ? call_input(call, ROLE_DISPATCHES)->tag == VALUE_OPAQUE
                             : invocation->state != NULL)
        channel_gap(call->id,
                    call_succeeded(call)
                        ? "an update of a command buffer could not be followed"
                        : "an update of a command buffer failed, perhaps after it had changed some commands");
}
