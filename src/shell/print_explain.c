/* print_explain.c (untrusted): EXPLAIN as a listing with its loops indented, and EXPLAIN QUERY PLAN as a
 * tree. */
#include <stdlib.h>
#include <string.h>

#include "shell/mode.h"

enum program_column {
    PROGRAM_ADDRESS,
    PROGRAM_OPCODE,
    PROGRAM_P1,
    PROGRAM_P2,
    PROGRAM_COLUMNS = 8
};

enum plan_column {
    PLAN_ID,
    PLAN_PARENT,
    PLAN_DETAIL = 3,
    PLAN_COLUMNS
};

enum {
    LOOP_INDENT = 2,
    PLAN_DEPTH_MAX = 32,
};

static const size_t program_widths[PROGRAM_COLUMNS] = { 4, 13, 4, 4, 4, 13, 2, 13 };

struct rows {
    struct text_list cells;
    size_t column_count;
    size_t count;
};

static bool collect_rows(struct rows *rows, struct result *result, size_t column_count)
{
    *rows = (struct rows){ .column_count = column_count };
    if (result->column_count != column_count) {
        print_list(result);
        return false;
    }

    bool any = result_collect(result, &rows->cells);

    rows->count = result->row_count;
    return any;
}

static struct text cell_at(const struct rows *rows, size_t row, size_t column)
{
    return text_list_at(&rows->cells, row * rows->column_count + column);
}

static long number_at(const struct rows *rows, size_t row, size_t column)
{
    return strtol(cell_at(rows, row, column).bytes, NULL, 10);
}

static bool has_opcode(const struct rows *program, size_t row, const char *const *opcodes)
{
    for (; *opcodes; opcodes++)
        if (strcmp(cell_at(program, row, PROGRAM_OPCODE).bytes, *opcodes) == 0)
            return true;
    return false;
}

/* The first row of the loop that `row` closes, or `row` itself. A trigger's addresses start over at 0, so the
 * jump is taken as a distance. */
static size_t loop_start(const struct rows *program, size_t row)
{
    static const char *const closers[] = { "Next", "Prev", "Return", "SorterNext", "VNext", "VPrev", NULL };
    static const char *const openers[] = { "Rewind", "RowSetRead", "SeekGT", "SeekLT", "Yield", NULL };
    static const char *const jumps[] = { "Goto", NULL };
    size_t address = (size_t)number_at(program, row, PROGRAM_ADDRESS);
    size_t target = (size_t)number_at(program, row, PROGRAM_P2);

    if (target >= address || address - target > row)
        return row;

    size_t start = row - (address - target);

    if (has_opcode(program, row, closers))
        return start > 0 ? start : row;
    if (has_opcode(program, row, jumps) &&
        (number_at(program, row, PROGRAM_P1) || has_opcode(program, start, openers)))
        return start;
    return row;
}

static void print_program_header(const struct result *result)
{
    for (size_t i = 0; i < PROGRAM_COLUMNS; i++) {
        output_padded(result->output, text_of(result->columns[i].name), program_widths[i]);
        output_literal(result->output, i + 1 < PROGRAM_COLUMNS ? "  " : "\n");
    }
    for (size_t i = 0; i < PROGRAM_COLUMNS; i++) {
        output_repeat(result->output, "-", program_widths[i]);
        output_literal(result->output, i + 1 < PROGRAM_COLUMNS ? "  " : "\n");
    }
}

/* A value that overflows its column takes one of the two spaces after it. */
static void print_instruction(const struct output *output, const struct rows *program, size_t row,
                              size_t depth)
{
    for (size_t i = 0; i + 1 < PROGRAM_COLUMNS; i++) {
        output_repeat(output, " ", i == PROGRAM_OPCODE ? depth * LOOP_INDENT : 0);
        output_padded(output, cell_at(program, row, i), program_widths[i] + 1);
        output_literal(output, " ");
    }
    output_data(output, cell_at(program, row, PROGRAM_COLUMNS - 1));
    output_literal(output, "\n");
}

static void print_listing(struct result *result, const struct rows *program)
{
    size_t *depths = calloc(program->count, sizeof *depths);

    if (!depths) {
        result_out_of_memory(result);
        return;
    }
    for (size_t row = 0; row < program->count; row++)
        for (size_t inner = loop_start(program, row); inner < row; inner++)
            depths[inner]++;
    print_program_header(result);
    for (size_t row = 0; row < program->count; row++)
        print_instruction(result->output, program, row, depths[row]);
    free(depths);
}

void print_program(struct result *result)
{
    struct rows program;

    if (collect_rows(&program, result, PROGRAM_COLUMNS))
        print_listing(result, &program);
    text_list_free(&program.cells);
}

static size_t next_child(const struct rows *plan, long parent, size_t row)
{
    while (row < plan->count && number_at(plan, row, PLAN_PARENT) != parent)
        row++;
    return row;
}

/* Depth first. `waiting[d]` is the next row to print at depth d, or the row count once there is none. */
static void print_tree(const struct output *output, const struct rows *plan)
{
    size_t waiting[PLAN_DEPTH_MAX] = { next_child(plan, 0, 0) };

    output_literal(output, "QUERY PLAN\n");
    for (size_t depth = 0; depth > 0 || waiting[0] < plan->count;) {
        size_t row = waiting[depth];

        if (row == plan->count) {
            depth--;
            continue;
        }
        waiting[depth] = next_child(plan, number_at(plan, row, PLAN_PARENT), row + 1);
        for (size_t outer = 0; outer < depth; outer++)
            output_literal(output, waiting[outer] < plan->count ? "|  " : "   ");
        output_literal(output, waiting[depth] < plan->count ? "|--" : "`--");
        output_data(output, cell_at(plan, row, PLAN_DETAIL));
        output_literal(output, "\n");
        if (depth + 1 < PLAN_DEPTH_MAX)
            waiting[++depth] = next_child(plan, number_at(plan, row, PLAN_ID), 0);
    }
}

void print_query_plan(struct result *result)
{
    struct rows plan;

    if (collect_rows(&plan, result, PLAN_COLUMNS))
        print_tree(result->output, &plan);
    text_list_free(&plan.cells);
}
