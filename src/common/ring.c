#include "common/ring.h"

static struct span span_of(struct ring_end *end, uint64_t size)
{
    size_t start = end->position % RING_BYTES, to_edge = RING_BYTES - start;

    end->broken |= size > RING_BYTES;
    return (struct span){ end->ring->bytes + start, end->broken ? 0 : size < to_edge ? size : to_edge };
}

struct span ring_readable(struct ring_end *reader)
{
    reader->other = reader->ring->written;
    return span_of(reader, reader->other - reader->position);
}

void ring_consume(struct ring_end *reader, size_t size)
{
    reader->ring->read = reader->position += size;
}

struct span ring_writable(struct ring_end *writer)
{
    writer->other = writer->ring->read;
    return span_of(writer, writer->other + RING_BYTES - writer->position);
}

void ring_produce(struct ring_end *writer, size_t size)
{
    writer->ring->written = writer->position += size;
}
