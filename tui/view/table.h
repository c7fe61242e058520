/* table.h (untrusted): a list with fixed columns under a heading. */
#pragma once

#include "tui/view/view.h"

/* A table of them ends with one that has no name. */
struct table_column {
    const char *name;
    int width; /* negative to align right; 0 for what the others leave */
};

struct table_row {
    struct pen pen;
    const struct table_column *columns;
    size_t next;
    int spare;
};

/* Takes a line off `*rect`. */
void table_heading(struct rect *rect, const struct table_column *columns);
/* Of the window's rows. `cursor` is the ink of the cursor's row. */
struct table_row table_row_at(struct rect rect, const struct table_column *columns,
                              const struct scroll *scroll, size_t index, enum ink cursor);
void table_put(struct table_row *row, enum ink ink, const char *text);
/* One past the last row that the window shows. */
size_t scroll_end(const struct scroll *scroll);
