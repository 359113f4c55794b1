#include "replay/run/targets.h"

#include "core/device/describe.h"
#include "replay/run/invoke.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The last --device that is for this recorded device, or for all. */
static const char *wanted_for(const struct pass_settings *settings, uint64_t id) {
    const char *general = NULL, *particular = NULL;
    for (size_t i = 0; i < BUFFER_COUNT(&settings->devices, char *); i++) {
        char *text = BUFFER_ITEMS(&settings->devices, char *)[i], *end;
        uint64_t named = strtoull(text, &end, 10);
        if (end == text || *end != '=')
            general = text;
        else if (named == id)
            particular = end + 1;
    }
    return particular ? particular : general;
}

static const char *text_of(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

/* Among devices of one name, the recording's second is our second, if there is one. */
static const struct present *same_as_recorded(const struct inventory *inventory, sqlite3_stmt *row) {
    const struct present *found = NULL;
    int64_t earlier = sqlite3_column_int64(row, 6);
    for (int strict = 1; strict >= 0 && !found; strict--)
        for (const struct present *p = inventory->devices; p < inventory->devices + inventory->count; p++)
            if (!strcmp(p->name, text_of(row, 2)) && (!strict || !strcmp(p->driver, text_of(row, 3))) &&
                (!found || earlier-- > 0))
                found = p;
    return found;
}

static void note_in_use(struct player *player, const struct present *present, sqlite3_stmt *row) {
    struct pass_report *report = player->report;
    int version = describe_version(player->cl, present->device);
    size_t length = strlen(report->device);
    player->version = version < player->version ? version : player->version;
    struct driver_identity driver = describe_driver(player->cl, present->device);
    bool same_names = !strcmp(present->name, text_of(row, 2)) && !strcmp(present->driver, text_of(row, 3));
    bool same_driver = same_names && driver_identity_equal(
                                         driver, trace_driver(player->trace, sqlite3_column_int64(row, 0)));
    if (same_names && !same_driver)
        player_adapted(player, "the driver has the recorded name, but another build or other variables: it "
                               "counts as another device");
    report->same_device &= same_driver;
    report->driver = length ? report->driver : driver;
    if (!strstr(report->device, present->name))
        snprintf(report->device + length, sizeof report->device - length, "%s%s (%s)", length ? ", " : "",
                 present->name, present->platform_name);
}

static const struct present *find_wanted(struct player *player, const char *wanted) {
    const struct present *found = inventory_find(&player->inventory, wanted);
    if (!found)
        player_refuse(player, "no device matches '%s'; `cltape devices` lists them", wanted);
    return found;
}

static void store_description(void *results, enum note note, const struct value *values) {
    store_note(results, note, values);
}

static void add_device(struct player *player, uint64_t id, cl_device_id device, const struct present *root) {
    player_add(player, OBJECT_DEVICE, id, device)->as_device.root = root;
    if (player->settings->timings)
        describe_device(player->cl, device, id, store_description, player->results);
}

void targets_choose(struct player *player) {
    struct database *database = &player->trace->database;
    const struct present *fallback = player->inventory.devices;
    if (!player->inventory.count) {
        player_refuse(player,
                      "no OpenCL device is installed; the package pocl-opencl-icd gives one on the CPU");
        return;
    }
    if (wanted_for(player->settings, 0) && !(fallback = find_wanted(player, wanted_for(player->settings, 0))))
        return;
    player->version = INT32_MAX;
    player->report->same_device = true;
    /* Those with queues come first: one that was only listed goes where they do, unless it is present itself.
     */
    sqlite3_stmt *row = DATABASE_QUERY(
        database, "WITH RECURSIVE used (id) AS (SELECT device FROM queues UNION SELECT parent_id FROM "
                  "devices JOIN used USING (id))"
                  " SELECT id, platform_id, name, driver, platform, ifnull(id IN used, 0) AS in_use,"
                  " row_number() OVER (PARTITION BY name ORDER BY id) - 1, NOT EXISTS (SELECT 1 FROM queues)"
                  " FROM devices WHERE parent_id IS NULL ORDER BY in_use DESC, id");
    while (database_step(database, row)) {
        uint64_t id = sqlite3_column_int64(row, 0), platform = sqlite3_column_int64(row, 1);
        const char *wanted = wanted_for(player->settings, id);
        const struct present *present =
            wanted ? find_wanted(player, wanted) : same_as_recorded(&player->inventory, row);
        bool in_use = sqlite3_column_int(row, 5) || sqlite3_column_int(row, 7);
        if (!present && !wanted && in_use) {
            player_adapted(player, "the recorded device, %s, is not here: the first one stands in",
                           text_of(row, 2));
            snprintf(player->report->stand_in_for, sizeof player->report->stand_in_for, "%s",
                     text_of(row, 2));
        }
        present = present ? present : fallback;
        if (in_use) {
            fallback = player->report->device[0] ? fallback : present;
            note_in_use(player, present, row);
        }
        add_device(player, id, present->device, present);
        if (!player_find(player, OBJECT_PLATFORM, platform))
            player_add(player, OBJECT_PLATFORM, platform, present->platform);
    }
    if (!player->report->device[0]) {
        snprintf(player->report->device, sizeof player->report->device, "%s (%s)", fallback->name,
                 fallback->platform_name);
        player->version = describe_version(player->cl, fallback->device);
    }
}

void targets_partition(struct player *player, struct driver_call *current) {
    static const uint64_t CORE_FORM[][2] = {
        {CL_DEVICE_PARTITION_EQUALLY_EXT, CL_DEVICE_PARTITION_EQUALLY},
        {CL_DEVICE_PARTITION_BY_COUNTS_EXT, CL_DEVICE_PARTITION_BY_COUNTS}};
    const struct value *ids = &current->call.outputs[OUTPUT_CREATED];
    const struct live *parent = player_find(player, OBJECT_DEVICE, call_number(&current->call, ROLE_DEVICE));
    cl_device_partition_property *properties = (void *)*driver_call_word(current, ROLE_PROPERTIES);
    if (!parent || !properties || !value_items(ids))
        return;
    for (size_t i = 0; i < COUNT_OF(CORE_FORM); i++)
        properties[0] =
            (uint64_t)properties[0] == CORE_FORM[i][0] ? (intptr_t)CORE_FORM[i][1] : properties[0];
    cl_uint count = 0;
    bool divides =
        describe_device_number(player->cl, parent->handle, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 0 &&
        clCreateSubDevices(parent->handle, properties, 0, NULL, &count) == CL_SUCCESS && count >= ids->count;
    cl_device_id *parts = driver_call_alloc(player, current, count * sizeof *parts);
    divides = divides && clCreateSubDevices(parent->handle, properties, count, parts, NULL) == CL_SUCCESS;
    if (!divides)
        player_adapted(player,
                       "the device cannot be partitioned as in call %" PRIu64
                       ": the whole stands in for each sub-device",
                       current->call.id);
    for (size_t i = 0; i < ids->count; i++)
        add_device(player, ids->list[i], divides ? parts[i] : parent->handle, parent->as_device.root);
}

static bool contains(const cl_device_id *devices, size_t count, cl_device_id device) {
    while (count && devices[count - 1] != device)
        count--;
    return count;
}

void targets_narrow_devices(struct driver_call *current, const struct live *context) {
    cl_device_id *devices = (cl_device_id *)*driver_call_word(current, ROLE_DEVICES);
    uint64_t *count = driver_call_length(current, ROLE_DEVICES), kept = 0;
    if (!devices || !context)
        return;
    for (size_t i = 0; i < *count; i++)
        if (!contains(devices, kept, devices[i]))
            devices[kept++] = devices[i];
    *count = kept;
    for (size_t i = 0; i < *count; i++)
        if (devices[i] &&
            (cl_platform_id)describe_device_number(inventory_loader(), devices[i], CL_DEVICE_PLATFORM) !=
                context->device->as_device.root->platform)
            devices[i--] = devices[--*count];
    if (!*count)
        *driver_call_word(current, ROLE_DEVICES) = 0;
}

static bool has_queue(struct player *player, uint64_t context, uint64_t device) {
    struct database *database = &player->trace->database;
    return database_integer(database,
                            DATABASE_SQL(database, "SELECT 1 FROM queues WHERE context = ? AND device = ?",
                                         value_number(context), value_number(device)),
                            0);
}

/* Devices that had no queue in it are left out, if they are on another platform here. */
void targets_create_context(struct player *player, struct driver_call *current) {
    const struct call *call = &current->call;
    const struct value *ids = &call->outputs[OUTPUT_CREATED];
    struct buffer devices = {0};
    struct live *first = NULL;
    for (int with_queue = 1; with_queue >= 0; with_queue--) {
        for (size_t i = 0; i < value_items(ids); i++) {
            struct live *device = player_find(player, OBJECT_DEVICE, ids->list[i]);
            if (!device ||
                (value_items(ids) > 1 && has_queue(player, call_result(call), ids->list[i]) != with_queue) ||
                contains(BUFFER_ITEMS(&devices, cl_device_id), BUFFER_COUNT(&devices, cl_device_id),
                         device->handle))
                continue;
            first = first ? first : device;
            if (device->as_device.root->platform == first->as_device.root->platform)
                buffer_append(&devices, &device->handle, sizeof device->handle);
            else if (with_queue)
                player_refuse(player,
                              "the devices of context %" PRIu64
                              " must be on one platform; choose them with --device",
                              call_result(call));
        }
    }
    if (!first) {
        player_refuse(player, "the trace does not say which devices context %" PRIu64 " had",
                      call_result(call));
        return;
    }
    if (BUFFER_COUNT(&devices, cl_device_id) < ids->count)
        player_adapted(player, "a context of %u devices has %zu here", ids->count,
                       BUFFER_COUNT(&devices, cl_device_id));
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)first->as_device.root->platform, 0};
    driver_call_become(player, current, API_clCreateContext);
    *driver_call_word(current, ROLE_PROPERTIES) = (uintptr_t)properties;
    *driver_call_word(current, ROLE_DEVICES) = (uintptr_t)devices.data;
    *driver_call_length(current, ROLE_DEVICES) = BUFFER_COUNT(&devices, cl_device_id);
    *driver_call_word(current, ROLE_CALLBACK) = *driver_call_word(current, ROLE_USER_DATA) = 0;
    struct live *context =
        invoke_checked(player, current) ? player_find(player, OBJECT_CONTEXT, call_result(call)) : NULL;
    if (context) {
        context->device = first;
    }
    buffer_free(&devices);
}

void targets_create_queue(struct player *player, struct driver_call *current) {
    const struct call *call = &current->call;
    struct live *device = player_find(player, OBJECT_DEVICE, call_number(call, ROLE_DEVICE));
    uint64_t properties =
        call_queue_properties(call) | (player->settings->timings ? CL_QUEUE_PROFILING_ENABLE : 0);
    bool in_order_instead = false;
    if (device && !(properties & CL_QUEUE_ON_DEVICE)) {
        uint64_t supported = describe_device_number(player->cl, device->handle, CL_DEVICE_QUEUE_PROPERTIES);
        if ((in_order_instead = properties & ~supported & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
            player_adapted(player, "the device lacks out-of-order queues: in-order ones stand in");
        if (!current->target)
            player_adapted(player, "the device lacks %s: clCreateCommandQueue stands in",
                           current->call.function->name);
        driver_call_become(player, current, API_clCreateCommandQueue);
        *driver_call_word(current, ROLE_FLAGS) = properties & (supported | CL_QUEUE_PROFILING_ENABLE);
    }
    struct live *queue =
        invoke_checked(player, current) ? player_find(player, OBJECT_QUEUE, call_result(call)) : NULL;
    if (queue) {
        queue->device = device;
        queue->as_queue.in_order_instead = in_order_instead;
    }
}
