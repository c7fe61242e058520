/* haul.c (untrusted): moves a key-value payload between a link's rings and the pool, as a worker has ordered,
 * so that it never enters the enclave and costs it no time. */
#include "hub/internal.h"

#include <string.h>
#include <sys/param.h>

#include "common/records.h"

/* Returns how many bytes it moved, of a record that starts with `header`. */
static size_t haul_out(struct ring_end *replies, const uint8_t *header, const uint8_t *payload, size_t done,
                       size_t size)
{
    struct span room = ring_writable(replies);
    size_t whole = MIN(room.size, size - done),
           of_header = done < RECORD_HEADER_BYTES ? MIN(whole, RECORD_HEADER_BYTES - done) : 0;

    if (of_header)
        memcpy(room.untrusted_bytes, header + done, of_header);
    if (whole > of_header)
        memcpy(room.untrusted_bytes + of_header, payload + (done + of_header - RECORD_HEADER_BYTES),
               whole - of_header);
    if (whole)
        ring_produce(replies, whole);
    return whole;
}

static size_t haul_in(struct ring_end *requests, uint8_t *payload, size_t done, size_t size)
{
    struct span waiting = ring_readable(requests);
    size_t part = MIN(waiting.size, size - done);

    if (payload)
        memcpy(payload + done, waiting.untrusted_bytes, part);
    if (part)
        ring_consume(requests, part);
    return part;
}

bool haul_advance(struct hub *hub, struct connection *connection, bool goes_out)
{
    struct haul *haul = &connection->words->haul;

    if (!haul->is_ordered || haul->goes_out != goes_out)
        return false;

    uint8_t header[RECORD_HEADER_BYTES], *payload = haul->payload;
    struct writer writer = writer_into(header, sizeof header);
    size_t size = haul->size, before = connection->hauled, part = 1;
    struct ring_end end = { goes_out ? &connection->rings->replies : &connection->rings->requests,
                            .position = haul->position + before };

    write_payload_header(&writer, size);
    size += size && goes_out ? RECORD_HEADER_BYTES : 0;
    for (; part && connection->hauled < size; connection->hauled += part)
        part = goes_out ? haul_out(&end, header, payload, connection->hauled, size)
                        : haul_in(&end, payload, connection->hauled, size);
    if (connection->carrier->kind == LINK_SHM)
        hub->hauled_nearby += connection->hauled - before;
    if (end.broken)
        connection->is_over = true;
    if (connection->hauled < size)
        return connection->hauled > before;
    connection->hauled = 0;
    haul->is_ordered = 0;
    return true;
}
