/* grid.h (untrusted): a whole result laid out in lines and columns, for the modes that align them, and then
 * read back once. The first line is the header; a row takes as many lines as its tallest value. Past a few
 * megabytes the lines wait in an encrypted temporary file, so memory does not grow with the result. */
#pragma once

#include "shell/result.h"

struct grid_cell {
    struct text text; /* printable */
    size_t width;
    bool is_null;
};

struct grid {
    struct result *result; /* which takes any failure */
    size_t column_count;
    size_t *widths;
    bool has_tall_rows;

    /* The line that was read last. */
    struct grid_cell *cells;
    bool starts_row;

    struct writer block; /* whole lines */
    struct reader unread;
    struct spool *spool; /* blocks, each after its size */
    uint64_t spool_offset;
    bool cannot_spill;
    bool failed;
};

/* False if there is nothing to show. Free the grid either way. */
bool grid_collect(struct grid *grid, struct result *result);
/* False at the end, after a failure or Ctrl-C, and once the output cannot be written. */
bool grid_next_line(struct grid *grid);
void grid_free(struct grid *grid);
