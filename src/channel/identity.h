/* identity.h (untrusted): a user's key pair, and public keys and fingerprints as text. */
#pragma once

#include <stdbool.h>

#include <openssl/types.h>

#include "common/ed25519.h"
#include "common/status.h"

enum {
    FINGERPRINT_BYTES = 32
};

/* One word, which needs no quotes in a shell. */
struct key_text {
    char text[80];
};

struct key_text public_key_format(const uint8_t key[PUBLIC_KEY_BYTES]);
ss_status public_key_parse(const char *text, uint8_t key[PUBLIC_KEY_BYTES], struct ss_error *error);

bool fingerprint_of(const uint8_t server_key[PUBLIC_KEY_BYTES], uint8_t fingerprint[FINGERPRINT_BYTES]);
struct key_text fingerprint_format(const uint8_t fingerprint[FINGERPRINT_BYTES]);
ss_status fingerprint_parse(const char *text, uint8_t fingerprint[FINGERPRINT_BYTES], struct ss_error *error);

/* Of the identity at `path` or, if that is NULL, the home's. One that is missing is made, and `*is_new`. */
ss_status identity_public_key(const char *path, uint8_t key[PUBLIC_KEY_BYTES], bool *is_new,
                              struct ss_error *error);
/* Makes nothing: `*key` is NULL if `path` is and the home has no identity. */
ss_status identity_load(const char *path, EVP_PKEY **key, struct ss_error *error);

/* False for NULL. */
bool identity_sign(EVP_PKEY *key, const void *message, size_t size, uint8_t public_key[PUBLIC_KEY_BYTES],
                   uint8_t signature[SIGNATURE_BYTES]);
/* Has TLS show the key, in a certificate that carries nothing else. */
bool present_key(SSL_CTX *context, EVP_PKEY *key);
