/* print_box.c (untrusted): the box mode, a grid in a frame. It always has a header. */
#include "shell/grid.h"
#include "shell/interrupt.h"
#include "shell/mode.h"

static void print_rule(const struct output *output, const struct grid *grid, const char *left,
                       const char *crossing, const char *right)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        output_literal(output, i ? crossing : left);
        output_repeat(output, "─", grid->widths[i] + 2);
    }
    output_literal(output, right);
    output_literal(output, "\n");
}

static void print_line(const struct output *output, const struct grid *grid, size_t line)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        struct text cell = grid_cell(grid, line, i);
        size_t indent = line == 0 ? (grid->widths[i] - display_width(cell, output->terminal)) / 2 : 0;

        output_literal(output, "│ ");
        output_repeat(output, " ", indent);
        output_padded(output, cell, grid->widths[i] - indent + 1);
    }
    output_literal(output, "│\n");
}

void print_box(struct result *result)
{
    const struct output *output = result->output;
    struct grid grid;

    if (grid_collect(&grid, result)) {
        print_rule(output, &grid, "┌", "┬", "┐");
        for (size_t line = 0; line < grid.line_count && !interrupt_pending(); line++) {
            if (line == 1 || (line > 1 && grid.has_tall_rows && grid_starts_row(&grid, line)))
                print_rule(output, &grid, "├", "┼", "┤");
            print_line(output, &grid, line);
        }
        print_rule(output, &grid, "└", "┴", "┘");
    }
    grid_free(&grid);
}
