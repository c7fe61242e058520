/* print_json.c (untrusted): the json mode, an array with an object a row. Rows stream, and the output is
 * always valid JSON: a byte that is not UTF-8 is written as the code point of the same number. */
#include <math.h>
#include <sqlite3.h>
#include <string.h>

#include "shell/mode.h"

static void write_escape(const struct output *output, unsigned character)
{
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *found = character < 0x80 ? memchr(special, (int)character, sizeof special - 1) : NULL;

    if (found)
        fprintf(output->file, "\\%c", letters[found - special]);
    else if (character <= 0xffff)
        fprintf(output->file, "\\u%04x", character);
    else
        fprintf(output->file, "\\u%04x\\u%04x", 0xd7c0 + (character >> 10), 0xdc00 + (character & 0x3ff));
}

/* How many bytes at the start of `text` stand for themselves. */
static size_t plain_size(struct text text, bool terminal)
{
    size_t plain = 0;

    while (plain < text.size) {
        struct text rest = text_after(text, plain);
        wchar_t character = 0;
        size_t size = decode_character(rest, &character);

        if (!size || character < ' ' || character == '"' || character == '\\' ||
            (terminal && first_glyph(rest, true).escape[0]))
            break;
        plain += size;
    }
    return plain;
}

void write_json_string(const struct output *output, struct text text)
{
    output_literal(output, "\"");
    for (;;) {
        size_t size = plain_size(text, output->terminal);
        wchar_t character = 0;

        output_data(output, (struct text){ text.bytes, size });
        text = text_after(text, size);
        if (!text.size)
            break;
        size = decode_character(text, &character);
        write_escape(output, size ? (unsigned)character : (unsigned char)text.bytes[0]);
        text = text_after(text, size ? size : 1);
    }
    output_literal(output, "\"");
}

static void write_json_value(const struct output *output, const struct value *value)
{
    struct number_text scratch;

    if (value->type == VALUE_NULL)
        output_literal(output, "null");
    else if (value->type == VALUE_INTEGER)
        output_data(output, value_text(output, value, &scratch));
    else if (value->type != VALUE_REAL)
        write_json_string(output, value_text(output, value, &scratch));
    else if (isinf(value->real))
        output_literal(output, value->real > 0 ? "9.0e+999" : "-9.0e+999");
    else /* enough digits to read the same number back */
        output_literal(output, sqlite3_snprintf(sizeof scratch.bytes, scratch.bytes, "%!.20g", value->real));
}

void print_json(struct result *result)
{
    const struct output *output = result->output;

    for (const struct value *row; (row = result_next(result));) {
        output_literal(output, result->row_count == 1 ? "[{" : ",\n{");
        for (size_t i = 0; i < result->column_count; i++) {
            output_literal(output, i ? "," : "");
            write_json_string(output, text_of(result->columns[i].name));
            output_literal(output, ":");
            write_json_value(output, &row[i]);
        }
        output_literal(output, "}");
    }
    if (result->row_count)
        output_literal(output, "]\n");
}
