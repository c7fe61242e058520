#include "tabular/describe.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    NAME_WIDTH_MAX = 32
};

static void describe_layout(struct summary *remarks, const struct table *table, const struct sheet *sheet)
{
    const struct layout *layout = &sheet->layout;
    const char *file = sheet->file->name;

    if (layout->dialect.delimiter != sheet->usual_delimiter && !table->options->delimiter)
        summary_add(remarks, "%s: cells are split at %s.", file,
                    delimiter_name(layout->dialect.delimiter).text);
    if (layout->title_count)
        summary_add(remarks,
                    "%s: the header is line %" PRIu64 "; left out above it as a title: %" PRIu64
                    " row%s, from %s on (see --skip).",
                    file, layout->first_line, COUNTED(layout->title_count), layout->title.text);
    if (layout->rows_end_with_delimiter)
        summary_add(remarks, "%s: the delimiter that ends each row but the header is ignored.", file);
    if (sheet->spanning_rows && layout->dialect.delimiter == '\t')
        summary_add(remarks, "%s: quotes join several lines in %" PRIu64 " row%s (see --no-quotes).", file,
                    COUNTED(sheet->spanning_rows));
    if (layout->dialect.is_padded)
        summary_add(
            remarks,
            "%s: the first row has a space after each delimiter, so spaces around bare cells are dropped.",
            file);
    if (layout->header_looks_like_data)
        summary_add(remarks,
                    "%s: line %" PRIu64 " is taken for the header, but looks like data (see --no-header).",
                    file, layout->first_line);
    if (layout->rival_header_line)
        summary_add(remarks,
                    "%s: line %" PRIu64
                    " is taken for the header, but could be a title; if the header is line %" PRIu64
                    ", add --skip %" PRIu64 ".",
                    file, layout->first_line, layout->rival_header_line, layout->rival_header_line - 1);
    else if (layout->second_header_line)
        summary_add(remarks,
                    "%s: line %" PRIu64
                    " is imported as a row, but looks like units or a second header (see --skip).",
                    file, layout->second_header_line);
    if (sheet->width < table->column_count)
        summary_add(remarks, "%s lacks %" PRIu64 " column%s of the other files.", file,
                    COUNTED(table->column_count - sheet->width));
}

static void describe_rejects(struct summary *remarks, const char *file, const struct rejects *rejects)
{
    summary_add(remarks, "%s: %" PRIu64 " bad row%s %s%s%s", file, COUNTED(rejects->count),
                rejects->is_dry_run ? "would be set aside" : "set aside, unencrypted, in ", rejects->path,
                rejects->count > rejects->causes.lines.count ? ". The first:" : ":");
    for (size_t i = 0; i < rejects->causes.lines.count && !text_list_failed(&rejects->causes.lines); i++)
        summary_add(remarks, "  %s", text_list_at(&rejects->causes.lines, i).bytes);
}

void describe_sheet(struct summary *remarks, const struct table *table, const struct sheet *sheet,
                    const struct rejects *rejects)
{
    const char *file = sheet->file->name;

    if (!sheet->is_json)
        describe_layout(remarks, table, sheet);
    if (sheet->blank_rows)
        summary_add(remarks, "%s: %" PRIu64 " blank row%s left out.", file, COUNTED(sheet->blank_rows));
    if (sheet->told_nulls)
        summary_add(remarks, "%s: %" PRIu64 " cell%s made NULL by --null.", file, COUNTED(sheet->told_nulls));
    if (sheet->total_line)
        summary_add(remarks,
                    "%s: the last row, on line %" PRIu64
                    ", looks like a total, and is imported like the others.",
                    file, sheet->total_line);
    if (rejects->count)
        describe_rejects(remarks, file, rejects);
}

static const char *type_of(const struct table_column *column, bool is_new)
{
    static const char *const affinities[] = { [AFFINITY_NONE] = "ANY",
                                              [AFFINITY_TEXT] = "TEXT",
                                              [AFFINITY_NUMERIC] = "NUMERIC",
                                              [AFFINITY_INTEGER] = "INTEGER",
                                              [AFFINITY_REAL] = "REAL" };

    return is_new && column->type[0] ? column->type : affinities[column->affinity];
}

static void describe_columns(struct summary *summary, const struct table *table, bool is_new)
{
    size_t widest = 0;

    for (size_t i = 0; i < table_width(table); i++)
        widest = MAX(widest, MIN(display_width(text_of(table->columns[i].name), true), NAME_WIDTH_MAX));
    for (const struct table_column *column = table->columns; column < table->columns + table_width(table);
         column++) {
        size_t width = display_width(text_of(column->name), true);
        bool has_remarks = column->remarks[0];

        summary_add(summary, "  %s%*s  %-*s%s", column->name, (int)(widest - MIN(width, widest)), "",
                    has_remarks ? (int)strlen("INTEGER  ") : 0, type_of(column, is_new), column->remarks);
    }
    if (table->left_out_count)
        summary_add(summary, "  %" PRIu64 " column%s at the end, without a name or a value, left out.",
                    COUNTED(table->left_out_count));
}

void describe_table(struct summary *summary, const struct destination *destination, uint64_t rows)
{
    const struct table *table = destination->table;
    const struct text_list *remarks = &destination->remarks.lines;
    uint64_t added = (uint64_t)MAX(destination->rows_added, 0);

    summary->tables++;
    summary->rows += rows;
    if (table->options->key)
        summary_add(summary, "Table %s%s: %" PRIu64 " row%s added, %" PRIu64 " updated", table->name,
                    destination->is_new ? " (new)" : "", COUNTED(added), rows - MIN(added, rows));
    else
        summary_add(summary, "Table %s%s: %" PRIu64 " row%s%s", table->name,
                    !destination->is_new   ? ""
                    : destination->existed ? " (replaced)"
                                           : " (new)",
                    COUNTED(rows), destination->is_new ? "" : " added");
    describe_columns(summary, table, destination->is_new);
    for (size_t i = 0; i < remarks->count && !text_list_failed(remarks); i++)
        summary_add(summary, "  %s", text_list_at(remarks, i).bytes);
}
