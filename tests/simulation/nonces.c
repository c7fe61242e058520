/* The set holds 64-bit fingerprints of the pairs, in a table with open addressing. */
#include "simulation/nonces.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/evp.h>

#include "store/seal.h"

enum {
    FIRST_CAPACITY = 1024
};

static struct {
    uint64_t *entries;
    size_t capacity;
    struct nonce_count count;
} set;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t fingerprint(uint64_t hash, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ bytes[i]) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return hash;
}

static uint64_t *place_for(uint64_t entry)
{
    size_t place = entry % set.capacity;

    while (set.entries[place] && set.entries[place] != entry)
        place = (place + 1) % set.capacity;
    return &set.entries[place];
}

static void grow(void)
{
    uint64_t *old = set.entries;
    size_t old_capacity = set.capacity;

    set.capacity = old_capacity ? 4 * old_capacity : FIRST_CAPACITY;
    if (!(set.entries = calloc(set.capacity, sizeof *set.entries)))
        abort();
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i])
            *place_for(old[i]) = old[i];
    free(old);
}

static void note_use(uint64_t pair)
{
    pthread_mutex_lock(&lock);
    if (2 * set.count.used++ >= set.capacity)
        grow();
    set.count.repeated += *place_for(pair) != 0;
    *place_for(pair) = pair;
    pthread_mutex_unlock(&lock);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,performance-no-int-to-ptr) */
__typeof__(EVP_EncryptInit_ex2) __real_EVP_EncryptInit_ex2, __wrap_EVP_EncryptInit_ex2;

/* A key and its nonces come in separate calls, so the context carries the key's fingerprint. */
int __wrap_EVP_EncryptInit_ex2(EVP_CIPHER_CTX *context, const EVP_CIPHER *cipher, const unsigned char *key,
                               const unsigned char *nonce, const OSSL_PARAM parameters[])
{
    int result = __real_EVP_EncryptInit_ex2(context, cipher, key, nonce, parameters);

    if (key)
        EVP_CIPHER_CTX_set_app_data(context, (void *)fingerprint(1, key, KEY_BYTES));
    if (nonce)
        note_use(fingerprint((uintptr_t)EVP_CIPHER_CTX_get_app_data(context), nonce, NONCE_BYTES));
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,performance-no-int-to-ptr) */

struct nonce_count nonce_count(void)
{
    return set.count;
}

void nonces_forget(void)
{
    free(set.entries);
    memset(&set, 0, sizeof set);
}
