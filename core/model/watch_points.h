/* The rows in which `cltape-source` answers a REQUEST_WATCH. It gives the sources back with each value of
 * interest wrapped as cltape_N((VALUE)), where N numbers the points from 0, and with one more parameter,
 * cltape_log, on every function. Lines keep their numbers. Whoever builds them defines those macros, and
 * CLTAPE_START. */
#pragma once

#include "core/model/element.h"

enum watch_row {
    WATCH_FILE, /* name, text, whether it is the source of a build and not an included file */
    WATCH_POINT /* the members of struct watch_point, in order */
};

enum point_kind {
    POINT_OPERAND, /* a variable or memory that is read, or the result of a built-in function */
    POINT_INDEX,   /* of an array, or what is added to a pointer */
    POINT_ASSIGNMENT,
    POINT_BRANCH
};

enum point_place { PLACE_PRIVATE, PLACE_LOCAL, PLACE_GLOBAL };

struct watch_point {
    enum point_kind kind;
    enum point_place place; /* of the memory that it reads, assigns to or is an index into */
    uint64_t build, file, line;
    uint64_t statement; /* shared by the points of one */
    char *name;
    struct element element;
    bool is_truth; /* a bool, which is logged as an int */
    int64_t step;  /* 1 or -1 for x++ and x--, whose value is the old one */
};

/* A value that a work-item logged. */
struct logged_value {
    const struct watch_point *point;
    unsigned char *bytes;
};
