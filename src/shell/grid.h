/* grid.h (untrusted): a whole result laid out in lines and columns, for the modes that align them.
 * Line 0 is the header; a row takes as many lines as its tallest value. Cells hold printable text only. */
#pragma once

#include "shell/result.h"

struct grid {
    size_t column_count;
    size_t line_count;
    bool has_tall_rows;
    size_t *widths;
    struct text_list cells;
    struct writer row_starts; /* a byte a line */
};

/* False if there is nothing to show. Free the grid either way. */
bool grid_collect(struct grid *grid, struct result *result);
struct text grid_cell(const struct grid *grid, size_t line, size_t column);
bool grid_starts_row(const struct grid *grid, size_t line);
void grid_free(struct grid *grid);
