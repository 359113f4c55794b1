/* The least and the greatest numbers of an array, and its NaNs and infinities: in all, and for each field. */
#pragma once

#include "analysis/arrays/arrays.h"
#include "core/base/message.h"

struct number_statistics {
    char *path; /* of a field, ".velocity.y"; NULL for all of them */
    uint64_t finite, nan, infinite;
    uint64_t first_bad; /* the first element with a NaN or an infinity */
    struct extreme {
        struct element element;
        unsigned char bytes[8];
        double value;
    } least, greatest; /* of the finite ones */
};

struct array_statistics {
    struct number_statistics all;
    struct buffer fields;          /* struct number_statistics: for a struct, its first few numbers */
    uint64_t count, unwritten;     /* elements */
    uint64_t states[ARRAY_STATES]; /* bytes */
};

/* Whether nothing had written an element: by the recording, or because a replay left its fill there. */
bool array_is_unwritten(const struct array *array, const unsigned char *bytes, const unsigned char *states);

/* Over the elements in `range`. */
void array_statistics_find(struct array_statistics *out, const struct arrays *arrays,
                           const struct array *array, enum recall_time time, struct call_range range);
void array_statistics_free(struct array_statistics *statistics);
