/* Follows a trace's calls to know what last could write each byte, through aliases and on-device copies. Its
 * size follows the live objects. */
#pragma once

#include "analysis/byte_walk.h"
#include "analysis/compare/tolerance.h"
#include "core/model/layout.h"

enum writer_kind {
    WRITER_NONE,
    WRITER_HOST, /* an upload or a fill, which surely wrote */
    WRITER_LAUNCH
};

struct writer {
    enum writer_kind kind;
    uint64_t launch, argument; /* `argument` is as `index` in struct effect */
    struct layout layout;
    /* With a padded layout: a launch that put values of its own into the padding, or 0. */
    uint64_t padding_launch, padding_argument;
    unsigned roughness; /* enum roughness: of the functions that the values can come from */
};

/* The bytes [start, end) of a storage. */
struct written {
    uint64_t start, end;
    struct writer writer;
};

struct last_writer {
    const struct tolerance *asked;
    struct byte_seeker seeker;
    bool has_rough;               /* some launch so far has had a rough result */
    const struct byte_walk *walk; /* as the last seek left it */
};

/* `as_run` is as in struct byte_seeker. The struct must stay where it is. */
void last_writer_start(struct last_writer *writers, struct trace *trace, const struct tolerance *asked,
                       bool as_run);
void last_writer_end(struct last_writer *writers);

/* Moves to just before a call runs, as byte_seeker_go() does. */
const struct byte_walk *last_writer_seek(struct last_writer *writers, uint64_t call);

/* After a seek: the stretch that holds the byte at `at` of a storage. */
struct written last_writer_find(const struct last_writer *writers, uint64_t storage, uint64_t at);

/* After a seek to a launch: that launch, as the writer of one of its effects. */
struct writer last_writer_of_launch(const struct last_writer *writers, const struct turn *launch,
                                    const struct effect *effect);

/* Replaces the layout with what --type or an image's format says of the object, if anything. */
void last_writer_impose_layout(const struct last_writer *writers, const struct memory *memory,
                               struct layout *layout);
