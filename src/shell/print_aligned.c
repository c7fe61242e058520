/* print_aligned.c (untrusted): the box, table, markdown and column modes. Each is a grid in another frame. */
#include "console/colour.h"
#include "shell/grid.h"
#include "shell/mode.h"

/* What stands left of, between and right of the columns of a line. NULL for `left` leaves a rule out. */
struct edges {
    const char *left, *middle, *right;
};

struct frame {
    struct edges cells, top, below_header, between_rows, bottom;
    const char *stroke;
    bool bare; /* the header is optional and not centred, and tall rows have empty lines between them */
};

static const struct frame box_frame = {
    .cells = { "│ ", " │ ", " │\n" },
    .top = { "┌─", "─┬─", "─┐\n" },
    .below_header = { "├─", "─┼─", "─┤\n" },
    .between_rows = { "├─", "─┼─", "─┤\n" },
    .bottom = { "└─", "─┴─", "─┘\n" },
    .stroke = "─",
};

static const struct frame table_frame = {
    .cells = { "| ", " | ", " |\n" },
    .top = { "+-", "-+-", "-+\n" },
    .below_header = { "+-", "-+-", "-+\n" },
    .between_rows = { "+-", "-+-", "-+\n" },
    .bottom = { "+-", "-+-", "-+\n" },
    .stroke = "-",
};

static const struct frame markdown_frame = {
    .cells = { "| ", " | ", " |\n" },
    .below_header = { "|-", "-|-", "-|\n" },
    .stroke = "-",
};

static const struct frame column_frame = {
    .cells = { "", "  ", "\n" },
    .below_header = { "", "  ", "\n" },
    .stroke = "-",
    .bare = true,
};

static void print_rule(const struct grid *grid, const struct frame *frame, const struct edges *edges)
{
    const struct output *output = grid->result->output;

    if (!edges->left)
        return;
    for (size_t i = 0; i < grid->column_count; i++) {
        output_literal(output, i ? edges->middle : edges->left);
        output_repeat(output, frame->stroke, grid->widths[i]);
    }
    output_literal(output, edges->right);
}

static void print_line(const struct grid *grid, const struct frame *frame, bool is_header)
{
    const struct output *output = grid->result->output;

    for (size_t i = 0; i < grid->column_count; i++) {
        const struct grid_cell *cell = &grid->cells[i];
        size_t spare = grid->widths[i] - cell->width;
        size_t indent = chosen_width(output, i) < 0 ? spare : 0;

        if (is_header && !frame->bare)
            indent = spare / 2;
        output_literal(output, i ? frame->cells.middle : frame->cells.left);
        output_repeat(output, " ", indent);
        if (is_header || cell->is_null)
            output_styled(output, is_header ? STYLE_STRONG : STYLE_FAINT, cell->text);
        else
            output_data(output, cell->text);
        output_repeat(output, " ", spare - indent);
    }
    output_literal(output, frame->cells.right);
}

static void print_grid(struct grid *grid, const struct frame *frame)
{
    const struct output *output = grid->result->output;

    print_rule(grid, frame, &frame->top);
    if (output->headers || !frame->bare) {
        print_line(grid, frame, true);
        print_rule(grid, frame, &frame->below_header);
    }
    for (bool first = true; grid_next_line(grid); first = false) {
        if (!first && grid->has_tall_rows && grid->starts_row) {
            print_rule(grid, frame, &frame->between_rows);
            output_literal(output, frame->bare ? "\n" : "");
        }
        print_line(grid, frame, false);
    }
    print_rule(grid, frame, &frame->bottom);
}

static void print_aligned(struct result *result, const struct frame *frame)
{
    struct grid grid;

    if (grid_collect(&grid, result) && grid_next_line(&grid))
        print_grid(&grid, frame);
    grid_free(&grid);
}

void print_box(struct result *result)
{
    print_aligned(result, &box_frame);
}

void print_ascii_table(struct result *result)
{
    print_aligned(result, &table_frame);
}

void print_markdown(struct result *result)
{
    print_aligned(result, &markdown_frame);
}

void print_column(struct result *result)
{
    print_aligned(result, &column_frame);
}
