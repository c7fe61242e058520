/* table.c (untrusted): records as aligned columns, and bars in what is left of the line. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/output/formats.h"
#include "common/settings.h"

#define FULL_BAR "########################"

enum {
    LINE_WIDTH = 80,
    BAR_WIDTH_MIN = 8,
    WIDE_GAP = 2,
    COLUMNS_MAX = 16
};

struct cell {
    char text[64];
};

static struct cell cell_of(const struct record *row, const struct table_column *column)
{
    const struct record *field = record_find(row, column->key);
    struct cell cell = { "" };

    if (field && field->kind != RECORD_LITERAL)
        snprintf(cell.text, sizeof cell.text, "%s", field->text);
    else if (field && column->is_size)
        snprintf(cell.text, sizeof cell.text, "%s", format_size((uint64_t)field->number).text);
    else if (field)
        snprintf(cell.text, sizeof cell.text, "%.*f", column->decimals,
                 field->number * (column->scale > 0 ? column->scale : 1));
    return cell;
}

/* As printf takes it: negative for text, which is aligned left. 0 if the column is empty. */
static int width_of(const struct record *first, const struct table_column *column)
{
    size_t width = 0;
    bool is_text = false;

    for (const struct record *row = first; row; row = row->next) {
        size_t length = strlen(cell_of(row, column).text);

        width = length > width ? length : width;
        is_text |= length && record_find(row, column->key)->kind == RECORD_TEXT;
    }
    if (width && strlen(column->title) > width)
        width = strlen(column->title);
    return is_text ? -(int)width : (int)width;
}

static double bar_value(const struct record *row, const struct table_column *columns)
{
    while (columns->key && !columns->has_bar)
        columns++;

    const struct record *field = columns->key ? record_find(row, columns->key) : NULL;

    return field ? field->number : 0;
}

struct line {
    char text[COLUMNS_MAX * (sizeof(struct cell) + WIDE_GAP)];
    int length;
};

/* NULL for `row` gives the titles. */
static struct line line_of(const struct record *row, const struct table_column *columns, const int *widths,
                           int gap)
{
    struct line line = { 0 };

    for (size_t i = 0; i < COLUMNS_MAX && columns[i].key; i++) {
        struct cell cell = cell_of(row, &columns[i]);

        if (widths[i])
            line.length += sprintf(line.text + line.length, "%*s%*.63s", line.length ? gap : WIDE_GAP, "",
                                   widths[i], row ? cell.text : columns[i].title);
    }
    return line;
}

static void print_line(struct line line, double bar)
{
    while (bar <= 0 && line.length && line.text[line.length - 1] == ' ')
        line.length--;
    printf("%.*s%.*s\n", line.length, line.text, bar > 0 ? 1 + (int)fmax(1, round(bar)) : 0, " " FULL_BAR);
}

void write_record_table(const struct record *first, const struct table_column *columns)
{
    int widths[COLUMNS_MAX] = { 0 };
    double most = DBL_MIN;

    for (size_t i = 0; i < COLUMNS_MAX && columns[i].key; i++)
        widths[i] = width_of(first, &columns[i]);
    for (const struct record *row = first; row; row = row->next)
        most = fmax(most, bar_value(row, columns));

    int gap = line_of(NULL, columns, widths, WIDE_GAP).length + BAR_WIDTH_MIN < LINE_WIDTH ? WIDE_GAP : 1;
    struct line titles = line_of(NULL, columns, widths, gap);
    double room = fmin(fmax(LINE_WIDTH - 1 - titles.length, BAR_WIDTH_MIN), sizeof FULL_BAR - 1);

    print_line(titles, 0);
    for (const struct record *row = first; row; row = row->next)
        print_line(line_of(row, columns, widths, gap), room * bar_value(row, columns) / most);
}
