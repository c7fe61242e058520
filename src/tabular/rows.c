#include "tabular/rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "console/progress.h"
#include "load/summary.h"
#include "tabular/header.h"

enum {
    ROWS_BETWEEN_PROGRESS = 1024
};

ss_status fail_at_row(struct ss_error *error, struct place place, const char *cause)
{
    return ss_fail(error, SS_INVALID, "%s, line %" PRIu64 ": %s. To set such rows aside, add --on-error skip",
                   place.file, place.line, cause);
}

static bool next_csv_record(struct rows *rows)
{
    while (records_next(&rows->csv)) {
        if (!is_blank_record(&rows->record, rows->csv.dialect.delimiter))
            return true;
        rows->blank_count++;
    }
    return false;
}

static void open_csv(struct rows *rows)
{
    struct record *record = &rows->record;
    struct sheet *sheet = rows->sheet;

    records_open(&rows->csv, &rows->lines, sheet->layout.dialect, record);
    if (!next_csv_record(rows)) {
        if (!rows->lines.status)
            rows->lines.status = ss_fail(rows->lines.error, SS_INVALID,
                                         "%s is empty%s: there is nothing to import", rows->sheet->file->name,
                                         rows->table->options->skip ? " after the lines of --skip" : "");
        return;
    }
    if (record->fault || !is_utf8(record->raw)) {
        lines_fail(&rows->lines, record->line, "%s", record->fault ? record->fault : NOT_UTF8);
        return;
    }
    if (!sheet->positions && place_header(rows->table, sheet, record, &rows->lines))
        return;
    rows->is_in_order = sheet->width == rows->table->column_count;
    for (size_t i = 0; i < sheet->width; i++)
        rows->is_in_order &= (rows->positions[i] = sheet->positions[i]) == i;
    if (!(rows->is_held = rows->table->options->has_no_header))
        write_bytes(&rows->header, record->raw.bytes, record->raw.size);
    rows->table->has_bare_cell |= rows->csv.has_bare_cell;
}

struct rows *rows_open(struct table *table, struct sheet *sheet, const char *verb, struct ss_error *error)
{
    struct rows *rows = calloc(1, sizeof *rows);

    if (!rows || (sheet->is_json && !(rows->json = calloc(1, sizeof *rows->json)))) {
        free(rows);
        ss_fail(error, SS_NOMEM, "out of memory");
        return NULL;
    }
    rows->table = table;
    rows->sheet = sheet;
    rows->verb = verb;
    open_lines_at(&rows->lines, sheet->file, table->options->encoding, sheet->layout.first_line, error);
    if (sheet->is_json)
        json_open(rows->json, &rows->lines, &rows->record);
    else
        open_csv(rows);
    if (!rows->lines.status)
        return rows;
    rows_close(rows);
    return NULL;
}

static void check_width(struct rows *rows)
{
    struct record *record = &rows->record;

    if (rows->sheet->layout.rows_end_with_delimiter && record->count == rows->sheet->width + 1 &&
        record->count <= COLUMNS_MAX)
        record->count -= record->cells[record->count - 1].kind == CELL_NULL;
    if (record->count == rows->sheet->width)
        return;
    snprintf(rows->fault, sizeof rows->fault,
             "the row %s has %" PRIu64 " cell%s and line %" PRIu64 " has %zu, when split at %s%s",
             excerpt_of(without_ending(record->raw)).text, COUNTED(record->count),
             rows->sheet->layout.first_line, rows->sheet->width,
             delimiter_name(rows->csv.dialect.delimiter).text,
             rows->count > 1 ? "" : " (see --delimiter and --skip)");
    record->fault = rows->fault;
}

static void place_members(struct rows *rows)
{
    struct record *record = &rows->record;
    bool is_taken[COLUMNS_MAX] = { false };

    for (size_t i = 0, position = 0; i < record->count && !record->fault; i++) {
        if (place_key(rows->table, rows->json->keys[i], &rows->lines, &position))
            return;
        if (is_taken[position]) {
            snprintf(rows->fault, sizeof rows->fault, "the object has the key %s twice",
                     excerpt_of(rows->json->keys[i]).text);
            record->fault = rows->fault;
        }
        is_taken[position] = true;
        rows->positions[i] = position;
    }
}

static void apply_told_nulls(struct rows *rows)
{
    const struct tabular_options *options = rows->table->options;

    for (size_t n = 0; n < options->null_count; n++) {
        struct text null = text_of(options->nulls[n]);

        for (struct cell *cell = rows->record.cells; cell < rows->record.cells + rows->record.count; cell++) {
            if (cell->kind != CELL_NULL && same_text(cell->text, null)) {
                cell->kind = CELL_NULL;
                rows->told_nulls++;
            }
        }
    }
}

static void place_cells(struct rows *rows)
{
    rows->cells = rows->is_in_order ? rows->record.cells : rows->placed;
    if (rows->is_in_order)
        return;
    memset(rows->placed, 0, rows->table->column_count * sizeof *rows->placed);
    for (size_t i = 0; i < rows->record.count; i++)
        rows->placed[rows->positions[i]] = rows->record.cells[i];
}

bool rows_next(struct rows *rows)
{
    struct record *record = &rows->record;

    if (!rows->is_held && !(rows->json ? json_next(rows->json) : next_csv_record(rows)))
        return false;
    rows->is_held = false;
    if (++rows->count % ROWS_BETWEEN_PROGRESS == 0)
        progress_of_rows(rows->verb, rows->sheet->file->name, rows->count, rows->lines.stream.offset,
                         rows->sheet->file->size);
    if (!rows->sheet->is_all_utf8 && !is_utf8(record->raw)) {
        rows->has_met_other_text = true;
        record->fault = NOT_UTF8;
    }
    if (!record->fault)
        (rows->json ? place_members : check_width)(rows);
    if (!record->fault && !rows->lines.status) {
        apply_told_nulls(rows);
        place_cells(rows);
    }
    return !rows->lines.status;
}

ss_status rows_close(struct rows *rows)
{
    ss_status status = rows->lines.status;

    if (rows->json)
        json_close(rows->json);
    else
        records_close(&rows->csv);
    lines_close(&rows->lines);
    writer_free(&rows->header);
    free(rows->json);
    free(rows);
    progress_clear();
    return status;
}
