#include "kv/kv.h"

#include <stdatomic.h>
#include <string.h>

#include <openssl/crypto.h>

#include "common/settings.h"
#include "kv/index.h"
#include "kv/pool.h"
#include "platform/backend.h"
#include "platform/heap.h"
#include "store/seal.h"

struct kv {
    struct lock lock; /* it guards the next three */
    struct kv_index index;
    struct pool pool;
    uint64_t entry_bytes;
    struct {
        uint64_t seeds[2];
        uint8_t sealing_key[KEY_BYTES];
    } secrets;
};

struct kv *kv_create(uint64_t pool_limit)
{
    struct kv *kv = heap_zeroed(sizeof *kv);

    if (!kv || !random_bytes(&kv->secrets, sizeof kv->secrets)) {
        heap_free(kv);
        return NULL;
    }
    lock_init(&kv->lock, false);
    kv->pool.limit = pool_limit;
    return kv;
}

void kv_destroy(struct kv *kv)
{
    if (!kv)
        return;
    for (size_t slot = 0; slot < kv->index.capacity; slot++)
        kv_release(kv, kv->index.slots[slot]);
    heap_free(kv->index.slots);
    pool_destroy(&kv->pool);
    OPENSSL_cleanse(&kv->secrets, sizeof kv->secrets);
    heap_free(kv);
}

/* Only speed depends on it. The seeds keep a client from choosing keys that crowd together. */
static uint32_t hash_of(const struct kv *kv, struct kv_key key)
{
    uint64_t hash = key.size;

    for (size_t at = 0; at < key.size + sizeof hash; at += sizeof hash) {
        uint64_t word = 0;

        if (at < key.size)
            memcpy(&word, key.bytes + at, key.size - at < sizeof word ? key.size - at : sizeof word);

        __uint128_t product = (__uint128_t)(word ^ kv->secrets.seeds[0]) * (hash ^ kv->secrets.seeds[1]);
        hash = (uint64_t)(product >> 64) ^ (uint64_t)product;
    }
    return (uint32_t)(hash >> 32 ^ hash);
}

/* The heap and malloc each put 8 bytes before a block, and malloc rounds to 16. */
static uint64_t footprint(const struct kv_entry *entry)
{
    return (heap_block_size(entry) + 16 + 15) / 16 * 16;
}

static uint64_t trusted_bytes(const struct kv *kv)
{
    return kv->entry_bytes + heap_block_size(kv->index.slots);
}

static ss_status explain_no_room(const struct kv *kv, ss_status cause, struct ss_error *error)
{
    if (cause == SS_BUSY)
        return ss_fail(
            error, SS_NOMEM,
            "the key-value pool has reached its limit of %s: delete some keys, or raise the server's "
            "--kv-size",
            format_size(kv->pool.limit).text);
    if (cause == SS_HOST)
        return ss_fail(error, SS_HOST,
                       "the host has no memory left for the key-value pool: delete some keys");
    return ss_fail(
        error, SS_NOMEM,
        "out of trusted memory: keys and small values may take half of the enclave's heap of %s, so "
        "delete some, or raise the server's --heap-size",
        format_size(heap_usage().limit_bytes).text);
}

ss_status kv_make_entry(struct kv *kv, struct kv_key key, enum kv_form form, size_t size,
                        struct kv_entry **entry, struct ss_error *error)
{
    struct kv_entry *made =
        heap_zeroed(sizeof *made + key.size + (form == KV_SMALL ? size : sizeof(struct payload_secret)));

    if (!made)
        return explain_no_room(kv, SS_NOMEM, error);
    *made = (struct kv_entry){ .holders = 1,
                               .hash = hash_of(kv, key),
                               .size = size & (2 * KV_VALUE_BYTES_MAX - 1),
                               .form = form & 3,
                               .key_size = (uint8_t)key.size };
    memcpy(made->bytes, key.bytes, key.size);
    lock_acquire(&kv->lock);

    ss_status status = trusted_bytes(kv) > heap_usage().limit_bytes / 2 ? SS_NOMEM
                       : form == KV_SMALL                               ? SS_OK
                                          : pool_take(&kv->pool, size, &made->place);
    kv->entry_bytes += status ? 0 : footprint(made);
    lock_release(&kv->lock);
    if (status) {
        heap_free(made);
        return explain_no_room(kv, status, error);
    }
    *entry = made;
    return SS_OK;
}

void kv_release(struct kv *kv, struct kv_entry *entry)
{
    if (!entry || atomic_fetch_sub(&entry->holders, 1) > 1)
        return;
    lock_acquire(&kv->lock);
    if (entry->form != KV_SMALL)
        pool_give_back(&kv->pool, entry->place);
    kv->entry_bytes -= footprint(entry);
    lock_release(&kv->lock);
    OPENSSL_cleanse(entry, heap_block_size(entry));
    heap_free(entry);
}

uint8_t *kv_untrusted_payload(const struct kv *kv, const struct kv_entry *entry)
{
    return pool_untrusted_bytes(&kv->pool, entry->place);
}

static struct kv_entry *hold(struct kv_entry *entry)
{
    entry->holders++;
    return entry;
}

ss_status kv_store(struct kv *kv, struct kv_entry *entry, unsigned storing, struct ss_error *error)
{
    struct kv_entry *replaced = NULL;
    ss_status status = SS_OK;

    lock_acquire(&kv->lock);

    struct kv_entry **slot = kv_index_find(&kv->index, entry->hash, kv_key_of(entry));
    if (!(storing & (slot ? KV_MAY_REPLACE : KV_MAY_ADD))) {
        status = SS_REFUSED;
    } else if (slot) {
        replaced = *slot;
        *slot = hold(entry);
    } else if (kv_index_add(&kv->index, entry)) {
        hold(entry);
    } else {
        status = explain_no_room(kv, SS_NOMEM, error);
    }
    lock_release(&kv->lock);
    kv_release(kv, replaced);
    return status;
}

struct kv_entry *kv_find(struct kv *kv, struct kv_key key)
{
    uint32_t hash = hash_of(kv, key);

    lock_acquire(&kv->lock);

    struct kv_entry **slot = kv_index_find(&kv->index, hash, key), *entry = slot ? hold(*slot) : NULL;
    lock_release(&kv->lock);
    return entry;
}

bool kv_delete(struct kv *kv, struct kv_key key)
{
    uint32_t hash = hash_of(kv, key);

    lock_acquire(&kv->lock);

    struct kv_entry **slot = kv_index_find(&kv->index, hash, key), *entry = slot ? *slot : NULL;
    bool is_found = slot;
    if (is_found)
        kv_index_remove(&kv->index, slot);
    lock_release(&kv->lock);
    kv_release(kv, entry);
    return is_found;
}

struct kv_entry **kv_list(struct kv *kv, void *(*allocate)(unsigned long long size))
{
    size_t count = 0;

    lock_acquire(&kv->lock);

    struct kv_entry **list = allocate((kv->index.count + 1) * sizeof(struct kv_entry *));
    for (size_t slot = 0; list && slot < kv->index.capacity; slot++)
        if (kv->index.slots[slot])
            list[count++] = hold(kv->index.slots[slot]);
    lock_release(&kv->lock);
    if (list)
        list[count] = NULL;
    return list;
}

struct kv_usage kv_usage(struct kv *kv)
{
    if (!kv)
        return (struct kv_usage){ 0 };
    lock_acquire(&kv->lock);

    struct kv_usage usage = { kv->index.count, trusted_bytes(kv), kv->pool.bytes, kv->pool.limit };
    lock_release(&kv->lock);
    return usage;
}

const uint8_t *kv_sealing_key(const struct kv *kv)
{
    return kv->secrets.sealing_key;
}
