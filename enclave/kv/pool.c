#include "kv/pool.h"

#include "common/heap.h"
#include "platform/untrusted.h"

enum {
    SEGMENT_SLABS = 32,
    SLOT_BYTES_MIN = 64,
    /* A place is a slab's number, and below that a slot's. */
    SLOTS_MAX = SLAB_BYTES / SLOT_BYTES_MIN
};

_Static_assert(KV_POOL_BYTES_MAX / SLOT_BYTES_MIN - 1 <= UINT32_MAX, "every place has a number");

struct slab {
    uint8_t *untrusted_start;
    struct slab *next, **link; /* in the list of those with room, or of the spare ones */
    uint64_t *taken;           /* a bit for each slot */
    uint32_t number, slot_bytes, taken_count;
    uint32_t first_open_word; /* those before it are full */
    unsigned size_index;
};

static uint32_t slot_bytes(unsigned size_index)
{
    return (4 + size_index % 4) * (SLOT_BYTES_MIN / 4) << size_index / 4;
}

static bool is_full(const struct slab *slab)
{
    return slab->taken_count == SLAB_BYTES / slab->slot_bytes;
}

static void enlist(struct slab *slab, struct slab **list)
{
    if ((slab->next = *list))
        slab->next->link = &slab->next;
    *(slab->link = list) = slab;
}

static void delist(const struct slab *slab)
{
    if ((*slab->link = slab->next))
        slab->next->link = slab->link;
}

static struct slab *slab_at(const struct pool *pool, uint32_t number)
{
    return &pool->segments[number / SEGMENT_SLABS][number % SEGMENT_SLABS];
}

/* The list of segments never moves, so that a taken place can be found without the lock. */
static ss_status grow(struct pool *pool)
{
    if (!pool->segments)
        pool->segments = heap_zeroed((pool->limit / SLAB_BYTES / SEGMENT_SLABS + 1) * sizeof(struct slab *));

    struct slab *slabs = pool->segments ? heap_zeroed(SEGMENT_SLABS * sizeof *slabs) : NULL;
    uint8_t *untrusted_start = slabs ? host_map((uint64_t)SEGMENT_SLABS * SLAB_BYTES) : NULL;
    if (!untrusted_start) {
        ss_status status = slabs ? SS_HOST : SS_NOMEM;

        heap_free(slabs);
        return status;
    }
    for (uint32_t i = SEGMENT_SLABS; i-- > 0;) {
        slabs[i] = (struct slab){ untrusted_start + (size_t)i * SLAB_BYTES, .number = pool->slab_count + i };
        enlist(&slabs[i], &pool->spare);
    }
    pool->segments[pool->slab_count / SEGMENT_SLABS] = slabs;
    pool->slab_count += SEGMENT_SLABS;
    return SS_OK;
}

static ss_status open_slab(struct pool *pool, unsigned size_index)
{
    ss_status status = pool->bytes + SLAB_BYTES > pool->limit ? SS_BUSY : pool->spare ? SS_OK : grow(pool);
    struct slab *slab = pool->spare;

    if (status)
        return status;
    slab->size_index = size_index;
    slab->slot_bytes = slot_bytes(size_index);
    slab->first_open_word = 0;
    if (!(slab->taken = heap_zeroed((SLAB_BYTES / slab->slot_bytes + 63) / 64 * sizeof *slab->taken)))
        return SS_NOMEM;
    delist(slab);
    enlist(slab, &pool->with_room[size_index]);
    pool->bytes += SLAB_BYTES;
    return SS_OK;
}

ss_status pool_take(struct pool *pool, size_t size, uint32_t *place)
{
    unsigned size_index = 0;

    while (slot_bytes(size_index) < size)
        size_index++;

    ss_status status = pool->with_room[size_index] ? SS_OK : open_slab(pool, size_index);
    if (status)
        return status;

    struct slab *slab = pool->with_room[size_index];
    while (slab->taken[slab->first_open_word] == UINT64_MAX)
        slab->first_open_word++;

    uint32_t bit = (uint32_t)__builtin_ctzll(~slab->taken[slab->first_open_word]);
    slab->taken[slab->first_open_word] |= (uint64_t)1 << bit;
    slab->taken_count++;
    if (is_full(slab))
        delist(slab);
    *place = slab->number * SLOTS_MAX + slab->first_open_word * 64 + bit;
    return SS_OK;
}

void pool_give_back(struct pool *pool, uint32_t place)
{
    struct slab *slab = slab_at(pool, place / SLOTS_MAX);
    uint32_t word = place % SLOTS_MAX / 64;

    if (is_full(slab))
        enlist(slab, &pool->with_room[slab->size_index]);
    slab->taken[word] &= ~((uint64_t)1 << place % 64);
    slab->first_open_word = word < slab->first_open_word ? word : slab->first_open_word;
    if (--slab->taken_count)
        return;
    heap_free(slab->taken);
    slab->taken = NULL;
    delist(slab);
    enlist(slab, &pool->spare);
    pool->bytes -= SLAB_BYTES;
}

uint8_t *pool_untrusted_bytes(const struct pool *pool, uint32_t place)
{
    const struct slab *slab = slab_at(pool, place / SLOTS_MAX);

    return slab->untrusted_start + (size_t)(place % SLOTS_MAX) * slab->slot_bytes;
}

void pool_destroy(struct pool *pool)
{
    for (uint32_t number = 0; number < pool->slab_count; number++)
        heap_free(slab_at(pool, number)->taken);
    for (uint32_t segment = 0; segment < pool->slab_count / SEGMENT_SLABS; segment++) {
        host_unmap(pool->segments[segment]->untrusted_start, (uint64_t)SEGMENT_SLABS * SLAB_BYTES);
        heap_free(pool->segments[segment]);
    }
    heap_free(pool->segments);
    *pool = (struct pool){ 0 };
}
