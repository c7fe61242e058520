#include "proxy/decode.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "host/record.h"
#include "proxy/encode.h"
#include "proxy/message.h"
#include "proxy/moment.h"
#include "proxy/numeric.h"
#include "tabular/number.h"

enum {
    JSONB_VERSION = 1
};

bool pg_parse_truth(struct text text, bool *truth)
{
    static const char *const spellings[] = { "f", "t", "false", "true", "0",   "1",
                                             "n", "y", "no",    "yes",  "off", "on" };

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (text.size == strlen(spellings[i]) && strncasecmp(text.bytes, spellings[i], text.size) == 0) {
            *truth = i % 2;
            return true;
        }
    return false;
}

static struct value held_in(const struct writer *scratch, enum value_type type)
{
    return (struct value){ type, .bytes = scratch->size ? (const char *)scratch->bytes : "",
                           .size = scratch->size };
}

/* The number's text is in `scratch`. */
static bool parse_number(struct writer *scratch, enum pg_kind kind, struct value *value)
{
    write_u8(scratch, 0);
    if (scratch->failed || !--scratch->size)
        return false;

    struct text text = { (const char *)scratch->bytes, scratch->size };
    char *end = NULL;

    errno = 0;
    if (kind == PG_INTEGER)
        *value = (struct value){ VALUE_INTEGER, .integer = strtoll(text.bytes, &end, 10) };
    else
        *value = (struct value){ VALUE_REAL, .real = strtod(text.bytes, &end) };
    if (end != text.bytes + text.size || strpbrk(text.bytes, "xX"))
        return false;
    if (kind != PG_NUMERIC)
        return !errno || (kind == PG_FLOAT && fpclassify(value->real) == FP_SUBNORMAL);
    if ((isfinite(value->real) || errno) && !read_exact_number(text, '.', value))
        *value = held_in(scratch, VALUE_TEXT);
    return true;
}

static bool parse_hexadecimal(struct text digits, struct writer *bytes)
{
    for (size_t i = 0; i + 1 < digits.size; i += 2) {
        const char pair[] = { (char)tolower((unsigned char)digits.bytes[i]),
                              (char)tolower((unsigned char)digits.bytes[i + 1]), '\0' };
        uint8_t byte = 0;

        if (!hex_decode(pair, &byte, 1))
            return false;
        write_u8(bytes, byte);
    }
    return digits.size % 2 == 0;
}

/* \x and hexadecimal digits; or bytes as they are, but for \\ and \ with three octal digits. */
static bool parse_bytea(struct text text, struct writer *bytes)
{
    struct reader rest = reader_of(text.bytes, text.size);

    if (text.size >= 2 && memcmp(text.bytes, "\\x", 2) == 0)
        return parse_hexadecimal(text_after(text, 2), bytes);
    while (rest.left && !rest.failed) {
        unsigned byte = read_u8(&rest);

        if (byte == '\\' && (byte = read_u8(&rest)) != '\\') {
            unsigned high = byte - '0', middle = read_u8(&rest) - (unsigned)'0';
            unsigned low = read_u8(&rest) - (unsigned)'0';

            rest.failed |= high > 3 || middle > 7 || low > 7;
            byte = high << 6 | middle << 3 | low;
        }
        write_u8(bytes, (uint8_t)byte);
    }
    return !rest.failed;
}

/* As in PostgreSQL, a type without a zone ignores one. */
static bool parse_moment(struct text text, enum pg_kind kind, struct writer *iso)
{
    struct pg_moment moment;
    int64_t count = 0;

    if (!pg_parse_moment(text, &moment))
        return false;
    if (kind != PG_TIMESTAMPTZ) {
        moment.has_zone = false;
        moment.zone = 0;
    }
    if (!pg_moment_count(&moment, kind, &count))
        return false;
    pg_write_moment(iso, count, kind);
    return true;
}

static bool decode_text(struct text given, enum pg_kind kind, struct writer *scratch, struct value *value)
{
    uint8_t uuid[PG_UUID_BYTES];
    bool is_valid = false, truth = false;

    switch (kind) {
    case PG_BOOL:
        is_valid = pg_parse_truth(given, &truth);
        *value = (struct value){ VALUE_INTEGER, .integer = truth };
        return is_valid;
    case PG_INTEGER:
    case PG_FLOAT:
    case PG_NUMERIC:
        write_bytes(scratch, given.bytes, given.size);
        return parse_number(scratch, kind, value);
    case PG_BYTEA:
        is_valid = parse_bytea(given, scratch);
        break;
    case PG_UUID:
        if ((is_valid = pg_parse_uuid(given, uuid)))
            pg_write_uuid(scratch, uuid);
        break;
    default:
        is_valid = parse_moment(given, kind, scratch);
    }
    *value = held_in(scratch, kind == PG_BYTEA ? VALUE_BLOB : VALUE_TEXT);
    return is_valid;
}

static int64_t read_signed(struct reader *binary)
{
    uint64_t sign = UINT64_C(1) << (binary->left * CHAR_BIT - 1);

    return (int64_t)((pg_read_number(binary, binary->left) ^ sign) - sign);
}

static double read_float(struct reader *binary)
{
    union {
        uint32_t bits;
        float real;
    } narrow;
    union {
        uint64_t bits;
        double real;
    } wide;

    if (binary->left == sizeof narrow) {
        narrow.bits = pg_read_u32(binary);
        return narrow.real;
    }
    wide.bits = pg_read_number(binary, sizeof wide);
    return wide.real;
}

static bool decode_binary(struct text given, const struct pg_type *type, struct writer *scratch,
                          struct value *value)
{
    struct reader binary = reader_of(given.bytes, given.size);
    int64_t count = 0;

    if (type->size > 0 && given.size != (size_t)type->size)
        return false;
    switch (type->kind) {
    case PG_BOOL:
        *value = (struct value){ VALUE_INTEGER, .integer = read_u8(&binary) != 0 };
        return true;
    case PG_INTEGER:
        count = type->oid == PG_OID_OID ? pg_read_u32(&binary) : read_signed(&binary);
        *value = (struct value){ VALUE_INTEGER, .integer = count };
        return true;
    case PG_FLOAT:
        *value = (struct value){ VALUE_REAL, .real = read_float(&binary) };
        return true;
    case PG_NUMERIC:
        return pg_spell_numeric(binary, scratch) && parse_number(scratch, PG_NUMERIC, value);
    case PG_BYTEA:
        *value = (struct value){ VALUE_BLOB, .bytes = given.bytes, .size = given.size };
        return true;
    case PG_UUID:
        pg_write_uuid(scratch, binary.next);
        break;
    default:
        if (!pg_count_is_in_range(count = read_signed(&binary), type->kind))
            return false;
        pg_write_moment(scratch, count, type->kind);
    }
    *value = held_in(scratch, VALUE_TEXT);
    return true;
}

static bool refuse(const struct pg_type *type, bool is_binary, struct pg_fault *fault)
{
    return pg_fail(fault, is_binary ? PG_BAD_BINARY : PG_BAD_TEXT, "the value is no valid %s%s",
                   type->sql_name,
                   type->kind >= PG_DATE && type->kind <= PG_TIMESTAMPTZ
                       ? ": it takes ISO 8601's form, and a year from 1 to 9999"
                       : "");
}

bool pg_decode(struct text given, const struct pg_type *type, bool is_binary, struct writer *scratch,
               struct value *value, struct pg_fault *fault)
{
    if (is_binary && type->oid == PG_JSONB_OID) {
        if (!given.size || given.bytes[0] != JSONB_VERSION)
            return refuse(type, is_binary, fault);
        given = text_after(given, 1);
    }
    if (type->kind == PG_TEXT) {
        *value = (struct value){ VALUE_TEXT, .bytes = given.bytes, .size = given.size };
        return pg_valid_size(given) == given.size ||
               pg_fail(fault, PG_NOT_UTF8, "the text is not UTF-8, or holds a NUL: send it as bytea");
    }
    writer_rewind(scratch, 0);

    bool is_valid = is_binary ? decode_binary(given, type, scratch, value)
                              : decode_text(given, type->kind, scratch, value);

    if (scratch->failed)
        return pg_fail_for_memory(fault);
    if (!is_valid)
        return refuse(type, is_binary, fault);
    if (value->type == VALUE_REAL && isnan(value->real))
        return pg_fail(fault, PG_OUT_OF_RANGE, "SQLite has no NaN: send NULL instead");
    return true;
}
