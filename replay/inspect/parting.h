/* Finds where the logs of one work-item on two devices part. The two may have been built from sources that
 * differ. */
#pragma once

#include "analysis/compare/request.h"
#include "replay/inspect/logged_source.h"
#include "viewer/reports/watched.h"

/* False if the logs agree as far as they go. */
bool parting_find(const struct logged_source *sources[SIDES], const struct value_log *logs[SIDES],
                  struct watched_parting *parting);
