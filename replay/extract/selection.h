/* What an extract holds: the commands of a range, the objects that they need, and the contents of memory. */
#pragma once

#include "analysis/plan/plan.h"
#include "core/base/message.h"
#include "replay/extract/needs.h"

/* The bytes of a piece at one moment. */
struct holding {
    unsigned char *bytes; /* NULL until they are looked for */
    bool *is_lacking;     /* for each byte: the recording did not see it */
    uint64_t recorded;    /* how many it saw */
};

/* A stretch of an object that owns its bytes, used by the range. Pieces do not overlap. */
struct piece {
    struct memory root;
    uint64_t offset, size;
    uint64_t queue;  /* on which it is uploaded and read back; 0 if the range is not seen to use it */
    bool existed;    /* before the range */
    bool written;    /* something could write it before the range */
    bool is_output;  /* a command on the device could write it in the range */
    bool is_omitted; /* its earlier contents make no difference, or nothing wrote them: it starts filled */
    uint64_t unused; /* bytes of its earlier contents that make no difference, and hold the fill instead */
    struct holding before, after;
    uint64_t upload; /* the call that gives it its contents, in the trace that was last written */
};

struct selection {
    struct trace *trace;
    struct call_range range;    /* from its first command to its last */
    struct call_range ran;      /* the commands that ran first and last, which a user event can make others */
    struct plan_cut start, end; /* just before the first of those, and just after the last */
    uint64_t commands, launches;

    uint64_t
        earlier_launch; /* the first launch before the range of a program that the range launches, or 0 */
    uint64_t
        fences[OVERTAKEN_FENCES]; /* for walk_as_run(): the range and its first command keep their places */
    struct table queues;          /* struct queue: those that the range uses */
    struct buffer pieces;         /* sorted by root and offset */
    struct buffer values;         /* uint64_t: the words of by-value arguments, which may be pointers */
    struct needs needs;
};

#define SELECTION_EACH_PIECE(piece, selection)                                      \
    for (struct piece * (piece) = BUFFER_ITEMS(&(selection)->pieces, struct piece); \
         (piece) && (piece) < BUFFER_ITEMS(&(selection)->pieces, struct piece) +    \
                                  BUFFER_COUNT(&(selection)->pieces, struct piece); \
         (piece)++)

/* False, with `error` set, if the range has no command or one that cannot be cut out. The selection must be
 * freed even then. */
bool selection_make(struct selection *selection, struct trace *trace, struct call_range range,
                    struct error *error);
void selection_free(struct selection *selection);

/* False, with an error that says what it is, unless the call is a launch. */
bool selection_check_launch(struct trace *trace, uint64_t call, struct error *error);

/* Whether the call is a launch or a transfer of the range. */
bool selection_has(const struct selection *selection, const struct call *call);

/* Takes in an allocation that a stored pointer may lead to. False if it is in already, or cannot be reached.
 */
bool selection_reach(struct selection *selection, struct piece *piece);

/* Gives each piece that an effect touches, then NULL. `piece` is the one before, or NULL for the first. */
struct piece *selection_next_touched(const struct selection *selection, const struct effect *effect,
                                     struct piece *piece);

/* A piece as a region of its root. */
static inline struct region piece_region(const struct piece *piece) {
    return piece->root.kind == MEMORY_IMAGE ? transfer_whole(&piece->root)
                                            : region_linear(piece->root.id, piece->offset, piece->size);
}
