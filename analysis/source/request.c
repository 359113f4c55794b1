#include "analysis/source/request.h"

#include "core/base/message.h"
#include "core/model/source_facts.h"

#include <stdlib.h>

static char *joined(const char *before, const struct value *text, const char *after) {
    struct buffer all = {0};
    buffer_printf(&all, "%s%.*s%s", before, (int)value_size(text), value_size(text) ? text->bytes : "",
                  after);
    if (all.failed)
        message_out_of_memory();
    return all.data;
}

bool request_read(struct request *request, struct value rows) {
    struct value row[4];
    struct buffer lists = {0};
    struct request_unit *unit = NULL;
    while (values_take_row(&rows, row, COUNT_OF(row), &lists)) {
        if (value_as_number(row) == REQUEST_DEVICE) {
            struct request_device device = {(int)value_as_number(&row[1]), joined(" ", &row[2], " ")};
            buffer_append(&request->devices, &device, sizeof device);
        } else if (value_as_number(row) == REQUEST_UNIT &&
                   (unit = buffer_extend(&request->units, sizeof *unit))) {
            *unit = (struct request_unit){value_as_number(&row[1]), value_as_number(&row[3]),
                                          .options = value_strdup(&row[2])};
        } else if (value_as_number(row) >= REQUEST_WATCH) {
            request->task = value_as_number(row);
            request->kernel = value_strdup(&row[1]);
        } else if (unit) {
            struct request_file file = {joined(REQUEST_FOLDER "/", &row[1], ""), row[2],
                                        row[3].tag == VALUE_NUMBER, value_as_number(&row[3])};
            buffer_append(&unit->files, &file, sizeof file);
        }
    }
    buffer_free(&lists);
    return !value_size(&rows) && unit && unit->files.size && request->devices.size;
}

bool request_device_defines(const struct request_device *device, const char *macro) {
    size_t length = strlen(macro);
    for (const char *at = device->macros; (at = strstr(at + 1, macro));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}
