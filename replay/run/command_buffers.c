#include "replay/run/command_buffers.h"

#include "replay/run/invoke.h"
#include "replay/run/launches.h"
#include "replay/run/status_check.h"

#define AS_ORDINARY "the commands of command buffers are enqueued as ordinary ones"

#define REFUSED "the device refuses what the recorded one took"

static bool looks_at_commands(const struct pass_settings *s) {
    return s->snapshots || s->isolate_from || s->probe || s->followed || s->log || s->checks.launches ||
           s->reversed.first || s->simulation || s->careful || s->changes.local_sizes.size ||
           s->changes.arguments.size;
}

/* The calls before a checkpoint that filled a buffer are gone. */
void command_buffers_start(struct player *player) {
    player->plan.keeps_command_buffers = !trace_checkpoint(player->trace);
}

static void give_way(struct player *player, const char *why) {
    player->plan.keeps_command_buffers = false;
    player_adapted(player, "%s: " AS_ORDINARY, why);
}

/* Why the buffer that this call makes cannot be made here, or NULL. */
static const char *obstacle(struct player *player, const struct live *queue,
                            struct command_buffer_support support) {
    if (!support.is_known)
        return "the device lacks cl_khr_command_buffer, or has a version that cltape does not know";
    if (queue->as_queue.in_order_instead)
        return "the device has no out-of-order queues";
    return looks_at_commands(player->settings) ? "this replay looks at each command" : NULL;
}

static void give_sync_points(struct player *player, struct driver_call *current, const struct live *buffer) {
    const struct value *recorded = call_input(&current->call, ROLE_SYNC_POINTS);
    cl_uint *points = driver_call_alloc(player, current, value_items(recorded) * sizeof *points);
    for (size_t i = 0; i < value_items(recorded); i++)
        points[i] = (uintptr_t)table_get(&buffer->as_command_buffer.sync_points, 1 + recorded->list[i]) - 1;
    if (recorded->tag == VALUE_LIST)
        *driver_call_word(current, ROLE_SYNC_POINTS) = (uintptr_t)points;
    if (call_has(&current->call, ROLE_MUTABLE))
        *driver_call_word(current, ROLE_MUTABLE) =
            (uintptr_t)driver_call_alloc(player, current, sizeof(void *));
}

static void take_sync_point(struct driver_call *current, struct live *buffer) {
    const cl_uint *point = (cl_uint *)*driver_call_word(current, ROLE_RETURNED);
    void *const *handle = (void **)*driver_call_word(current, ROLE_MUTABLE);
    if (point)
        table_put(&buffer->as_command_buffer.sync_points,
                  1 + value_item(&current->call.outputs[OUTPUT_NUMBERS], 0), (void *)(1 + (uintptr_t)*point));
    if (handle && *handle)
        table_put(&buffer->as_command_buffer.launches, current->call.id, *handle);
}

/* `fields` are those of enum dispatch_field. False if the launch cannot be updated as it was. */
static bool make_config(struct player *player, struct driver_call *current, const struct live *buffer,
                        const uint64_t *fields, struct dispatch_config *config) {
    const struct kernel *kernel = objects_kernel(&player->plan.walk.objects, fields[DISPATCH_KERNEL]);
    struct dispatch_argument *lists[2];
    config->command = table_get(&buffer->as_command_buffer.launches, fields[DISPATCH_COMMAND]);
    config->dimensions = fields[DISPATCH_DIMENSIONS];
    for (size_t i = 0; i < COUNT_OF(config->sizes); i++)
        config->sizes[i] = fields[DISPATCH_SIZES + 4 * i] ? &fields[DISPATCH_SIZES + 4 * i + 1] : NULL;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        lists[i] = driver_call_alloc(player, current, fields[DISPATCH_ARGUMENTS] * sizeof **lists);
    for (size_t i = 0; kernel && i < fields[DISPATCH_ARGUMENTS]; i++) {
        uint64_t index = fields[DISPATCH_FIELDS + i];
        if (index >= kernel->count)
            return false;
        const struct argument *argument = &kernel->arguments[index];
        enum dispatch_list list = argument->kind == ARGUMENT_POINTER ? LIST_OF_POINTERS : LIST_OF_ARGUMENTS;
        config->lists[list] = lists[list];
        lists[list][config->counts[list]++] =
            (struct dispatch_argument){index, argument->size ? argument->size : sizeof(void *),
                                       launches_argument_value(player, current, argument)};
    }
    return kernel && config->command && !fields[DISPATCH_EXEC_INFOS];
}

static bool give_configs(struct player *player, struct driver_call *current, const struct live *buffer) {
    const struct value *stored = call_input(&current->call, ROLE_DISPATCHES);
    size_t count = 0, most = value_items(stored) / DISPATCH_FIELDS;
    struct dispatch_config **configs = driver_call_alloc(player, current, most * sizeof *configs);
    for (size_t at = 0; at < value_items(stored);
         at += DISPATCH_FIELDS + stored->list[at + DISPATCH_ARGUMENTS]) {
        size_t left = stored->count - at;
        if (left < DISPATCH_FIELDS || left - DISPATCH_FIELDS < stored->list[at + DISPATCH_ARGUMENTS] ||
            !make_config(player, current, buffer, stored->list + at,
                         configs[count++] = driver_call_alloc(player, current, sizeof **configs)))
            return false;
    }
    *driver_call_word(current, ROLE_OBJECT_COUNT) = count;
    *driver_call_word(current, ROLE_DISPATCHES) = count ? (uintptr_t)configs : 0;
    *driver_call_word(current, ROLE_TYPES) =
        count ? (uintptr_t)driver_call_alloc(player, current, count * sizeof(cl_uint)) : 0;
    return buffer->as_command_buffer.support.has_updates;
}

static void enqueue(struct player *player, struct driver_call *current) {
    player->report->launch = current->call.id;
    player->report->suspects += 2; /* so that a crash is sought among its commands */
    invoke_checked(player, current);
}

/* Each device may refuse much that another allows: an out-of-order queue, a kernel that prints, an update. */
static bool try_call(struct player *player, struct driver_call *current,
                     struct command_buffer_support support) {
    bool may_give_way = !player->report->same_device || player->report->varied;
    current->support = support;
    if (current->target || !may_give_way)
        invoke_call(player, current);
    if (!may_give_way)
        return status_check(player, current);
    if (!current->target || current->status != CL_SUCCESS)
        give_way(player, REFUSED);
    return player->plan.keeps_command_buffers;
}

static void create(struct player *player, struct driver_call *current) {
    const struct live *queue =
        player_find(player, OBJECT_QUEUE, value_item(call_input(&current->call, ROLE_OBJECTS), 0));
    struct command_buffer_support support = queue ? command_buffers_support(player->cl, queue->device->handle)
                                                  : (struct command_buffer_support){0};
    const char *why = obstacle(player, queue, support);
    if (why)
        give_way(player, why);
    else if (try_call(player, current, support))
        player_find(player, OBJECT_COMMAND_BUFFER, call_result(&current->call))->as_command_buffer.support =
            support;
}

void command_buffers_call(struct player *player, struct driver_call *current) {
    const struct api_function *function = current->call.function;
    struct live *buffer =
        player_find(player, OBJECT_COMMAND_BUFFER, call_number(&current->call, ROLE_COMMAND_BUFFER));
    bool records = function->positions[ROLE_SYNC_POINTS];
    if (function->operation == OP_CREATE) {
        create(player, current);
    } else if (!buffer) {
        player_give_up(player, "uses an object or memory that the replay does not have");
    } else if (function->flags & API_COMMAND) {
        enqueue(player, current);
    } else if (player->has_unaligned_buffers ||
               (function->positions[ROLE_DISPATCHES] && !give_configs(player, current, buffer))) {
        give_way(player, REFUSED);
    } else {
        if (records)
            give_sync_points(player, current, buffer);
        if (try_call(player, current, buffer->as_command_buffer.support) && records)
            take_sync_point(current, buffer);
    }
}
