#include "replay/extract/setup.h"

#include <inttypes.h>
#include <stdlib.h>

#define HOST_FLAGS \
    (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR)

void setup_session(struct emitter *emitter, const struct script *script) {
    static const char *const IDENTIFYING[] = {"command", "host", "environment"};
    const struct plan *plan = script->plan;
    struct database *source = &plan->trace->database, *devices = &script->devices->database;
    struct buffer derived = {0};
    for (size_t i = 0; i < COUNT_OF(IDENTIFYING); i++) {
        char *text = trace_text(plan->trace, IDENTIFYING[i]);
        store_set(emitter->store, IDENTIFYING[i], value_text(text));
        free(text);
    }
    buffer_printf(&derived, "extract of call%s %" PRIu64, plan->commands > 1 ? "s" : "", plan->range.first);
    if (plan->commands > 1)
        buffer_printf(&derived, "..%" PRIu64, plan->range.last);
    store_set(emitter->store, "derived", value_text(buffer_text(&derived)));
    store_set(emitter->store, "options", value_text("no_device_timing"));
    store_set(emitter->store, "ended", value_text(script->hangs ? "abrupt" : "exit"));
    buffer_free(&derived);
    sqlite3_stmt *row = DATABASE_QUERY(source, "SELECT id, platform, parent, partition FROM t_device");
    while (database_step(source, row)) {
        struct value note[NOTE_MAX_VALUES] = {database_column(row, 0), database_column(row, 1),
                                              database_column(row, 2), database_column(row, 3)};
        if (!plan_needs(plan, OBJECT_DEVICE, value_as_number(&note[0])))
            continue;
        emit_note(emitter, NOTE_DEVICE, note);
        emit_notes(emitter, NOTE_DEVICE_INFO, devices,
                   DATABASE_SQL(devices, "SELECT * FROM t_device_info WHERE device = ?", note[0]));
        /* A trace of format 1 has this only in its environment, which may be left out. */
        emit_note(emitter, NOTE_DEVICE_INFO,
                  (struct value[NOTE_MAX_VALUES]){
                      note[0], value_text("driver_variables"),
                      value_number(trace_driver(script->devices, value_as_number(&note[0])).variables)});
    }
}

static void replace(struct call *call, enum api_role role, struct value value) {
    if (call->function->positions[role])
        call->inputs[api_position(call->function, role)] = value;
}

static void create_memory(struct emitter *emitter, struct call copy, const struct memory *memory) {
    struct call *call = &copy;
    uint64_t desc[DESC_COUNT], dropped = HOST_FLAGS | (memory->parent ? 0 : CL_MEM_USE_HOST_PTR);
    replace(call, ROLE_FLAGS, value_number(call_number(call, ROLE_FLAGS) & ~dropped));
    if (!memory->parent) {
        for (int i = 0; i < DESC_COUNT; i++)
            desc[i] =
                i == DESC_ROW_PITCH || i == DESC_SLICE_PITCH ? 0 : value_item(call_input(call, ROLE_DESC), i);
        replace(call, ROLE_DESC, value_list(desc, DESC_COUNT));
        replace(call, ROLE_HOST_PTR, VALUE_OF_NULL);
        replace(call, ROLE_SRC_ROW_PITCH, value_number(0));
        replace(call, ROLE_SRC_SLICE_PITCH, value_number(0));
    }
    emit_call(emitter, call);
}

static void create_program(struct emitter *emitter, struct trace *trace, const struct call *call) {
    struct database *source = &trace->database;
    struct value id = value_number(call_result(call));
    struct payload payload = {0};
    struct buffer bytes = {0};
    emit_call(emitter, call);
    emit_notes(
        emitter, NOTE_SOURCE, source,
        DATABASE_SQL(source, "SELECT program, text FROM t_source WHERE program = ? AND origin IS NULL", id));
    emit_notes(emitter, NOTE_ORIGIN, source,
               DATABASE_SQL(source, "SELECT program, origin FROM t_source WHERE program = ? AND origin", id));
    for (uint64_t i = 0;
         trace_payload(trace, call->id, DATA_INPUT, i, &payload) && trace_load(trace, &payload, &bytes); i++)
        emit_data(emitter, payload.data, bytes.data);
    payload_free(&payload);
    buffer_free(&bytes);
}

static void build(struct emitter *emitter, struct database *source, const struct call *call) {
    emit_call(emitter, call);
    struct value was = value_number(call->id), now = value_number(emitter->calls);
    struct value id = value_number(
        database_integer(source, DATABASE_SQL(source, "SELECT id FROM t_build WHERE call = ?", was), 0));
    emit_notes(emitter, NOTE_BUILD, source,
               DATABASE_SQL(source, "SELECT id, ?2, program, options FROM t_build WHERE id = ?1", id, now));
    emit_notes(emitter, NOTE_BUILD_LOG, source,
               DATABASE_SQL(source, "SELECT id, log FROM t_build WHERE id = ?", id));
    emit_notes(emitter, NOTE_FILE, source,
               DATABASE_SQL(source, "SELECT build, number, path, text FROM t_file WHERE build = ?", id));
    emit_notes(emitter, NOTE_INCLUDE, source,
               DATABASE_SQL(source, "SELECT build, file, line, target FROM t_include WHERE build = ?", id));
    emit_notes(emitter, NOTE_GAP, source,
               DATABASE_SQL(source, "SELECT ?2, reason FROM t_gap WHERE call = ?1", was, now));
}

static void create_kernel(struct emitter *emitter, const struct plan *plan, const struct kernel *kernel) {
    struct database *source = &plan->trace->database;
    if (!kernel || !plan_needs(plan, OBJECT_KERNEL, kernel->id))
        return;
    struct value id = value_number(kernel->id);
    emit_notes(emitter, NOTE_KERNEL, source, DATABASE_SQL(source, "SELECT * FROM t_kernel WHERE id = ?", id));
    emit_notes(emitter, NOTE_PARAMETER, source,
               DATABASE_SQL(source, "SELECT * FROM t_parameter WHERE kernel = ?", id));
    EMIT(emitter, API_clCreateKernel, kernel->id, value_number(kernel->program), value_text(kernel->name),
         VALUE_OF_OPAQUE);
}

/* For the calls that return no object. */
static bool is_needed_as_it_is(const struct plan *plan, const struct walk *walk) {
    const struct call *call = &walk->call;
    const struct kernel *kernel = objects_kernel(&walk->objects, call_number(call, ROLE_KERNEL));
    const struct value *created = &call->outputs[OUTPUT_CREATED];
    for (size_t i = 0; call->function->operation == OP_CREATE && i < value_items(created); i++)
        if (call_has(call, ROLE_DEVICE) && plan_needs(plan, OBJECT_DEVICE, created->list[i]))
            return true;
    if (call->function->id == API_clSetProgramSpecializationConstant)
        return plan_needs(plan, OBJECT_PROGRAM, call_number(call, ROLE_PROGRAM));
    return kernel && plan_needs(plan, OBJECT_KERNEL, kernel->id) &&
           ((call->function->id == API_clSetKernelExecInfo &&
             call_input(call, ROLE_VALUE)->tag == VALUE_BYTES) ||
            (call->function->operation == OP_RELEASE && kernel->references == 1));
}

void setup_call(struct emitter *emitter, const struct script *script, const struct walk *walk) {
    const struct plan *plan = script->plan;
    struct database *source = &plan->trace->database;
    struct call call = walk->call;
    const struct api_function *function = call.function;
    const struct value *created = &call.outputs[OUTPUT_CREATED];
    enum api_object type = memory_created_by(function) ? OBJECT_MEMORY : function->result;
    uint64_t id = call_result(&call);
    if (!call_succeeded(&call) || function->operation == OP_QUERY)
        return;
    if (function->operation == OP_BUILD && !type) {
        type = OBJECT_PROGRAM;
        id = call_number(&call, ROLE_PROGRAM);
    }
    for (size_t i = 0; function->id == API_clCreateKernelsInProgram && i < value_items(created); i++)
        create_kernel(emitter, plan, objects_kernel(&walk->objects, created->list[i]));
    if (type ? !plan_needs(plan, type, id) : !is_needed_as_it_is(plan, walk))
        return;
    if (function->positions[ROLE_CALLBACK])
        memset(&call.inputs[api_position(function, ROLE_CALLBACK)], 0, 2 * sizeof(struct value));
    const struct memory *memory = type == OBJECT_MEMORY ? objects_memory(&walk->objects, id) : NULL;
    if (memory) {
        emit_notes(emitter, NOTE_ADDRESS, source,
                   DATABASE_SQL(source, "SELECT id, address FROM t_memory WHERE id = ? AND address",
                                value_number(id)));
        create_memory(emitter, call, memory);
    } else if (function->operation == OP_BUILD) {
        build(emitter, source, &call);
    } else if (type == OBJECT_PROGRAM) {
        create_program(emitter, plan->trace, &call);
    } else if (type == OBJECT_KERNEL) {
        create_kernel(emitter, plan, objects_kernel(&walk->objects, id));
    } else if (type != OBJECT_QUEUE || !table_get(&plan->queues, id)) {
        emit_call(emitter, &call);
    }
}

void setup_queue(struct emitter *emitter, const struct plan *plan, uint64_t id) {
    const struct queue *queue = table_get(&plan->queues, id);
    if (queue && !objects_queue(emit_objects(emitter), id))
        EMIT(emitter, API_clCreateCommandQueue, id, value_number(queue->context), value_number(queue->device),
             value_number(0), VALUE_OF_OPAQUE);
}

static bool same_bytes(const struct buffer *a, const struct buffer *b) {
    return a->size == b->size && !memcmp(buffer_text(a), buffer_text(b), a->size);
}

static bool is_svm(const struct emitter *emitter, uint64_t id) {
    const struct memory *memory = objects_memory(emit_objects(emitter), id);
    return memory && memory->kind == MEMORY_SVM;
}

static void set_argument(struct emitter *emitter, uint64_t kernel, size_t index,
                         const struct argument *argument) {
    static const enum api_object HANDLES[ARGUMENT_QUEUE + 1] = {[ARGUMENT_MEMORY] = OBJECT_MEMORY,
                                                                [ARGUMENT_SAMPLER] = OBJECT_SAMPLER,
                                                                [ARGUMENT_QUEUE] = OBJECT_QUEUE};
    uint64_t pointer[] = {argument->id, argument->offset};
    uint64_t handle[] = {argument->kind == ARGUMENT_NULL ? OBJECT_MEMORY : HANDLES[argument->kind],
                         argument->id};
    if (argument->kind == ARGUMENT_POINTER)
        EMIT(emitter,
             is_svm(emitter, argument->id) ? API_clSetKernelArgSVMPointer : API_clSetKernelArgMemPointerINTEL,
             0, value_number(kernel), value_number(index), value_list(pointer, 2));
    else
        EMIT(emitter, API_clSetKernelArg, 0, value_number(kernel), value_number(index),
             value_number(handle[0] ? sizeof(void *) : argument->size),
             handle[0]                          ? value_list(handle, 2)
             : argument->kind == ARGUMENT_BYTES ? value_bytes(argument->bytes.data, argument->bytes.size)
                                                : VALUE_OF_NULL);
}

static void set_indirect(struct emitter *emitter, const struct kernel *recorded) {
    struct buffer pairs = {0};
    for (size_t i = 0; i < BUFFER_COUNT(&recorded->indirect, uint64_t); i++) {
        uint64_t pair[] = {BUFFER_ITEMS(&recorded->indirect, uint64_t)[i], 0};
        if (objects_memory(emit_objects(emitter), pair[0]))
            buffer_append(&pairs, pair, sizeof pair);
    }
    const uint64_t *list = BUFFER_ITEMS(&pairs, uint64_t);
    if (list)
        EMIT(emitter, API_clSetKernelExecInfo, 0, value_number(recorded->id),
             value_number(is_svm(emitter, list[0]) ? CL_KERNEL_EXEC_INFO_SVM_PTRS
                                                   : CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL),
             value_number(pairs.size / 2), value_list(list, BUFFER_COUNT(&pairs, uint64_t)));
    buffer_free(&pairs);
}

void setup_arguments(struct emitter *emitter, const struct kernel *recorded) {
    const struct kernel *kernel = recorded ? objects_kernel(emit_objects(emitter), recorded->id) : NULL;
    for (size_t i = 0; kernel && i < kernel->count && i < recorded->count; i++) {
        const struct argument *wanted = &recorded->arguments[i], *has = &kernel->arguments[i];
        if (wanted->kind &&
            (has->kind != wanted->kind || has->id != wanted->id || has->offset != wanted->offset ||
             has->size != wanted->size || !same_bytes(&has->bytes, &wanted->bytes)))
            set_argument(emitter, kernel->id, i, wanted);
    }
    if (kernel && !same_bytes(&kernel->indirect, &recorded->indirect))
        set_indirect(emitter, recorded);
}

void setup_release(struct emitter *emitter, const struct memory *memory) {
    /* An allocation is kept: a stored pointer may still lead to it. */
    if (!memory_is_allocation(memory) && objects_memory(emit_objects(emitter), memory->id))
        EMIT(emitter, API_clReleaseMemObject, 0, value_number(memory->id));
}
