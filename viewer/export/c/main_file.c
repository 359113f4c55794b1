#include "viewer/export/c/main_file.h"

#include <ctype.h>
#include <stdlib.h>

enum { COLUMNS = 110 };

void main_file_line(struct main_file *file, const char *format, ...) {
    struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    size_t column = 0;
    for (const char *at = buffer_text(&line); *at; at += *at == '\n') {
        size_t length = strcspn(at, "\n");
        const char *gap = !column ? "    " : column + length < COLUMNS ? " " : "\n        ";
        column = (*gap == '\n' ? 0 : column) + strlen(gap) + length;
        buffer_printf(&file->body, "%s%.*s", gap, (int)length, at);
        at += length;
    }
    buffer_puts(&file->body, "\n");
    file->body.failed |= line.failed;
    file->lines++;
    buffer_free(&line);
}

void main_file_refuse(struct main_file *file, const char *format, ...) {
    const struct call *call = &file->plan.walk.call;
    struct buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    if (trace_ok(file->folder.trace, file->folder.error))
        error_set(file->folder.error, "cannot export call %" PRIu64 " (%s): %s", call->id,
                  call->function->name, buffer_text(&cause));
    buffer_free(&cause);
}

void main_file_literal(struct buffer *out, const char *bytes, size_t size) {
    buffer_puts(out, "\"");
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = bytes[i];
        if (byte < ' ' || byte > '~' || byte == '*')
            buffer_printf(out, "\\%03o", byte);
        else
            buffer_printf(out, strchr("\"\\?", byte) ? "\\%c" : "%c", byte);
    }
    buffer_puts(out, "\"");
}

/* Only memory's names end in "_ID", so no two kinds collide, and none is a keyword or a function. The prefix
 * keeps them from the headers' macros, such as M_PI_2. */
static void name_variable(const struct main_file *file, enum api_object type, uint64_t id,
                          struct buffer *out) {
    const struct memory *memory = type == OBJECT_MEMORY ? objects_memory(main_file_objects(file), id) : NULL;
    const struct kernel *kernel = type == OBJECT_KERNEL ? objects_kernel(main_file_objects(file), id) : NULL;
    const char *given = memory ? table_get(&file->names, id) : kernel ? kernel->name : NULL;
    if (given) {
        bool plain = isascii(*given) && (islower(*given) || (isupper(*given) && !strchr(given, '_')));
        buffer_puts(out, plain ? "" : "the_");
        folder_word(out, given);
    }
    if (memory)
        buffer_printf(out, "%s_%" PRIu64, given ? "" : memory_kind_name(memory->kind), id);
    else
        buffer_printf(out, "%s%s%" PRIu64, given ? "_" : "", type ? api_object_name(type) : "mapped", id);
}

struct variable *main_file_declare(struct main_file *file, enum api_object type, uint64_t id) {
    static const char *const TYPES[OBJECT_COUNT] = {[OBJECT_NONE] = "char *",
                                                    [OBJECT_CONTEXT] = "cl_context ",
                                                    [OBJECT_QUEUE] = "cl_command_queue ",
                                                    [OBJECT_MEMORY] = "cl_mem ",
                                                    [OBJECT_SAMPLER] = "cl_sampler ",
                                                    [OBJECT_PROGRAM] = "cl_program ",
                                                    [OBJECT_KERNEL] = "cl_kernel ",
                                                    [OBJECT_EVENT] = "cl_event "};
    static struct variable refused;
    struct variable *variable =
        main_file_find(file, type, id) ? NULL : table_add(&file->variables[type], id, sizeof *variable);
    if (!variable) {
        main_file_refuse(file, "the trace does not tell which object it made");
        return &refused;
    }
    const struct memory *memory = type == OBJECT_MEMORY ? objects_memory(main_file_objects(file), id) : NULL;
    struct buffer name = {0};
    name_variable(file, type, id, &name);
    snprintf(variable->name, sizeof variable->name, "%s", buffer_text(&name));
    variable->references = 1;
    buffer_printf(&file->declarations[type], "static %s%s;\n",
                  memory && memory_is_allocation(memory) ? "char *" : TYPES[type], variable->name);
    buffer_free(&name);
    return variable;
}

struct variable *main_file_find(const struct main_file *file, enum api_object type, uint64_t id) {
    return type < OBJECT_COUNT ? table_get(&file->variables[type], id) : NULL;
}

const char *main_file_name(struct main_file *file, enum api_object type, uint64_t id) {
    const struct variable *variable = main_file_find(file, type, id);
    if (id && type == OBJECT_DEVICE)
        return "device";
    if (id && !variable)
        main_file_refuse(file, "it uses an object or memory that no recorded call made");
    return variable ? variable->name : "NULL";
}

const char *main_file_data(struct main_file *file, const struct payload *payload) {
    enum { NAME_SIZE = 160 };
    /* Results are not shared with inputs, since differences are reported under the file's name. */
    bool is_output = data_is_output(payload->data.role);
    uint64_t key = hash_bytes(buffer_text(&payload->hashes), payload->hashes.size).low;
    key = (is_output ? ~key + payload->data.memory : key) | 1;
    char *name = table_get(&file->files, key);
    if (name)
        return name;
    if (!(name = table_add(&file->files, key, NAME_SIZE))) {
        main_file_refuse(file, "out of memory");
        return "";
    }
    const struct variable *memory = main_file_find(file, OBJECT_MEMORY, payload->data.memory);
    snprintf(name, NAME_SIZE, "data/%zu.%s.%s", file->files.count, memory ? memory->name : "program",
             is_output ? "expected" : "input");
    FILE *stream = folder_open(&file->folder, name);
    folder_put_payload(&file->folder, stream, payload);
    folder_close(&file->folder, stream);
    return name;
}
