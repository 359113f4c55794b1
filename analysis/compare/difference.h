/* What is known of one difference between two runs. */
#pragma once

#include "analysis/compare/difference_map.h"
#include "core/api/record.h"
#include "core/model/layout.h"

enum { DEVIATION_SAMPLES = 8 };

enum cause {
    CAUSE_VALUE,
    CAUSE_STATUS,
    CAUSE_NOT_WRITTEN, /* the reference wrote these bytes, and the tested run did not */
    CAUSE_DEPENDS_ON_UNWRITTEN,
    CAUSE_VARIES, /* between runs with the same fill */
    CAUSE_INVALID_ACCESS,
    CAUSE_UNDEFINED, /* a simulator saw a kernel do something else that OpenCL forbids */
    CAUSE_PROBE,     /* the status of a call that failed in the reference, and that changes no result */
    CAUSE_UNORDERED, /* two commands that nothing orders were shown to conflict */
    CAUSE_INPUT,     /* of a launch, in `diff --launches` */
    CAUSE_PRINTED,   /* what a launch prints */
    CAUSE_SLOWER,
    CAUSE_CRASH,
    CAUSE_HANG
};

/* One number that differs: a lane of an element, or a byte where the type is unknown. */
struct sample {
    uint64_t position; /* in the result's packed bytes */
    uint64_t offset;   /* in the memory object */
    uint64_t index;    /* of the element, in the object that the launch was given, else the one read */
    uint32_t lane;
    enum cause cause;
    int fill; /* as in struct difference */
    bool in_reference;
    struct element element;
    unsigned char reference[8], tested[8]; /* for element_print() */
};

/* The numbers of a result that differ. */
struct deviation {
    uint64_t count;
    double max_absolute; /* infinite where a NaN or an infinity meets anything else */
    uint64_t max_ulp;    /* UINT64_MAX likewise */
    size_t sample_count;
    struct sample samples[DEVIATION_SAMPLES]; /* the first ones */
};

struct difference {
    enum cause cause;
    uint64_t call;   /* where it was seen; ids are the reference's */
    uint64_t launch; /* 0 where no launch is to blame */
    char *kernel;    /* NULL likewise */
    struct kernel_place {
        char *file; /* NULL where it is not known */
        uint64_t line;
    } place;    /* of that kernel */
    char *text; /* what happened, or more on a result's cause; may be NULL for a result */

    const char *rule; /* of the finding of lint that it can rest on, or NULL */
    uint64_t rule_call, rule_other_call;
    uint64_t other_launch; /* in `diff --launches`: B's */
    uint64_t transfer[2];  /* there: a transfer of A's or of B's that the other side lacks, or 0 */

    /* The rest is set where a result differs, which `deviation.count` tells. */
    bool in_snapshot;     /* so `launch` is the first to go wrong, not just the last that could write */
    struct memory memory; /* the object that was read */
    int64_t argument;     /* of the launch, or -1 */
    char *argument_name;  /* or NULL */
    struct data result;
    uint64_t size;     /* of the result, in bytes */
    int fill;          /* for CAUSE_DEPENDS_ON_UNWRITTEN: the other fill, which changed the result */
    bool in_reference; /* and whether it did so in the reference alone */
    uint64_t unwritten_memory,
        unwritten_launch; /* the object whose fill does that and its first reader, or 0 */
    uint64_t numbers;     /* how many were compared */
    double relative_l2;
    struct deviation deviation;
    char places[DEVIATION_SAMPLES][96]; /* of each sample within its element: ".velocity.y" */
    char type[64];                      /* of the first sample's element: "float4", "struct body" */

    struct difference_map map;
};

/* Gives one of a difference's samples, which lies at this offset from element 0, its index and its place. */
void difference_name_sample(const struct layout *layout, uint64_t offset, struct difference *difference,
                            size_t sample);
