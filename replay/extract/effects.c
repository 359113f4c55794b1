#include "replay/extract/effects.h"

static void add(const struct walk *walk, struct region region, bool writes, struct buffer *out) {
    struct effect effect = {objects_memory(&walk->objects, region.memory), region, writes};
    if (effect.memory)
        buffer_append(out, &effect, sizeof effect);
}

void effects_list(const struct walk *walk, struct buffer *out) {
    const struct call *call = &walk->call;
    const struct mapping *mapping = objects_mapping(&walk->objects, call_number(call, ROLE_MAPPING));
    struct transfer transfer;
    struct use use;
    buffer_clear(out);
    if (call->returned && call->status != CL_SUCCESS)
        return;
    if (call->function->operation == OP_LAUNCH) {
        const struct kernel *kernel = objects_kernel(&walk->objects, call_number(call, ROLE_KERNEL));
        for (size_t cursor = 0; objects_next_use(&walk->objects, kernel, &cursor, &use);)
            add(walk, transfer_whole(use.memory), use.access & ACCESS_WRITE, out);
    } else if (!(mapping && mapping->flags == CL_MAP_READ) &&
               objects_transfer(&walk->objects, call, &transfer)) {
        add(walk, transfer.src, false, out);
        add(walk, transfer.dst, true, out);
    }
}

bool effects_of_payload(const struct walk *walk, const struct data *data, struct effect *out) {
    struct transfer transfer;
    *out =
        (struct effect){objects_memory(&walk->objects, data->memory),
                        region_linear(data->memory, data->offset, data->size), !data_is_output(data->role)};
    if (!out->memory)
        return false;
    if (data->role == DATA_SNAPSHOT) {
        out->region = transfer_whole(out->memory);
    } else if (data->role != DATA_STORE && data->role != DATA_SHARED) {
        if (!objects_transfer(&walk->objects, &walk->call, &transfer))
            return false;
        out->region = out->writes ? transfer.dst : transfer.src;
    }
    return data->size && out->region.memory == data->memory && region_fits(&out->region, out->memory->size) &&
           region_size(&out->region) == data->size;
}
