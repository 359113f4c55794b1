#include "viewer/reports/report.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <inttypes.h>

void report_start(struct report *report, FILE *stream, bool json) {
    *report = (struct report){
        .stream = stream, .json = json, .grid = {.colour = grid_wants_colour(stream), .hide_empty = true}};
    report_open(report, NULL, '{');
}

bool report_finish(struct report *report, struct error *error) {
    report_close(report, '}');
    if (report->text.failed)
        error_set(error, "out of memory");
    if (!error_is_set(error))
        fprintf(report->stream, "%s%s", buffer_text(&report->text), report->json ? "\n" : "");
    buffer_free(&report->text);
    grid_free(&report->grid);
    return !error_is_set(error);
}

static struct json json_of(struct report *report) {
    return (struct json){&report->text, .spaced = true};
}

void report_open(struct report *report, const char *key, char bracket) {
    if (report->json)
        json_open(json_of(report), key, bracket);
}

void report_close(struct report *report, char bracket) {
    if (report->json)
        json_close(json_of(report), bracket);
}

static void json_members(struct report *report, const struct report_column *columns,
                         const struct value *values) {
    for (; columns->key; columns++, values++) {
        if (values->tag == VALUE_NUMBER)
            json_signed(json_of(report), columns->key, (int64_t)values->number);
        else if (values->tag == VALUE_BYTES)
            json_bytes(json_of(report), columns->key, values->bytes, values->count);
        else
            json_null(json_of(report), columns->key);
    }
}

static void add_cell(struct report *report, size_t column, enum report_unit unit, const struct value *value,
                     bool right) {
    char number[48];
    struct value shown = *value;
    if (value->tag == VALUE_NUMBER) {
        if (unit == UNIT_BYTES || unit == UNIT_RATE)
            snprintf(number, sizeof number, "%s%s", text_size(value->number).text,
                     unit == UNIT_RATE ? "/s" : "");
        else if (unit == UNIT_TIME)
            snprintf(number, sizeof number, "%s", text_duration((double)(int64_t)value->number).text);
        else
            snprintf(number, sizeof number, "%" PRId64 "%s", (int64_t)value->number,
                     unit == UNIT_PERCENT ? "%" : "");
        shown = value_text(number);
    }
    grid_cell(&report->grid, column, shown.bytes, value_size(&shown), GRID_PLAIN, right);
}

static void flush_grid(struct report *report, const char *margin) {
    report->grid.margin = margin;
    if (report->grid.cells.size && report->text.size)
        buffer_puts(&report->text, "\n");
    grid_flush(&report->grid, &report->text);
    grid_free(&report->grid);
}

void report_facts(struct report *report, const struct report_column *columns, const struct value *values) {
    if (report->json) {
        json_members(report, columns, values);
        return;
    }
    for (; columns->key; columns++, values++) {
        if (!columns->title || values->tag == VALUE_NULL)
            continue;
        grid_cell(&report->grid, 0, columns->title, strlen(columns->title), GRID_FAINT, false);
        add_cell(report, 1, columns->unit, values, false);
    }
    flush_grid(report, NULL);
}

void report_begin_table(struct report *report, const struct report_table *table) {
    report->table = table;
    report->rows = 0;
    report_open(report, table->key, '[');
}

static void add_headings(struct report *report) {
    const struct report_table *table = report->table;
    grid_line(&report->grid, "", table->title, strlen(table->title),
              table->alarming ? GRID_ALARM : GRID_HEADING);
    size_t at = 0;
    for (const struct report_column *column = table->columns; column->key; column++)
        if (column->title && column->unit != UNIT_NOTE)
            grid_cell(&report->grid, at++, column->title, strlen(column->title), GRID_HEADING, false);
}

void report_row(struct report *report, const struct value *values) {
    const struct report_table *table = report->table;
    if (report->json) {
        report_open(report, NULL, '{');
        json_members(report, table->columns, values);
        report_close(report, '}');
        return;
    }
    if (!report->rows++)
        add_headings(report);
    if (table->most_shown && report->rows > table->most_shown)
        return;
    size_t at = 0;
    for (const struct report_column *column = table->columns; column->key; column++, values++) {
        if (column->title && column->unit != UNIT_NOTE)
            add_cell(report, at++, column->unit, values, column->unit != UNIT_TEXT);
        else if (column->title && value_size(values))
            grid_line(&report->grid, column->title, values->bytes, values->count, GRID_FAINT);
    }
}

void report_end_table(struct report *report) {
    size_t most = report->table->most_shown;
    report_close(report, ']');
    flush_grid(report, "  ");
    if (most && report->rows > most)
        buffer_printf(&report->text, "  and %zu more, which --json lists\n", report->rows - most);
}

static bool next_row(struct database *database, sqlite3_stmt *query, struct value *values) {
    if (!database_step(database, query))
        return false;
    for (int i = 0; i < REPORT_MOST_COLUMNS; i++)
        values[i] = i < sqlite3_column_count(query) ? database_column(query, i) : VALUE_OF_NULL;
    return true;
}

void report_query_facts(struct report *report, const struct report_column *columns, struct database *database,
                        sqlite3_stmt *query) {
    struct value values[REPORT_MOST_COLUMNS];
    if (next_row(database, query, values))
        report_facts(report, columns, values);
}

void report_query_table(struct report *report, const struct report_table *table, struct database *database,
                        sqlite3_stmt *query) {
    struct value values[REPORT_MOST_COLUMNS];
    report_begin_table(report, table);
    while (next_row(database, query, values))
        report_row(report, values);
    report_end_table(report);
}
