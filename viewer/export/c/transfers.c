#include "viewer/export/c/transfers.h"

#include "viewer/export/c/checks.h"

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
static void allocate(struct main_file *file, const struct region *region) {
    main_file_line(file, "host = allocate(%" PRIu64 ");",
                   region->offset + region_span(region) +
                       (region_is_linear(region) ? 0 : region->slice_pitch));
}

static const char *input_file(struct main_file *file, uint64_t size) {
    const struct payload *input = call_payloads_find(&file->plan.payloads, DATA_INPUT, 0);
    if (input && input->data.size == size)
        return main_file_data(file, input);
    main_file_refuse(file, "the trace lacks the bytes that it hands over");
    return "";
}

static bool may_point(const struct main_file *file, uint64_t memory) {
    return file->allocations && pointer_holders_has(&file->pointer_holders, memory);
}

static const char *loader(const struct main_file *file, uint64_t memory) {
    return may_point(file, memory) ? "load_pointers_into" : "load_into";
}

static void load(struct main_file *file, const struct transfer *transfer) {
    const struct region *region = &transfer->src;
    const char *input = input_file(file, region_size(region));
    if (region->offset || !region_is_linear(region) || may_point(file, transfer->dst.memory)) {
        allocate(file, region);
        main_file_line(file, "%s(host, %s,\n\"%s\");", loader(file, transfer->dst.memory),
                       rows_of(region).text, input);
    } else {
        main_file_line(file, "host = load(\"%s\", NULL);", input);
    }
}

static bool needs_fill(const struct main_file *file, const struct memory *memory) {
    return memory_starts_unwritten(memory) && !table_get(&file->overwritten, memory->id);
}

/* The fill is given as initial contents, so that the program enqueues only what the recorded one did. */
void transfers_create(struct main_file *file, struct statement *statement) {
    const struct call *call = &statement->call;
    const struct memory *memory = objects_memory(main_file_objects(file), call_result(call));
    const char *name = main_file_declare(file, OBJECT_MEMORY, call_result(call))->name;
    struct transfer initial;

    if (memory->has_device_address)
        main_file_refuse(file, "the export cannot move the addresses of cl_ext_buffer_device_address");
    if (transfer_describe_initial(call, memory, &initial)) {
        load(file, &initial);

    } else if (needs_fill(file, memory) && call->function->positions[ROLE_HOST_PTR]) {
        main_file_line(file, "host = unwritten(%" PRIu64 ");", memory->size);
        call_set(&statement->call, ROLE_FLAGS,
                 value_number(call_number(call, ROLE_FLAGS) | CL_MEM_COPY_HOST_PTR));
    } else {
        statement_write(file, statement);
        return;
    }
    statement->given[ROLE_HOST_PTR] = "host";
    statement_write(file, statement);
    if (memory->flags & CL_MEM_USE_HOST_PTR)
        main_file_line(file, "free_with(%s, host);", name);
    else
        main_file_line(file, "free(host);");
}

/* `command` is a call on the queue `own`, up to its events. */
static void run_on_own_queue(struct main_file *file, const struct memory *memory, const char *command) {
    main_file_line(file, "{");
    main_file_line(file, "    cl_command_queue own = clCreateCommandQueue(%s, device, 0, NULL);",
                   main_file_name(file, OBJECT_CONTEXT, memory->context));
    main_file_line(file, "    CHECK(%s, 0, NULL, NULL));", command);
    main_file_line(file, "    CHECK(clFinish(own));");
    main_file_line(file, "    CHECK(clReleaseCommandQueue(own));");
    main_file_line(file, "}");
}

void transfers_allocate(struct main_file *file, struct statement *statement) {
    struct buffer fill = {0};

    const struct memory *memory = objects_memory(main_file_objects(file), call_result(&statement->call));

    if (memory->kind == MEMORY_VARIABLE)
        main_file_refuse(file, "the export has no pointers to program-scope variables");
    if (memory->kind == MEMORY_SVM)
        main_file_line(file, "require_svm(CL_DEVICE_SVM_%s_GRAIN_BUFFER);",
                       memory_is_fine_grained(memory) ? "FINE" : "COARSE");
    statement_write(file, statement);
    const char *name = main_file_name(file, OBJECT_MEMORY, memory->id);
    main_file_line(file, "add_allocation(%s, %" PRIu64 ", %#" PRIx64 ");", name, memory->size,
                   pointer_holders_target(&file->pointer_holders, file->folder.trace, memory->id));
    file->allocations++;

    if (!needs_fill(file, memory))
        return;
    buffer_printf(&fill, "%s(own, %s, &recording.fill, 1, %" PRIu64,
                  memory->kind == MEMORY_SVM ? "clEnqueueSVMMemFill" : "EXTENSION(clEnqueueMemFillINTEL)",
                  name, memory->size);
    run_on_own_queue(file, memory, buffer_text(&fill));
    buffer_free(&fill);
}

void transfers_move(struct main_file *file, struct statement *statement) {
    const struct transfer *transfer = &statement->step->transfer;
    const struct payload *result = call_payloads_find(&file->plan.payloads, DATA_RESULT, 0);
    bool uploads = !transfer->src.memory, blocks = call_number(&statement->call, ROLE_BLOCKING);
    if (!uploads && transfer->dst.memory) {
        statement_write(file, statement);
        return;
    }
    if (uploads && region_size(&transfer->src))
        load(file, transfer);
    else
        allocate(file, uploads ? &transfer->src : &transfer->dst);
    statement->given[uploads ? ROLE_SRC : ROLE_DST] = "host";
    statement->frees_host = !blocks;
    statement_write(file, statement);
    if (!uploads && result)
        checks_result(file, result, &transfer->src, "host", rows_of(&transfer->dst).text, !blocks);
    if (blocks)
        main_file_line(file, "free(host);");
}

/* The driver chooses the pitches of an image's map. A 1D array's layers are a slice apart. */
static struct rows_text mapped_rows(const struct main_file *file, uint64_t map, const struct region *region) {
    const struct memory *memory = objects_memory(main_file_objects(file), region->memory);
    struct rows_text rows = {"PACKED"};
    if (memory && memory->kind == MEMORY_IMAGE)
        snprintf(rows.text, sizeof rows.text,
                 "ROWS(0, %" PRIu64 ", %" PRIu64 ", %" PRIu64 ", pitches%" PRIu64 "[%d], pitches%" PRIu64
                 "[1])",
                 region->width, region->rows, region->slices, map,
                 memory->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY, map);
    return rows;
}

void transfers_open_map(struct main_file *file, struct statement *statement) {
    const struct call *call = &statement->call;
    struct transfer transfer = statement->step->transfer;
    char pitches[2][48];
    if (call->function->flags & API_PIXELS)
        buffer_printf(&file->declarations[OBJECT_NONE], "static size_t pitches%" PRIu64 "[2];\n", call->id);
    for (int i = 0; i < 2; i++) {
        snprintf(pitches[i], sizeof pitches[i], "&pitches%" PRIu64 "[%d]", call->id, i);
        statement->given[i ? ROLE_MAPPED_SLICE_PITCH : ROLE_MAPPED_ROW_PITCH] = pitches[i];
    }

    statement_write(file, statement);
    if (call->function->returns == RETURNS_STATUS)
        main_file_line(file, "%s = %s + %" PRIu64 ";", main_file_declare(file, OBJECT_NONE, call->id)->name,
                       main_file_name(file, OBJECT_MEMORY, transfer.src.memory), transfer.src.offset);
    const struct payload *result = call_payloads_find(&file->plan.payloads, DATA_RESULT, 0);
    struct variable *map = main_file_find(file, OBJECT_NONE, call->id);
    if (map && (result || (result = call_payloads_find(&file->plan.payloads, DATA_MAPPED, 0))))
        checks_result(file, result, &transfer.src, map->name, mapped_rows(file, call->id, &transfer.src).text,
                      !call_number(call, ROLE_BLOCKING));
}

void transfers_close_map(struct main_file *file, struct statement *statement) {
    uint64_t id = call_number(&statement->call, ROLE_MAPPING);
    const struct mapping *mapping = objects_mapping(main_file_objects(file), id);
    const struct variable *map = main_file_find(file, OBJECT_NONE, id);
    const struct payload *input = call_payloads_find(&file->plan.payloads, DATA_INPUT, 0);
    if (!map) {
        main_file_refuse(file, "it unmaps what no exported call mapped");
        return;
    }
    if (input)
        main_file_line(file, "%s(%s,\n%s,\n\"%s\");", loader(file, mapping->region.memory), map->name,
                       mapped_rows(file, id, &mapping->region).text,
                       input_file(file, region_size(&mapping->region)));
    statement_write(file, statement);
}

void transfers_store(struct main_file *file, const struct step *step) {
    const struct region *region = &step->region;
    main_file_line(file, "%s(%s + %" PRIu64 ", PACKED, \"%s\");", loader(file, region->memory),
                   main_file_name(file, OBJECT_MEMORY, region->memory), region->offset,
                   main_file_data(file, step->payload));
}

/* Through a new buffer, since the host may have no access to the object. */
void transfers_restore(struct main_file *file, const struct step *step) {
    const struct memory *memory = objects_memory(main_file_objects(file), step->id);
    const char *name = main_file_name(file, OBJECT_MEMORY, memory->id);
    struct buffer copy = {0};
    main_file_line(file, "host = allocate(%" PRIu64 ");", memory->size);
    main_file_line(file, "%s(host, PACKED, \"%s\");", loader(file, memory->id),
                   main_file_data(file, step->payload));
    if (memory_is_allocation(memory)) {
        buffer_printf(&copy, "%s(own, CL_TRUE, %s, host, %" PRIu64,
                      memory->kind == MEMORY_SVM ? "clEnqueueSVMMemcpy" : "EXTENSION(clEnqueueMemcpyINTEL)",
                      name, memory->size);
        run_on_own_queue(file, memory, buffer_text(&copy));
    } else if (memory->kind == MEMORY_IMAGE) {
        main_file_line(
            file, "write_through_copy(%s, (size_t[]){%" PRIu64 ", %" PRIu64 ", %" PRIu64 "}, %" PRIu64 ");",
            name, memory->extent[0], memory->extent[1], memory->extent[2], memory->size);
    } else {
        main_file_line(file, "write_through_copy(%s, NULL, %" PRIu64 ");", name, memory->size);
    }
    main_file_line(file, "free(host);");
    buffer_free(&copy);
}
