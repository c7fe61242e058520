#include "kv/index.h"

#include <string.h>

#include "common/heap.h"

enum {
    CAPACITY_MIN = 64
};

static size_t after(const struct kv_index *index, size_t slot)
{
    return (slot + 1) & (index->capacity - 1);
}

/* Of a slot's entry from where its hash would put it. */
static size_t distance(const struct kv_index *index, size_t slot)
{
    return (slot - index->slots[slot]->hash) & (index->capacity - 1);
}

struct kv_entry **kv_index_find(const struct kv_index *index, uint32_t hash, struct kv_key key)
{
    size_t slot = hash & (index->capacity - 1);

    for (size_t steps = 0; index->count && index->slots[slot] && distance(index, slot) >= steps; steps++) {
        const struct kv_entry *entry = index->slots[slot];

        if (entry->hash == hash && entry->key_size == key.size &&
            memcmp(entry->bytes, key.bytes, key.size) == 0)
            return &index->slots[slot];
        slot = after(index, slot);
    }
    return NULL;
}

/* Whoever is nearer home gives way. */
static void settle(const struct kv_index *index, struct kv_entry *entry)
{
    size_t slot = entry->hash & (index->capacity - 1);

    for (size_t steps = 0; index->slots[slot]; steps++, slot = after(index, slot)) {
        struct kv_entry *resident = index->slots[slot];

        if (distance(index, slot) < steps) {
            steps = distance(index, slot);
            index->slots[slot] = entry;
            entry = resident;
        }
    }
    index->slots[slot] = entry;
}

static bool resize(struct kv_index *index, size_t capacity)
{
    struct kv_index resized = { heap_zeroed(capacity * sizeof(struct kv_entry *)), capacity, index->count };

    if (!resized.slots)
        return false;
    for (size_t slot = 0; slot < index->capacity; slot++)
        if (index->slots[slot])
            settle(&resized, index->slots[slot]);
    heap_free(index->slots);
    *index = resized;
    return true;
}

bool kv_index_add(struct kv_index *index, struct kv_entry *entry)
{
    if (index->count >= index->capacity / 5 * 4 &&
        !resize(index, index->capacity ? 2 * index->capacity : CAPACITY_MIN))
        return false;
    settle(index, entry);
    index->count++;
    return true;
}

void kv_index_remove(struct kv_index *index, struct kv_entry **slot)
{
    size_t gap = (size_t)(slot - index->slots);

    for (size_t next = after(index, gap); index->slots[next] && distance(index, next);
         gap = next, next = after(index, next))
        index->slots[gap] = index->slots[next];
    index->slots[gap] = NULL;
    if (--index->count < index->capacity / 8 && index->capacity > CAPACITY_MIN)
        resize(index, index->capacity / 2); /* or it stays as large as it is */
}
