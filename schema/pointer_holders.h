/* Which memory may hold pointers to SVM or USM allocations. A replay must move those, and nothing else. */
#pragma once

#include "core/model/kernel.h"
#include "schema/trace.h"

struct pointer_holders {
    struct table
        numbers; /* by id: images, and objects that kernels only take as numbers too narrow for a pointer */
    struct table used;    /* by id: objects that some command or kernel is seen to use */
    bool uses_addresses;  /* some kernel may; otherwise a stored pointer is only a number */
    bool any_may_be_used; /* the program tells kernels of allocations that are not their arguments */
};

/* Errors are the trace's. */
void pointer_holders_find(struct pointer_holders *holders, struct trace *trace);
void pointer_holders_free(struct pointer_holders *holders);

static inline bool pointer_holders_has(const struct pointer_holders *holders, uint64_t memory) {
    return !table_get(&holders->numbers, memory);
}

/* Where an allocation was in the recording. 0 if no word need be a pointer to it. */
uint64_t pointer_holders_target(const struct pointer_holders *holders, struct trace *trace,
                                uint64_t allocation);
