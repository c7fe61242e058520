/* payload.h (both sides): a key-value pair's limits, and how a client encrypts a value.
 *
 * Every reader learns the one-time key, and whoever knows a key can make another text with the same GCM or
 * CMAC tag. So the tag is a digest: nobody can forge a value that the enclave's copy of it fits. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <openssl/types.h>

#include "common/status.h"

/* It opens one payload, and no other. */
struct payload_secret {
    uint8_t key[32]; /* AES-256-CTR's, from a counter of zero */
    uint8_t tag[24]; /* the start of the payload's SHA-256 */
};

enum {
    KV_KEY_BYTES_MAX = 255,
    KV_VALUE_BYTES_MAX = 1 << 20,
    /* Up to here a value takes no more of the enclave than its secret would, and so stays there. */
    KV_SMALL_BYTES_MAX = sizeof(struct payload_secret)
};

/* All zeroes at first. One thread at a time. */
struct payload_cipher {
    EVP_CIPHER_CTX *encryption;
    EVP_MD_CTX *digest;
};

/* False if memory runs out; then the next two fail. */
bool payload_cipher_prepare(struct payload_cipher *cipher);
void payload_cipher_free(struct payload_cipher *cipher);

/* Takes the secret's key, which must be fresh, and sets its tag. */
bool payload_seal(struct payload_cipher *cipher, struct payload_secret *secret, const uint8_t *value,
                  uint8_t *payload, size_t size);
/* SS_VIOLATION if it is not the secret's payload, or SS_NOMEM. `value` may be the same bytes. */
ss_status payload_open(struct payload_cipher *cipher, const struct payload_secret *secret,
                       const uint8_t *payload, uint8_t *value, size_t size);
