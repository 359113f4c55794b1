#include "layer/include_files.h"

#include "core/includes.h"
#include "layer/channel.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILES = 4096, MOST_DEPTH = 200, LARGEST_FILE = 64 << 20 };

struct search {
    uint64_t call, build;
    const struct value *embedded;
    struct buffer folders; /* a NUL after each */
    struct buffer macros;
    struct buffer files; /* struct stat, in the order of their numbers */
};

static bool listed(const char *list, size_t size, const char *name) {
    for (size_t at = 0; at < size; at += strlen(list + at) + 1)
        if (!strcmp(list + at, name))
            return true;
    return false;
}

static bool try_path(const char *folder, size_t length, const char *name, struct buffer *path,
                     struct stat *file) {
    buffer_clear(path);
    buffer_printf(path, "%.*s%s%s", (int)length, folder, length ? "/" : "", name);
    return stat(buffer_text(path), file) == 0 && S_ISREG(file->st_mode);
}

/* Beside the including file, then in the -I folders, then in the working folder, which drivers search too. */
static bool find(const struct search *search, const char *includer, const char *name, struct buffer *path,
                 struct stat *file) {
    const char *slash = includer ? strrchr(includer, '/') : NULL;
    if (name[0] != '/' && includer &&
        try_path(includer, slash ? (size_t)(slash - includer) : 0, name, path, file))
        return true;
    for (size_t at = 0; name[0] != '/' && at < search->folders.size;
         at += strlen(search->folders.data + at) + 1)
        if (try_path(search->folders.data + at, strlen(search->folders.data + at), name, path, file))
            return true;
    return try_path("", 0, name, path, file);
}

static bool read_file(const char *path, size_t size, struct buffer *text) {
    int fd = size <= LARGEST_FILE && buffer_extend(text, size) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool whole = fd >= 0 && read(fd, text->data, size) == (ssize_t)size;
    if (fd >= 0)
        close(fd);
    return whole;
}

static void scan(struct search *search, uint64_t number, const char *path, const struct buffer *text,
                 int depth);

/* The file's number, or 0 if it cannot be stored. */
static uint64_t store_once(struct search *search, const char *path, const struct stat *file, int depth) {
    size_t count = BUFFER_COUNT(&search->files, struct stat);
    for (size_t i = 0; i < count; i++) {
        const struct stat *known = &BUFFER_ITEMS(&search->files, struct stat)[i];
        if (known->st_dev == file->st_dev && known->st_ino == file->st_ino)
            return i + 1;
    }
    struct buffer text = {0};
    bool stored = count < MOST_FILES && depth < MOST_DEPTH && read_file(path, file->st_size, &text);
    if (stored) {
        buffer_append(&search->files, file, sizeof *file);
        CHANNEL_NOTE(NOTE_FILE, value_number(search->build), value_number(count + 1), value_text(path),
                     value_bytes(text.data, text.size));
        scan(search, count + 1, path, &text, depth + 1);
    } else {
        channel_gap(search->call, "the included file %s could not be stored", path);
    }
    buffer_free(&text);
    return stored ? count + 1 : 0;
}

static void scan(struct search *search, uint64_t number, const char *path, const struct buffer *text,
                 int depth) {
    struct scanner scanner = includes_scan(buffer_text(text), text->size);
    struct buffer name = {0}, found = {0};
    struct stat file;
    for (struct directive directive; includes_next(&scanner, &directive);) {
        if (directive_is(&directive, "define"))
            includes_define(&search->macros, directive.operand, directive.operand_size);
        if (!directive_is(&directive, "include"))
            continue;
        uint64_t target;
        /* A name that is not found is the driver's own header, or in a branch that is not compiled. */
        if (!includes_path(&directive, &search->macros, &name))
            channel_gap(search->call, "cannot tell which file '#include %.*s' means",
                        (int)directive.operand_size, directive.operand);
        else if (!listed(search->embedded->bytes, value_size(search->embedded), name.data) &&
                 find(search, directive.operand[0] == '<' ? NULL : path, name.data, &found, &file) &&
                 (target = store_once(search, found.data, &file, depth)))
            CHANNEL_NOTE(NOTE_INCLUDE, value_number(search->build), value_number(number),
                         value_number(directive.line), value_number(target));
    }
    buffer_free(&name);
    buffer_free(&found);
}

static void read_options(struct search *search, const char *options) {
    struct buffer word = {0};
    while (options && (options = includes_next_option(options, &word))) {
        char kind = word.size >= 2 && word.data[0] == '-' ? word.data[1] : 0;
        size_t skip = word.size > 2 ? 2 : 0;
        if ((kind != 'I' && kind != 'D') || (!skip && !(options = includes_next_option(options, &word))))
            continue;
        if (kind == 'I')
            buffer_append(&search->folders, buffer_text(&word) + skip, word.size - skip + 1);
        else
            includes_define(&search->macros, buffer_text(&word) + skip, word.size - skip);
    }
    buffer_free(&word);
}

void include_files_store(uint64_t call, uint64_t build, const struct buffer *source, const char *options,
                         const struct value *embedded) {
    struct search search = {.call = call, .build = build, .embedded = embedded};
    read_options(&search, options);
    scan(&search, 0, NULL, source, 0);
    buffer_free(&search.folders);
    buffer_free(&search.macros);
    buffer_free(&search.files);
}
