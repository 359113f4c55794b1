/* Compares one result, chunk by chunk, finding its place and its types in the calls only if it must. */
#pragma once

#include "analysis/compare/runs.h"
#include "analysis/waivers.h"

struct result {
    struct runs runs;
    struct data data;
    struct table dependent_launches; /* of which a value, in any result so far, changed with the fill alone */

    /* Known once a chunk has differed. */
    bool placed;
    struct memory memory;
    struct region region;
    struct writer own; /* a snapshot's launch and argument */

    /* The rest is private. */
    const struct compare_request *request;
    struct last_writer writers;
    bool is_extract;
    struct waivers waivers;
    struct remembered *remembered;
    struct buffer key;
};

void result_start(struct result *result, const struct compare_request *request, bool fills);
void result_end(struct result *result);

/* Tallies what `runs` has selected. Results must come in the order of their calls. Errors are the traces'. */
void result_tally(struct result *result, const struct data *data, struct tally *tally);

/* Goes through all of the result that was last tallied, and fills in its figures and its map. */
void result_measure(struct result *result, bool latent, struct difference *difference);

/* What last could write the byte at a position of a placed result. */
struct writer result_writer(const struct result *result, uint64_t position);
