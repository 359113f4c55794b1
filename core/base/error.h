/* Why something failed, as one line for the user. The first cause is kept. A zeroed struct is no error. */
#pragma once

#include <stdbool.h>

struct error {
    char text[1024];
};

/* Always returns false, so that a failing function can return it. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool error_is_set(const struct error *error) {
    return error->text[0];
}
