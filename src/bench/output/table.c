/* table.c (untrusted): records as aligned columns, and bars in what is left of the line. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/output/formats.h"
#include "common/settings.h"

#define FULL_BAR "########################"

enum {
    LINE_WIDTH = 80,
    BAR_WIDTH_MIN = 8,
    GAP = 2,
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

/* NULL for `row` prints the titles. Returns the width. */
static int print_cells(const struct record *row, const struct table_column *columns, const int *widths)
{
    int used = 0;

    for (size_t i = 0; i < COLUMNS_MAX && columns[i].key; i++) {
        struct cell cell = cell_of(row, &columns[i]);

        if (widths[i])
            used += printf("%*s%*s", GAP, "", widths[i], row ? cell.text : columns[i].title);
    }
    return used;
}

void write_record_table(const struct record *first, const struct table_column *columns)
{
    int widths[COLUMNS_MAX] = { 0 };
    double most = 0;

    for (size_t i = 0; i < COLUMNS_MAX && columns[i].key; i++)
        widths[i] = width_of(first, &columns[i]);
    for (const struct record *row = first; row; row = row->next)
        most = fmax(most, bar_value(row, columns));

    double room =
        fmin(fmax(LINE_WIDTH - 1 - print_cells(NULL, columns, widths), BAR_WIDTH_MIN), sizeof FULL_BAR - 1);

    putchar('\n');
    for (const struct record *row = first; row; row = row->next) {
        print_cells(row, columns, widths);
        if (bar_value(row, columns) > 0)
            printf(" %.*s", (int)fmax(1, round(room * bar_value(row, columns) / most)), FULL_BAR);
        putchar('\n');
    }
}
