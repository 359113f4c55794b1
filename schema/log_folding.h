/* Folds a growing trace's log into the file on a thread of its own, while the writer goes on adding to the
 * log. SQLite starts a log anew only when all of it is folded in, so at a limit the writer folds in the rest.
 */
#pragma once

#include "schema/database.h"

struct log_folding;

/* Takes the place of SQLite's own checkpoints. NULL if it cannot, and then those stay. */
struct log_folding *log_folding_start(struct database *database, int most_pages);

/* These two take NULL. The first returns when the thread is idle, as it stays until the next commit. */
void log_folding_wait(struct log_folding *folding);
void log_folding_end(struct log_folding *folding);
