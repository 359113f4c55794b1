/* A report of named facts and tables, described once and written either for a terminal or as JSON. Nothing is
 * printed until it is finished, so a damaged trace gives an error and no half report. */
#pragma once

#include "schema/database.h"
#include "viewer/reports/grid.h"

/* How a terminal shows a number. JSON has the plain number. */
enum report_unit {
    UNIT_TEXT,
    UNIT_COUNT,
    UNIT_BYTES,
    UNIT_TIME, /* nanoseconds */
    UNIT_RATE, /* bytes a second */
    UNIT_PERCENT,
    UNIT_NOTE /* text on a line of its own below the row, after the title; such columns come last */
};

/* Lists of columns end with a NULL key. */
struct report_column {
    const char *key;   /* in JSON */
    const char *title; /* on a terminal; NULL for a column that only JSON has */
    enum report_unit unit;
};

#define REPORT_MOST_COLUMNS 16

struct report_table {
    const char *key, *title;
    bool alarming;
    size_t most_shown; /* rows on a terminal, or 0 for all */
    struct report_column columns[REPORT_MOST_COLUMNS + 1];
};

struct report {
    FILE *stream;
    bool json;

    /* The rest is private. */
    struct buffer text;
    struct grid grid;
    const struct report_table *table;
    size_t rows;
};

void report_start(struct report *report, FILE *stream, bool json);

/* Prints the report unless `error` is set, and frees it. Returns whether all is well. */
bool report_finish(struct report *report, struct error *error);

/* Opens and closes a JSON object or array, by its bracket. `key` is NULL inside an array. */
void report_open(struct report *report, const char *key, char bracket);
void report_close(struct report *report, char bracket);

/* Facts with one value each. A terminal leaves out those that are NULL. */
void report_facts(struct report *report, const struct report_column *columns, const struct value *values);

/* A terminal leaves out a table with no rows, and columns that are NULL throughout. */
void report_begin_table(struct report *report, const struct report_table *table);
void report_row(struct report *report, const struct value *values);
void report_end_table(struct report *report);

/* The same from a query, which gives the columns in order. */
void report_query_facts(struct report *report, const struct report_column *columns, struct database *database,
                        sqlite3_stmt *query);
void report_query_table(struct report *report, const struct report_table *table, struct database *database,
                        sqlite3_stmt *query);
