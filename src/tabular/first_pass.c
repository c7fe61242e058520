#include "tabular/first_pass.h"

#include <sys/param.h>

#include "tabular/rows.h"

static bool looks_like_total(const struct rows *rows)
{
    static const char *const words[] = { "total", "totals", "grand total", "sum", "summe", "gesamt" };
    const struct cell *cell = rows->record.cells, *end = cell + rows->record.count;

    while (cell < end && !cell->text.size)
        cell++;
    if (cell == end || is_digit(cell->text.bytes[0]) || cell->text.size > sizeof "grand total: ")
        return false;

    struct text label = trimmed(cell->text);
    label.size -= label.size && label.bytes[label.size - 1] == ':';
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (is_word(label, words[i]))
            return true;
    }
    return false;
}

static void survey_row(const struct rows *rows, const struct place *place)
{
    struct table *table = rows->table;

    table->has_bare_cell |= rows->json || rows->csv.has_bare_cell;
    table->longest_row = MAX(table->longest_row, rows->record.raw.size);
    rows->sheet->total_line = looks_like_total(rows) ? place->line : 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (rows->cells[i].kind > CELL_NULL)
            survey_cell(&table->columns[i].survey, &rows->cells[i], place);
    }
}

static ss_status survey_sheet(struct table *table, struct sheet *sheet, struct ss_error *error)
{
    struct rows *rows = NULL;

    sheet->layout.first_line = table->options->skip + 1;
    if ((!sheet->is_json &&
         find_layout(sheet->file, table->options, sheet->usual_delimiter, &sheet->layout, error)) ||
        !(rows = rows_open(table, sheet, "checking", error)))
        return error->status;
    while (!rows->lines.status && rows_next(rows)) {
        struct place place = { sheet->file->name, rows->record.line };

        if (!rows->record.fault)
            survey_row(rows, &place);
        else if (!table->options->skips_bad_rows)
            rows->lines.status = fail_at_row(error, place, rows->record.fault);
    }
    sheet->is_all_utf8 = !rows->has_met_other_text;
    sheet->spanning_rows = rows->csv.spanning_count;
    sheet->blank_rows = rows->blank_count;
    sheet->told_nulls = rows->told_nulls;
    return rows_close(rows);
}

/* A delimiter at the end of every line makes a column without a name or a value. */
static void leave_out_trailing_columns(struct table *table)
{
    while (table->column_count - table->left_out_count > 1 && !table->options->has_no_header) {
        const struct table_column *column = &table->columns[table->column_count - table->left_out_count - 1];
        const struct survey *survey = &column->survey;

        if (column->original[0] || survey->values || survey->markers ||
            (survey->empty_strings && table->has_bare_cell))
            return;
        table->left_out_count++;
    }
}

ss_status survey_table(struct table *table, struct ss_error *error)
{
    for (size_t i = 0; i < table->sheet_count; i++) {
        if (survey_sheet(table, &table->sheets[i], error))
            return error->status;
    }
    if (!table->column_count)
        return ss_fail(error, SS_INVALID, "%s has no JSON object with a key: there is nothing to import",
                       table->sheets[0].file->name);
    leave_out_trailing_columns(table);
    return SS_OK;
}
