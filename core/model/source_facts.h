/* What parsing the source of a build has shown of its kernels, and the rows in which `cltape-source` is asked
 * and answers. */
#pragma once

#include "core/api/value.h"
#include "core/base/table.h"
#include "core/model/data_type.h"

/* Raise it with any change to the rows or to what they say. Facts of another version are found again. */
#define SOURCE_FACTS_VERSION 2

enum access {
    ACCESS_READ = 1,
    ACCESS_WRITE = 2,
    ACCESS_BOTH = 3,
    ACCESS_ASSUMED = 4 /* inside the recorded program, where no source is parsed: not written if the kernel
                          honours its `const` */
};

/* What a kernel, or any function that it calls, has in it. */
enum kernel_use {
    USES_LOCAL_MEMORY = 1 << 0,
    USES_BARRIERS = 1 << 1,  /* or another function that a work-group calls together */
    USES_LOCAL_IDS = 1 << 2, /* or the ids, the size or the number of its groups */
    USES_SUB_GROUPS = 1 << 3,
    USES_ATOMICS = 1 << 4,
    USES_PROGRAM_VARIABLES = 1 << 5,
    USES_PRINTF = 1 << 6,
    USES_ROUGH_MATH = 1 << 7,
    USES_UNSEEN_CODE = 1 << 8, /* assembly, a block, or a function with no source */
    USES_ADDRESSES = 1 << 9,   /* it may turn data into a pointer, or a pointer into data */
    USES_WORK_GROUP = USES_LOCAL_MEMORY | USES_BARRIERS | USES_LOCAL_IDS | USES_SUB_GROUPS | USES_UNSEEN_CODE
};

enum parameter_flag {
    PARAMETER_RESTRICT = 1,
    PARAMETER_RECAST = 2,  /* its structs are also reached as another type, so their padding may be data */
    PARAMETER_BY_VALUE = 4 /* a number or a struct */
};

struct parameter_facts {
    char *name, *type_name;       /* with typedefs resolved: "float4*", "image2d_t" */
    const struct data_type *type; /* of its value, or of what it points to; or NULL */
    uint32_t address, flags;      /* CL_KERNEL_ARG_ADDRESS_*, enum parameter_flag */
    enum access possible;         /* all that a launch can do through it */
    enum access seen;             /* what the source plainly does, whatever the other arguments are */
    unsigned roughness; /* enum roughness: of the functions whose results can be stored through it */
    uint64_t fed_by;    /* the parameters whose contents can be, as by parameter_bit() */
};

static inline uint64_t parameter_bit(uint64_t index) {
    return (uint64_t)1 << (index < 63 ? index : 63);
}

struct kernel_facts {
    char *name;
    uint64_t build, file, line; /* where it is defined; `file` is a number as in NOTE_FILE */
    unsigned uses;
    bool varies_by_device;    /* its source has an #if that another device could decide otherwise */
    bool is_ambiguous;        /* two readings of the source give it different parameters */
    struct buffer parameters; /* struct parameter_facts */
};

struct build_file {
    uint64_t build, file;
};

/* A zeroed struct knows nothing. */
struct source_facts {
    char *problem;        /* why the source could not be read, or NULL */
    struct table kernels; /* struct kernel_facts */
    struct buffer unread; /* struct build_file: those that no device's compiler would read */
    struct buffer types;  /* struct data_type * */
};

/* Each row starts with its kind. The columns follow. */
enum request_row {
    REQUEST_DEVICE, /* its version as 120 or 300; the macros that it defines, with blanks between them */
    REQUEST_UNIT,   /* build, options, lines that were put in front of the source */
    REQUEST_FILE,   /* of the last unit, its source first: name, text, number or NULL */
    /* Each of these asks for something else than the facts, about the kernel that it names. The answer's
       first row has NULL, or why there is no more. */
    REQUEST_WATCH,    /* the answer is that of watch_points.h */
    REQUEST_SATURATE, /* a WATCH_FILE for each file, in which no conversion of a float to an integer overflows
                       */
    REQUEST_IMAGE_CALLS /* rows of enum image_call_column */
};

/* A call of read_image or write_image. */
enum image_call_column {
    IMAGE_CALL_NAME,
    IMAGE_CALL_IMAGE,   /* the kernel's parameter, or NULL if that is not known */
    IMAGE_CALL_SAMPLER, /* likewise */
    IMAGE_CALL_BITS,    /* of a sampler that is a constant, as Clang has them; or NULL */
    IMAGE_CALL_HAS_INTEGER_COORDINATES,
    IMAGE_CALL_BUILD,
    IMAGE_CALL_FILE,
    IMAGE_CALL_LINE,
    IMAGE_CALL_COLUMNS
};

enum fact_row {
    FACT_READING,   /* starts one reading of the source, which numbers its types from 1 */
    FACT_TYPE,      /* kind, name, size, element type, lanes, item */
    FACT_FIELD,     /* of the last type: name, offset, type */
    FACT_KERNEL,    /* name, build, file, line, uses, varies by device, number of parameters */
    FACT_PARAMETER, /* of the last kernel: the members of struct parameter_facts */
    FACT_UNREAD,    /* build, file */
    FACT_PROBLEM    /* text */
};

/* Adds rows of enum fact_row, which may be hostile. Of a kernel that comes again, only what holds for every
 * reading stays. */
void source_facts_add(struct source_facts *facts, struct value rows);
void source_facts_free(struct source_facts *facts);

/* NULL if nothing is known of it. `facts` may be NULL. */
const struct kernel_facts *source_facts_kernel(const struct source_facts *facts, const char *name);

/* "local_memory, barriers" */
void source_facts_print_uses(struct buffer *out, unsigned uses);
