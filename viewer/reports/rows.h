/* Prints the rows of a user's query. */
#pragma once

#include "schema/database.h"

#include <stdio.h>

enum rows_format { ROWS_TABLE, ROWS_CSV, ROWS_JSON };

/* Runs the statement to its end. Errors are the database's. */
void rows_print(struct database *database, sqlite3_stmt *statement, enum rows_format format, FILE *out);
