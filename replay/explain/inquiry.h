/* Finds why a trace's results differ. Each kind of cause is a step, in a file of its own, and the first that
 * can show its cause ends the inquiry (docs/explain.md). */
#pragma once

#include "replay/explain/inquiry_state.h"

/* False, after saying why, if the job cannot be done. It must be freed even then. */
bool inquiry_run(struct inquiry *inquiry);
void inquiry_free(struct inquiry *inquiry);

/* ---- For the steps, each of which returns whether it has concluded */

bool by_findings(struct inquiry *inquiry);
bool by_variation(struct inquiry *inquiry);
bool by_arithmetic(struct inquiry *inquiry);
bool by_conversions(struct inquiry *inquiry);
bool by_work_groups(struct inquiry *inquiry);
bool by_sub_groups(struct inquiry *inquiry);
bool by_compiler(struct inquiry *inquiry);

/* Returns true. */
bool inquiry_conclude(struct inquiry *inquiry, const char *cause, enum blame blame, const char *fix,
                      const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Where the values first part, or NULL if that cannot be found. It is looked for once. */
const struct watched_parting *inquiry_parting(struct inquiry *inquiry);

/* Makes the explanation's launch the first whose output the cure changes, unless it is exact already. */
void inquiry_locate_by_cure(struct inquiry *inquiry);
