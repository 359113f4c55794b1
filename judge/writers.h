/* Follows a trace's calls to know what last could write each byte, through aliases and on-device copies. Its
 * size follows the live objects. */
#pragma once

#include "judge/tolerance.h"
#include "schema/walk.h"

enum writer_kind {
    WRITER_NONE,
    WRITER_HOST,  /* an upload or a fill, which surely wrote */
    WRITER_CONST, /* a launch, if it casts its `const` away */
    WRITER_LAUNCH
};

/* How bytes divide into numbers. */
struct layout {
    struct element element;
    bool padded;   /* a vector of three that takes the room of four */
    uint64_t base; /* where element 0 lies in the root object; a copy may move it below 0, so it wraps */
};

struct writer {
    enum writer_kind kind;
    uint64_t launch, argument; /* `argument` is as `index` in struct use */
    struct layout layout;
    /* With a padded layout: an earlier launch that put values of its own into the fourth lanes, or 0. */
    uint64_t fourth_launch, fourth_argument;
};

/* The bytes [start, end) of a root object. */
struct span {
    uint64_t start, end;
    struct writer writer;
};

struct writers {
    struct walk walk;
    const struct tolerance *asked;
    struct table roots; /* each a buffer of struct span, sorted and apart */
    struct buffer moved;
};

void writers_start(struct writers *writers, struct trace *trace, const struct tolerance *asked);
void writers_end(struct writers *writers);

/* Applies the current call, and moves to the next. False at the end. */
bool writers_next(struct writers *writers);

/* Moves on until `walk.call` is this call, with all earlier ones applied. False if there is no such call. */
bool writers_advance(struct writers *writers, uint64_t call);

/* The span that holds the byte at `at` of a root object. */
struct span writers_find(const struct writers *writers, uint64_t root, uint64_t at);

/* The current call, a launch, as the writer of one object that it reaches. */
struct writer writers_of_use(const struct writers *writers, const struct kernel *kernel,
                             const struct use *use);

/* Replaces the layout with what --type or an image's format says of the object, if anything. */
void writers_impose_layout(const struct writers *writers, const struct memory *memory, struct layout *layout);
