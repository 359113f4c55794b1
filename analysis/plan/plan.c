#include "analysis/plan/plan.h"

#include "analysis/plan/argument_changes.h"
#include "schema/lookup.h"

#include <stddef.h>

/* A wait that was put off. */
struct wait {
    uint64_t call, until; /* `until`: the last call that was entered before it returned */
};

static struct step *add(struct plan *plan, enum step_kind kind, uint64_t id) {
    static struct step lost;
    struct step *step = buffer_reserve(&plan->steps, sizeof *step);
    plan->steps.size += step ? sizeof *step : 0;
    step = step ? step : &lost;
    memset(step, 0, offsetof(struct step, region));
    step->kind = kind;
    step->id = id;
    return step;
}

static struct step *add_call(struct plan *plan, enum step_kind kind) {
    struct step *step = add(plan, kind, 0);
    call_copy(&step->call, &plan->walk.call);
    return step;
}

/* A call that the program did not make, on one object. */
static const struct call *add_own_call(struct plan *plan, enum api_id function, uint64_t subject) {
    struct call *call = &add(plan, STEP_CALL, 0)->call;
    *call = (struct call){&api_functions[function], plan->walk.call.id, .returned = true};
    call_set(call, ROLE_SUBJECT, value_number(subject));
    call_set(call, ROLE_VALUE, value_number(CL_COMPLETE));
    return call;
}

static void add_fine_grained(struct plan *plan, enum data_role role, enum step_kind kind) {
    EACH_CALL_PAYLOAD (payload, &plan->payloads) {
        const struct data *data = &payload->data;
        const struct memory *memory =
            data->role == role ? objects_memory(&plan->walk.objects, data->memory) : NULL;
        struct region region = region_linear(data->memory, data->offset, data->size);
        if (memory && memory_is_fine_grained(memory) && region_fits(&region, memory->size)) {
            struct step *step = add(plan, kind, 0);
            step->payload = payload;
            step->region = region;
        }
    }
}

/* ---- Waits */

static void defer_wait(struct plan *plan) {
    const struct call *call = &plan->walk.call;
    struct wait wait = {call->id, call->returned ? call->id + plan->walk.overlap : UINT64_MAX};
    buffer_append(&plan->waits, &wait, sizeof wait);
}

/* The waits of the calls that had returned before this one was entered. */
static void add_due_waits(struct plan *plan, uint64_t call) {
    size_t kept = 0;
    BUFFER_EACH (const struct wait, wait, &plan->waits) {
        if (wait->until < call || call == UINT64_MAX)
            add(plan, STEP_WAIT, wait->call)->never_ended = wait->until == UINT64_MAX;
        else
            BUFFER_ITEMS(&plan->waits, struct wait)[kept++] = *wait;
    }
    plan->waits.size = kept * sizeof(struct wait);
}

static void plan_wait_for_events(struct plan *plan) {
    const struct value *events = call_input(&plan->walk.call, ROLE_WAIT_LIST);
    if (!plan_overlaps(plan)) {
        if (value_items(events))
            add_call(plan, STEP_CALL);
        return;
    }
    for (size_t i = 0; i < value_items(events); i++)
        add(plan, STEP_TRACK_EVENT, events->list[i]);
    defer_wait(plan);
}

/* Queries are not made again, but one that first showed a command to have ended is a wait. */
static void plan_query(struct plan *plan) {
    const struct command *shown = order_event(&plan->order, call_shows_ended(&plan->walk.call));
    if (!shown || (!shown->held_by && order_precedes(&plan->order, shown->moment, NULL) == ORDER_YES))
        return;
    add(plan, plan_overlaps(plan) ? STEP_TRACK_EVENT : STEP_WAIT_FOR_EVENT, shown->call);
    if (plan_overlaps(plan))
        defer_wait(plan);
}

/* The driver gets no callback: it would do nothing, and NVIDIA's can deadlock while one is due. */
static void plan_set_callback(struct plan *plan) {
    if (plan->walk.call.returned && call_number(&plan->walk.call, ROLE_SUBJECT) > plan->checkpoint)
        add(plan, STEP_TRACK_EVENT, call_number(&plan->walk.call, ROLE_SUBJECT));
}

/* A callback ran, or the recorder saw a command end. */
static void plan_notice(struct plan *plan) {
    const struct call *call = &plan->walk.call;
    if ((cl_int)call_number(call, ROLE_VALUE) <= CL_COMPLETE && call_number(call, ROLE_INDEX))
        add(plan, STEP_WAIT, call_number(call, ROLE_INDEX));
    add_fine_grained(plan, DATA_SHARED, STEP_CHECK);
}

/* ---- Commands */

static void become_marker(struct step *step) {
    call_become(&step->call, API_clEnqueueMarkerWithWaitList);
}

/* False if the call cannot be made. */
static bool describe_transfer(struct plan *plan, struct step *step) {
    const struct transfer *transfer = &step->transfer;
    struct call *call = &step->call;
    if (!objects_transfer(&plan->walk.objects, call, &step->transfer)) {
        step->text = "reaches outside its memory object";
        return false;
    }
    bool is_copy = call->function->operation == OP_COPY, uploads = !transfer->src.memory,
         downloads = !transfer->dst.memory;
    step->is_tracked = (uploads || downloads) && !call_number(call, ROLE_BLOCKING);
    if (!is_copy || uploads == downloads) {
        if (is_copy && uploads) /* between two places on the host: only its order matters */
            become_marker(step);
        return true;
    }
    /* With both pitches the same, drivers agree on where a 1D array's layers are. */
    const struct region *on_host = uploads ? &transfer->src : &transfer->dst;
    if (transfer_other_layer_pitch(
            call, objects_memory(&plan->walk.objects, transfer->src.memory | transfer->dst.memory), on_host))
        call_set(call, uploads ? ROLE_SRC_ROW_PITCH : ROLE_DST_ROW_PITCH, value_number(on_host->row_pitch));
    return !uploads || call->returned || call_payloads_find(&plan->payloads, DATA_INPUT, 0);
}

static void describe_launch(struct plan *plan, struct step *step) {
    static const uint64_t ONE = 1;
    if (step->call.function->id == API_clEnqueueTask) { /* some drivers end the process when it is called */
        call_become(&step->call, API_clEnqueueNDRangeKernel);
        call_set(&step->call, ROLE_GLOBAL_SIZE, value_list(&ONE, 1));
        call_set(&step->call, ROLE_LOCAL_SIZE, value_list(&ONE, 1));
    }
    if (plan->changes && plan->changes->local_sizes.size)
        step->text = changes_apply_local_size(plan->changes, &plan->walk.objects, &step->call, plan->numbers);
}

static bool describe_command(struct plan *plan, struct step *step) {
    const struct call *call = &plan->walk.call;
    enum api_operation operation = call->function->operation;
    if (call->function->id == API_clEnqueueCommandBufferKHR && !plan->keeps_command_buffers) {
        become_marker(step);
        if (call_has(call, ROLE_PARTS))
            call_set(&step->call, ROLE_WAIT_LIST, *call_input(call, ROLE_PARTS));
    } else if (plan->cut && table_get(&plan->cut->omitted, call->id)) {
        become_marker(step);
    } else if (operation == OP_LAUNCH) {
        describe_launch(plan, step);
    } else if (operation == OP_COPY || operation == OP_MAP) {
        return describe_transfer(plan, step);
    } else if (operation == OP_UNMAP &&
               !objects_mapping(&plan->walk.objects, call_number(call, ROLE_MAPPING))) {
        step->text = "unmaps what no recorded call mapped";
        return false;
    } else if (call->function->id == API_clFinish ||
               (operation == OP_FREE && call_has(call, ROLE_CALLBACK))) {
        become_marker(step); /* the callback of a free does the freeing, in calls of its own */
        step->is_tracked = true;
    }
    return true;
}

/* The program had seen a map end if it wrote to the bytes, or if they were taken. */
static void add_wait_for_map(struct plan *plan) {
    uint64_t map = call_number(&plan->walk.call, ROLE_MAPPING);
    struct payload taken = {0};
    if (map && (call_payloads_find(&plan->payloads, DATA_INPUT, 0) ||
                trace_payload(plan->walk.trace, map, DATA_RESULT, 0, &taken) ||
                trace_payload(plan->walk.trace, map, DATA_MAPPED, 0, &taken)))
        add(plan, STEP_WAIT, map);
    payload_free(&taken);
}

/* An argument that any launch changes is set before each launch, so that those outside the range get the
 * recorded value back. */
static void add_changed_arguments(struct plan *plan) {
    const struct buffer *changes = &plan->changes->arguments;
    const struct kernel *kernel = objects_launched(&plan->walk.objects, &plan->walk.call);
    size_t room = 0;
    for (size_t i = 0; kernel && i < kernel->count; i++)
        room += kernel->arguments[i].bytes.size;
    char *next = buffer_reserve(&plan->argument_bytes, room);
    for (size_t i = 0; next && kernel && i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        if (argument->kind != ARGUMENT_BYTES || !argument_changes_name(changes, kernel, i))
            continue;
        struct buffer bytes = {memcpy(next, argument->bytes.data, argument->bytes.size),
                               .size = argument->bytes.size};
        const struct argument_change *change =
            argument_changes_apply(changes, kernel, i, plan->walk.call.id, &bytes);
        struct step *step = add(plan, STEP_CALL, 0);
        step->text = change ? change->text : NULL;
        step->call = (struct call){&api_functions[API_clSetKernelArg], plan->walk.call.id, .returned = true};
        call_set(&step->call, ROLE_KERNEL, value_number(kernel->id));
        call_set(&step->call, ROLE_INDEX, value_number(i));
        call_set(&step->call, ROLE_SIZE, value_number(bytes.size));
        call_set(&step->call, ROLE_VALUE, value_of_buffer(&bytes));
        next += bytes.size;
    }
}

static void plan_command(struct plan *plan) {
    const struct call *call = &plan->walk.call;
    if (plan->changes && plan->changes->arguments.size)
        add_changed_arguments(plan);
    if (call->function->operation == OP_UNMAP && !(plan->cut && table_get(&plan->cut->omitted, call->id)))
        add_wait_for_map(plan);
    struct step *step = add_call(plan, STEP_CALL);
    if (!describe_command(plan, step)) {
        step->kind = call->returned ? STEP_IMPOSSIBLE : STEP_FAILED_CALL;
        return;
    }
    step->is_tracked |= plan->fine_grained > 0; /* the host may look at that memory after any command */
    bool blocks = call_number(call, ROLE_BLOCKING) || call->function->id == API_clFinish;
    if (blocks && (plan_overlaps(plan) || !step->call.function->positions[ROLE_BLOCKING])) {
        call_set(&step->call, ROLE_BLOCKING, value_number(CL_FALSE));
        step->is_tracked = true;
        add_own_call(plan, API_clFlush, call_number(call, ROLE_QUEUE));
        defer_wait(plan);
    }
}

static void plan_finish_call(struct plan *plan) {
    if (plan_overlaps(plan))
        plan_command(plan);
    else
        add_call(plan, STEP_CALL);
}

/* ---- Objects */

/* The order of the kernels is the driver's, so each is made by its name. */
static void plan_kernels(struct plan *plan) {
    const struct value *created = &plan->walk.call.outputs[OUTPUT_CREATED];
    for (size_t i = 0; i < value_items(created); i++) {
        const struct kernel *kernel = objects_kernel(&plan->walk.objects, created->list[i]);
        if (!kernel)
            continue;
        struct call *call = &add_call(plan, STEP_CALL)->call;
        call_become(call, API_clCreateKernel);
        call_set(call, ROLE_NAME, value_text(kernel->name));
        call->outputs[OUTPUT_RESULT] = value_number(kernel->id);
    }
}

static bool can_be_finished(const struct queue *queue) {
    return queue && !(queue->properties & CL_QUEUE_ON_DEVICE);
}

/* What is in a queue is finished before the queue goes, so that a crash in it is seen. If it cannot be yet,
 * the queue is kept. */
static void plan_release_queue(struct plan *plan) {
    const struct queue *queue = objects_queue(&plan->walk.objects, call_number(&plan->walk.call, ROLE_QUEUE));
    bool is_last = can_be_finished(queue) && queue->references == 1;
    if (is_last && plan_may_hold_commands(plan)) {
        add_own_call(plan, API_clFlush, queue->id);
        buffer_append(&plan->kept_queues, &queue->id, sizeof queue->id);
        return;
    }
    if (is_last)
        add(plan, STEP_FINISH, queue->id);
    add_call(plan, STEP_CALL);
}

static void plan_memory(struct plan *plan) {
    const struct memory *memory = objects_memory(&plan->walk.objects, call_result(&plan->walk.call));
    struct transfer initial;
    if (!memory) /* clSVMAlloc gave NULL, which has no status to compare */
        return;
    struct call *call = &add_call(plan, STEP_CALL)->call;
    plan->fine_grained += memory_is_fine_grained(memory);
    if (!transfer_describe_initial(call, memory, &initial))
        return;
    if (call->id < plan->checkpoint && !call_payloads_find(&plan->payloads, DATA_INPUT, 0)) {
        transfer_drop_initial(call, plan->numbers);
    } else if (transfer_other_layer_pitch(call, memory, &initial.src)) {
        for (int i = 0; i < DESC_COUNT; i++) /* see describe_transfer() */
            plan->numbers[i] =
                i == DESC_ROW_PITCH ? initial.src.row_pitch : value_item(call_input(call, ROLE_DESC), i);
        call_set(call, ROLE_DESC, value_list(plan->numbers, DESC_COUNT));
    }
}

/* A command that a cut leaves out cannot keep its memory alive, and that is looked at after the cut. */
static bool keeps_memory(const struct plan *plan) {
    return plan->cut && plan->cut->omitted.count && plan->order.held;
}

static void plan_release_memory(struct plan *plan) {
    if (!keeps_memory(plan))
        add_call(plan, STEP_CALL);
}

static void on_destroy(void *context, const struct memory *memory, uint64_t call) {
    struct plan *plan = context;
    plan->fine_grained -= memory_is_fine_grained(memory);
    if (plan->on_destroy && !keeps_memory(plan))
        plan->on_destroy(plan->context, memory->id);
    (void)call;
}

/* ---- The checkpoint at which a trace starts */

static void plan_checkpoint(struct plan *plan) {
    EACH_CALL_PAYLOAD (payload, &plan->payloads) {
        const struct memory *memory = objects_memory(&plan->walk.objects, payload->data.memory);
        if (memory && memory->root == memory->id && memory->size == payload->data.size)
            add(plan, STEP_RESTORE, memory->id)->payload = payload;
    }
}

/* The commands before it had all ended, and a replay does not have their events. */
static void drop_earlier_events(struct plan *plan) {
    const struct value *events = call_input(&plan->walk.call, ROLE_WAIT_LIST);
    plan->events.size = 0;
    for (size_t i = 0; i < value_items(events); i++)
        if (!events->list[i] || events->list[i] > plan->checkpoint)
            buffer_append(&plan->events, &events->list[i], sizeof *events->list);
    size_t count = BUFFER_COUNT(&plan->events, uint64_t);
    if (count < value_items(events))
        call_set(&plan->walk.call, ROLE_WAIT_LIST,
                 count ? value_list(BUFFER_ITEMS(&plan->events, uint64_t), count) : VALUE_OF_NULL);
}

/* ---- The walk */

/* A build that failed has run, and so has a wait that learned of a failed dependency. */
static bool had_effect(const struct call *call) {
    if (!call->returned)
        return call->function->operation != OP_CREATE && call->function->operation != OP_ALLOCATE;
    return call->status == CL_SUCCESS || call->status == CL_BUILD_PROGRAM_FAILURE ||
           call->status == CL_COMPILE_PROGRAM_FAILURE || call->status == CL_LINK_PROGRAM_FAILURE ||
           call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

static bool is_omitted(const struct plan *plan, const struct call *call) {
    if (!plan->omitted_programs.count)
        return false;
    enum api_object subject = api_subject(call->function);
    const struct kernel *kernel = subject == OBJECT_KERNEL
                                      ? objects_kernel(&plan->walk.objects, call_number(call, ROLE_SUBJECT))
                                      : NULL;
    uint64_t program = kernel                                     ? kernel->program
                       : subject == OBJECT_PROGRAM                ? call_number(call, ROLE_SUBJECT)
                       : call->function->result == OBJECT_PROGRAM ? call_result(call)
                                                                  : 0;
    return table_get(&plan->omitted_programs, program);
}

/* A command buffer is in a trace twice: as the program's calls, and as the calls that those imply. */
static bool is_other_form(const struct plan *plan, const struct call *call) {
    bool is_command = call->function->flags & API_COMMAND;
    if (call->is_implied)
        return !call_accepted(call) || (is_command && plan->keeps_command_buffers);
    return (call->function->flags & API_BUFFERED) && !plan->keeps_command_buffers &&
           !(is_command && call_accepted(call));
}

static void plan_call(struct plan *plan) {
    static void (*const BY_FUNCTION[API_COUNT])(struct plan *) = {
        [API_clFinish] = plan_finish_call,
        [API_clWaitForEvents] = plan_wait_for_events,
        [API_clSetEventCallback] = plan_set_callback,
        [API_callback] = plan_notice,
        [API_completed] = plan_notice,
        [API_checkpoint] = plan_checkpoint,
        [API_clCreateKernelsInProgram] = plan_kernels,
        [API_clReleaseCommandQueue] = plan_release_queue,
        [API_clReleaseMemObject] = plan_release_memory,
    };
    const struct call *call = &plan->walk.call;
    const struct api_function *function = call->function;
    bool frees_no_allocation =
        function->operation == OP_FREE && call_input(call, ROLE_OBJECTS)->tag == VALUE_OPAQUE;
    order_add(&plan->order, &plan->walk.objects, call, plan->walk.overlap);
    if (plan->checkpoint)
        drop_earlier_events(plan);
    if (is_omitted(plan, call) || is_other_form(plan, call))
        return;
    if (function->operation == OP_QUERY)
        plan_query(plan);
    else if (!had_effect(call))
        add_call(plan, STEP_FAILED_CALL);
    else if (BY_FUNCTION[function->id])
        BY_FUNCTION[function->id](plan);
    else if (frees_no_allocation || function->id == API_unknown_extension)
        return;
    else if (function->flags & API_COMMAND)
        plan_command(plan);
    else if (memory_created_by(function) && !(function->flags & API_INTEROP))
        plan_memory(plan);
    else
        add_call(plan, STEP_CALL);
}

void plan_start(struct plan *plan, struct trace *trace, const struct changes *changes,
                const struct plan_cut *cut) {
    *plan = (struct plan){.is_at_call = true,
                          .order.doubts_blocking_writes = true,
                          .changes = changes,
                          .cut = cut,
                          .gap = lookup_gap_after(trace, 0),
                          .checkpoint = trace_checkpoint(trace)};
    walk_start_ahead(&plan->walk, trace);
    walk_as_run(&plan->walk, (uint64_t[OVERTAKEN_FENCES]){plan->gap, cut ? cut->before : 0});
    plan->walk.objects.on_destroy = on_destroy;
    plan->walk.objects.context = plan;
    if (trace_integer(trace, "programs_left_out", 0))
        plan_omit_unused_programs(plan);
}

void plan_omit_unused_programs(struct plan *plan) {
    struct database *database = &plan->walk.trace->database;
    if (database_integer(database, DATABASE_QUERY(database, "SELECT count(*) > 1 FROM programs"), 0))
        for (sqlite3_stmt *row = lookup_unused_programs(plan->walk.trace); database_step(database, row);)
            table_put(&plan->omitted_programs, sqlite3_column_int64(row, 0), plan);
}

/* Moves to the next call, and adds what comes before it. */
static void advance(struct plan *plan) {
    const struct call *call = &plan->walk.call;
    if ((plan->has_ended = !walk_next(&plan->walk)))
        return;
    add_due_waits(plan, call->id);
    if ((plan->has_ended = plan->is_at_gap = call->id >= plan->gap))
        return;
    call_payloads_load(&plan->payloads, plan->walk.trace, call->id);
    add_fine_grained(plan, DATA_STORE, STEP_STORE);
    plan->has_ended = plan->cut && call->id >= plan->cut->before;
}

bool plan_next(struct plan *plan) {
    struct database *database = &plan->walk.trace->database;
    plan->steps.size = 0;
    if (plan->is_at_call && !plan->has_ended)
        advance(plan);
    if ((plan->is_at_call = !plan->steps.size && !plan->has_ended))
        plan_call(plan);
    if (plan->steps.failed || plan->waits.failed || plan->kept_queues.failed || plan->events.failed ||
        order_failed(&plan->order))
        error_set(&database->error, "%s: out of memory", database->path);
    return (plan->is_at_call || plan->steps.size) && !error_is_set(&database->error);
}

void plan_finish(struct plan *plan) {
    const struct queue *queue;
    plan->steps.size = 0;
    plan->is_at_call = false;
    for (uint64_t event; plan->cut && (event = order_unset_user_event(&plan->order));)
        order_add(&plan->order, &plan->walk.objects, add_own_call(plan, API_clSetUserEventStatus, event), 0);
    if (plan_may_hold_commands(plan))
        return;
    add_due_waits(plan, UINT64_MAX);
    for (size_t cursor = 0; (queue = table_next(&plan->walk.objects.queues, &cursor));)
        if (can_be_finished(queue))
            add(plan, STEP_FINISH, queue->id)->never_ended = true;
    BUFFER_EACH (const uint64_t, id, &plan->kept_queues)
        add(plan, STEP_FINISH, *id)->never_ended = true;
    add(plan, STEP_WAIT, 0)->never_ended = true;
}

const struct effects *plan_effects(struct plan *plan) {
    effects_find(&plan->effects, &plan->walk.objects, &plan->walk.call);
    return &plan->effects;
}

void plan_free(struct plan *plan) {
    walk_end(&plan->walk);
    call_payloads_free(&plan->payloads);
    order_free(&plan->order);
    effects_free(&plan->effects);
    buffer_free(&plan->steps);
    buffer_free(&plan->waits);
    buffer_free(&plan->kept_queues);
    buffer_free(&plan->argument_bytes);
    buffer_free(&plan->events);
    table_free(&plan->omitted_programs, NULL);
}
