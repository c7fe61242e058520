/* message.h (untrusted): the fields of PostgreSQL's messages, over the checked cursors. Numbers are
 * big-endian. A message is a type byte, a u32 size that counts itself, and the fields. */
#pragma once

#include "common/cursor.h"
#include "text/display.h"

enum {
    PG_SIZE_BYTES = 4,
    PG_NULL_SIZE = -1 /* in place of a value's size */
};

/* Of 1 to 8 bytes. */
uint64_t pg_read_number(struct reader *reader, size_t size);
uint16_t pg_read_u16(struct reader *reader);
uint32_t pg_read_u32(struct reader *reader);
/* Up to a NUL. Never NULL. */
const char *pg_read_string(struct reader *reader);

void pg_write_number(struct writer *writer, uint64_t number, size_t size);
void pg_write_u16(struct writer *writer, size_t number);
void pg_write_u32(struct writer *writer, uint32_t number);
/* With its NUL, and a ? for each byte that is not UTF-8. */
void pg_write_string(struct writer *writer, const char *string);

/* Returns the message's start, for pg_end. */
size_t pg_begin(struct writer *writer, char type);
void pg_end(struct writer *writer, size_t start);
void pg_write_empty(struct writer *writer, char type);
/* Fills in a size that was left open at `place`. */
void pg_patch_size(struct writer *writer, size_t place, size_t size);

/* How much of the text is what PostgreSQL allows in one: UTF-8 without a NUL. */
size_t pg_valid_size(struct text text);
