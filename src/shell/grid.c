/* grid.c (untrusted): a stored line is a byte that says whether it starts a row, and then a cell_head and the
 * text for each column. */
#include "shell/grid.h"

#include <stdlib.h>
#include <string.h>

#include "console/interrupt.h"
#include "load/spool.h"
#include "shell/cell.h"
#include "text/sql_literal.h"

enum {
    BLOCK_BYTES = 4 << 20,
    UNLIMITED_WIDTH = 1000000, /* sqlite3 wraps even then */
};

struct cell_head {
    uint32_t size;
    uint32_t width : 31;
    uint32_t is_null : 1;
};

/* What is left to lay out of one value. */
struct remainder {
    struct text text;
    bool is_null;
    struct number_text scratch;
    struct writer quoted;
};

static void fail(struct grid *grid, const struct ss_error *error)
{
    grid->failed = true;
    if (!error) {
        result_out_of_memory(grid->result);
        return;
    }
    grid->result->error = *error;
    grid->result->status = error->status;
}

static void spill_block(struct grid *grid)
{
    struct ss_error error;

    if (spool_append(grid->spool, &grid->block.size, sizeof grid->block.size, &error) ||
        spool_append(grid->spool, grid->block.bytes, grid->block.size, &error))
        fail(grid, &error);
    writer_rewind(&grid->block, 0);
}

/* Where no temporary file can be made, memory has to do. */
static bool can_spill(struct grid *grid)
{
    struct ss_error error;

    if (!grid->spool && !grid->cannot_spill && spool_create(&grid->spool, &error)) {
        spool_free(grid->spool);
        grid->spool = NULL;
        grid->cannot_spill = true;
    }
    return grid->spool;
}

static size_t width_limit(const struct output *output, size_t column)
{
    size_t limit = (size_t)abs(chosen_width(output, column));

    limit = limit ? limit : output->cells.wrap;
    return limit && limit < UNLIMITED_WIDTH ? limit : UNLIMITED_WIDTH;
}

static void add_cell(struct grid *grid, struct remainder *value, size_t column)
{
    const struct output *output = grid->result->output;
    struct writer *block = &grid->block;
    struct cell_head head = { .is_null = value->is_null };
    size_t start = block->size;

    write_bytes(block, &head, sizeof head);

    size_t width = cell_take_line(block, &value->text, width_limit(output, column), output);

    if (block->failed)
        return;
    head.size = (uint32_t)(block->size - start - sizeof head);
    head.width = width & INT32_MAX;
    memcpy(block->bytes + start, &head, sizeof head);
    if (width > grid->widths[column])
        grid->widths[column] = width;
}

/* True if a value has more for another line. */
static bool add_line(struct grid *grid, struct remainder *values, bool starts_row)
{
    bool more = false;

    write_u8(&grid->block, starts_row);
    for (size_t i = 0; i < grid->column_count; i++) {
        add_cell(grid, &values[i], i);
        more |= values[i].text.size > 0;
    }
    if (grid->block.failed)
        fail(grid, NULL);
    else if (grid->block.size >= BLOCK_BYTES && can_spill(grid))
        spill_block(grid);
    return more && !grid->failed;
}

static void take_value(struct grid *grid, struct remainder *remainder, const struct value *value)
{
    const struct output *output = grid->result->output;

    remainder->is_null = value->type == VALUE_NULL;
    if (!output->cells.quote || value->type == VALUE_INTEGER || value->type == VALUE_REAL) {
        remainder->text = value_text(output, value, &remainder->scratch);
        return;
    }
    writer_rewind(&remainder->quoted, 0);
    write_sql_literal(&remainder->quoted, value, LITERAL_IN_CELL);
    remainder->text = (struct text){ (const char *)remainder->quoted.bytes, remainder->quoted.size };
    if (remainder->quoted.failed)
        fail(grid, NULL);
}

static void add_rows(struct grid *grid, struct remainder *values)
{
    struct result *result = grid->result;

    for (size_t i = 0; i < grid->column_count; i++) {
        grid->widths[i] = (size_t)abs(chosen_width(result->output, i));
        values[i].text = text_of(result->columns[i].name);
    }
    add_line(grid, values, true); /* a name gets one line, however long it is */

    for (const struct value *row; (row = result_next(result));) {
        for (size_t i = 0; i < grid->column_count; i++)
            take_value(grid, &values[i], &row[i]);
        for (bool first = true; !grid->failed && add_line(grid, values, first); first = false)
            grid->has_tall_rows = true;
    }
    if (grid->spool && grid->block.size && !grid->failed)
        spill_block(grid);
    grid->unread = reader_of(grid->block.bytes, grid->block.size);
}

bool grid_collect(struct grid *grid, struct result *result)
{
    /* One spare element, because calloc may answer NULL for a statement without columns. */
    struct remainder *values = calloc(result->column_count + 1, sizeof *values);

    *grid = (struct grid){ .result = result, .column_count = result->column_count };
    grid->widths = calloc(grid->column_count + 1, sizeof *grid->widths);
    grid->cells = calloc(grid->column_count + 1, sizeof *grid->cells);
    if (values && grid->widths && grid->cells)
        add_rows(grid, values);
    else
        fail(grid, NULL);
    for (size_t i = 0; values && i < grid->column_count; i++)
        writer_free(&values[i].quoted);
    free(values);
    return result->row_count && grid->column_count && !grid->failed && result->status != SS_CANCELLED;
}

static bool read_spool(struct grid *grid, void *bytes, size_t size)
{
    struct ss_error error;

    if (!bytes)
        fail(grid, NULL);
    else if (spool_read_at(grid->spool, bytes, size, grid->spool_offset, &error) < 0)
        fail(grid, &error);
    grid->spool_offset += size;
    return !grid->failed;
}

static bool load_block(struct grid *grid)
{
    size_t size = 0;

    if (!grid->spool || grid->spool_offset == spool_size(grid->spool) ||
        !read_spool(grid, &size, sizeof size))
        return false;

    uint8_t *bytes = writer_reserve(&grid->block, size);

    grid->unread = reader_of(bytes, size);
    return read_spool(grid, bytes, size);
}

bool grid_next_line(struct grid *grid)
{
    if (interrupt_pending() || ferror_unlocked(grid->result->output->file) ||
        (!grid->unread.left && !load_block(grid)))
        return false;
    grid->starts_row = read_u8(&grid->unread);
    for (size_t i = 0; i < grid->column_count; i++) {
        struct cell_head head;

        read_into(&grid->unread, &head, sizeof head);
        grid->cells[i] = (struct grid_cell){
            .text = { (const char *)read_bytes(&grid->unread, head.size), head.size },
            .width = head.width,
            .is_null = head.is_null,
        };
    }
    return true;
}

void grid_free(struct grid *grid)
{
    free(grid->widths);
    free(grid->cells);
    writer_free(&grid->block);
    spool_free(grid->spool);
}
