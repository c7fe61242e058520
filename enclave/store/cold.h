/* cold.h (trusted): numbered page slots in the host's memory. It moves bytes and vouches for none of them.
 *
 * The list of free slots is threaded through those slots, so it costs no trusted memory. A host that rewrites
 * it can only make one sealed page overwrite another, which it could do anyway and which unsealing detects.
 * All zeroes is an empty store. Not thread-safe. */
#pragma once

#include <stdint.h>

#include "common/status.h"

enum {
    CACHE_LINE_BYTES = 64,
    COLD_SEGMENTS_MAX = 22 /* each twice the last, from 4 MiB: 16 TiB in all */
};

struct cold {
    uint8_t *untrusted_segments[COLD_SEGMENTS_MAX];
    unsigned segment_count;
    uint64_t slot_count; /* ever used */
    uint64_t free_count;
    uint64_t first_free;
};

/* Before a file grows. SS_HOST if that could take the last slots, which undoing the growth may need. */
ss_status cold_keep_reserve(struct cold *cold);
/* SS_HOST if the host has no more memory; SS_VIOLATION if the free list leads out of the store. */
ss_status cold_put(struct cold *cold, const uint8_t *page, uint64_t *slot);
/* `slot` came from cold_put, here and below. */
void cold_get(const struct cold *cold, uint64_t slot, uint8_t *page);
void cold_prefetch(const struct cold *cold, uint64_t slot);
void cold_release(struct cold *cold, uint64_t slot);
/* Zeroes what released slots still hold. */
ss_status cold_wipe_free(struct cold *cold);
uint64_t cold_bytes(const struct cold *cold);
void cold_destroy(struct cold *cold);
