#include "proxy/message.h"

#include <limits.h>
#include <string.h>

uint64_t pg_read_number(struct reader *reader, size_t size)
{
    const uint8_t *bytes = read_bytes(reader, size);
    uint64_t number = 0;

    for (size_t i = 0; bytes && i < size; i++)
        number = number << CHAR_BIT | bytes[i];
    return number;
}

uint16_t pg_read_u16(struct reader *reader)
{
    return (uint16_t)pg_read_number(reader, sizeof(uint16_t));
}

uint32_t pg_read_u32(struct reader *reader)
{
    return (uint32_t)pg_read_number(reader, sizeof(uint32_t));
}

const char *pg_read_string(struct reader *reader)
{
    size_t size = reader->left ? strnlen((const char *)reader->next, reader->left) : 0;
    const uint8_t *string = read_bytes(reader, size + 1);

    return string ? (const char *)string : "";
}

static void spell_big_endian(uint8_t *bytes, uint64_t number, size_t size)
{
    for (; size--; number >>= CHAR_BIT)
        bytes[size] = (uint8_t)number;
}

void pg_write_number(struct writer *writer, uint64_t number, size_t size)
{
    uint8_t *room = writer_reserve(writer, size);

    if (room) {
        spell_big_endian(room, number, size);
        writer->size += size;
    }
}

void pg_write_u16(struct writer *writer, size_t number)
{
    pg_write_number(writer, number, sizeof(uint16_t));
}

void pg_write_u32(struct writer *writer, uint32_t number)
{
    pg_write_number(writer, number, sizeof number);
}

void pg_write_string(struct writer *writer, const char *string)
{
    for (struct text rest = text_of(string); rest.size;) {
        size_t size = pg_valid_size(rest);

        write_bytes(writer, size ? rest.bytes : "?", size ? size : 1);
        rest = text_after(rest, size ? size : 1);
    }
    write_u8(writer, 0);
}

size_t pg_begin(struct writer *writer, char type)
{
    size_t start = writer->size;

    write_u8(writer, (uint8_t)type);
    pg_write_u32(writer, 0);
    return start;
}

void pg_patch_size(struct writer *writer, size_t place, size_t size)
{
    writer->failed |= size > INT32_MAX;
    if (!writer->failed)
        spell_big_endian(writer->bytes + place, size, PG_SIZE_BYTES);
}

void pg_end(struct writer *writer, size_t start)
{
    pg_patch_size(writer, start + 1, writer->size - start - 1);
}

void pg_write_empty(struct writer *writer, char type)
{
    pg_end(writer, pg_begin(writer, type));
}

size_t pg_valid_size(struct text text)
{
    size_t at = 0;

    for (size_t size = 1; size && at < text.size; at += size) {
        wchar_t character = 0;

        while (at < text.size && (signed char)text.bytes[at] > 0)
            at++;
        size = at < text.size && text.bytes[at] ? decode_character(text_after(text, at), &character) : 0;
    }
    return at;
}
