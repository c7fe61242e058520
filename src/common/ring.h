/* ring.h (both sides): a stream of bytes from one writer to one reader, in memory that both can see.
 *
 * Each end keeps its own position and only publishes it, so whatever the other end writes here, a span stays
 * inside the ring. The bytes in a span can change at any moment: copy them once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RING_BYTES = 64 * 1024,
    CACHE_LINE_BYTES = 64
};

/* Both counts start at zero and only rise. Byte n of the stream is at n % RING_BYTES. */
struct ring {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t written;
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t read;
    _Alignas(CACHE_LINE_BYTES) uint8_t bytes[RING_BYTES];
};

/* Set `ring` and zero the rest. */
struct ring_end {
    struct ring *ring;
    uint64_t position;
    uint64_t other; /* the other end's position, as last seen */
    bool broken;    /* that one was impossible; every span is empty from then on */
};

/* It stops at the ring's edge, so there may be more after it. */
struct span {
    uint8_t *untrusted_bytes;
    size_t size;
};

struct span ring_readable(struct ring_end *reader);
void ring_consume(struct ring_end *reader, size_t size);
struct span ring_writable(struct ring_end *writer);
void ring_produce(struct ring_end *writer, size_t size);
