#include "tabular/table.h"

#include <stdlib.h>
#include <string.h>

bool table_add_sheet(struct table *table, struct sheet sheet)
{
    struct sheet *sheets = reallocarray(table->sheets, table->sheet_count + 1, sizeof *sheets);

    if (!sheets)
        return false;
    table->sheets = sheets;
    sheets[table->sheet_count++] = sheet;
    return true;
}

/* A rule for the column comes before one for all, and a later one before an earlier. */
static void begin_survey(struct tabular_options *options, struct table_column *column)
{
    enum wanted_type type = WANTED_ANY;
    const char *own_format = NULL, *common_format = NULL;

    for (struct column_rule *rule = options->rules; rule < options->rules + options->rule_count; rule++) {
        if (rule->column.bytes && !is_word(rule->column, column->name))
            continue;
        rule->is_used = true;
        if (rule->column.bytes)
            type = rule->type;
        if (rule->date_format)
            *(rule->column.bytes ? &own_format : &common_format) = rule->date_format;
    }
    survey_begin(&column->survey, type, own_format ? own_format : common_format, options->decimal_mark);
}

bool table_add_column(struct table *table, const char *name, struct text original)
{
    struct table_column *columns = reallocarray(table->columns, table->column_count + 1, sizeof *columns);

    if (!columns)
        return false;
    table->columns = columns;

    struct table_column *column = &columns[table->column_count++];
    *column =
        (struct table_column){ .name = strdup(name), .original = strndup(original.bytes, original.size) };
    if (!column->name || !column->original)
        return false;
    begin_survey(table->options, column);
    return true;
}

struct table_column *table_find_column(const struct table *table, struct text name)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (is_word(name, table->columns[i].name))
            return &table->columns[i];
    }
    return NULL;
}

size_t table_width(const struct table *table)
{
    return table->column_count - table->left_out_count;
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].name);
        free(table->columns[i].original);
    }
    for (size_t i = 0; i < table->sheet_count; i++)
        free(table->sheets[i].positions);
    free(table->columns);
    free(table->sheets);
    free(table->name);
}
