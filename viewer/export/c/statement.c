#include "viewer/export/c/statement.h"

#include "viewer/export/c/arguments.h"

#include <inttypes.h>

/* Gives the argument for a command's event. Returns the variable for the program's own, if it has one. */
static const struct variable *ask_for_event(struct main_file *file, struct statement *statement,
                                            struct buffer *text) {
    const struct call *call = &statement->call;
    const struct variable *event =
        call_has(call, ROLE_EVENT) ? main_file_declare(file, OBJECT_EVENT, call->id) : NULL;
    if (statement->step->is_tracked) {
        buffer_printf(text, "track(%" PRIu64 ", %s)", call->id, statement->frees_host ? "host" : "NULL");
        main_file_note_tracked(file);
    } else if (event) {
        buffer_printf(text, "&%s", event->name);
    }
    statement->given[ROLE_EVENT] = text->data;
    return event;
}

void statement_write(struct main_file *file, struct statement *statement) {
    const struct call *call = &statement->call;
    const struct api_function *function = call->function;
    struct buffer event_text = {0}, text = {0}, comment = {0};
    const struct variable *event =
        function->positions[ROLE_EVENT] ? ask_for_event(file, statement, &event_text) : NULL;
    arguments_call(file, call, statement->given, &text);
    if (statement->note)
        buffer_printf(&comment, " /* %s */", statement->note);
    else if (!call->returned || (function->flags & API_COMMAND))
        buffer_printf(&comment, " /* call %" PRIu64 "%s */", call->id,
                      call->returned ? "" : " never returned");

    if (function->returns == RETURNS_STATUS) {
        main_file_line(file, "CHECK(%s);%s", text.data, buffer_text(&comment));
    } else if (function->returns == RETURNS_NOTHING) {
        main_file_line(file, "%s;%s", text.data, buffer_text(&comment));
    } else {
        enum api_object type = function->operation == OP_ALLOCATE ? OBJECT_MEMORY : function->result;
        uint64_t id = type ? call_result(call) : call->id;
        struct variable *made = type == OBJECT_MEMORY ? main_file_find(file, type, id) : NULL;
        main_file_line(file, "%s = %s;%s", (made ? made : main_file_declare(file, type, id))->name, text.data,
                       buffer_text(&comment));
    }
    if (function->positions[ROLE_ERRCODE])
        main_file_line(file, "CHECK_STATUS();");
    if (event && statement->step->is_tracked)
        main_file_line(file, "%s = tracked_event();", event->name);
    buffer_free(&event_text);
    buffer_free(&text);
    buffer_free(&comment);
}
