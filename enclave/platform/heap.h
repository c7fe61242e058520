/* heap.h (trusted): the counted, capped heap behind common/heap.h. SQLite, sessions and the VME's bookkeeping
 * use it. The warm store's pages have a budget of their own, and OpenSSL's few kilobytes are not counted. */
#pragma once

#include <stdint.h>

#include "common/heap.h"

struct heap_usage {
    uint64_t bytes;
    uint64_t peak_bytes;
    uint64_t limit_bytes;
};

void heap_set_limit(uint64_t bytes);
size_t heap_block_size(const void *block);
struct heap_usage heap_usage(void);
