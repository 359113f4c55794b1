/* Makes an extract. What the recording lacks of the inputs comes from a replay up to the range; what it lacks
 * of the outputs, from a replay of a draft that has those inputs. */
#pragma once

#include "replay/extract/recorded.h"
#include "replay/extract/script.h"
#include "replay/pass.h"

struct extraction {
    /* Set by the caller. */
    struct pass_settings settings; /* the source trace, the device for replays, and the timeout */
    bool replayed_outputs;         /* take no expected output from the recording */
    bool anonymous;

    struct plan plan;
    struct script script;
    uint64_t leftovers; /* recorded bytes that nothing wrote, and that the fill has replaced */

    /* The rest is private. */
    struct recorded *recorded;
    struct pass prefix, draft, refilled;
    struct buffer draft_calls; /* uint64_t: the draft's calls with recorded results, in order */
    size_t results;
    struct buffer recorded_on, replayed_on;
    struct error *error;
};

/* Writes the extract into the scratch folder. Gives its path, from malloc, or NULL with `error` set. */
char *extraction_run(struct extraction *x, struct trace *trace, struct call_range range, struct error *error);

/* Also after a failure. */
void extraction_free(struct extraction *x);
