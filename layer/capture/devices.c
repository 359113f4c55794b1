#include "layer/capture/devices.h"

#include "core/api/print.h"
#include "core/device/describe.h"
#include "layer/capture/arguments.h"
#include "layer/transport/channel.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Returns the id if the handle is new, and 0 if it was known. */
static uint64_t add_once(void *handle, enum api_object type) {
    pthread_mutex_lock(&lock);
    struct object *added =
        handle && !handles_find(handle, type) ? handles_add(handle, type, handles_next_id(type)) : NULL;
    pthread_mutex_unlock(&lock);
    return added ? added->id : 0;
}

static void print_device(cl_device_id device, uint64_t id) {
    struct buffer name = {0}, version = {0}, driver = {0};
    layer_say("device %llu: %s, %s, driver %s, %llu compute units, %s", (unsigned long long)id,
              describe_device_text(layer.cl, device, CL_DEVICE_NAME, &name),
              describe_device_text(layer.cl, device, CL_DEVICE_VERSION, &version),
              describe_device_text(layer.cl, device, CL_DRIVER_VERSION, &driver),
              (unsigned long long)describe_device_number(layer.cl, device, CL_DEVICE_MAX_COMPUTE_UNITS),
              text_size(describe_device_number(layer.cl, device, CL_DEVICE_GLOBAL_MEM_SIZE)).text);
    buffer_free(&name);
    buffer_free(&version);
    buffer_free(&driver);
}

static void describe(cl_device_id device, uint64_t id, uint64_t parent, const char *partition) {
    if (!id)
        return;
    void *platform = (void *)describe_device_number(layer.cl, device, CL_DEVICE_PLATFORM);
    add_once(platform, OBJECT_PLATFORM);
    CHANNEL_NOTE(NOTE_DEVICE, value_number(id), value_id(handles_id(platform, OBJECT_PLATFORM)),
                 value_id(parent), value_text(partition));
    describe_device(layer.cl, device, id, channel_note, NULL);
    struct object *object = handles_find(device, OBJECT_DEVICE);
    cl_device_type type = 0;
    layer.cl->clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (object)
        object->device.is_cpu = type & CL_DEVICE_TYPE_CPU;
    if (layer_wants(OPTION_INFO))
        print_device(device, id);
}

void devices_platforms_found(struct invocation *invocation) {
    void **platforms;
    for (size_t i = 0, count = arguments_created(invocation, &platforms); i < count; i++)
        add_once(platforms[i], OBJECT_PLATFORM);
}

void devices_found(struct invocation *invocation) {
    const struct call *call = &invocation->call;
    struct buffer partition = {0};
    print_partition(&partition, call_input(call, ROLE_PROPERTIES));
    void **devices;
    for (size_t i = 0, count = arguments_created(invocation, &devices); i < count; i++) {
        struct object *part;
        if (call->function->operation == OP_QUERY)
            describe(devices[i], add_once(devices[i], OBJECT_DEVICE), 0, NULL);
        else if ((part = handles_add(devices[i], OBJECT_DEVICE, handles_next_id(OBJECT_DEVICE))))
            describe(devices[i], part->id, call_number(call, ROLE_DEVICE), buffer_text(&partition));
    }
    buffer_free(&partition);
}

void devices_context_created(struct invocation *invocation) {
    if (!invocation->result)
        return;
    struct buffer devices = {0};
    if (call_has(&invocation->call, ROLE_DEVICES))
        buffer_append(&devices, invocation_pointer(invocation, ROLE_DEVICES),
                      value_items(call_input(&invocation->call, ROLE_DEVICES)) * sizeof(cl_device_id));
    else
        DESCRIBE(&devices, layer.cl->clGetContextInfo, (cl_context)invocation->result, CL_CONTEXT_DEVICES);
    size_t count = BUFFER_COUNT(&devices, cl_device_id);
    uint64_t *ids = invocation_alloc(invocation, count * sizeof *ids);
    for (size_t i = 0; ids && i < count; i++) {
        cl_device_id device = BUFFER_ITEMS(&devices, cl_device_id)[i];
        describe(device, add_once(device, OBJECT_DEVICE), 0, NULL);
        ids[i] = handles_id(device, OBJECT_DEVICE);
    }
    if (ids)
        invocation->call.outputs[OUTPUT_CREATED] = value_list(ids, count);
    buffer_free(&devices);
}

void devices_forget(void) {
    pthread_mutex_init(&lock, NULL);
}
