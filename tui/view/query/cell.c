#include "tui/view/query/cell.h"

#include <ctype.h>
#include <sqlite3.h>

#include "tui/view/dialog.h"

enum {
    BYTES_A_LINE = 16,
    BLOB_BYTES_MAX = 4 << 20,
    NAME_BYTES_MAX = 40
};

static void write_hex_line(struct writer *text, const uint8_t *bytes, size_t offset, size_t size)
{
    char line[80];
    int length = snprintf(line, sizeof line, "%s%06zx ", offset ? "\n" : "", offset);

    for (size_t i = offset; i < offset + BYTES_A_LINE; i++)
        length += snprintf(line + length, sizeof line - (size_t)length, i < size ? " %02x" : "   ",
                           i < size ? bytes[i] : 0);
    write_bytes(text, line, (size_t)length);
    write_bytes(text, "  ", 2);
    for (size_t i = offset; i < offset + BYTES_A_LINE && i < size; i++)
        write_u8(text, bytes[i] < 0x80 && isprint(bytes[i]) ? bytes[i] : '.');
}

static void write_whole(struct writer *text, const struct value *value)
{
    struct words words;
    struct text spelled = spell_value(value, &words);

    if (value->type == VALUE_REAL) /* every digit */
        spelled = text_of(sqlite3_snprintf(sizeof words.text, words.text, "%!.17g", value->real));
    if (value->type != VALUE_BLOB)
        write_bytes(text, spelled.bytes, spelled.size);
    for (size_t at = 0; value->type == VALUE_BLOB && at < value->size && at < BLOB_BYTES_MAX;
         at += BYTES_A_LINE)
        write_hex_line(text, (const uint8_t *)value->bytes, at, value->size);
}

void show_cell(struct text column_name, const struct value *value)
{
    static const char *const types[] = { "NULL", "integer", "real", "text", "blob" };
    struct writer text = { 0 };
    char title[128];
    size_t length = (size_t)snprintf(title, sizeof title, "%.*s: %s", NAME_BYTES_MAX, column_name.bytes,
                                     types[value->type]);

    if (value->type >= VALUE_TEXT)
        snprintf(title + length, sizeof title - length, ", %s%s", spell_amount(value->size, "byte").text,
                 value->type == VALUE_BLOB && value->size > BLOB_BYTES_MAX ? ", the first 4 MiB" : "");
    write_whole(&text, value);
    dialog_page(title, &text, false);
}
