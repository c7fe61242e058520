#include "tui/state/rows.h"

#include <string.h>

#include "shell/result.h"

void rows_describe(struct rows *rows, const struct statement_info *info)
{
    rows_free(rows);
    rows->columns = info->column_count;
    for (size_t i = 0; i < info->column_count; i++)
        text_list_add(&rows->names, text_of(info->columns[i].name));
}

bool rows_add(struct rows *rows, const struct value *row)
{
    size_t values_size = rows->values.size, starts_size = rows->starts.size;

    for (size_t i = 0; i < rows->columns; i++) {
        write_bytes(&rows->starts, &rows->values.size, sizeof rows->values.size);
        write_value(&rows->values, &row[i]);
    }
    if (rows->values.failed || rows->starts.failed) {
        writer_rewind(&rows->values, values_size);
        writer_rewind(&rows->starts, starts_size);
        return false;
    }
    rows->count++;
    return true;
}

struct value rows_at(const struct rows *rows, size_t row, size_t column)
{
    if (row >= rows->count || column >= rows->columns)
        return (struct value){ .type = VALUE_NULL };

    size_t start = ((const size_t *)rows->starts.bytes)[row * rows->columns + column];
    struct reader reader = reader_of(rows->values.bytes + start, rows->values.size - start);

    return read_value(&reader);
}

const char *rows_text(const struct rows *rows, size_t row, size_t column)
{
    struct value value = rows_at(rows, row, column);

    return value.type == VALUE_TEXT ? value.bytes : "";
}

int64_t rows_integer(const struct rows *rows, size_t row, size_t column)
{
    struct value value = rows_at(rows, row, column);

    return value.type == VALUE_INTEGER ? value.integer : 0;
}

struct text rows_name(const struct rows *rows, size_t column)
{
    return column < rows->names.count && !text_list_failed(&rows->names) ? text_list_at(&rows->names, column)
                                                                         : text_of("");
}

size_t rows_bytes(const struct rows *rows)
{
    return rows->values.size + rows->starts.size;
}

void rows_free(struct rows *rows)
{
    text_list_free(&rows->names);
    writer_free(&rows->values);
    writer_free(&rows->starts);
    *rows = (struct rows){ 0 };
}

void rows_replace(struct rows *rows, struct rows *with)
{
    rows_free(rows);
    *rows = *with;
    *with = (struct rows){ 0 };
}

struct value integer_value(int64_t integer)
{
    return (struct value){ .type = VALUE_INTEGER, .integer = integer };
}

ss_status rows_query(struct rows *rows, struct client *client, const char *sql, const char *first,
                     const char *second)
{
    const struct value parameters[] = { text_parameter(first), text_parameter(second) }, *row = NULL;
    struct statement *statement = NULL;
    ss_status status = client_prepare(client, sql, strlen(sql), &statement, NULL);

    if (statement && !(status = statement_execute(statement, parameters, (size_t) !!first + !!second))) {
        rows_describe(rows, statement_info(statement));
        while (!(status = statement_next(statement, &row)) && row && rows_add(rows, row))
            continue;
    }
    statement_close(statement);
    return status;
}
