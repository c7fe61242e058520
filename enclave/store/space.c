/* The bits of slots past `count` are zero. */
#include "store/space.h"

#include <string.h>

#include "common/heap.h"
#include "store/page_ref.h"

enum {
    WORD_BITS = 64
};

static uint64_t words_for(uint64_t slots)
{
    return (slots + WORD_BITS - 1) / WORD_BITS;
}

static uint64_t bit_of(uint64_t slot)
{
    return (uint64_t)1 << slot % WORD_BITS;
}

static struct slot_bits *word_of(const struct space *space, uint64_t slot)
{
    return &space->words[slot / WORD_BITS];
}

static uint64_t free_bits(const struct slot_bits *word)
{
    return word->unused & word->unkept;
}

void space_clear(struct space *space)
{
    heap_free(space->words);
    *space = (struct space){ 0 };
}

ss_status space_extend(struct space *space, uint64_t count)
{
    if (count > space->capacity) {
        uint64_t had = words_for(space->capacity), needed = words_for(count + count / 8);
        struct slot_bits *words =
            count <= FILE_SLOTS_MAX ? heap_resize(space->words, needed * sizeof *words) : NULL;

        if (!words)
            return SS_NOMEM;
        memset(words + had, 0, (needed - had) * sizeof *words);
        space->words = words;
        space->capacity = needed * WORD_BITS;
    }
    if (count > space->count)
        space->count = count;
    return SS_OK;
}

void space_release(struct space *space, uint64_t slot)
{
    if (slot >= space->count)
        return;
    word_of(space, slot)->unused |= bit_of(slot);
    if (slot < space->first_free && word_of(space, slot)->unkept & bit_of(slot))
        space->first_free = slot;
}

void space_free(struct space *space, struct extent extent)
{
    for (uint64_t slot = extent.first; slot < space->count && slot - extent.first < extent.count; slot++) {
        word_of(space, slot)->unkept |= bit_of(slot);
        space_release(space, slot);
    }
}

static bool find_free(struct space *space)
{
    for (uint64_t word = space->first_free / WORD_BITS; word < words_for(space->count); word++)
        if (free_bits(&space->words[word])) {
            space->first_free = word * WORD_BITS + (uint64_t)__builtin_ctzll(free_bits(&space->words[word]));
            return true;
        }
    space->first_free = space->count;
    return false;
}

ss_status space_allocate(struct space *space, bool reuses, uint64_t *slot)
{
    *slot = reuses && find_free(space) ? space->first_free : space->count;
    if (space_extend(space, *slot + 1))
        return SS_NOMEM;
    word_of(space, *slot)->unused &= ~bit_of(*slot);
    word_of(space, *slot)->unkept |= bit_of(*slot);
    return SS_OK;
}

void space_keep_unused(struct space *space, uint64_t slot)
{
    if (slot >= space->count)
        return;
    word_of(space, slot)->unused |= bit_of(slot);
    word_of(space, slot)->unkept &= ~bit_of(slot);
    word_of(space, slot)->unkept_next &= ~bit_of(slot);
}

bool space_is_free(const struct space *space, uint64_t slot)
{
    return slot < space->count && free_bits(word_of(space, slot)) & bit_of(slot);
}

uint64_t space_used(const struct space *space)
{
    uint64_t used = space->count;

    for (uint64_t word = 0; word < words_for(space->count); word++)
        for (uint64_t bits = space->words[word].unused; bits; bits &= bits - 1)
            used--;
    return used;
}

void space_trim(struct space *space)
{
    while (space->count && space_is_free(space, space->count - 1)) {
        struct slot_bits *word = word_of(space, --space->count);
        uint64_t others = ~bit_of(space->count);

        *word =
            (struct slot_bits){ word->unused & others, word->unkept & others, word->unkept_next & others };
    }
    space->first_free = 0;
}

void space_plan(struct space *space)
{
    for (uint64_t word = 0; word < words_for(space->count); word++)
        space->words[word].unkept_next = space->words[word].unused;
}

void space_leave_out(struct space *space, uint64_t slot)
{
    if (slot < space->count)
        word_of(space, slot)->unkept_next |= bit_of(slot);
}

static bool is_planned(const struct space *space, uint64_t slot)
{
    return !(word_of(space, slot)->unkept_next & bit_of(slot));
}

struct extent space_next_gap(const struct space *space, uint64_t from)
{
    struct extent gap = { .first = from };

    while (gap.first < space->count && is_planned(space, gap.first))
        gap.first += word_of(space, gap.first)->unkept_next ? 1 : WORD_BITS - gap.first % WORD_BITS;
    while (gap.first + gap.count < space->count && !is_planned(space, gap.first + gap.count))
        gap.count++;
    return gap;
}

uint64_t space_planned_end(const struct space *space)
{
    uint64_t end = space->count;

    while (end && !is_planned(space, end - 1))
        end--;
    return end;
}

void space_commit(struct space *space)
{
    for (uint64_t word = 0; word < words_for(space->count); word++)
        space->words[word].unkept = space->words[word].unkept_next;
    space->first_free = 0;
}
