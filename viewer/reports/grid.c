#include "viewer/reports/grid.h"

#include "core/base/text.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#define WHOLE_LINE SIZE_MAX

/* A wider cell pushes the rest of its own row aside, rather than all rows. */
enum { WIDEST = 72, GUTTER = 2 };

struct cell {
    size_t column, offset, size, width;
    enum grid_style style;
};

struct column {
    size_t width;
    bool right, filled;
};

bool grid_wants_colour(FILE *stream) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(refusal && *refusal) && !(terminal && !strcmp(terminal, "dumb"));
}

/* The terminal cells that well-formed UTF-8 takes. */
static size_t width_of(const char *text, size_t size) {
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    size_t width = 0;
    for (size_t at = 0; at < size; at++) {
        wchar_t wide = L' ';
        if ((uint8_t)text[at] >= 0xC0)
            mbrtowc(&wide, text + at, size - at, &(mbstate_t){0});
        if (((uint8_t)text[at] & 0xC0) != 0x80)
            width += abs(wcwidth(wide));
    }
    uselocale(before);
    return width;
}

void grid_cell(struct grid *grid, size_t column, const char *text, size_t size, enum grid_style style,
               bool right) {
    struct cell cell = {.column = column, .offset = grid->text.size, .style = style};
    text_plain(&grid->text, text, size, false);
    cell.size = grid->text.size - cell.offset;
    cell.width = width_of(buffer_text(&grid->text) + cell.offset, cell.size);
    while (BUFFER_COUNT(&grid->columns, struct column) <= column)
        if (!buffer_extend(&grid->columns, sizeof(struct column)))
            return;
    struct column *shape = &BUFFER_ITEMS(&grid->columns, struct column)[column];
    if (cell.width > shape->width && cell.width <= WIDEST)
        shape->width = cell.width;
    shape->right |= right;
    shape->filled |= size && style != GRID_HEADING;
    buffer_append(&grid->cells, &cell, sizeof cell);
}

void grid_line(struct grid *grid, const char *indent, const char *text, size_t size, enum grid_style style) {
    struct cell cell = {.column = WHOLE_LINE, .offset = grid->text.size, .style = style};
    buffer_puts(&grid->text, indent);
    text_plain(&grid->text, text, size, false);
    cell.size = grid->text.size - cell.offset;
    buffer_append(&grid->cells, &cell, sizeof cell);
}

/* `owed` is the padding so far, which is written only if text follows it. Returns what is owed after. */
static size_t put_cell(const struct grid *grid, const struct cell *cell, size_t owed, struct buffer *out) {
    static const char *const COLOURS[] = {[GRID_HEADING] = "1", [GRID_ALARM] = "1;31", [GRID_FAINT] = "2"};
    struct column shape = {.filled = true};
    if (cell->column != WHOLE_LINE)
        shape = BUFFER_ITEMS(&grid->columns, struct column)[cell->column];
    if (grid->hide_empty && !shape.filled)
        return owed;
    size_t padding = shape.width > cell->width ? shape.width - cell->width : 0;
    if (!cell->size)
        return owed + padding + GUTTER;
    bool coloured = grid->colour && COLOURS[cell->style];
    buffer_printf(out, "%*s", (int)(owed + (shape.right ? padding : 0)), "");
    if (coloured)
        buffer_printf(out, "\033[%sm", COLOURS[cell->style]);
    buffer_append(out, grid->text.data + cell->offset, cell->size);
    if (coloured)
        buffer_puts(out, "\033[0m");
    return (shape.right ? 0 : padding) + GUTTER;
}

void grid_flush(struct grid *grid, struct buffer *out) {
    const struct cell *cells = BUFFER_ITEMS(&grid->cells, struct cell);
    size_t count = BUFFER_COUNT(&grid->cells, struct cell), owed = 0;
    for (size_t i = 0; i < count; i++) {
        if (cells[i].column == 0 && grid->margin)
            buffer_puts(out, grid->margin);
        owed = put_cell(grid, &cells[i], owed, out);
        if (i + 1 == count || cells[i + 1].column == 0 || cells[i + 1].column == WHOLE_LINE) {
            buffer_puts(out, "\n");
            owed = 0;
        }
    }
    out->failed |= grid->text.failed || grid->cells.failed || grid->columns.failed;
    buffer_clear(&grid->text);
    buffer_clear(&grid->cells);
}

void grid_free(struct grid *grid) {
    buffer_free(&grid->text);
    buffer_free(&grid->cells);
    buffer_free(&grid->columns);
}
