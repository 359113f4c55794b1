/* Memory around one call as typed arrays, for `show` and the NumPy export. The bytes come from the recording,
 * and from a replay where the caller supplies one. */
#pragma once

#include "analysis/compare/request.h"
#include "analysis/recall.h"
#include "core/model/layout.h"

#include <argp.h>

/* With neither `memory` nor `argument`, it asks for all that the call reads or writes. */
struct array_request {
    uint64_t call, memory;
    const char *argument; /* a name or an index */
    bool before, has_type;
    struct element type;    /* for every array */
    struct tolerance types; /* for some */
};

/* Its input is a struct array_request. */
extern const struct argp array_argp;

struct array {
    struct memory memory; /* zeroed for an argument that is passed by value */
    struct region region; /* in the storage */
    struct memory root;   /* that storage */
    struct layout layout;
    int64_t argument;   /* of the launch, or -1 */
    char *name;         /* of the parameter that gives it its type, or NULL */
    enum access access; /* by the launch; 0 for any other call */
    struct buffer value;
};

/* The state of a byte, beside those of enum recall_state. */
enum { ARRAY_REPLAYED = RECALL_DERIVED + 1, ARRAY_STATES };

struct arrays {
    struct buffer items; /* struct array */
    char *title;         /* the call's kernel, or else its function */
    bool is_launch;
    struct recall recall;
    struct table replayed[2]; /* struct buffer, for each time and storage: all that it held in a replay */
    bool prefers_replayed;    /* even to what the recording has */
};

#define EACH_ARRAY(item, arrays) BUFFER_EACH (struct array, item, &(arrays)->items)

/* With call 0, gives the object as it was made. The arrays must be freed even after a failure. */
bool arrays_list(struct arrays *arrays, struct trace *trace, const struct array_request *request,
                 struct error *error);

/* Finds what the recording has of them. */
void arrays_recall(struct arrays *arrays);

/* Gives `size` of an array's packed bytes from `position` on, and the state of each. Those that are not known
 * are 0. */
void arrays_read(const struct arrays *arrays, const struct array *array, enum recall_time time,
                 uint64_t position, uint64_t size, unsigned char *bytes, unsigned char *states);

/* Counts its bytes by their state, and hands them to `take`, which may be NULL, in pieces of whole elements.
 */
void arrays_scan(const struct arrays *arrays, const struct array *array, enum recall_time time,
                 uint64_t counts[ARRAY_STATES],
                 void (*take)(void *context, const unsigned char *bytes, const unsigned char *states,
                              size_t size),
                 void *context);

bool arrays_lack(const struct arrays *arrays, const struct array *array, enum recall_time time);

void arrays_free(struct arrays *arrays);
