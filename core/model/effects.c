#include "core/model/effects.h"

#include <stdlib.h>

#include "core/model/element.h"

struct effect effect_on(const struct memory *memory, struct region region, enum access access) {
    region.memory = memory ? memory->root : 0;
    region.offset += memory ? memory->offset : 0;
    return (struct effect){memory, region, access, .certain = true};
}

struct region effect_in_object(const struct effect *effect) {
    struct region region = effect->region;
    region.memory = effect->memory->id;
    region.offset -= effect->memory->offset;
    return region;
}

static void clear(struct effects *effects) {
    buffer_clear(&effects->list);
    effects->kernel = NULL;
    effects->source.access = effects->destination.access = 0;
    effects->source.memory = effects->destination.memory = NULL;
    effects->unknown = false;
}

static void add(struct effects *effects, const struct effect *effect) {
    if (effect->memory && (effect->access || effect->argument))
        buffer_append(&effects->list, effect, sizeof *effect);
    effects->unknown |= effects->list.failed;
}

static void add_reached(struct effects *effects, const struct memory *memory,
                        const struct argument *argument) {
    if (!memory)
        return;
    struct effect effect = effect_on(memory, transfer_whole(memory), argument_access(argument, memory));
    effect.certain = false;
    effect.argument = argument;
    effect.index = argument ? (uint64_t)(argument - effects->kernel->arguments) : DATA_INDIRECT + memory->id;
    add(effects, &effect);
}

static bool is_among(const struct effects *effects, size_t count, const struct memory *memory) {
    while (count && BUFFER_ITEMS(&effects->list, struct effect)[count - 1].memory != memory)
        count--;
    return count;
}

void effects_of_launch(struct effects *effects, const struct kernel *kernel, const struct table *memories,
                       uint64_t context) {
    clear(effects);
    effects->kernel = kernel;
    for (const struct argument *a = kernel->arguments; a < kernel->arguments + kernel->count; a++)
        add_reached(effects, table_get(memories, argument_memory(a)), a);
    BUFFER_EACH (const uint64_t, id, &kernel->indirect)
        add_reached(effects, table_get(memories, *id), NULL);

    size_t named = BUFFER_COUNT(&effects->list, struct effect), cursor = 0;
    for (const struct memory *memory; kernel->reaches_kinds && (memory = table_next(memories, &cursor));)
        if ((kernel->reaches_kinds >> memory->kind & 1) && memory->context == context &&
            (!memory->program || memory->program == kernel->program) && !is_among(effects, named, memory))
            add_reached(effects, memory, NULL);
}

static void add_transfer(struct effects *effects, const struct objects *objects, const struct call *call,
                         const struct transfer *transfer) {
    enum api_operation operation = call->function->operation;
    const struct mapping *mapping = objects_mapping(objects, call_number(call, ROLE_MAPPING));
    if (mapping ? mapping->flags == CL_MAP_READ
                : operation == OP_MAP && (call_number(call, ROLE_FLAGS) & CL_MAP_WRITE_INVALIDATE_REGION))
        return;
    effects->source = effect_on(objects_memory(objects, transfer->src.memory), transfer->src,
                                operation == OP_FILL ? 0 : ACCESS_READ);
    effects->destination =
        effect_on(objects_memory(objects, transfer->dst.memory), transfer->dst, ACCESS_WRITE);
    effects->destination.certain = !mapping;
    add(effects, &effects->source);
    add(effects, &effects->destination);
}

/* A migration may leave any bytes in place of the contents. */
static bool discards_contents(const struct call *call) {
    return (call->function->flags & API_COMMAND) && (call->function->flags & API_HINT) &&
           (call_number(call, ROLE_FLAGS) & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
}

static void add_discarded(struct effects *effects, const struct objects *objects, const struct value *ids) {
    for (size_t i = 0; i < value_items(ids); i++) {
        const struct memory *memory = objects_memory(objects, ids->list[i]);
        struct effect effect =
            memory ? effect_on(memory, transfer_whole(memory), ACCESS_WRITE) : (struct effect){0};
        effect.certain = false;
        add(effects, &effect);
    }
}

/* The API description has no bytes for these. */
static bool is_beyond_description(const struct call *call) {
    const struct api_function *function = call->function;
    return (function->flags & (API_INTEROP | API_NATIVE)) ||
           (function->id == API_unknown_extension && !api_is_harmless(call_input(call, ROLE_NAME))) ||
           discards_contents(call);
}

void effects_find(struct effects *effects, const struct objects *objects, const struct call *call) {
    const struct kernel *kernel = objects_launched(objects, call);
    struct transfer transfer;
    if (kernel) {
        const struct queue *queue = objects_queue(objects, call_number(call, ROLE_QUEUE));
        effects_of_launch(effects, kernel, &objects->memories, queue ? queue->context : 0);
        return;
    }
    clear(effects);
    if (!call_accepted(call)) /* a blocking command that reports a failed dependency may have run in part */
        effects->unknown = call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST &&
                           (call->function->flags & API_COMMAND);
    else if (objects_transfer(objects, call, &transfer))
        add_transfer(effects, objects, call, &transfer);
    else if (discards_contents(call) && call_has(call, ROLE_OBJECTS))
        add_discarded(effects, objects, call_input(call, ROLE_OBJECTS));
    else
        effects->unknown = call->function->operation >= OP_COPY || is_beyond_description(call);
}

bool effects_may_follow_pointers(const struct effects *effects) {
    for (size_t i = 0; effects->kernel && i < effects->kernel->count; i++) {
        const struct argument *argument = &effects->kernel->arguments[i];
        if (element_may_be_pointer(argument->type) && argument->kind != ARGUMENT_LOCAL &&
            (argument->kind != ARGUMENT_BYTES || argument->size >= sizeof(uint64_t)))
            return true;
    }
    return false;
}

bool effects_of_payload(const struct effects *effects, const struct objects *objects, const struct data *data,
                        struct effect *out) {
    *out = (struct effect){0};
    if (data->role == DATA_STORE || data->role == DATA_SHARED) {
        const struct memory *memory = objects_memory(objects, data->memory);
        struct region region = region_linear(0, data->offset, data->size);
        if (memory && region_fits(&region, memory->size))
            *out = effect_on(memory, memory->kind == MEMORY_IMAGE ? transfer_whole(memory) : region, 0);
    } else if (data->role == DATA_SNAPSHOT) {
        EACH_EFFECT (effect, effects)
            if (effect->index == data->index)
                *out = *effect;
    } else {
        *out = data->role == DATA_INPUT ? effects->destination : effects->source;
    }
    out->access = data_is_output(data->role) ? ACCESS_READ : ACCESS_WRITE;
    return out->memory && out->memory->id == data->memory && data->size &&
           region_size(&out->region) == data->size;
}

void effects_free(struct effects *effects) {
    buffer_free(&effects->list);
}

bool effects_keep(struct kept_effects *kept, const struct effects *effects) {
    *kept = (struct kept_effects){
        *effects, calloc(BUFFER_COUNT(&effects->list, struct effect) + 1, sizeof(struct memory)),
        effects->kernel ? kernel_clone(effects->kernel) : NULL};
    struct effects *copy = &kept->effects;
    struct memory *memory = kept->memories;
    copy->list = (struct buffer){0};
    copy->kernel = kept->kernel;
    buffer_append(&copy->list, effects->list.data, effects->list.size);
    if (!memory || copy->list.failed || !effects->kernel != !kept->kernel)
        return false;
    BUFFER_EACH (struct effect, effect, &copy->list) {
        *memory = *effect->memory;
        copy->source.memory = effects->source.memory == effect->memory ? memory : copy->source.memory;
        copy->destination.memory =
            effects->destination.memory == effect->memory ? memory : copy->destination.memory;
        effect->memory = memory++;
        effect->argument = effect->argument && kept->kernel ? &kept->kernel->arguments[effect->index] : NULL;
    }
    return true;
}

void effects_free_kept(struct kept_effects *kept) {
    effects_free(&kept->effects);
    free(kept->memories);
    kernel_free(kept->kernel);
}
