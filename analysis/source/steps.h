/* A function, reduced to where its pointers and its data can go. Its variables and values are numbered nodes,
 * and the order of its steps does not matter. */
#pragma once

#include "core/base/table.h"
#include "core/model/source_facts.h"

/* The first nodes of every function. Its parameters follow. */
enum { NODE_NONE, NODE_RESULT, NODE_ENTRY, NODE_PARAMETERS };

enum step_kind {
    STEP_COPY,     /* `to` gets the targets and the data of `from` */
    STEP_DERIVE,   /* `to` gets the data of `from` */
    STEP_POINT,    /* `to` may point to `detail`, an enum source */
    STEP_TAINT,    /* `to` gets data from `detail`, an enum source */
    STEP_LOAD,     /* `to` gets what `from` points to; `detail` is its enum element_type */
    STEP_STORE,    /* what `to` points to gets `from`; `detail` likewise */
    STEP_ESCAPE,   /* the pointer `from` is kept where it cannot be followed */
    STEP_UNPACK,   /* pointers are loaded through `from` */
    STEP_RECAST,   /* the pointer `from` is cast to or from a pointer to a struct */
    STEP_GUARD,    /* `to` is a guard: steps under it run only if the condition `from` holds */
    STEP_ARGUMENT, /* `from` is argument number `detail` of the next call */
    STEP_CALL      /* `to` gets the result of `callee` */
};

/* Where data comes from, and what a pointer points to. Lower numbers are a kernel's parameters that lead to
 * memory. */
enum source {
    SOURCE_LAST_PARAMETER = 122, /* and all after it */
    SOURCE_SCRATCH,              /* private, local and program-scope memory */
    SOURCE_STORED,               /* what a pointer that was not followed points to */
    SOURCE_WORK_ITEM,            /* anything that can differ between work-items */
    SOURCE_ROUGH,
    SOURCE_ROUGH_NEAR_ZERO
};

struct step {
    enum step_kind kind;
    uint32_t to, from, detail;
    uint32_t guard;
    uint64_t callee;
};

struct function {
    struct buffer steps;
    uint32_t nodes, parameters;
    unsigned uses; /* enum kernel_use */
    bool forges;   /* it makes a pointer from a number, or takes one from the host: that may point anywhere */
};
