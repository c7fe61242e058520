/* seal.h (trusted): AES-256-GCM and GMAC over a page or a record. A page's stamp is kept in trusted memory or
 * in a sealed map node, and no nonce is used twice, so exactly one page in the world matches it: a changed,
 * swapped or replayed one fails alike. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <openssl/types.h>

#include "common/status.h"

enum {
    PAGE_BYTES = 4096,
    KEY_BYTES = 32,
    NONCE_BYTES = 12,
    TAG_BYTES = 16,
    DIGEST_BYTES = 32
};

struct stamp {
    uint8_t nonce[NONCE_BYTES];
    uint8_t tag[TAG_BYTES];
};

struct sealer {
    EVP_CIPHER_CTX *encryption;     /* each under its own subkey */
    EVP_CIPHER_CTX *authentication; /* for pages that stay readable */
    uint8_t nonce[NONCE_BYTES];     /* a counter from a random start */
};

bool openssl_uses_aes_ni(void);

/* SHA-256, and HKDF with it. Like all here, they can fail for want of memory. */
bool digest_of(const void *bytes, size_t size, uint8_t digest[DIGEST_BYTES]);
bool derive_subkey(const uint8_t *secret, size_t size, const char *purpose, uint8_t subkey[KEY_BYTES]);

/* `what` is one word for what it seals, and chooses the subkeys. */
ss_status sealer_init(struct sealer *sealer, const uint8_t key[KEY_BYTES], const char *what);
void sealer_destroy(struct sealer *sealer);

/* Every buffer is trusted: GCM reads its own output back, and its input twice. `sealed` NULL only
 * authenticates. */
bool seal_page(struct sealer *sealer, const uint8_t *plain, uint8_t *sealed, struct stamp *stamp);
/* `sealed` NULL only checks `plain`. On failure `plain` is zeroed. */
bool unseal_page(struct sealer *sealer, const uint8_t *sealed, uint8_t *plain, const struct stamp *stamp);

/* A record is `clear` bytes that are only authenticated, a stamp, and `size` bytes that are encrypted. */
bool seal_record(struct sealer *sealer, uint8_t *record, size_t clear, const uint8_t *plain, size_t size);
bool unseal_record(struct sealer *sealer, const uint8_t *record, size_t clear, uint8_t *plain, size_t size);
