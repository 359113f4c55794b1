/* Memory, and the host's side of transfers and maps. */
#include "viewer/export/c/calls.h"

struct rows_text {
    char text[192];
};

static struct rows_text rows_of(const struct region *region) {
    struct rows_text rows = {"PACKED"};
    if (region->offset || !region_is_linear(region))
        snprintf(rows.text, sizeof rows.text,
                 "ROWS(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 ")",
                 region->offset, region->width, region->rows, region->slices, region->row_pitch,
                 region->slice_pitch);
    return rows;
}

/* A driver may read the padding of the last row and slice. */
static void allocate(struct script *script, const struct region *region) {
    script_line(script, "host = allocate(%" PRIu64 ");",
                region->offset + region_span(region) + (region_is_linear(region) ? 0 : region->slice_pitch));
}

static const char *input_file(struct script *script, uint64_t size) {
    const struct payload *input = call_payloads_find(&script->payloads, DATA_INPUT, 0);
    if (input && input->data.size == size)
        return script_file(script, input);
    script_refuse(script, "the trace lacks the bytes that it hands over");
    return "";
}

static bool may_point(const struct script *script, uint64_t memory) {
    return script->allocations && pointer_holders_has(&script->pointer_holders, memory);
}

static const char *loader(const struct script *script, uint64_t memory) {
    return may_point(script, memory) ? "load_pointers_into" : "load_into";
}

static void load(struct script *script, const struct transfer *transfer) {
    const struct region *region = &transfer->src;
    const char *file = input_file(script, region_size(region));
    if (region->offset || !region_is_linear(region) || may_point(script, transfer->dst.memory)) {
        allocate(script, region);
        script_line(script, "%s(host, %s,\n\"%s\");", loader(script, transfer->dst.memory),
                    rows_of(region).text, file);
    } else {
        script_line(script, "host = load(\"%s\", NULL);", file);
    }
}

static bool needs_fill(const struct script *script, const struct memory *memory) {
    return memory_starts_unwritten(memory) && !table_get(&script->overwritten, memory->id);
}

/* The fill is given as initial contents, so that the program enqueues only what the recorded one did. */
void transfers_create(struct script *script, struct statement *statement) {
    const struct call *call = &statement->call;
    const struct memory *memory = objects_memory(script_objects(script), call_result(call));
    const char *name = script_declare(script, OBJECT_MEMORY, call_result(call))->name;
    struct transfer initial;
    uint64_t desc[DESC_COUNT];
    if (!memory)
        return;
    if (call->function->positions[ROLE_PROPERTIES] && !value_items(call_input(call, ROLE_PROPERTIES)))
        calls_become(statement, memory->kind == MEMORY_IMAGE ? API_clCreateImage : API_clCreateBuffer);
    if (transfer_describe_initial(call, memory, &initial)) {
        load(script, &initial);
        if (transfer_other_layer_pitch(call, memory, &initial.src)) { /* see transfers_move() */
            for (int i = 0; i < DESC_COUNT; i++)
                desc[i] =
                    i == DESC_ROW_PITCH ? initial.src.row_pitch : value_item(call_input(call, ROLE_DESC), i);
            *calls_input(statement, ROLE_DESC) = value_list(desc, DESC_COUNT);
        }
    } else if (needs_fill(script, memory) && call->function->positions[ROLE_HOST_PTR]) {
        script_line(script, "host = unwritten(%" PRIu64 ");", memory->size);
        *calls_input(statement, ROLE_FLAGS) =
            value_number(call_number(call, ROLE_FLAGS) | CL_MEM_COPY_HOST_PTR);
    } else {
        calls_regular(script, statement);
        return;
    }
    statement->given[ROLE_HOST_PTR] = "host";
    calls_regular(script, statement);
    if (memory->flags & CL_MEM_USE_HOST_PTR)
        script_line(script, "free_with(%s, host);", name);
    else
        script_line(script, "free(host);");
}

void transfers_allocate(struct script *script, struct statement *statement) {

    const struct memory *memory = objects_memory(script_objects(script), call_result(&statement->call));
    if (!memory) /* clSVMAlloc gave NULL */
        return;
    if (memory->kind == MEMORY_SVM)
        script_line(script, "require_svm(CL_DEVICE_SVM_%s_GRAIN_BUFFER);",
                    memory_is_fine_grained(memory) ? "FINE" : "COARSE");
    calls_regular(script, statement);
    const char *name = script_name(script, OBJECT_MEMORY, memory->id);
    script_line(script, "add_allocation(%s, %" PRIu64 ", %#" PRIx64 ");", name, memory->size,
                pointer_holders_target(&script->pointer_holders, script->folder.trace, memory->id));
    script->allocations++;
    script->fine_grained += memory_is_fine_grained(memory);
    if (!needs_fill(script, memory))
        return;
    script_line(script, "{");
    script_line(script, "    cl_command_queue filler = clCreateCommandQueue(%s, device, 0, NULL);",
                script_name(script, OBJECT_CONTEXT, call_number(&statement->call, ROLE_CONTEXT)));
    script_line(script, "    CHECK(%s(filler, %s, &recording.fill, 1, %" PRIu64 ", 0, NULL, NULL));",
                memory->kind == MEMORY_SVM ? "clEnqueueSVMMemFill" : "EXTENSION(clEnqueueMemFillINTEL)", name,
                memory->size);
    script_line(script, "    CHECK(clFinish(filler));");
    script_line(script, "    CHECK(clReleaseCommandQueue(filler));");
    script_line(script, "}");
}

void transfers_free(struct script *script, struct statement *statement) {
    if (call_input(&statement->call, ROLE_OBJECTS)->tag == VALUE_OPAQUE) /* not an allocation */
        return;
    if (call_has(&statement->call, ROLE_CALLBACK)) { /* which did the freeing, in calls of its own */
        calls_become(statement, API_clEnqueueMarkerWithWaitList);
        statement->tracked = true;
    }
    calls_regular(script, statement);
}

static bool describe(struct script *script, const struct call *call, struct transfer *transfer) {
    if (objects_transfer(script_objects(script), call, transfer))
        return true;
    if (call->returned)
        script_refuse(script, "it reaches outside its memory object");
    return false;
}

void transfers_move(struct script *script, struct statement *statement) {
    const struct call *call = &statement->call;
    const struct payload *result = call_payloads_find(&script->payloads, DATA_RESULT, 0);
    struct transfer transfer;
    if (!describe(script, call, &transfer))
        return;
    bool uploads = !transfer.src.memory, downloads = !transfer.dst.memory;
    if (uploads && !call->returned && !call_payloads_find(&script->payloads, DATA_INPUT, 0))
        return;
    if ((uploads && downloads) || !region_size(&transfer.src)) { /* only its order matters */
        if ((statement->tracked = call_number(call, ROLE_BLOCKING)))
            order_track(script, true);
        calls_become(statement, API_clEnqueueMarkerWithWaitList);
        uploads = downloads = false;
    }
    if (uploads == downloads) {
        calls_regular(script, statement);
        return;
    }
    const struct region *on_host = uploads ? &transfer.src : &transfer.dst;
    /* With both pitches the same, drivers agree on where a 1D array's layers are. */
    if (transfer_other_layer_pitch(
            call, objects_memory(script_objects(script), transfer.src.memory | transfer.dst.memory), on_host))
        *calls_input(statement, uploads ? ROLE_SRC_ROW_PITCH : ROLE_DST_ROW_PITCH) =
            value_number(on_host->row_pitch);
    if (uploads)
        load(script, &transfer);
    else
        allocate(script, on_host);
    statement->given[uploads ? ROLE_SRC : ROLE_DST] = "host";
    statement->tracked = !call_number(call, ROLE_BLOCKING);
    statement->frees_host = true;
    calls_regular(script, statement);
    if (downloads && result)
        checks_result(script, result, &transfer.src, "host", rows_of(&transfer.dst).text, statement->tracked);
    if (!statement->tracked)
        script_line(script, "free(host);");
}

/* The driver chooses the pitches of an image's map. A 1D array's layers are a slice apart. */
static struct rows_text mapped_rows(const struct script *script, uint64_t map, const struct region *region) {
    const struct memory *memory = objects_memory(script_objects(script), region->memory);
    struct rows_text rows = {"PACKED"};
    if (memory && memory->kind == MEMORY_IMAGE)
        snprintf(rows.text, sizeof rows.text,
                 "ROWS(0, %" PRIu64 ", %" PRIu64 ", %" PRIu64 ", pitches%" PRIu64 "[%d], pitches%" PRIu64
                 "[1])",
                 region->width, region->rows, region->slices, map,
                 memory->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY, map);
    return rows;
}

void transfers_open_map(struct script *script, struct statement *statement) {
    const struct call *call = &statement->call;
    struct transfer transfer;
    char pitches[2][48];
    if (!describe(script, call, &transfer))
        return;
    if (call->function->flags & API_PIXELS)
        buffer_printf(&script->declarations[OBJECT_NONE], "static size_t pitches%" PRIu64 "[2];\n", call->id);
    for (int i = 0; i < 2; i++) {
        snprintf(pitches[i], sizeof pitches[i], "&pitches%" PRIu64 "[%d]", call->id, i);
        statement->given[i ? ROLE_MAPPED_SLICE_PITCH : ROLE_MAPPED_ROW_PITCH] = pitches[i];
    }
    statement->tracked = !call_number(call, ROLE_BLOCKING);
    calls_regular(script, statement);
    if (call->function->returns == RETURNS_STATUS)
        script_line(script, "%s = %s + %" PRIu64 ";", script_declare(script, OBJECT_NONE, call->id)->name,
                    script_name(script, OBJECT_MEMORY, transfer.src.memory), transfer.src.offset);
    const struct payload *result = call_payloads_find(&script->payloads, DATA_RESULT, 0);
    struct variable *map = script_find(script, OBJECT_NONE, call->id);
    if (map && (result || (result = call_payloads_find(&script->payloads, DATA_MAPPED, 0)))) {
        checks_result(script, result, &transfer.src, map->name,
                      mapped_rows(script, call->id, &transfer.src).text, statement->tracked);
        map->ended = true;
    }
}

void transfers_close_map(struct script *script, struct statement *statement) {
    uint64_t id = call_number(&statement->call, ROLE_MAPPING);
    const struct mapping *mapping = objects_mapping(script_objects(script), id);
    const struct variable *map = script_find(script, OBJECT_NONE, id);
    const struct payload *input = call_payloads_find(&script->payloads, DATA_INPUT, 0);
    if (!mapping || !map) {
        script_refuse(script, "it unmaps what no recorded call mapped");
        return;
    }
    if (input || map->ended)
        order_wait_for(script, id);
    if (input)
        script_line(script, "%s(%s,\n%s,\n\"%s\");", loader(script, mapping->region.memory), map->name,
                    mapped_rows(script, id, &mapping->region).text,
                    input_file(script, region_size(&mapping->region)));
    calls_regular(script, statement);
}

void transfers_stores(struct script *script) {
    EACH_CALL_PAYLOAD (store, &script->payloads) {
        const struct memory *memory = objects_memory(script_objects(script), store->data.memory);
        struct region region = region_linear(0, store->data.offset, store->data.size);
        if (store->data.role == DATA_STORE && memory && memory_is_fine_grained(memory) &&
            region_fits(&region, memory->size))
            script_line(script, "%s(%s + %" PRIu64 ", PACKED, \"%s\");", loader(script, memory->id),
                        script_name(script, OBJECT_MEMORY, memory->id), region.offset,
                        script_file(script, store));
    }
}
