/* overflow.h (trusted): page slots in a nameless file of the host's, for what the cold store should not keep
 * in memory. Like the cold store, it moves bytes and vouches for none of them. The file exists while a slot
 * is in use, and all zeroes is an empty one. Not thread-safe. */
#pragma once

#include "store/space.h"

struct overflow {
    int64_t file;
    struct space space;
    uint64_t used;
};

ss_status overflow_put(struct overflow *overflow, const uint8_t *page, uint64_t *slot,
                       struct ss_error *error);
/* What the file lacks is left as it was in `page`. */
ss_status overflow_get(const struct overflow *overflow, uint64_t slot, uint8_t *page, struct ss_error *error);
void overflow_release(struct overflow *overflow, uint64_t slot);
void overflow_destroy(struct overflow *overflow);
