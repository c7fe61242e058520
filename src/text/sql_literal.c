/* sql_literal.c (untrusted): a character that cannot stand in a literal is written as a marker that the text
 * does not hold, and replace() turns that back. */
#include "text/sql_literal.h"

#include <math.h>
#include <sqlite3.h>
#include <string.h>

#include "host/record.h"
#include "text/number_text.h"

struct stand_in {
    char character;
    const char *markers[2]; /* in order of preference */
};

/* The outermost replace() first. Only the insert mode needs more than the first. */
static const struct stand_in stand_ins[] = {
    { '\0', { "\\z", "\\000" } },
    { '\n', { "\\n", "\\012" } },
    { '\r', { "\\r", "\\015" } },
};

struct marker {
    char text[32]; /* "" if the character does not occur */
};

static void append(struct writer *sql, const char *text)
{
    write_bytes(sql, text, strlen(text));
}

static struct marker choose_marker(struct text text, const struct stand_in *stand_in)
{
    const size_t named = COUNT_OF(stand_in->markers);
    struct marker marker = { "" };

    for (size_t attempt = 0; !attempt || memmem(text.bytes, text.size, marker.text, strlen(marker.text));
         attempt++) {
        if (attempt < named)
            snprintf(marker.text, sizeof marker.text, "%s", stand_in->markers[attempt]);
        else
            snprintf(marker.text, sizeof marker.text, "(%s%zu)", stand_in->markers[0], attempt - named);
    }
    return marker;
}

static const char *substitute(char character, const struct marker *markers)
{
    for (size_t i = 0; character <= '\r' && i < COUNT_OF(stand_ins); i++)
        if (character == stand_ins[i].character && markers[i].text[0])
            return markers[i].text;
    return character == '\'' ? "''" : NULL;
}

static void write_quoted(struct writer *sql, struct text text, const struct marker *markers)
{
    size_t written = 0;

    write_u8(sql, '\'');
    for (size_t i = 0; i < text.size; i++) {
        const char *replacement = substitute(text.bytes[i], markers);

        if (replacement) {
            write_bytes(sql, text.bytes + written, i - written);
            append(sql, replacement);
            written = i + 1;
        }
    }
    write_bytes(sql, text.bytes + written, text.size - written);
    write_u8(sql, '\'');
}

static void write_text_literal(struct writer *sql, struct text text, enum literal_style style)
{
    size_t count = style == LITERAL_IN_INSERT ? COUNT_OF(stand_ins) : style == LITERAL_QUOTED;
    struct marker markers[COUNT_OF(stand_ins)] = { 0 };
    char ending[sizeof markers[0] + sizeof ",'',char(-128))"];

    for (size_t i = 0; i < count; i++) {
        if (memchr(text.bytes, stand_ins[i].character, text.size)) {
            markers[i] = choose_marker(text, &stand_ins[i]);
            append(sql, "replace(");
        }
    }
    write_quoted(sql, text, markers);
    while (count--)
        if (markers[count].text[0])
            append(sql, sqlite3_snprintf(sizeof ending, ending, ",'%s',char(%d))", markers[count].text,
                                         stand_ins[count].character));
}

static void write_blob_literal(struct writer *sql, const struct value *blob, enum literal_style style)
{
    append(sql, style == LITERAL_IN_CELL ? "x'" : "X'");

    char *digits = (char *)writer_reserve(sql, 2 * blob->size + 1);

    if (digits) {
        hex_encode((const uint8_t *)blob->bytes, blob->size, digits);
        sql->size += 2 * blob->size;
    }
    write_u8(sql, '\'');
}

static const char *real_literal(double real, enum literal_style style, struct number_text *scratch)
{
    if (style == LITERAL_IN_INSERT && isinf(real))
        return real > 0 ? "9.0e+999" : "-9.0e+999";
    if (style == LITERAL_IN_INSERT && real >= -0x1p63 && real < 0x1p63 && real == trunc(real))
        return sqlite3_snprintf(sizeof scratch->bytes, scratch->bytes, "%lld.0", (long long)real);
    return sqlite3_snprintf(sizeof scratch->bytes, scratch->bytes, "%!.20g", real);
}

void write_sql_literal(struct writer *sql, const struct value *value, enum literal_style style)
{
    struct number_text scratch;

    if (value->type == VALUE_TEXT)
        write_text_literal(sql, (struct text){ value->bytes, value->size }, style);
    else if (value->type == VALUE_BLOB)
        write_blob_literal(sql, value, style);
    else if (value->type == VALUE_REAL)
        append(sql, real_literal(value->real, style, &scratch));
    else if (value->type == VALUE_INTEGER)
        append(sql, integer_text(value->integer, &scratch).bytes);
    else
        append(sql, "NULL");
}
