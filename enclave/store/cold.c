#include "store/cold.h"

#include "platform/untrusted.h"
#include "store/seal.h"

enum {
    FIRST_SEGMENT_SLOTS = 1024,
    RESERVE_SLOTS = 64
};

static uint64_t segment_slots(unsigned segment)
{
    return (uint64_t)FIRST_SEGMENT_SLOTS << segment;
}

static uint64_t slots_before(unsigned segment)
{
    return segment_slots(segment) - FIRST_SEGMENT_SLOTS;
}

/* host_map has checked the segment's range, so copies to and from this address cannot fail. */
static uint8_t *untrusted_slot(const struct cold *cold, uint64_t slot)
{
    unsigned segment = 63 - (unsigned)__builtin_clzll(slot / FIRST_SEGMENT_SLOTS + 1);

    return cold->untrusted_segments[segment] + (slot - slots_before(segment)) * PAGE_BYTES;
}

static ss_status follow_free_list(const struct cold *cold, uint64_t *slot)
{
    uint64_t next = 0;

    copy_in(&next, untrusted_slot(cold, *slot), sizeof next);
    if (next >= cold->slot_count)
        return SS_VIOLATION;
    *slot = next;
    return SS_OK;
}

static ss_status grow(struct cold *cold)
{
    unsigned segment = cold->segment_count;

    if (segment == COLD_SEGMENTS_MAX)
        return SS_HOST;
    cold->untrusted_segments[segment] = host_map(segment_slots(segment) * PAGE_BYTES);
    if (!cold->untrusted_segments[segment])
        return SS_HOST;
    cold->segment_count++;
    return SS_OK;
}

ss_status cold_keep_reserve(struct cold *cold)
{
    uint64_t unused = slots_before(cold->segment_count) - cold->slot_count + cold->free_count;

    return !cold->segment_count || unused >= RESERVE_SLOTS ? SS_OK : grow(cold);
}

ss_status cold_put(struct cold *cold, const uint8_t *page, uint64_t *slot)
{
    if (cold->free_count) {
        *slot = cold->first_free;
        if (follow_free_list(cold, &cold->first_free))
            return SS_VIOLATION;
        cold->free_count--;
    } else {
        if (cold->slot_count == slots_before(cold->segment_count) && grow(cold))
            return SS_HOST;
        *slot = cold->slot_count++;
    }
    copy_out(untrusted_slot(cold, *slot), page, PAGE_BYTES);
    return SS_OK;
}

void cold_get(const struct cold *cold, uint64_t slot, uint8_t *page)
{
    copy_in(page, untrusted_slot(cold, slot), PAGE_BYTES);
}

void cold_prefetch(const struct cold *cold, uint64_t slot)
{
    const uint8_t *untrusted_page = untrusted_slot(cold, slot);

    for (size_t offset = 0; offset < PAGE_BYTES; offset += CACHE_LINE_BYTES)
        __builtin_prefetch(untrusted_page + offset);
}

void cold_release(struct cold *cold, uint64_t slot)
{
    copy_out(untrusted_slot(cold, slot), &cold->first_free, sizeof cold->first_free);
    cold->first_free = slot;
    cold->free_count++;
}

ss_status cold_wipe_free(struct cold *cold)
{
    static const uint64_t zeroes[PAGE_BYTES / sizeof(uint64_t) - 1];
    uint64_t slot = cold->first_free;

    for (uint64_t i = 0; i < cold->free_count; i++) {
        copy_out(untrusted_slot(cold, slot) + sizeof slot, zeroes, sizeof zeroes);
        if (follow_free_list(cold, &slot))
            return SS_VIOLATION;
    }
    return SS_OK;
}

uint64_t cold_bytes(const struct cold *cold)
{
    return (cold->slot_count - cold->free_count) * PAGE_BYTES;
}

void cold_destroy(struct cold *cold)
{
    for (unsigned segment = 0; segment < cold->segment_count; segment++)
        host_unmap(cold->untrusted_segments[segment], segment_slots(segment) * PAGE_BYTES);
    *cold = (struct cold){ 0 };
}
