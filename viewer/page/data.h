/* The data of a page, as JSON that may stand in a script element. web/types.js describes it for the reader.
 */
#pragma once

#include "core/base/json.h"
#include "schema/trace.h"

/* A zeroed struct is empty. */
struct page_data {
    struct buffer json;
    struct buffer notes; /* the items of an array of values that are stored once, and named by number */
    struct table note_numbers;
};

void data_free(struct page_data *data);

/* The number, from 1, of the note that holds the JSON value in `note`, which is cleared. A new note's size is
 * taken from `*allowance`; if that is too small, the result is 0. */
uint64_t data_note(struct page_data *data, struct buffer *note, size_t *allowance);

/* These add a member to the open object, unless the text is NULL or empty, or the number 0 or not finite. */
void data_text(struct json json, const char *key, const char *text);
void data_number(struct json json, const char *key, double number);

/* Adds {"rows":[...],"omitted":N}, with as many rows as take about `allowance` bytes. Each is an object
 * without its NULLs, and long texts are cut. */
void data_rows(struct json json, const char *key, struct database *database, sqlite3_stmt *rows,
               size_t allowance);

/* Adds a report's JSON object, with each of its arrays in the form of data_rows(). */
void data_report(struct json json, const char *key, struct database *database, const char *report,
                 size_t allowance);

/* Appends a number to a string of them, in the base 64 VLQ of source maps. Its magnitude is below 2^52. */
void data_pack(struct buffer *out, int64_t number);
