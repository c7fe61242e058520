/* record.h (untrusted): the frame around the home's binary formats: 16 bytes of magic, a u32 version, the
 * fields, and the SHA-256 of all that. It tells accidents from good data, and is no defence against forgery.
 */
#pragma once

#include "common/cursor.h"

enum {
    CHECKSUM_BYTES = 32,
    RECORD_MAGIC_BYTES = 16,
    RECORD_FRAME_BYTES = RECORD_MAGIC_BYTES + 4 + CHECKSUM_BYTES,
};

enum record_state {
    RECORD_SOUND,
    RECORD_FOREIGN, /* it lacks the magic */
    RECORD_DAMAGED,
    RECORD_NEWER, /* a later release wrote it */
};

/* A record is the whole of its writer. */
void record_begin(struct writer *record, const char *magic);
/* False, with ENOMEM in errno, if the writer has failed. */
bool record_end(struct writer *record);
/* `fields` is a failed reader unless the record is sound. */
enum record_state record_open(const uint8_t *bytes, size_t size, const char *magic, struct reader *fields);

/* `text` takes 2 × `size` lower-case digits and a NUL. */
void hex_encode(const uint8_t *bytes, size_t size, char *text);
/* Takes exactly 2 × `size` digits. */
bool hex_decode(const char *text, uint8_t *bytes, size_t size);

bool is_all_zero(const uint8_t *bytes, size_t size);
