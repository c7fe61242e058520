#include "dump/literal.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/record.h"
#include "shell/display.h"

enum {
    NUMBER_SIZE = 48,
    MARKER_SIZE = 32,
    FACTOR_BITS = 62 /* of the largest power of two that is an integer literal */
};

/* Below this, the parsers of SQLite's versions round differently. */
static const double smallest_portable = 1e-280;

void write_sql(struct writer *sql, const char *text)
{
    write_bytes(sql, text, strlen(text));
}

static void write_integer(struct writer *sql, const char *prefix, int64_t integer, const char *suffix)
{
    char text[NUMBER_SIZE];

    write_sql(sql, sqlite3_snprintf(sizeof text, text, "%s%lld%s", prefix, (long long)integer, suffix));
}

/* Both for SQLite's parser and for a correctly rounding one. */
static bool reads_back(struct speller *speller, const char *text, double real)
{
    if (!speller->db && sqlite3_open(":memory:", &speller->db) == SQLITE_OK)
        sqlite3_prepare_v2(speller->db, "SELECT CAST(?1 AS REAL)", -1, &speller->parse_real, NULL);

    sqlite3_stmt *parse = speller->parse_real;
    bool is_same = parse && sqlite3_bind_text(parse, 1, text, -1, SQLITE_STATIC) == SQLITE_OK &&
                   sqlite3_step(parse) == SQLITE_ROW && sqlite3_column_double(parse, 0) == real;

    sqlite3_reset(parse);
    return is_same && strtod(text, NULL) == real;
}

/* The significand, scaled by powers of two. No step of that rounds. */
static void write_product(struct writer *sql, double real)
{
    int exponent = 0;
    int64_t significand = (int64_t)ldexp(frexp(real, &exponent), DBL_MANT_DIG);

    write_integer(sql, "1.0*", significand, "");
    exponent -= DBL_MANT_DIG;
    for (int left = abs(exponent); left > 0; left -= FACTOR_BITS)
        write_integer(sql, exponent < 0 ? "/" : "*", INT64_C(1) << (left < FACTOR_BITS ? left : FACTOR_BITS),
                      "");
}

static void write_real(struct speller *speller, struct writer *sql, double real)
{
    char text[NUMBER_SIZE];

    if (isinf(real))
        write_sql(sql, real < 0 ? "-9.0e+999" : "9.0e+999");
    else if (real == 0)
        write_sql(sql, signbit(real) ? "-0.0" : "0.0");
    else if (real >= -0x1p63 && real < 0x1p63 && real == trunc(real))
        write_integer(sql, "", (int64_t)real, ".0");
    else if (fabs(real) >= smallest_portable &&
             reads_back(speller, sqlite3_snprintf(sizeof text, text, "%!.20g", real), real))
        write_sql(sql, text);
    else
        write_product(sql, real);
}

static void write_blob(struct writer *sql, const struct value *blob)
{
    write_sql(sql, "X'");

    char *digits = (char *)writer_reserve(sql, 2 * blob->size + 1);

    if (digits) {
        hex_encode((const uint8_t *)blob->bytes, blob->size, digits);
        sql->size += 2 * blob->size;
    }
    write_u8(sql, '\'');
}

/* Bytes that a script cannot hold as they are. A marker that the text lacks stands for each, and replace()
 * undoes that, in this order. */
static const struct {
    char byte;
    const char *markers[2];
} awkward[] = { { '\r', { "\\r", "\\015" } }, { '\n', { "\\n", "\\012" } }, { '\0', { "\\x00", "\\000" } } };

struct markers {
    char of[COUNT_OF(awkward)][MARKER_SIZE]; /* "" for a byte that needs none */
};

static bool holds(struct text text, const char *part)
{
    return memmem(text.bytes, text.size, part, strlen(part));
}

/* Even with --newlines, a shell would take CR LF for the end of a line, and drop the CR. */
static bool needs_marker(const struct speller *speller, struct text text, char byte)
{
    if (speller->keeps_newlines && byte)
        return byte == '\r' && holds(text, "\r\n");
    return memchr(text.bytes, byte, text.size);
}

static void choose_marker(struct text text, const char *const favourites[2], char marker[MARKER_SIZE])
{
    snprintf(marker, MARKER_SIZE, "%s", favourites[holds(text, favourites[0])]);
    for (unsigned number = 0; holds(text, marker); number++)
        snprintf(marker, MARKER_SIZE, "(%s%u)", favourites[0], number);
}

static const char *stand_in(char byte, const struct markers *markers)
{
    for (size_t i = 0; i < COUNT_OF(awkward); i++)
        if (byte == awkward[i].byte && markers->of[i][0])
            return markers->of[i];
    return byte == '\'' ? "''" : byte == '\r' ? "\r" : "\n";
}

/* The text is followed by a NUL. */
static void write_quoted(struct writer *sql, struct text text, const struct markers *markers)
{
    write_u8(sql, '\'');
    for (;;) {
        size_t plain = strcspn(text.bytes, "'\r\n");

        write_bytes(sql, text.bytes, plain);
        if (plain == text.size)
            break;
        write_sql(sql, stand_in(text.bytes[plain], markers));
        text = text_after(text, plain + 1);
    }
    write_u8(sql, '\'');
}

static void write_characters(const struct speller *speller, struct writer *sql, struct text text)
{
    struct markers markers = { 0 };

    for (size_t i = 0; i < COUNT_OF(awkward); i++) {
        if (needs_marker(speller, text, awkward[i].byte)) {
            choose_marker(text, awkward[i].markers, markers.of[i]);
            write_sql(sql, "replace(");
        }
    }
    write_quoted(sql, text, &markers);
    for (size_t i = 0; i < COUNT_OF(awkward); i++) {
        if (markers.of[i][0]) {
            write_sql(sql, ",'");
            write_sql(sql, markers.of[i]);
            write_integer(sql, "',char(", awkward[i].byte, "))");
        }
    }
}

void write_literal(struct speller *speller, struct writer *sql, const struct value *value)
{
    if (value->type == VALUE_INTEGER)
        write_integer(sql, "", value->integer, "");
    else if (value->type == VALUE_REAL)
        write_real(speller, sql, value->real);
    else if (value->type == VALUE_TEXT)
        write_characters(speller, sql, (struct text){ value->bytes, value->size });
    else if (value->type == VALUE_BLOB)
        write_blob(sql, value);
    else
        write_sql(sql, "NULL");
}

void speller_free(struct speller *speller)
{
    sqlite3_finalize(speller->parse_real);
    sqlite3_close(speller->db);
}
