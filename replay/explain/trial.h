/* One experiment: runs both sides again with a change, and sees whether they still differ. */
#pragma once

#include "replay/explain/inquiry_state.h"

struct trial {
    struct changes changes[SIDES]; /* the user's, for the experiment to add to */
    const char *devices[SIDES];    /* in place of a side's own, or NULL */
    struct checked_replay replay;
    enum experiment_outcome outcome;
    bool has_changed[SIDES]; /* that side's output is not what it was with no experiment */
    const char *note;
};

/* Each must be ended. */
void trial_start(struct trial *trial, const struct inquiry *inquiry);

/* These change both sides. The texts must outlive the inquiry. */
void trial_add_option(struct trial *trial, const char *option);
void trial_add_prelude(struct trial *trial, const char *lines);

/* Returns whether the two agree. */
bool trial_run(struct trial *trial, struct inquiry *inquiry);

/* Lists it among the experiments, unless `name` is NULL, and frees it. Returns whether it removed the
 * difference. */
bool trial_end(struct trial *trial, struct inquiry *inquiry, const char *name, const char *change);

/* Lists an experiment that needs no trial, or cannot have one. */
void trial_list(struct inquiry *inquiry, const char *name, const char *change,
                enum experiment_outcome outcome, const char *note);

/* The first run of a side with no experiment, or NULL for the recording. */
const struct pass *trial_baseline(const struct inquiry *inquiry, int side);

/* Tells someone at a terminal what is going on. NULL clears the line. */
void trial_show_progress(const char *text);

/* Seconds. */
double trial_time_left(const struct inquiry *inquiry);
