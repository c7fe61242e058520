/* grid.c (untrusted): breaks values into lines, expands tabs, escapes control characters, measures columns.
 */
#include "shell/grid.h"

#include <stdlib.h>

enum {
    TAB_STOP = 8
};

/* What is left to lay out of one value. */
struct remainder {
    struct text text;
    struct number_text scratch;
};

static size_t line_break_size(struct text text)
{
    if (text.size >= 2 && text.bytes[0] == '\r' && text.bytes[1] == '\n')
        return 2;
    return text.size && text.bytes[0] == '\n';
}

/* Moves as much of `*rest` as makes one line into `line`, and returns its width. */
static size_t take_line(struct writer *line, struct text *rest, const struct output *output)
{
    size_t limit = output->wrap ? output->wrap : SIZE_MAX;
    size_t width = 0;

    while (rest->size && !line_break_size(*rest)) {
        struct glyph glyph = first_glyph(*rest, output->terminal);
        bool tab = rest->bytes[0] == '\t';

        if (width && width + (tab ? 1 : glyph.width) > limit)
            break;
        if (tab) {
            do
                write_u8(line, ' ');
            while (++width % TAB_STOP && width < limit);
        } else {
            struct text shown =
                glyph.escape[0] ? text_of(glyph.escape) : (struct text){ rest->bytes, glyph.size };

            write_bytes(line, shown.bytes, shown.size);
            width += glyph.width;
        }
        *rest = text_after(*rest, glyph.size);
    }
    *rest = text_after(*rest, line_break_size(*rest));
    return width;
}

/* True if a value has more for another line. */
static bool add_line(struct grid *grid, struct remainder *values, const struct output *output,
                     bool starts_row)
{
    bool more = false;

    for (size_t i = 0; i < grid->column_count; i++) {
        size_t width = take_line(&grid->cells.bytes, &values[i].text, output);

        text_list_finish_entry(&grid->cells);
        if (width > grid->widths[i])
            grid->widths[i] = width;
        more |= values[i].text.size > 0;
    }
    write_u8(&grid->row_starts, starts_row);
    grid->line_count++;
    return more;
}

static void add_rows(struct grid *grid, struct result *result, struct remainder *values)
{
    for (size_t i = 0; i < grid->column_count; i++)
        values[i].text = text_of(result->columns[i].name);
    add_line(grid, values, result->output, true); /* a name gets one line, however long it is */

    for (const struct value *row; (row = result_next(result));) {
        for (size_t i = 0; i < grid->column_count; i++)
            values[i].text = value_text(result->output, &row[i], &values[i].scratch);
        for (bool first = true; add_line(grid, values, result->output, first); first = false)
            grid->has_tall_rows = true;
        if (text_list_failed(&grid->cells) || grid->row_starts.failed)
            result_out_of_memory(result);
    }
}

bool grid_collect(struct grid *grid, struct result *result)
{
    /* One spare element, because calloc may answer NULL for a statement without columns. */
    struct remainder *values = calloc(result->column_count + 1, sizeof *values);

    *grid = (struct grid){ .column_count = result->column_count };
    grid->widths = calloc(grid->column_count + 1, sizeof *grid->widths);
    if (values && grid->widths)
        add_rows(grid, result, values);
    else
        result_out_of_memory(result);
    free(values);
    return result->row_count && grid->column_count && result->status != SS_NOMEM &&
           result->status != SS_CANCELLED;
}

struct text grid_cell(const struct grid *grid, size_t line, size_t column)
{
    return text_list_at(&grid->cells, line * grid->column_count + column);
}

bool grid_starts_row(const struct grid *grid, size_t line)
{
    return grid->row_starts.bytes[line];
}

void grid_free(struct grid *grid)
{
    free(grid->widths);
    text_list_free(&grid->cells);
    writer_free(&grid->row_starts);
}
