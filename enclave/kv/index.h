/* index.h (trusted): a growing Robin Hood table of entries. A slot is only a pointer, since the enclave's
 * memory is what is scarce. Not thread-safe. */
#pragma once

#include "kv/entry.h"

/* All zeroes is an empty one. */
struct kv_index {
    struct kv_entry **slots;
    size_t capacity; /* a power of two */
    size_t count;
};

/* The slot that has the key, or NULL. It may be given another entry with that key. */
struct kv_entry **kv_index_find(const struct kv_index *index, uint32_t hash, struct kv_key key);
/* For a key that it lacks. False if memory runs out. */
bool kv_index_add(struct kv_index *index, struct kv_entry *entry);
void kv_index_remove(struct kv_index *index, struct kv_entry **slot);
