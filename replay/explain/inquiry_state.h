/* All that an inquiry has found out so far. */
#pragma once

#include "replay/inspect/watch.h"
#include "replay/run/checked_replay.h"
#include "replay/sanitize/sanitizer.h"
#include "viewer/reports/explanation.h"

struct inquiry {
    /* Set by the caller. */
    struct trace *trace;
    struct checked_replay_request request;
    double deadline; /* on timing_now()'s clock, in seconds */

    struct explanation explanation;
    struct checked_replay replay; /* as the user asked for it */
    struct checked_replay
        located;         /* against a device that gives the recorded results, where the user named none */
    const char *against; /* the reference device, or NULL where there is only the recording */
    const struct difference *difference; /* the first; NULL for a match and a failed build */
    const struct pass_report *failed_build;
    bool is_launch_exact; /* the explanation's launch is the first to go wrong, not just the last that could
                             write the result */
    const struct kernel_facts *facts; /* of that launch, or NULL */
    struct sanitizer sanitizer;

    /* Experiments run on the launch by itself if that shows the difference, and else on the whole trace. */
    struct lone_launch lone;
    bool is_lone, is_inherited;     /* the second: with the same inputs, the sides agree */
    struct checked_replay baseline; /* of the lone launch, with no experiment */
    struct watch watch;
    bool is_watched;
    struct changes cure; /* of the device under test, by the last experiment that removed the difference */
};

/* Whether the device under test gives no result to compare: it crashes, hangs or cannot build. */
static inline bool inquiry_has_failure(const struct inquiry *inquiry) {
    return inquiry->failed_build || inquiry->explanation.verdict > VERDICT_DIFFER;
}

static inline bool inquiry_kernel_uses(const struct inquiry *inquiry, unsigned uses) {
    return !inquiry->facts || !inquiry->is_launch_exact || (inquiry->facts->uses & uses);
}
