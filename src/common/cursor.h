/* cursor.h (both sides): checked little-endian readers and writers. A cursor remembers its first failure and
 * does nothing after it, so a run of calls needs one check, at its end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

struct reader {
    const uint8_t *next;
    size_t left;
    bool failed;
};

struct reader reader_of(const void *bytes, size_t size);
/* NULL past the end. The numbers read as 0 there. */
const uint8_t *read_bytes(struct reader *reader, size_t size);
/* Zeroes past the end. */
void read_into(struct reader *reader, void *to, size_t size);
uint8_t read_u8(struct reader *reader);
uint32_t read_u32(struct reader *reader);
uint64_t read_u64(struct reader *reader);
/* A string is its length, its bytes, and a NUL that the length leaves out. Never NULL; `size` may be. */
const char *read_string(struct reader *reader, size_t *size);
/* True if every read succeeded and nothing is left over. */
bool reader_finished(const struct reader *reader);

/* A growing buffer; all zeroes is an empty one. It fails when the heap does. */
struct writer {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool failed;
    bool fixed;
};

/* A writer into the caller's buffer, which it zeroes first. It fails when that is full, and is not freed. */
struct writer writer_into(void *bytes, size_t capacity);

/* Makes room for `size` more bytes and returns it without counting it as written. NULL on failure. */
uint8_t *writer_reserve(struct writer *writer, size_t size);
void write_bytes(struct writer *writer, const void *bytes, size_t size);
void write_u8(struct writer *writer, uint8_t value);
void write_u32(struct writer *writer, uint32_t value);
void write_u64(struct writer *writer, uint64_t value);
void write_string(struct writer *writer, const void *bytes, size_t size);
/* NULL is written as the empty string. */
void write_text(struct writer *writer, const char *text);
/* Goes back to an earlier size and forgets a failure since. */
void writer_rewind(struct writer *writer, size_t size);
/* Drops the first `size` bytes. An emptied buffer gives back most of what one large message made it take. */
void writer_consume(struct writer *writer, size_t size);
void writer_free(struct writer *writer);
