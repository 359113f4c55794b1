#include "viewer/export/folder.h"

#include <ctype.h>
#include <errno.h>

FILE *folder_open(const struct folder *folder, const char *name) {
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", folder->path, name);
    FILE *stream = error_is_set(folder->error) ? NULL : fopen(buffer_text(&path), "we");
    if (!stream)
        error_set(folder->error, "cannot write %s: %s", name, strerror(errno));
    buffer_free(&path);
    return stream;
}

void folder_close(const struct folder *folder, FILE *stream) {
    bool failed = stream && ferror(stream);
    if ((stream && fclose(stream) != 0) || failed)
        error_set(folder->error, "cannot write the export: %s", strerror(errno));
}

void folder_put(const struct folder *folder, const char *name, const void *bytes, size_t size) {
    FILE *stream = folder_open(folder, name);
    if (stream)
        fwrite(bytes, 1, size, stream);
    folder_close(folder, stream);
}

void folder_put_sources(const struct folder *folder, const struct sources *sources) {
    for (size_t i = 0; i < sources->count; i++) {
        const struct source_file *file = &sources->files[i];
        folder_put(folder, file->name, buffer_text(&file->text), file->text.size);
    }
}

void folder_put_payload(const struct folder *folder, FILE *stream, const struct payload *payload) {
    for (size_t i = 0; stream && !ferror(stream) && i < chunk_count(payload->data.size); i++) {
        size_t size = chunk_size(payload->data.size, i);
        const void *chunk = trace_chunk(folder->trace, payload_hash(payload, i), size);
        if (!trace_ok(folder->trace, folder->error))
            return;
        fwrite(chunk, 1, size, stream);
    }
}

void folder_word(struct buffer *out, const char *name) {
    for (size_t i = 0; i < 40 && name[i]; i++)
        buffer_append(out, isascii(name[i]) && isalnum(name[i]) ? &name[i] : "_", 1);
}
