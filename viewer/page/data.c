#include "viewer/page/data.h"

#include <math.h>

enum { LONGEST_CELL = 16 << 10 };

void data_free(struct page_data *data) {
    buffer_free(&data->json);
    buffer_free(&data->notes);
    table_free(&data->note_numbers, NULL);
}

uint64_t data_note(struct page_data *data, struct buffer *note, size_t *allowance) {
    uint64_t key = hash_bytes(buffer_text(note), note->size).low | 1;
    uintptr_t number = (uintptr_t)table_get(&data->note_numbers, key);
    if (!number && !note->failed && note->size < *allowance &&
        table_put(&data->note_numbers, key, (void *)(data->note_numbers.count + 1))) {
        number = data->note_numbers.count;
        *allowance -= note->size + 1;
        buffer_puts(&data->notes, ",");
        buffer_append(&data->notes, note->data, note->size);
    }
    buffer_clear(note);
    return number;
}

void data_text(struct json json, const char *key, const char *text) {
    if (text && *text)
        json_text(json, key, text);
}

void data_number(struct json json, const char *key, double number) {
    if (number != 0 && isfinite(number))
        json_real(json, key, number);
}

static void put_json(struct json json, const char *key, sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    json_item(json, key);
    buffer_puts(json.out, text ? text : "null");
}

static void put_text(struct json json, const char *key, sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    size_t size = text ? sqlite3_column_bytes(row, column) : 0;
    struct buffer cell = {0};
    buffer_append(&cell, text, size < LONGEST_CELL ? size : LONGEST_CELL);
    buffer_puts(&cell, size > LONGEST_CELL ? " [cut short]" : "");
    json_bytes(json, key, cell.data, cell.size);
    buffer_free(&cell);
}

static void put_object(struct json json, sqlite3_stmt *row) {
    json_open(json, NULL, '{');
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        int type = sqlite3_column_type(row, i);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            put_text(json, sqlite3_column_name(row, i), row, i);
        else if (type != SQLITE_NULL && isfinite(sqlite3_column_double(row, i)))
            put_json(json, sqlite3_column_name(row, i), row, i);
    }
    json_close(json, '}');
}

static void put_item(struct json json, sqlite3_stmt *row) {
    put_json(json, NULL, row, 0);
}

static void put_rows(struct json json, const char *key, struct database *database, sqlite3_stmt *rows,
                     size_t allowance, void (*put_row)(struct json, sqlite3_stmt *)) {
    json_open(json, key, '{');
    json_open(json, "rows", '[');
    size_t start = json.out->size, omitted = 0;
    while (database_step(database, rows)) {
        if (json.out->size - start > allowance)
            omitted++;
        else
            put_row(json, rows);
    }
    json_close(json, ']');
    json_number(json, "omitted", omitted);
    json_close(json, '}');
}

void data_rows(struct json json, const char *key, struct database *database, sqlite3_stmt *rows,
               size_t allowance) {
    put_rows(json, key, database, rows, allowance, put_object);
}

/* SQLite writes `<` as it is. */
#define EACH_MEMBER "SELECT replace(json_quote(value), '<', '\\u003c'), key, type = 'array' FROM json_each(?)"

void data_report(struct json json, const char *key, struct database *database, const char *report,
                 size_t allowance) {
    json_open(json, key, '{');
    sqlite3_stmt *member = DATABASE_SQL(database, EACH_MEMBER, value_text(report));
    while (database_step(database, member)) {
        const char *name = (const char *)sqlite3_column_text(member, 1);
        if (sqlite3_column_int(member, 2))
            put_rows(json, name, database,
                     DATABASE_SQL(database, EACH_MEMBER " items", database_column(member, 0)), allowance,
                     put_item);
        else
            put_json(json, name, member, 0);
    }
    json_close(json, '}');
}

void data_pack(struct buffer *out, int64_t number) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint64_t bits = number < 0 ? -(uint64_t)number << 1 | 1 : (uint64_t)number << 1;
    do {
        buffer_append(out, &DIGITS[(bits & 31) | (bits > 31 ? 32 : 0)], 1);
    } while (bits >>= 5);
}
