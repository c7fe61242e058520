/* pool.h (trusted): places for payloads in the host's memory. All bookkeeping is in here: nothing is read
 * from the pool to manage it. Not thread-safe.
 *
 * The pool grows by segments, which are cut into slabs. A slab has slots of one size for as long as any is
 * taken, and then serves any size again. There are four sizes to each doubling. */
#pragma once

#include "common/payload.h"
#include "common/serving.h"
#include "common/status.h"

enum {
    SLAB_BYTES = KV_VALUE_BYTES_MAX,
    SLOT_SIZES = 57
};

struct slab;

/* Set `limit` and zero the rest. */
struct pool {
    uint64_t limit; /* at most KV_POOL_BYTES_MAX */
    uint64_t bytes; /* of the slabs in use */
    struct slab **segments;
    uint32_t slab_count;
    struct slab *spare, *with_room[SLOT_SIZES];
};

/* For 1 to KV_VALUE_BYTES_MAX bytes. SS_BUSY at the limit, SS_HOST or SS_NOMEM if memory runs out. */
ss_status pool_take(struct pool *pool, size_t size, uint32_t *place);
void pool_give_back(struct pool *pool, uint32_t place);
/* Of a place that is taken; from any thread. It is 8-byte aligned, and its range is the host's. */
uint8_t *pool_untrusted_bytes(const struct pool *pool, uint32_t place);
void pool_destroy(struct pool *pool);
