#pragma once

#include <stdint.h>

#include "core/base/buffer.h"

/* Distinct texts in the order of their arrival, each with the calls that it is about. */
struct remark {
    char *text;
    uint64_t count, call, last_call;
};

struct remarks {
    struct buffer items; /* struct remark */
    uint64_t dropped;    /* past the most that a report lists */
};

/* `call` is 0 for a remark about no call. */
void remarks_add(struct remarks *remarks, const char *text, uint64_t call);

void remarks_printf(struct remarks *remarks, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool remarks_has(const struct remarks *remarks, const char *text);
void remarks_free(struct remarks *remarks);

static inline size_t remarks_count(const struct remarks *remarks) {
    return BUFFER_COUNT(&remarks->items, struct remark);
}

/* With the repeats. */
uint64_t remarks_total(const struct remarks *remarks);

/* Appends the remark as a sentence: "call 7 and 2 more: TEXT". */
void remark_print(struct buffer *out, const struct remark *remark);
