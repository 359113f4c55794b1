#include "layer/capture/memories.h"

#include "core/device/access.h"
#include "layer/capture/allocations.h"
#include "layer/capture/arguments.h"
#include "layer/capture/device_addresses.h"
#include "layer/capture/fine_grained.h"
#include "layer/capture/host_copies.h"
#include "layer/capture/host_pointers.h"
#include "layer/capture/image_arrays.h"
#include "layer/capture/payloads.h"
#include "layer/capture/readable.h"
#include "layer/transport/channel.h"

/* On a queue of our own, so the wait depends on nothing that the program does. */
static void fill(const struct invocation *invocation, const struct object *memory) {
    const cl_icd_dispatch *cl = layer.cl;
    if (thread.in_callback) {
        channel_gap(invocation->call.id, "fill_new_memory cannot fill what a callback makes");
        return;
    }
    struct access_target target = {
        cl, access_new_queue(cl, memory->memory.context, invocation_pointer(invocation, ROLE_DEVICE)),
        &memory->memory.shape, memory->handle};
    if (!target.queue || access_fill(&target, FILL_FIRST) != CL_SUCCESS)
        channel_gap(invocation->call.id, "fill_new_memory could not fill %s",
                    memory_name(target.shape->kind, memory->id).text);
    if (target.queue)
        cl->clReleaseCommandQueue(target.queue);
}

static struct object *parent_of(const struct invocation *invocation) {
    const cl_image_desc *desc = invocation_pointer(invocation, ROLE_DESC);
    if (!memory_parent_of(&invocation->call))
        return NULL;
    if (call_has(&invocation->call, ROLE_PARENT) || (desc && desc->buffer))
        return handles_find(desc ? desc->buffer : invocation_pointer(invocation, ROLE_PARENT), OBJECT_MEMORY);
    return allocations_find(invocation_pointer(invocation, ROLE_HOST_PTR));
}

static void take_initial_contents(const struct invocation *invocation, const struct object *memory) {
    const struct memory *shape = &memory->memory.shape;
    const char *host = invocation_pointer(invocation, ROLE_HOST_PTR);
    struct transfer initial;
    struct taking taking;
    if (!transfer_describe_initial(&invocation->call, shape, &initial))
        return;
    host_copies_store_addresses(invocation->call.id, host, NULL);
    if (!layer_takes_data() && !layer_wants(OPTION_MINIMIZE_COPIES))
        return;
    if (call_input(&invocation->call, ROLE_HOST_PTR)->tag == VALUE_LIST ||
        !readable_ends(&initial.src, host)) {
        channel_gap(invocation->call.id, "%s is copied from memory that the host cannot read",
                    memory_name(shape->kind, shape->id).text);
        return;
    }
    image_arrays_correct(invocation, memory, &initial.src);
    host_copies_note(&initial.src, host);
    if ((shape->flags & CL_MEM_USE_HOST_PTR) && layer_takes_data())
        host_pointers_created(invocation, shape, host, region_span(&initial.src));
    payloads_begin(&taking, &initial.src, host, layer_takes_data());
    payloads_end(&taking,
                 &(struct data){invocation->call.id, DATA_INPUT, 0, shape->id, 0, 0, (uintptr_t)host});
}

void memories_created(struct invocation *invocation) {
    const struct call *call = &invocation->call;
    struct object *memory =
        memory_created_by(call->function) ? handles_find((void *)invocation->result, OBJECT_MEMORY) : NULL;
    if (!memory)
        return;
    struct object *parent = parent_of(invocation);
    struct memory *shape = &memory->memory.shape;
    if (!memory_describe(call, memory->id, parent ? &parent->memory.shape : NULL, shape) &&
        shape->kind == MEMORY_IMAGE)
        channel_gap(call->id, "the image has mipmaps, or a format whose pixel size is not known");
    memory->memory.context = parent ? parent->memory.context : invocation_pointer(invocation, ROLE_CONTEXT);
    memory->memory.allocation = memory_is_allocation(shape) ? memory
                                : parent                    ? parent->memory.allocation
                                                            : NULL;
    memory->memory.root = parent ? parent->memory.root : memory;
    memory->memory.was_used = memory_has_address(shape); /* a stored pointer may lead to it */
    if (memory_is_allocation(shape)) {
        if (memory_is_fine_grained(shape))
            fine_grained_created(memory);
        allocations_add(memory);
        CHANNEL_NOTE(NOTE_ADDRESS, value_number(memory->id), value_number(invocation->result));
    }
    if (shape->has_device_address && !parent)
        device_addresses_add(invocation, memory);
    if (shape->foreign && !parent)
        channel_gap(call->id, "%s has a vendor's flag or a property that cltape cannot interpret",
                    memory_name(shape->kind, shape->id).text);
    take_initial_contents(invocation, memory);
    if (layer_wants(OPTION_FILL_NEW_MEMORY) && memory_starts_unwritten(shape))
        fill(invocation, memory);
}

/* The first pointer to a program-scope variable is recorded as if it were allocated then. */
void memories_variable_found(struct invocation *query) {
    void *const *pointer = call_succeeded(&query->call) ? invocation_pointer(query, ROLE_RESULT) : NULL;
    const struct object *known = pointer ? allocations_find(*pointer) : NULL;
    size_t size = 0;
    uint64_t asked[] = {invocation_word(query, ROLE_DEVICE), invocation_word(query, ROLE_PROGRAM),
                        invocation_word(query, ROLE_NAME), (uintptr_t)&size, (uintptr_t) & (void *){NULL}};
    if (!pointer || (known && known->memory.shape.program == call_number(&query->call, ROLE_PROGRAM)))
        return;
    query->call.function->invoke(query->target, asked);
    uint64_t words[] = {0, asked[0], asked[1], asked[2], size};
    layer.cl->clGetProgramInfo(invocation_pointer(query, ROLE_PROGRAM), CL_PROGRAM_CONTEXT, sizeof *words,
                               words, NULL);
    struct invocation variable;
    invocation_start(&variable, &api_functions[API_program_variable]);
    variable.words = words;
    variable.result = (uintptr_t)*pointer;
    arguments_capture(&variable);
    invocation_send_entry(&variable, query->call.site);
    variable.call.returned = true;
    arguments_capture_result(&variable);
    memories_created(&variable);
    invocation_end_pseudo(&variable);
}

/* Before the call, since another thread may be given the address as soon as the driver has it back. */
void memories_before_free(struct invocation *invocation) {
    const struct value *freed = call_input(&invocation->call, ROLE_OBJECTS);
    void *one = invocation_pointer(invocation, ROLE_OBJECTS);
    bool is_command = invocation->call.function->flags & API_COMMAND;
    if (invocation->unknown || call_has(&invocation->call, ROLE_CALLBACK) ||
        (is_command && !invocation->queue))
        return;
    for (size_t i = 0; i < value_items(freed) / 2; i++) {
        struct object *allocation = handles_find(is_command ? ((void **)one)[i] : one, OBJECT_MEMORY);
        if (allocation && allocation->id == freed->list[2 * i]) {
            allocations_remove(allocation);
            fine_grained_freed(allocation);
            allocation->references = 0;
        }
    }
}
