/* output.c (untrusted): writing values. A failed write stays in the file's error flag for shell_settle. */
#include "shell/output.h"

#include <stdlib.h>
#include <unistd.h>

#include "console/colour.h"
#include "host/byte_order_mark.h"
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
