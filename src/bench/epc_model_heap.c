/* Blocks lie end to end below `top`. A free block repeats its size in its last word, is listed in the bin of
 * its size, and borders neither another free block nor `top`. */
#include "bench/epc_model_heap.h"

#include <string.h>

#include "bench/epc_model_pager.h"

enum {
    ALIGNMENT = 16,
    HEADER_BYTES = sizeof(size_t),
    BLOCK_BYTES_MIN = 32,
    IS_FREE = 1,
    FOLLOWS_FREE = 2,
    STEP_BITS = 4, /* each doubling of size has 16 bins */
    BIN_WORDS = 8,
    BIN_COUNT = BIN_WORDS * 64,
};

struct block {
    size_t header;                 /* the size, with the two flags in its low bits */
    struct block *next, *previous; /* in its bin; the payload lies here while it is in use */
};

static uint8_t *base, *top;
static struct block *bins[BIN_COUNT];
static uint64_t filled_bins[BIN_WORDS];

void epc_heap_start(uint8_t *arena)
{
    base = arena;
    top = arena + ALIGNMENT - HEADER_BYTES;
}

size_t epc_heap_extent(void)
{
    return top - base > ALIGNMENT ? (size_t)(top - base) : 0;
}

static size_t size_of(const struct block *block)
{
    return block->header & ~(size_t)(ALIGNMENT - 1);
}

static struct block *block_at(void *start, size_t offset)
{
    return (struct block *)((uint8_t *)start + offset);
}

static struct block *block_of(void *payload)
{
    return (struct block *)((uint8_t *)payload - HEADER_BYTES);
}

static size_t block_size_for(size_t payload_size)
{
    size_t size = (payload_size + HEADER_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);

    return size > BLOCK_BYTES_MIN ? size : BLOCK_BYTES_MIN;
}

static size_t bin_of(size_t size)
{
    size_t units = size / ALIGNMENT;
    size_t shift = (size_t)(63 - STEP_BITS - __builtin_clzll(units | 1U << STEP_BITS));

    return (shift << STEP_BITS) + (units >> shift);
}

static void list(struct block *block, size_t size)
{
    size_t bin = bin_of(size);
    struct block *after = block_at(block, size);

    *block = (struct block){ .header = size | IS_FREE, .next = bins[bin] };
    ((size_t *)after)[-1] = size;
    after->header |= FOLLOWS_FREE;
    if (block->next)
        block->next->previous = block;
    bins[bin] = block;
    filled_bins[bin / 64] |= UINT64_C(1) << bin % 64;
}

static void unlist(struct block *block)
{
    size_t bin = bin_of(size_of(block));

    *(block->previous ? &block->previous->next : &bins[bin]) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    if (!bins[bin])
        filled_bins[bin / 64] &= ~(UINT64_C(1) << bin % 64);
}

/* Frees bytes that do not follow a free block. */
static void release(struct block *block, size_t size)
{
    struct block *after = block_at(block, size);

    if ((uint8_t *)after == top) {
        top = (uint8_t *)block;
        return;
    }
    if (after->header & IS_FREE) {
        unlist(after);
        size += size_of(after);
    }
    list(block, size);
}

/* Makes a block in use out of `available` unlisted bytes, and frees what it does not need. */
static void *carve(struct block *block, size_t available, size_t size)
{
    struct block *after = block_at(block, available);

    if (available - size >= BLOCK_BYTES_MIN) {
        release(block_at(block, size), available - size);
    } else {
        size = available;
        if ((uint8_t *)after != top)
            after->header &= ~(size_t)FOLLOWS_FREE;
    }
    block->header = size | (block->header & FOLLOWS_FREE);
    return &block->next;
}

static struct block *find_free(size_t size)
{
    size_t bin = bin_of(size);

    if (bins[bin] && size_of(bins[bin]) >= size)
        return bins[bin];
    for (bin++; bin < BIN_COUNT; bin = (bin / 64 + 1) * 64) {
        uint64_t filled = filled_bins[bin / 64] >> bin % 64;

        if (filled)
            return bins[bin + (size_t)__builtin_ctzll(filled)];
    }
    return NULL;
}

static bool raise_top(size_t bytes)
{
    if (bytes > EPC_ARENA_BYTES - (size_t)(top - base))
        return false;
    top += bytes;
    epc_pager_extend((size_t)(top - base));
    return true;
}

void *epc_heap_allocate(size_t size)
{
    if (size >= EPC_ARENA_BYTES / 2)
        return NULL;
    size = block_size_for(size);

    struct block *block = find_free(size);
    if (block) {
        unlist(block);
        return carve(block, size_of(block), size);
    }
    block = block_at(top, 0);
    if (!raise_top(size))
        return NULL;
    block->header = size;
    return &block->next;
}

void *epc_heap_resize(void *payload, size_t size)
{
    if (size >= EPC_ARENA_BYTES / 2)
        return NULL;

    struct block *block = block_of(payload);
    size_t held = size_of(block), needed = block_size_for(size);
    struct block *after = block_at(block, held);

    if (needed <= held)
        return carve(block, held, needed);
    if ((uint8_t *)after == top) {
        if (raise_top(needed - held))
            return carve(block, needed, needed);
    } else if (after->header & IS_FREE && held + size_of(after) >= needed) {
        unlist(after);
        return carve(block, held + size_of(after), needed);
    }

    void *moved = epc_heap_allocate(size);
    if (moved) {
        memcpy(moved, payload, held - HEADER_BYTES);
        epc_heap_free(payload);
    }
    return moved;
}

void epc_heap_free(void *payload)
{
    struct block *block = block_of(payload);
    size_t size = size_of(block);

    if (block->header & FOLLOWS_FREE) {
        size_t size_before = ((size_t *)block)[-1];

        block = (struct block *)((uint8_t *)block - size_before);
        unlist(block);
        size += size_before;
    }
    release(block, size);
}
