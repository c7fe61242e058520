#include "proxy/encode.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "host/record.h"
#include "proxy/message.h"
#include "proxy/moment.h"
#include "proxy/numeric.h"
#include "tabular/number.h"
#include "text/exact_literal.h"

static const char uuid_shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

bool pg_parse_uuid(struct text text, uint8_t uuid[PG_UUID_BYTES])
{
    char digits[sizeof uuid_shape] = "", *next = digits;
    bool has_hyphens = text.size != 2 * (size_t)PG_UUID_BYTES;

    if (has_hyphens && text.size != strlen(uuid_shape))
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (!has_hyphens || uuid_shape[i] != '-')
            *next++ = (char)tolower((unsigned char)text.bytes[i]);
        else if (text.bytes[i] != '-')
            return false;
    return hex_decode(digits, uuid, PG_UUID_BYTES);
}

void pg_write_uuid(struct writer *writer, const uint8_t uuid[PG_UUID_BYTES])
{
    char digits[2 * PG_UUID_BYTES + 1], *next = digits;

    hex_encode(uuid, PG_UUID_BYTES, digits);
    for (const char *place = uuid_shape; *place; place++)
        write_u8(writer, (uint8_t)(*place == '-' ? '-' : *next++));
}

static struct text text_in(const struct value *value)
{
    return (struct text){ value->bytes, value->size };
}

static bool is_number(const struct value *value)
{
    return value->type == VALUE_INTEGER || value->type == VALUE_REAL;
}

static bool is_whole(const struct value *value)
{
    return value->type == VALUE_INTEGER ||
           (value->type == VALUE_REAL && fabs(value->real) < 0x1p63 && value->real == trunc(value->real));
}

/* One in another spelling would come back as a parameter that no longer equals it. */
static bool read_uuid(const struct value *value, uint8_t uuid[PG_UUID_BYTES])
{
    return value->type == VALUE_TEXT && value->size == strlen(uuid_shape) &&
           pg_parse_uuid(text_in(value), uuid) && !strpbrk(value->bytes, "ABCDEF");
}

static bool count_moment(const struct value *value, enum pg_kind kind, int64_t *count)
{
    struct pg_moment moment;

    return value->type == VALUE_TEXT && pg_parse_moment(text_in(value), &moment) &&
           pg_moment_count(&moment, kind, count);
}

bool pg_value_fits(const struct value *value, enum pg_kind kind)
{
    uint8_t uuid[PG_UUID_BYTES];
    int64_t count = 0;

    switch (value->type == VALUE_NULL ? PG_TEXT : kind) {
    case PG_TEXT:
        return true;
    case PG_BOOL:
        return value->type == VALUE_INTEGER && (value->integer == 0 || value->integer == 1);
    case PG_INTEGER:
        return is_whole(value);
    case PG_FLOAT:
        return value->type == VALUE_REAL || (value->type == VALUE_INTEGER && fits_in_double(value->integer));
    case PG_NUMERIC:
        return is_number(value);
    case PG_BYTEA:
        return value->type == VALUE_BLOB;
    case PG_UUID:
        return read_uuid(value, uuid);
    default:
        return count_moment(value, kind, &count);
    }
}

static void write_hexadecimal(struct writer *writer, const struct value *blob)
{
    write_sql(writer, "\\x");

    uint8_t *room = writer_reserve(writer, 2 * blob->size + 1);

    if (room) {
        hex_encode((const uint8_t *)blob->bytes, blob->size, (char *)room);
        writer->size += 2 * blob->size;
    }
}

static bool encode_text(struct writer *writer, const struct value *value)
{
    if (value->type == VALUE_BLOB)
        write_hexadecimal(writer, value);
    else if (is_number(value))
        pg_write_number_text(writer, value);
    else if (pg_valid_size(text_in(value)) == value->size)
        write_bytes(writer, value->bytes, value->size);
    else
        return false;
    return true;
}

/* An integer, or a real in the same 64 bits. */
static void encode_number(struct writer *writer, struct value number, enum pg_kind kind, bool is_binary)
{
    if (kind == PG_INTEGER && number.type == VALUE_REAL)
        number = (struct value){ VALUE_INTEGER, .integer = (int64_t)number.real };
    else if (kind == PG_FLOAT && number.type == VALUE_INTEGER)
        number = (struct value){ VALUE_REAL, .real = (double)number.integer };
    if (is_binary)
        pg_write_number(writer, (uint64_t)number.integer, sizeof number.integer);
    else
        pg_write_number_text(writer, &number);
}

static bool encode_moment(struct writer *writer, const struct value *value, enum pg_kind kind, bool is_binary)
{
    int64_t count = 0;

    if (!count_moment(value, kind, &count))
        return false;
    if (is_binary) {
        pg_write_number(writer, (uint64_t)count, (size_t)pg_types[kind].size);
    } else {
        pg_write_moment(writer, count, kind);
        write_sql(writer, kind == PG_TIMESTAMPTZ ? "+00" : "");
    }
    return true;
}

bool pg_encode(struct writer *writer, const struct value *value, enum pg_kind kind, bool is_binary)
{
    uint8_t uuid[PG_UUID_BYTES];

    if (kind >= PG_DATE && kind <= PG_TIMESTAMPTZ)
        return encode_moment(writer, value, kind, is_binary);
    if (!pg_value_fits(value, kind))
        return false;
    if (kind == PG_BOOL)
        write_u8(writer, (uint8_t)(is_binary ? value->integer : value->integer ? 't' : 'f'));
    else if (kind == PG_INTEGER || kind == PG_FLOAT)
        encode_number(writer, *value, kind, is_binary);
    else if (kind == PG_NUMERIC)
        (is_binary ? pg_write_numeric_binary : pg_write_numeric_text)(writer, value);
    else if (kind == PG_BYTEA && is_binary)
        write_bytes(writer, value->bytes, value->size);
    else if (kind == PG_UUID && is_binary && read_uuid(value, uuid))
        write_bytes(writer, uuid, sizeof uuid);
    else
        return encode_text(writer, value);
    return true;
}
