/* The text of tables.sql and views.sql, and what each format has of it. */
#pragma once

#include "schema/database.h"

extern const char tables_sql[], views_sql[];

/* The statements that make the tables which a file of this format lacks. */
const char *definitions_after(int64_t format);

/* Runs statements of those files so that what they make is temporary. */
bool definitions_make_temporary(struct database *database, const char *sql);

/* Hides one of the file's tables behind an empty, temporary one. */
bool definitions_hide_table(struct database *database, const char *name);
