/* print_separated.c (untrusted): the list and csv modes. Rows stream, and a NUL does not cut a value short.
 */
#include <string.h>

#include "shell/mode.h"

typedef void field_writer(const struct output *output, struct text field);

static void end_field(const struct result *result, size_t column)
{
    const struct output *output = result->output;

    output_literal(output,
                   column + 1 < result->column_count ? output->column_separator : output->row_separator);
}

static void print_header(const struct result *result, field_writer *write_field)
{
    for (size_t i = 0; i < result->column_count; i++) {
        write_field(result->output, text_of(result->columns[i].name));
        end_field(result, i);
    }
}

static void print_separated(struct result *result, field_writer *write_field)
{
    const struct output *output = result->output;
    struct number_text scratch;

    for (const struct value *row; (row = result_next(result));) {
        if (result->row_count == 1 && output->headers)
            print_header(result, write_field);
        for (size_t i = 0; i < result->column_count; i++) {
            if (row[i].type == VALUE_NULL)
                output_literal(output, output->null_text);
            else
                write_field(output, value_text(output, &row[i], &scratch));
            end_field(result, i);
        }
    }
}

void print_list(struct result *result)
{
    print_separated(result, output_data);
}

/* Quotes are what tells the empty string from NULL. */
static bool needs_quotes(struct text field, const char *separator)
{
    for (size_t i = 0; i < field.size; i++) {
        unsigned char byte = (unsigned char)field.bytes[i];

        if (byte <= ' ' || byte > '~' || byte == '"' || byte == '\'')
            return true;
    }
    return field.size == 0 || memmem(field.bytes, field.size, separator, strlen(separator));
}

static void write_csv_field(const struct output *output, struct text field)
{
    if (!needs_quotes(field, output->column_separator)) {
        output_data(output, field);
        return;
    }
    output_literal(output, "\"");
    for (const char *quote; (quote = memchr(field.bytes, '"', field.size));) {
        size_t size = (size_t)(quote - field.bytes);

        output_data(output, (struct text){ field.bytes, size });
        output_literal(output, "\"\"");
        field = text_after(field, size + 1);
    }
    output_data(output, field);
    output_literal(output, "\"");
}

void print_csv(struct result *result)
{
    print_separated(result, write_csv_field);
}
