#include "viewer/export/c/steps.h"

#include "analysis/plan/equivalents.h"
#include "viewer/export/c/checks.h"
#include "viewer/export/c/programs.h"
#include "viewer/export/c/transfers.h"

#include "core/api/print.h"

static void count_reference(struct main_file *file, struct statement *statement) {
    const struct call *call = &statement->call;
    enum api_object type = api_subject(call->function);
    struct variable *variable = main_file_find(file, type, call_number(call, ROLE_SUBJECT));
    bool retains = call->function->operation == OP_RETAIN;
    /* A callback may use an event after its release. */
    if (!variable || (!variable->references && (!retains || type == OBJECT_EVENT)))
        return;
    if (retains ? variable->references++ : --variable->references)
        return;

    statement_write(file, statement);
}

static void partition(struct main_file *file, struct statement *statement) {
    if (value_items(&statement->call.outputs[OUTPUT_CREATED]))
        main_file_line(file, "/* Call %" PRIu64 " made sub-devices. The whole device stands in for each. */",
                       statement->call.id);
}

static void create_context(struct main_file *file, struct statement *statement) {
    call_become(&statement->call, API_clCreateContext);
    call_set(&statement->call, ROLE_PROPERTIES, VALUE_OF_NULL);
    call_set(&statement->call, ROLE_DEVICES, value_list(&(uint64_t){0}, 1));
    statement->given[ROLE_DEVICES] = "&device";
    statement_write(file, statement);
}

static void create_queue(struct main_file *file, struct statement *statement) {
    uint64_t properties = call_queue_properties(&statement->call);
    struct buffer flags = {0};
    if (!(properties & CL_QUEUE_ON_DEVICE)) {
        call_become(&statement->call, API_clCreateCommandQueue);
        buffer_puts(&flags, "supported(");
        print_bits(&flags, api_bits_cl_command_queue_properties, properties);
        buffer_puts(&flags, ")");
        statement->given[ROLE_FLAGS] = properties ? flags.data : "0";
    }
    statement_write(file, statement);
    buffer_free(&flags);
}

static void set_argument(struct main_file *file, struct statement *statement) {
    const struct call *call = &statement->call;
    const struct kernel *kernel = objects_kernel(main_file_objects(file), call_number(call, ROLE_KERNEL));
    uint64_t index = call_number(call, ROLE_INDEX);
    struct buffer name = {0};
    if (kernel && index < kernel->count && kernel->arguments[index].name)
        folder_word(&name, kernel->arguments[index].name);
    if (value_items(call_input(call, ROLE_VALUE)))
        statement->given[ROLE_SIZE] =
            value_item(call_input(call, ROLE_VALUE), 0) == OBJECT_MEMORY ? "sizeof(cl_mem)" : NULL;
    statement->note = name.data;
    statement_write(file, statement);
    buffer_free(&name);
}

static void mark(struct main_file *file, struct statement *statement) {
    const struct value *name = call_input(&statement->call, ROLE_NAME);
    struct buffer text = {0};
    main_file_literal(&text, name->bytes, value_size(name));
    main_file_line(file, "/* Mark %s */", buffer_text(&text));
    buffer_free(&text);
}

/* Drivers do not agree on the status of a wait for a command that failed. */
static void wait_for_events(struct main_file *file, struct statement *statement) {
    const struct value *events = call_input(&statement->call, ROLE_WAIT_LIST);
    if (statement->call.status == CL_SUCCESS)
        statement_write(file, statement);
    for (size_t i = 0; statement->call.status != CL_SUCCESS && i < value_items(events); i++)
        main_file_line(file, "wait_for_event(%s);", main_file_name(file, OBJECT_EVENT, events->list[i]));
}

static void set_user_event(struct main_file *file, struct statement *statement) {
    BUFFER_EACH (struct command *const, command, &file->plan.order.released)
        if ((*command)->cancelled && table_get(&file->tracked, (*command)->call))
            main_file_line(file, "may_be_cancelled(%" PRIu64 ");", (*command)->call);
    statement_write(file, statement);
}

static statement_writer *const BY_FUNCTION[API_COUNT] = {
    [API_clCreateSubDevices] = partition,
    [API_clCreateSubDevicesEXT] = partition,

    [API_clCreateProgramWithSource] = programs_source,
    [API_clCreateProgramWithBinary] = programs_binary,
    [API_clCreateProgramWithIL] = programs_il,
    [API_clCreateProgramWithILKHR] = programs_il,
    [API_clWaitForEvents] = wait_for_events,
    [API_clSetUserEventStatus] = set_user_event,
    [API_cltape_mark] = mark,
};

static statement_writer *const BY_RESULT[OBJECT_COUNT] = {
    [OBJECT_CONTEXT] = create_context, [OBJECT_QUEUE] = create_queue, [OBJECT_MEMORY] = transfers_create};

static statement_writer *const BY_OPERATION[OP_COUNT] = {
    [OP_OTHER] = statement_write,     [OP_CREATE] = statement_write,      [OP_RETAIN] = count_reference,
    [OP_RELEASE] = count_reference,   [OP_BUILD] = programs_compile,      [OP_FILL] = statement_write,
    [OP_SET_ARGUMENT] = set_argument, [OP_ALLOCATE] = transfers_allocate, [OP_FREE] = statement_write,
    [OP_COPY] = transfers_move,       [OP_MAP] = transfers_open_map,      [OP_LAUNCH] = checks_launch,
    [OP_UNMAP] = transfers_close_map,
};

static void write_left_out(struct main_file *file, const struct step *step) {
    const struct call *call = &file->plan.walk.call;
    const char *status = api_constant_name(call->status);
    (void)step;
    main_file_line(file, "/* Left out: call %" PRIu64 ", %s, which %s%s. */", call->id, call->function->name,
                   call->returned ? "failed with " : "never returned",
                   !call->returned ? ""
                   : status        ? status
                                   : "an unknown status");
}

static void write_call(struct main_file *file, const struct step *step) {
    struct statement statement = {step, .call = step->call};
    equivalents_make_portable(&statement.call);
    const struct api_function *function = statement.call.function;
    statement_writer *special =
        BY_FUNCTION[function->id] ? BY_FUNCTION[function->id] : BY_RESULT[function->result];
    if (function->flags & (API_INTEROP | API_NATIVE))
        main_file_refuse(file, "it needs %s",
                         function->flags & API_NATIVE ? "the program's own code" : "a graphics API");
    else if ((function->flags & API_COMMAND) && !call_accepted(&statement.call))
        write_left_out(file, step);
    else if ((function->flags & API_COMMAND) || !(function->flags & API_HINT))
        (special ? special : BY_OPERATION[function->operation])(file, &statement);
}

static void refuse(struct main_file *file, const struct step *step) {
    main_file_refuse(file, "it %s", step->text);
}

static void write_track(struct main_file *file, const struct step *step) {
    main_file_line(file, "track_event(%" PRIu64 ", %s);", file->plan.walk.call.id,
                   main_file_name(file, OBJECT_EVENT, step->id));
    main_file_note_tracked(file);
}

static void write_wait(struct main_file *file, const struct step *step) {
    if (step->id ? table_remove(&file->tracked, step->id) != NULL : file->tracked.count > 0)
        main_file_line(file, "wait_for(%" PRIu64 ");", step->id);
}

static void write_wait_for_event(struct main_file *file, const struct step *step) {
    main_file_line(file, "wait_for_event(%s);", main_file_name(file, OBJECT_EVENT, step->id));
}

static void write_finish(struct main_file *file, const struct step *step) {
    const struct variable *queue = main_file_find(file, OBJECT_QUEUE, step->id);
    if (queue && queue->references)
        main_file_line(file, "CHECK(clFinish(%s));", queue->name);
}

void steps_write(struct main_file *file, const struct step *step) {
    static void (*const WRITERS[])(struct main_file *, const struct step *) = {
        [STEP_CALL] = write_call,           [STEP_FAILED_CALL] = write_left_out,
        [STEP_IMPOSSIBLE] = refuse,         [STEP_TRACK_EVENT] = write_track,
        [STEP_WAIT] = write_wait,           [STEP_WAIT_FOR_EVENT] = write_wait_for_event,
        [STEP_FINISH] = write_finish,       [STEP_STORE] = transfers_store,
        [STEP_CHECK] = checks_fine_grained, [STEP_RESTORE] = transfers_restore,
    };
    WRITERS[step->kind](file, step);
}
