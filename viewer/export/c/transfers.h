/* Memory, and the host's side of transfers and maps. */
#pragma once

#include "viewer/export/c/statement.h"

statement_writer transfers_create, transfers_allocate, transfers_move, transfers_open_map,
    transfers_close_map;

/* Takes a STEP_STORE. */
void transfers_store(struct main_file *file, const struct step *step);

/* Takes a STEP_RESTORE. */
void transfers_restore(struct main_file *file, const struct step *step);
