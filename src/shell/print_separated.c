/* print_separated.c (untrusted): the list, ascii, csv, excel and tcl modes. Rows stream, and a NUL does not
 * cut a value short. */
#include <math.h>
#include <string.h>

#include "shell/mode.h"

/* `value` is NULL for a column's name. */
typedef void field_writer(const struct output *output, struct text field, const struct value *value);

void end_field(const struct result *result, size_t column)
{
    const struct output *output = result->output;

    output_literal(output,
                   column + 1 < result->column_count ? output->column_separator : output->row_separator);
}

static void print_separated(struct result *result, field_writer *write_field)
{
    const struct output *output = result->output;
    struct number_text scratch;

    for (const struct value *row; (row = result_next(result));) {
        for (size_t i = 0; result_wants_header(result) && i < result->column_count; i++) {
            write_field(output, text_of(result->columns[i].name), NULL);
            end_field(result, i);
        }
        for (size_t i = 0; i < result->column_count; i++) {
            write_field(output, value_text(output, &row[i], &scratch), &row[i]);
            end_field(result, i);
        }
    }
}

static void write_list_field(const struct output *output, struct text field, const struct value *value)
{
    (void)value;
    output_data(output, field);
}

void print_list(struct result *result)
{
    print_separated(result, write_list_field);
}

/* Quotes are what tells the empty string from NULL. */
static bool needs_quotes(struct text field, const char *separator)
{
    bool may_hold_separator = !separator[0];

    for (size_t i = 0; i < field.size; i++) {
        unsigned char byte = (unsigned char)field.bytes[i];

        if (byte <= ' ' || byte > '~' || byte == '"' || byte == '\'')
            return true;
        may_hold_separator |= field.bytes[i] == separator[0];
    }
    return field.size == 0 ||
           (may_hold_separator && memmem(field.bytes, field.size, separator, strlen(separator)));
}

static void write_in_quotes(const struct output *output, const char *opening, struct text field)
{
    output_literal(output, opening);
    for (const char *quote; (quote = memchr(field.bytes, '"', field.size));) {
        size_t size = (size_t)(quote - field.bytes);

        output_data(output, (struct text){ field.bytes, size });
        output_literal(output, "\"\"");
        field = text_after(field, size + 1);
    }
    output_data(output, field);
    output_literal(output, "\"");
}

static void write_csv_field(const struct output *output, struct text field, const struct value *value)
{
    if ((value && value->type == VALUE_NULL) || !needs_quotes(field, output->column_separator))
        output_data(output, field);
    else
        write_in_quotes(output, "\"", field);
}

void print_csv(struct result *result)
{
    print_separated(result, write_csv_field);
}

/* Spreadsheets drop space and control characters at the start, and some take the full-width signs too. */
static bool looks_like_formula(struct text field)
{
    static const char *const signs[] = { "=", "+", "-", "@", "＝", "＋", "－", "＠" };

    if (field.size && (field.bytes[0] == '\t' || field.bytes[0] == '\r'))
        return true;
    while (field.size && (unsigned char)field.bytes[0] <= ' ')
        field = text_after(field, 1);
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (field.size >= strlen(signs[i]) && memcmp(field.bytes, signs[i], strlen(signs[i])) == 0)
            return true;
    return false;
}

/* All text is quoted, since a spreadsheet may split at other separators than ours. "-Inf" is text to it. */
static void write_excel_field(const struct output *output, struct text field, const struct value *value)
{
    enum value_type type = value ? value->type : VALUE_TEXT;

    if (type == VALUE_INTEGER || (type == VALUE_REAL && isfinite(value->real)) ||
        (type == VALUE_NULL && !field.size))
        write_csv_field(output, field, value);
    else
        write_in_quotes(output, looks_like_formula(field) ? "\"'" : "\"", field);
}

void print_excel(struct result *result)
{
    print_separated(result, write_excel_field);
}

/* The size of the first character if it needs no escape, or 0. Like sqlite3 this asks only for the shape of
 * UTF-8. */
static size_t unescaped_size(struct text text)
{
    unsigned char lead = (unsigned char)text.bytes[0];
    size_t size = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);

    if (lead < 0xc0)
        return lead >= ' ' && lead <= '~' && lead != '"' && lead != '\\';
    if (lead >= 0xf8 || size > text.size)
        return 0;
    for (size_t i = 1; i < size; i++)
        if (!is_continuation_byte(text.bytes[i]))
            return 0;
    return size;
}

static void write_c_escape(const struct output *output, char byte)
{
    static const char special[] = "\"\\\f\n\r\t", letters[] = "\"\\fnrt";
    const char *found = memchr(special, byte, sizeof special - 1);

    if (found)
        fprintf(output->file, "\\%c", letters[found - special]);
    else
        fprintf(output->file, "\\%03o", (unsigned char)byte);
}

void write_c_string(const struct output *output, struct text text)
{
    size_t plain = 0;

    output_literal(output, "\"");
    while (plain < text.size) {
        size_t size = unescaped_size(text_after(text, plain));

        plain += size;
        if (!size) {
            output_data(output, (struct text){ text.bytes, plain });
            write_c_escape(output, text.bytes[plain]);
            text = text_after(text, plain + 1);
            plain = 0;
        }
    }
    output_data(output, text);
    output_literal(output, "\"");
}

static void write_tcl_field(const struct output *output, struct text field, const struct value *value)
{
    (void)value;
    write_c_string(output, field);
}

void print_tcl(struct result *result)
{
    print_separated(result, write_tcl_field);
}
