/* records.h (both sides): follows the records of a link's stream. Most are TLS's. Between them a key-value
 * payload travels as it is, behind a header of the same size: RECORD_PAYLOAD and a u32 count of bytes. */
#pragma once

#include <string.h>

#include "common/cursor.h"

enum {
    RECORD_HEADER_BYTES = 5,
    RECORD_PAYLOAD = 0xf0 /* no content type of TLS */
};

/* All zeroes is the stream's start. */
struct record_place {
    uint8_t header[RECORD_HEADER_BYTES];
    size_t header_size; /* of one that is not yet whole */
    size_t body_left;
};

/* How many bytes the header or the body that comes next still has. */
static inline size_t record_part_left(const struct record_place *place)
{
    return place->body_left ? place->body_left : RECORD_HEADER_BYTES - place->header_size;
}

/* Of the bytes that were passed last. */
static inline bool record_is_payload(const struct record_place *place)
{
    return place->header[0] == RECORD_PAYLOAD;
}

/* Takes no more than record_part_left. */
static inline void record_pass(struct record_place *place, const uint8_t *bytes, size_t size)
{
    if (place->body_left) {
        place->body_left -= size;
        return;
    }
    memcpy(place->header + place->header_size, bytes, size);
    if ((place->header_size += size) < RECORD_HEADER_BYTES)
        return;

    struct reader count = reader_of(place->header + 1, sizeof(uint32_t));
    place->header_size = 0;
    place->body_left =
        record_is_payload(place) ? read_u32(&count) : (size_t)place->header[3] << 8 | place->header[4];
}

static inline void write_payload_header(struct writer *writer, size_t size)
{
    write_u8(writer, RECORD_PAYLOAD);
    write_u32(writer, (uint32_t)size);
}
