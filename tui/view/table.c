#include "tui/view/table.h"

#include <stdlib.h>

enum {
    GAP = 2
};

static struct table_row row_from(struct pen pen, const struct table_column *columns)
{
    struct table_row row = { pen, columns, 0, pen_room(&pen) + GAP };

    for (const struct table_column *column = columns; column->name; column++)
        row.spare -= abs(column->width) + GAP;
    return row;
}

void table_heading(struct rect *rect, const struct table_column *columns)
{
    struct table_row row = row_from(pen_at(cut_top(rect, 1), 0), columns);

    for (const struct table_column *column = columns; column->name; column++)
        table_put(&row, INK_TITLE, column->name);
}

struct table_row table_row_at(struct rect rect, const struct table_column *columns,
                              const struct scroll *scroll, size_t index, enum ink cursor)
{
    struct pen pen = pen_at(rect, (int)(index - scroll->top));

    pen.forced = index == scroll->cursor ? cursor : INK_PLAIN;
    return row_from(pen, columns);
}

void table_put(struct table_row *row, enum ink ink, const char *text)
{
    int width = row->columns[row->next++].width;

    put_cell(&row->pen, ink, text_of(text), width ? width : row->spare > 0 ? row->spare : 0);
    put_repeated(&row->pen, ink, " ", GAP);
}

size_t scroll_end(const struct scroll *scroll)
{
    return scroll->top + scroll->height < scroll->count ? scroll->top + scroll->height : scroll->count;
}
