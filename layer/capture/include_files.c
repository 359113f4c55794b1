#include "layer/capture/include_files.h"

#include "core/source/build_options.h"
#include "core/source/includes.h"
#include "layer/transport/channel.h"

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
    bool stored = count < MOST_FILES && depth < MOST_DEPTH && file->st_size <= LARGEST_FILE &&
                  buffer_read_file(&text, path);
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

/* Stores the file that a name on a line of file `number` means. A name that is not found is the driver's own
 * header, or in a branch that is not compiled. */
static void follow(struct search *search, uint64_t number, uint64_t line, const char *includer,
                   const char *name, int depth) {
    struct buffer found = {0};
    struct stat file;
    uint64_t target;
    if (!listed(search->embedded->bytes, value_size(search->embedded), name) &&
        find(search, includer, name, &found, &file) &&
        (target = store_once(search, buffer_text(&found), &file, depth)))
        CHANNEL_NOTE(NOTE_INCLUDE, value_number(search->build), value_number(number), value_number(line),
                     value_number(target));
    buffer_free(&found);
}

static void scan(struct search *search, uint64_t number, const char *path, const struct buffer *text,
                 int depth) {
    struct scanner scanner = includes_scan(buffer_text(text), text->size);
    struct buffer expanded = {0};
    for (struct directive directive; includes_next(&scanner, &directive);) {
        if (directive_is(&directive, "define"))
            includes_define(&search->macros, directive.operand, directive.operand_size);
        for (struct directive name = {0}; includes_next_name(&directive, &name);) {

            if (includes_path(&name, &search->macros, &expanded))
                follow(search, number, name.line, name.operand[0] == '<' ? NULL : path,
                       buffer_text(&expanded), depth);
            else if (!directive_is(&directive, "define") ||
                     strncmp(directive.operand, "__has_include", 13) != 0) /* its stand-in */
                channel_gap(search->call, "cannot tell which file '#%.*s %.*s' means",
                            (int)directive.name_size, directive.name, (int)directive.operand_size,
                            directive.operand);
        }
    }
    buffer_free(&expanded);
}

static void read_options(struct search *search, const char *options) {
    struct build_option option = {0};
    for (const char *rest = options; build_options_next(&rest, &option);) {
        const char *value = build_option_value(&option);
        if (option.kind == BUILD_OPTION_FOLDER)
            buffer_append(&search->folders, value, strlen(value) + 1);
        else if (option.kind == BUILD_OPTION_DEFINE)
            includes_define(&search->macros, value, strlen(value));
    }
    /* The compiler looks for these in its working folder first. */
    for (uint64_t count = 0; build_options_next(&options, &option);)
        if (option.kind == BUILD_OPTION_INCLUDE)
            follow(search, 0, INCLUDES_NTH(0, ++count), "", build_option_value(&option), 0);
    build_option_free(&option);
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
