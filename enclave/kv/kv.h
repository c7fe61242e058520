/* kv.h (trusted): a server's key-value store, in memory (docs/kv.md). Thread-safe. Each entry that a call
 * gives out is held, until kv_release. */
#pragma once

#include "common/status.h"
#include "kv/entry.h"
#include "kv/table_name.h"

struct kv;

/* NULL if memory runs out. */
struct kv *kv_create(uint64_t pool_limit);
/* Once nothing is held. NULL is allowed. */
void kv_destroy(struct kv *kv);

/* One that is not yet stored, for a key and a size within their limits. The caller fills in the rest. */
ss_status kv_make_entry(struct kv *kv, struct kv_key key, enum kv_form form, size_t size,
                        struct kv_entry **entry, struct ss_error *error);
/* NULL is allowed. */
void kv_release(struct kv *kv, struct kv_entry *entry);
/* Unless its form is KV_SMALL. */
uint8_t *kv_untrusted_payload(const struct kv *kv, const struct kv_entry *entry);

enum kv_storing {
    KV_MAY_ADD = 1,
    KV_MAY_REPLACE = 2
};

/* SS_REFUSED, without a message, if `storing` does not allow what it takes. */
ss_status kv_store(struct kv *kv, struct kv_entry *entry, unsigned storing, struct ss_error *error);
/* NULL if there is none. */
struct kv_entry *kv_find(struct kv *kv, struct kv_key key);
bool kv_delete(struct kv *kv, struct kv_key key);
/* All of one moment, in a list that ends with NULL and that `allocate` has made. NULL if that fails. */
struct kv_entry **kv_list(struct kv *kv, void *(*allocate)(unsigned long long size));

struct kv_usage {
    uint64_t keys;
    uint64_t trusted_bytes; /* of the entries, with what malloc adds to each, and of the index */
    uint64_t pool_bytes, pool_limit;
};

/* Zeroes for NULL. */
struct kv_usage kv_usage(struct kv *kv);
/* For values that the enclave seals itself. No client learns it. */
const uint8_t *kv_sealing_key(const struct kv *kv);
