#include "analysis/source/edits.h"

#include "core/base/message.h"
#include "core/model/watch_points.h"

#include <stdarg.h>
#include <stdlib.h>

struct edit {
    const struct request_file *file;
    size_t at, removed, order;
    struct buffer text;
};

void edits_add(struct buffer *edits, const struct request_file *file, size_t at, size_t removed,
               const char *format, ...) {
    struct edit edit = {file, at, removed, .order = edits->size};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&edit.text, format, arguments);
    va_end(arguments);
    buffer_append(edits, &edit, sizeof edit);
}

static int by_place(const void *a, const void *b) {
    const struct edit *x = a, *y = b;
    return x->at != y->at ? (x->at > y->at) - (x->at < y->at) : (x->order > y->order) - (x->order < y->order);
}

void edits_apply(struct buffer *edits, struct request_unit *unit) {
    if (edits->size)
        qsort(edits->data, BUFFER_COUNT(edits, struct edit), sizeof(struct edit), by_place);
    BUFFER_EACH (struct request_file, file, &unit->files) {
        struct buffer text = {0};
        size_t done = 0;
        BUFFER_EACH (struct edit, edit, edits) {
            if (edit->file != file || edit->at < done || edit->at + edit->removed > value_size(&file->text))
                continue;
            buffer_append(&text, file->text.bytes + done, edit->at - done);
            buffer_append(&text, edit->text.data, edit->text.size);
            buffer_free(&edit->text);
            done = edit->at + edit->removed;
        }
        buffer_append(&text, file->text.bytes + done, value_size(&file->text) - done);
        if (text.failed || edits->failed)
            message_out_of_memory();
        file->text = value_of_buffer(&text);
    }
    buffer_clear(edits);
}

void edits_put_files(const struct request_unit *unit, struct buffer *rows) {
    BUFFER_EACH (const struct request_file, file, &unit->files)
        if (file->is_numbered)
            VALUES_ROW(rows, value_number(WATCH_FILE), value_text(file->path + sizeof REQUEST_FOLDER),
                       file->text, value_number(!file->number));
}
