#include "common/cursor.h"

#include <string.h>

#include "common/heap.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie in memory");

enum {
    FIRST_CAPACITY = 256,
    KEPT_CAPACITY = 128 * 1024
};

/* An empty writer has no bytes, and C allows no arithmetic on NULL. */
struct reader reader_of(const void *bytes, size_t size)
{
    return (struct reader){ .next = bytes ? bytes : (const void *)"", .left = size };
}

const uint8_t *read_bytes(struct reader *reader, size_t size)
{
    const uint8_t *bytes = reader->next;

    if (reader->failed || size > reader->left) {
        reader->failed = true;
        return NULL;
    }
    reader->next += size;
    reader->left -= size;
    return bytes;
}

void read_into(struct reader *reader, void *to, size_t size)
{
    const uint8_t *bytes = read_bytes(reader, size);

    if (bytes)
        memcpy(to, bytes, size);
    else
        memset(to, 0, size);
}

static uint64_t read_number(struct reader *reader, size_t size)
{
    uint64_t value = 0;

    read_into(reader, &value, size);
    return value;
}

uint8_t read_u8(struct reader *reader)
{
    return (uint8_t)read_number(reader, sizeof(uint8_t));
}

uint32_t read_u32(struct reader *reader)
{
    return (uint32_t)read_number(reader, sizeof(uint32_t));
}

uint64_t read_u64(struct reader *reader)
{
    return read_number(reader, sizeof(uint64_t));
}

const char *read_string(struct reader *reader, size_t *size)
{
    size_t length = read_u32(reader);
    const uint8_t *bytes = read_bytes(reader, length + 1);

    if (!bytes || bytes[length] != '\0')
        reader->failed = true;
    if (size)
        *size = reader->failed ? 0 : length;
    return reader->failed ? "" : (const char *)bytes;
}

bool reader_finished(const struct reader *reader)
{
    return !reader->failed && reader->left == 0;
}

struct writer writer_into(void *bytes, size_t capacity)
{
    return (struct writer){ .bytes = memset(bytes, 0, capacity), .capacity = capacity, .fixed = true };
}

static uint8_t *make_room(struct writer *writer, size_t size)
{
    if (writer->failed || size > (writer->fixed ? writer->capacity : SIZE_MAX / 2) - writer->size) {
        writer->failed = true;
        return NULL;
    }
    if (!writer->bytes || size > writer->capacity - writer->size) {
        size_t capacity = writer->size + writer->size / 2 + size + FIRST_CAPACITY;
        uint8_t *bytes = heap_resize(writer->bytes, capacity);

        if (!bytes) {
            writer->failed = true;
            return NULL;
        }
        writer->bytes = bytes;
        writer->capacity = capacity;
    }
    return writer->bytes + writer->size;
}

inline uint8_t *writer_reserve(struct writer *writer, size_t size)
{
    return !writer->failed && size < writer->capacity - writer->size ? writer->bytes + writer->size
                                                                     : make_room(writer, size);
}

/* Inline, so that a number costs a store and not two calls. */
inline void write_bytes(struct writer *writer, const void *bytes, size_t size)
{
    uint8_t *room = writer_reserve(writer, size);

    if (room && size) {
        memcpy(room, bytes, size);
        writer->size += size;
    }
}

void write_u8(struct writer *writer, uint8_t value)
{
    write_bytes(writer, &value, sizeof value);
}

void write_u32(struct writer *writer, uint32_t value)
{
    write_bytes(writer, &value, sizeof value);
}

void write_u64(struct writer *writer, uint64_t value)
{
    write_bytes(writer, &value, sizeof value);
}

void write_string(struct writer *writer, const void *bytes, size_t size)
{
    if (size > UINT32_MAX)
        writer->failed = true;
    write_u32(writer, (uint32_t)size);
    write_bytes(writer, bytes, size);
    write_u8(writer, '\0');
}

void write_text(struct writer *writer, const char *text)
{
    write_string(writer, text, text ? strlen(text) : 0);
}

void writer_rewind(struct writer *writer, size_t size)
{
    writer->size = size;
    writer->failed = false;
}

void writer_consume(struct writer *writer, size_t size)
{
    writer->size -= size;
    if (writer->size && size)
        memmove(writer->bytes, writer->bytes + size, writer->size);
    if (!writer->size && writer->capacity > 8 * KEPT_CAPACITY) {
        uint8_t *bytes = heap_resize(writer->bytes, KEPT_CAPACITY);

        if (bytes)
            *writer = (struct writer){ .bytes = bytes, .capacity = KEPT_CAPACITY };
    }
}

void writer_free(struct writer *writer)
{
    heap_free(writer->bytes);
    *writer = (struct writer){ 0 };
}
