/* Makes an extract. What the recording lacks of the inputs comes from a replay up to the range; what it lacks
 * of the outputs, from a replay of a draft that has those inputs. */
#pragma once

#include "analysis/recall.h"
#include "replay/extract/assembly.h"
#include "replay/extract/unused_bytes.h"
#include "replay/run/pass.h"

struct extraction {
    /* Set by the caller. */
    struct pass_settings settings; /* the source trace, the device for replays, and the timeout */
    struct buffer tested;  /* the device under test, as in the settings, if they name the reference instead */
    bool replayed_outputs; /* take no expected output from the recording */
    bool is_scratch; /* nobody will be sent it, so it need not be small, nor hide what the range does not use
                      */
    bool has_no_outputs; /* nor expect any result */

    struct selection selection;
    struct assembly assembly;
    uint64_t leftovers; /* recorded bytes that nothing wrote, and that the fill has replaced */

    uint64_t unused;  /* bytes of the inputs that make no difference, likewise */
    const char *kept; /* why more such bytes may be left in, or NULL */

    /* The rest is private. */
    struct recall recall;
    struct pass prefix, draft, refilled;
    struct buffer draft_calls; /* uint64_t: the draft's calls with recorded results, in order */
    struct buffer uploads;     /* struct upload: those of the range in order, then those of the pieces */
    size_t results, inputs;
    struct buffer recorded_on, replayed_on;
    struct error *error;
};

/* Writes the extract into the scratch folder. Gives its path, from malloc, or NULL with `error` set. */
char *extraction_run(struct extraction *x, struct trace *trace, struct call_range range, struct error *error);

/* Also after a failure. */
void extraction_free(struct extraction *x);
