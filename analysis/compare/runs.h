/* One result as every run of both sides has it, read a chunk at a time. */
#pragma once

#include "analysis/compare/tally.h"

/* A view holds one chunk after this many bytes, and as many more: room for numbers that straddle chunks. */
enum { VIEW_MARGIN = 16 };

struct run {
    struct trace *trace;
    int fill;  /* or -1 */
    bool used; /* for the current result */
    struct payload payload;
    unsigned char *view;
};

struct runs {
    struct run *items; /* the reference's, then the tested side's */
    size_t count;
    size_t first[SIDES + 1]; /* the index of each side's first run, then `count` */
    struct views views[SIDES];
    uint64_t size; /* of the current result */

    /* The rest is private. */
    struct hash *intact;
    struct hash filled_hash;
    size_t filled_size;
};

/* Without `fills`, the runs count as if new memory had not been filled. */
void runs_start(struct runs *runs, const struct compare_request *request, bool fills);
void runs_end(struct runs *runs);

/* Looks a result up in the runs of one side, where its call has this id. False if the first run lacks it. */
bool runs_select(struct runs *runs, int side, uint64_t call, const struct data *data);

/* Makes the tested side's first run stand in for a reference that lacks the current result. */
void runs_compare_tested_alone(struct runs *runs);

/* Whether all runs have the same hash for a chunk. */
bool runs_agree(const struct runs *runs, size_t chunk);

/* For a chunk that they agree on: whether its stored copies are undamaged, and whether it is all fill. */
bool runs_intact(struct runs *runs, size_t chunk);
bool runs_only_fill(struct runs *runs, size_t chunk);

/* Unpacks a chunk into every view. The margins hold the run's fill, or the neighbouring bytes if asked. */
bool runs_load(struct runs *runs, size_t chunk, bool with_margins);

/* False, with `error` set, if any of the files has failed. */
bool runs_ok(const struct runs *runs, struct error *error);
