#include "platform/heap.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Blocks are 8-byte aligned, which is all that SQLite and our own structures need. */
struct header {
    uint64_t size;
};

static _Atomic uint64_t used, peak, limit = UINT64_MAX / 2;

void heap_set_limit(uint64_t bytes)
{
    limit = bytes < UINT64_MAX / 2 ? bytes : UINT64_MAX / 2;
}

static bool charge(uint64_t bytes)
{
    if (bytes > limit)
        return false;

    uint64_t now = atomic_fetch_add(&used, bytes) + bytes;
    if (now > limit) {
        used -= bytes;
        return false;
    }
    for (uint64_t seen = peak; now > seen && !atomic_compare_exchange_weak(&peak, &seen, now);)
        ;
    return true;
}

size_t heap_block_size(const void *block)
{
    return block ? ((const struct header *)block)[-1].size : 0;
}

void *heap_resize(void *block, size_t size)
{
    size_t old_size = heap_block_size(block);
    size_t growth = size > old_size ? size - old_size : 0;

    if (!charge(growth))
        return NULL;

    struct header *header =
        block ? realloc((struct header *)block - 1, sizeof *header + size) : malloc(sizeof *header + size);
    if (!header) {
        used -= growth;
        return NULL;
    }
    if (size < old_size)
        used -= old_size - size;
    header->size = size;
    return header + 1;
}

void *heap_zeroed(size_t size)
{
    void *block = heap_resize(NULL, size);

    return block ? memset(block, 0, size) : NULL;
}

void heap_free(void *block)
{
    if (block) {
        used -= heap_block_size(block);
        free((struct header *)block - 1);
    }
}

struct heap_usage heap_usage(void)
{
    return (struct heap_usage){ .bytes = used, .peak_bytes = peak, .limit_bytes = limit };
}
