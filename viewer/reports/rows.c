#include "viewer/reports/rows.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "viewer/reports/grid.h"

#include <math.h>
#include <stdlib.h>

/* Output leaves in blocks of this many rows, so that a result of any length takes little memory. */
enum { BLOCK_ROWS = 10000 };

struct printer {
    struct grid grid;
    struct buffer out, hex, plain;
    sqlite3_stmt *statement;
    size_t rows;
};

struct cell {
    int column, type;
    const char *text;
    size_t size;
    bool heading;
};

static bool is_number(const struct cell *cell) {
    return cell->type == SQLITE_INTEGER || cell->type == SQLITE_FLOAT;
}

static bool is_last(const struct printer *printer, const struct cell *cell) {
    return cell->column + 1 == sqlite3_column_count(printer->statement);
}

/* A lone column keeps its line ends, so that a source or a build log can be read. */
static void put_aligned(struct printer *printer, const struct cell *cell) {
    if (sqlite3_column_count(printer->statement) > 1) {
        grid_cell(&printer->grid, cell->column, cell->text, cell->size,
                  cell->heading ? GRID_HEADING : GRID_PLAIN, is_number(cell));
    } else {
        text_plain(&printer->out, cell->text, cell->size, true);
        buffer_puts(&printer->out, "\n");
    }
}

static bool could_be_formula(const char *text) {
    const char *start = text + strspn(text, " \t\n");
    char *end;
    strtod(text, &end);
    bool number = end != text && !*end && !text[strspn(text, "+-.0123456789eE")];
    return !number && (*text == '\t' || (*start && strchr("=+-@", *start)));
}

static void put_csv(struct printer *printer, const struct cell *cell) {
    buffer_clear(&printer->plain);
    text_plain(&printer->plain, cell->text, cell->size, true);
    const char *text = buffer_text(&printer->plain);
    const char *quote = strpbrk(text, ",;\"\t\n") || (!*text && cell->type != SQLITE_NULL) ? "\"" : "";
    buffer_printf(&printer->out, "%s%s", quote, could_be_formula(text) ? "'" : "");
    for (const char *mark; (mark = strchr(text, '"')); text = mark + 1)
        buffer_printf(&printer->out, "%.*s\"\"", (int)(mark - text), text);
    buffer_printf(&printer->out, "%s%s%c", text, quote, is_last(printer, cell) ? '\n' : ',');
}

static void put_json(struct printer *printer, const struct cell *cell) {
    if (cell->heading)
        return;
    const char *name = sqlite3_column_name(printer->statement, cell->column);
    struct json json = {&printer->out, .spaced = true};
    if (!cell->column) {
        buffer_puts(json.out, printer->rows ? ",\n " : "");
        json_open(json, NULL, '{');
    }
    if (cell->type == SQLITE_NULL ||
        (cell->type == SQLITE_FLOAT && isinf(sqlite3_column_double(printer->statement, cell->column)))) {
        json_null(json, name);
    } else if (is_number(cell)) {
        json_item(json, name);
        buffer_append(json.out, cell->text, cell->size);
    } else {
        json_bytes(json, name, cell->text, cell->size);
    }
    if (is_last(printer, cell))
        json_close(json, '}');
}

static const struct {
    const char *before, *after;
    void (*put)(struct printer *printer, const struct cell *cell);
} FORMATS[] = {[ROWS_TABLE] = {"", "", put_aligned},
               [ROWS_CSV] = {"", "", put_csv},
               [ROWS_JSON] = {"[", "]\n", put_json}};

static struct cell read_cell(struct printer *printer, int column) {
    struct cell cell = {.column = column, .type = sqlite3_column_type(printer->statement, column)};
    cell.text = sqlite3_column_blob(printer->statement, column);
    cell.size = cell.text ? sqlite3_column_bytes(printer->statement, column) : 0;
    if (cell.type == SQLITE_BLOB) {
        buffer_clear(&printer->hex);
        text_hex(&printer->hex, cell.text, cell.size);
        cell.text = buffer_text(&printer->hex);
        cell.size = printer->hex.size;
    }
    return cell;
}

static void flush(struct printer *printer, struct database *database, FILE *out) {
    grid_flush(&printer->grid, &printer->out);
    if (printer->out.failed || printer->hex.failed || printer->plain.failed)
        error_set(&database->error, "out of memory");
    if (!error_is_set(&database->error))
        fwrite(buffer_text(&printer->out), 1, printer->out.size, out);
    buffer_clear(&printer->out);
}

void rows_print(struct database *database, sqlite3_stmt *statement, enum rows_format format, FILE *out) {
    struct printer printer = {.grid.colour = grid_wants_colour(out), .statement = statement};
    int columns = sqlite3_column_count(statement);
    buffer_puts(&printer.out, FORMATS[format].before);
    for (int i = 0; i < columns; i++) {
        const char *name = sqlite3_column_name(statement, i);
        FORMATS[format].put(&printer, &(struct cell){i, SQLITE_TEXT, name, strlen(name), true});
    }
    while (!ferror(out) && database_step(database, statement)) {
        for (int i = 0; i < columns; i++) {
            struct cell cell = read_cell(&printer, i);
            FORMATS[format].put(&printer, &cell);
        }
        if (++printer.rows % BLOCK_ROWS == 0)
            flush(&printer, database, out);
    }
    buffer_puts(&printer.out, FORMATS[format].after);
    flush(&printer, database, out);
    grid_free(&printer.grid);
    buffer_free(&printer.out);
    buffer_free(&printer.hex);
    buffer_free(&printer.plain);
}
