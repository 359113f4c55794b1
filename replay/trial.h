/* Replays a trace as often as it takes to judge it: on the device under test, on any reference device, and
 * again with other fills where that explains a difference. */
#pragma once

#include "replay/pass.h"

struct trial_request {
    struct pass_settings settings; /* for the device under test; the trial sets its fill and its folder */
    const char *against;           /* a reference device, or NULL for the recording */
    struct tolerance tolerance;
    bool isolate;
    uint64_t repeat; /* or 0 */
};

struct trial {
    struct buffer tested, reference; /* struct pass; the first is the one judged */
    struct judgement *judgement;
};

/* False if the job cannot be done, after saying why. */
bool trial_run(const struct trial_request *request, struct trace *trace, struct trial *trial);

/* Also after a failure. */
void trial_free(struct trial *trial);
