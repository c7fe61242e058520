/* entry.h (trusted): a key with its value, or with what finds and opens that. Once it is stored only its
 * count of holders changes: a put makes a new one, and the old payload keeps its place while it is held. */
#pragma once

#include "common/payload.h"

enum kv_form {
    KV_SMALL,      /* the entry has the value */
    KV_BY_CLIENT,  /* it has a struct payload_secret */
    KV_BY_ENCLAVE, /* it has the stamp of a value that came inside the session's TLS */
};

struct kv_key {
    const char *bytes;
    size_t size;
};

struct kv_entry {
    _Atomic uint32_t holders; /* the index is one */
    uint32_t hash;
    uint32_t place; /* in the pool */
    uint32_t size : 22, form : 2, key_size : 8;
    uint8_t bytes[]; /* the key, and then what the form says */
};

static inline struct kv_key kv_key_of(const struct kv_entry *entry)
{
    return (struct kv_key){ (const char *)entry->bytes, entry->key_size };
}

static inline uint8_t *kv_inner_bytes(struct kv_entry *entry)
{
    return entry->bytes + entry->key_size;
}
