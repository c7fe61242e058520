/* output.c (untrusted): writing values. A failed write stays in the file's error flag for shell_settle. */
#include "shell/output.h"

#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/byte_order_mark.h"
#include "host/record.h"
#include "shell/colour.h"
#include "shell/mode.h"

void output_attach(struct output *output, FILE *file)
{
    output->file = file;
    output->terminal = isatty(fileno(file));
    output->colour = takes_colour(file);
    output->encoding_marked = output->terminal;
    if (output->mode_follows_file)
        output->mode = find_mode(output->terminal ? "box" : "list");
}

void output_free(struct output *output)
{
    writer_free(&output->widths);
    free(output->insert_table);
}

/* Past the start of a file the mark would be data. A pipe does not tell where it stands. */
void output_mark_encoding(struct output *output)
{
    if (!output->encoding_marked && ftello(output->file) <= 0)
        output_literal(output, BYTE_ORDER_MARK);
    output->encoding_marked = true;
}

int chosen_width(const struct output *output, size_t column)
{
    return column < output->widths.size / sizeof(int) ? ((const int *)output->widths.bytes)[column] : 0;
}

size_t name_width(const struct output *output, struct text name)
{
    return output->terminal ? display_width(name, true) : name.size;
}

void set_setting(char setting[SETTING_SIZE], const char *text)
{
    snprintf(setting, SETTING_SIZE, "%s", text);
}

struct text integer_text(int64_t integer, struct number_text *scratch)
{
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    char *end = scratch->bytes + sizeof scratch->bytes - 1, *first = end;

    *end = '\0';
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (integer < 0)
        *--first = '-';
    return (struct text){ first, (size_t)(end - first) };
}

/* Most stored numbers are the nearest double to a short decimal, which 15 digits give back as it is. Those
 * are spared the general conversion, the largest cost of printing. */
static struct text real_text(double real, struct number_text *scratch)
{
    enum {
        DECIMALS = 4
    };
    double scaled = fabs(real) >= 1 && fabs(real) < 1e11 ? (double)llrint(real * 1e4) : NAN;

    if (scaled / 1e4 != real)
        return text_of(sqlite3_snprintf(sizeof scratch->bytes, scratch->bytes, "%!.15g", real));

    struct number_text digit_scratch;
    struct text digits = integer_text((int64_t)scaled, &digit_scratch);
    size_t whole = digits.size - DECIMALS, size = digits.size + 1;

    memcpy(scratch->bytes, digits.bytes, whole);
    scratch->bytes[whole] = '.';
    memcpy(scratch->bytes + whole + 1, digits.bytes + whole, DECIMALS);
    while (size > whole + 2 && scratch->bytes[size - 1] == '0')
        size--;
    scratch->bytes[size] = '\0';
    return (struct text){ scratch->bytes, size };
}

struct text value_text(const struct output *output, const struct value *value, struct number_text *scratch)
{
    switch (value->type) {
    case VALUE_INTEGER:
        return integer_text(value->integer, scratch);
    case VALUE_REAL:
        return real_text(value->real, scratch);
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

void output_styled(const struct output *output, const char *style, struct text text)
{
    bool styled = output->colour && text.size;

    output_literal(output, styled ? style : "");
    output_data(output, text);
    output_literal(output, styled ? STYLE_PLAIN : "");
}

/* Most are a byte or two, for which the inline putc costs far less than a call. */
void output_literal(const struct output *output, const char *literal)
{
    for (; *literal; literal++)
        putc_unlocked(*literal, output->file);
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
