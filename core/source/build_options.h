/* Splits the options of a build, and tells which of them name files. */
#pragma once

#include "core/base/buffer.h"

enum build_option_kind {
    BUILD_OPTION_PLAIN,
    BUILD_OPTION_DEFINE,     /* -D */
    BUILD_OPTION_FOLDER,     /* -I and its like */
    BUILD_OPTION_INCLUDE,    /* -include */
    BUILD_OPTION_OUTPUT,     /* asks for a by-product, and changes no result */
    BUILD_OPTION_OTHER_FILE, /* names a file for a purpose that cltape does not follow */
};

/* A zeroed struct can be filled again and again; build_option_free() ends that. */
struct build_option {
    enum build_option_kind kind;
    const char *text; /* as it was written, with its value and the blanks before it */
    size_t size;
    struct buffer word; /* with no quotes, and joined to a value that stood apart: "-DN=2" */
    size_t value_at;    /* in `word` */
};

/* Gives the next option, and moves `*options`, which may be NULL, past it. False at the end. */
bool build_options_next(const char **options, struct build_option *option);

static inline const char *build_option_value(const struct build_option *option) {
    return buffer_text(&option->word) + option->value_at;
}

/* Whether the option means the same on any machine, and makes the compiler touch no file. */
static inline bool build_option_is_portable(const struct build_option *option) {
    return option->kind <= BUILD_OPTION_DEFINE;
}

static inline void build_option_free(struct build_option *option) {
    buffer_free(&option->word);
}
