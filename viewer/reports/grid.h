/* Aligned columns for a terminal. Whatever is put in a cell stays text. A zeroed struct is an empty grid. */
#pragma once

#include "core/base/buffer.h"

#include <stdio.h>

enum grid_style { GRID_PLAIN, GRID_HEADING, GRID_ALARM, GRID_FAINT };

struct grid {
    bool colour;
    bool hide_empty;    /* leaves out the columns that have only a heading */
    const char *margin; /* before each row, or NULL */
    struct buffer text, cells, columns;
};

/* Whether the stream is a terminal whose user has not asked for NO_COLOR. */
bool grid_wants_colour(FILE *stream);

/* Adds a cell to the row, or in column 0 starts a row. A heading is aligned as the cells below it are. */
void grid_cell(struct grid *grid, size_t column, const char *text, size_t size, enum grid_style style,
               bool right);

/* Adds a line that takes no part in the alignment. */
void grid_line(struct grid *grid, const char *indent, const char *text, size_t size, enum grid_style style);

/* Moves the rows to `out`. Rows that are added later keep at least these widths. */
void grid_flush(struct grid *grid, struct buffer *out);

/* Forgets the rows and the widths, and keeps the settings. */
void grid_free(struct grid *grid);
