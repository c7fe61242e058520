/* output.c (untrusted): writing values. A failed write stays in the file's error flag for shell_settle. */
#include "shell/output.h"

#include <sqlite3.h>

#include "host/record.h"

void set_setting(char setting[SETTING_SIZE], const char *text)
{
    snprintf(setting, SETTING_SIZE, "%s", text);
}

struct text value_text(const struct output *output, const struct value *value, struct number_text *scratch)
{
    switch (value->type) {
    case VALUE_INTEGER:
        return text_of(
            sqlite3_snprintf(sizeof scratch->bytes, scratch->bytes, "%lld", (long long)value->integer));
    case VALUE_REAL:
        return text_of(sqlite3_snprintf(sizeof scratch->bytes, scratch->bytes, "%!.15g", value->real));
    case VALUE_TEXT:
    case VALUE_BLOB:
        return (struct text){ value->bytes, value->size };
    default:
        return text_of(output->null_text);
    }
}

struct hex_text hex_text(const uint8_t *bytes, size_t size)
{
    struct hex_text hex;
    const size_t most = (sizeof hex.text - 1) / 2;

    hex_encode(bytes, size < most ? size : most, hex.text);
    return hex;
}

void output_data(const struct output *output, struct text text)
{
    display_write(output->file, text, output->terminal);
}

void output_literal(const struct output *output, const char *literal)
{
    fputs_unlocked(literal, output->file);
}

void output_repeat(const struct output *output, const char *literal, size_t count)
{
    for (size_t i = 0; i < count; i++)
        output_literal(output, literal);
}

void output_padded(const struct output *output, struct text text, size_t width)
{
    size_t used = display_width(text, output->terminal);

    output_data(output, text);
    output_repeat(output, " ", used < width ? width - used : 0);
}
