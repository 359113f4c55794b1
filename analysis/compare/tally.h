/* Judges a block of numbers of one layout, given what every run left in it. No I/O. */
#pragma once

#include "analysis/compare/difference.h"
#include "analysis/compare/last_writer.h"

/* The same bytes as the runs of one side left them. Eight bytes on either end of a block are readable too. */
struct views {
    const unsigned char *first;
    const unsigned char *other;  /* of a run with another fill, or NULL */
    const unsigned char *nans;   /* of a run with FILL_NAN, or NULL */
    const unsigned char **again; /* of more runs with the first one's fill */
    size_t again_count;
    int fill, other_fill; /* -1 for none */
};

struct block {
    const struct views *sides; /* REFERENCE and TESTED */
    size_t start, end;         /* in the views; whole lanes */
    struct layout layout;
    uint64_t in_layout; /* where `start` lies within its element */
    unsigned roughness;
    enum writer_kind writer;
    bool cut; /* these are some of the bytes of a number that a tolerance applies to */

    struct rule rule;
    const struct waiver *waiver;    /* for whatever differs in it, or NULL */
    bool padding_is_data;           /* the layout is padded, but a launch has put values there */
    bool same_device, same_kernels; /* with both, the two sides wrote the same bytes */
    bool holds_fill; /* the trace itself writes FILL_FIRST where nothing else does, as an extract does */
    bool repeated;   /* varying between tested runs is a difference in itself */

    /* If set, also sums squares, and counts the wrong numbers in the first map and the latent ones in the
     * second. */
    struct difference_map *maps;
    uint64_t origin; /* where the views start in the result */
};

/* A zeroed struct is an empty tally. */
struct tally {
    struct deviation wrong;
    struct deviation latent; /* right in the first runs, but not the same with another fill */
    uint64_t numbers;        /* that were compared */
    uint64_t inexact;        /* numbers that passed without being identical */
    uint64_t unwritten;      /* bytes left out */
    uint64_t unsure;         /* bytes that may be a difference or unwritten in the reference */
    uint64_t cut;            /* differing bytes of numbers that lie partly outside the result */
    uint64_t doubtful;       /* numbers whose difference may be rounding or padding, and may be a fault */
    uint64_t
        unreliable; /* numbers that the reference's kernels leave to chance, and the changed ones do not */
    const struct waiver *waiver; /* that has taken a difference out, or NULL */
    long double error_squares, reference_squares;
    bool widened;                       /* the default tolerance was that for rough functions */
    bool depends[SIDES], varies[SIDES]; /* on the fill; between runs with the same fill */
};

/* Adds the block to the tally. Samples get their place in the views as `position`, and no offset or index. */
void tally_block(struct tally *tally, const struct block *block);

/* Adds a part that comes after all that `total` holds. */
void tally_add(struct tally *total, const struct tally *part);
