#include "viewer/page/data.h"

#include "core/text.h"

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

static void put_key(struct buffer *out, const char *key) {
    bool first = out->size && out->data[out->size - 1] == '{';
    buffer_puts(out, first ? "\"" : ",\"");
    buffer_puts(out, key);
    buffer_puts(out, "\":");
}

void data_text(struct buffer *out, const char *key, const char *text) {
    if (text && *text) {
        put_key(out, key);
        text_json(out, text, strlen(text));
    }
}

void data_number(struct buffer *out, const char *key, double number) {
    if (number != 0 && isfinite(number)) {
        put_key(out, key);
        buffer_printf(out, "%.17g", number);
    }
}

static void put_object(struct buffer *out, sqlite3_stmt *row) {
    buffer_puts(out, "{");
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        int type = sqlite3_column_type(row, i);
        if (type == SQLITE_NULL || (type == SQLITE_FLOAT && !isfinite(sqlite3_column_double(row, i))))
            continue;
        put_key(out, sqlite3_column_name(row, i));
        const char *text = (const char *)sqlite3_column_text(row, i);
        size_t size = text ? sqlite3_column_bytes(row, i) : 0;
        if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
            buffer_append(out, text, size);
            continue;
        }
        text_json(out, text, size < LONGEST_CELL ? size : LONGEST_CELL);
        if (size > LONGEST_CELL && !out->failed) {
            out->size--; /* back inside the quotes */
            buffer_puts(out, " [cut short]\"");
        }
    }
    buffer_puts(out, "}");
}

static void put_json(struct buffer *out, sqlite3_stmt *row) {
    struct value json = database_column(row, 0);
    buffer_append(out, json.bytes, value_size(&json));
}

static void put_rows(struct buffer *out, struct database *database, sqlite3_stmt *rows, size_t allowance,
                     void (*put_row)(struct buffer *, sqlite3_stmt *)) {
    buffer_puts(out, "{\"rows\":[");
    size_t start = out->size, omitted = 0;
    while (database_step(database, rows)) {
        if (out->size - start > allowance) {
            omitted++;
            continue;
        }
        buffer_puts(out, out->size > start ? "," : "");
        put_row(out, rows);
    }
    buffer_printf(out, "],\"omitted\":%zu}", omitted);
}

void data_rows(struct buffer *out, const char *key, struct database *database, sqlite3_stmt *rows,
               size_t allowance) {
    put_key(out, key);
    put_rows(out, database, rows, allowance, put_object);
}

/* SQLite writes `<` as it is. */
#define EACH_MEMBER "SELECT replace(json_quote(value), '<', '\\u003c'), key, type = 'array' FROM json_each(?)"

void data_report(struct buffer *out, const char *key, struct database *database, const char *json,
                 size_t allowance) {
    put_key(out, key);
    buffer_puts(out, "{");
    sqlite3_stmt *member = DATABASE_SQL(database, EACH_MEMBER, value_text(json));
    while (database_step(database, member)) {
        put_key(out, (const char *)sqlite3_column_text(member, 1));
        if (sqlite3_column_int(member, 2))
            put_rows(out, database, DATABASE_SQL(database, EACH_MEMBER " items", database_column(member, 0)),
                     allowance, put_json);
        else
            put_json(out, member);
    }
    buffer_puts(out, "}");
}

void data_pack(struct buffer *out, int64_t number) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint64_t bits = number < 0 ? -(uint64_t)number << 1 | 1 : (uint64_t)number << 1;
    do {
        buffer_append(out, &DIGITS[(bits & 31) | (bits > 31 ? 32 : 0)], 1);
    } while (bits >>= 5);
}
