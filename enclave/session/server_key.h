/* server_key.h (trusted): the Ed25519 key by which clients know a database's server. */
#pragma once

#include <openssl/evp.h>

#include "access/roster.h"

static inline EVP_PKEY *server_key_of(const uint8_t seed[SERVER_SEED_BYTES])
{
    return EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, SERVER_SEED_BYTES);
}

/* False for NULL, and for a key of another kind. */
static inline bool public_half(const EVP_PKEY *key, uint8_t public_key[PUBLIC_KEY_BYTES])
{
    size_t size = PUBLIC_KEY_BYTES;

    return key && EVP_PKEY_get_id(key) == EVP_PKEY_ED25519 &&
           EVP_PKEY_get_raw_public_key(key, public_key, &size) == 1;
}

static inline bool server_public_key(const uint8_t seed[SERVER_SEED_BYTES],
                                     uint8_t public_key[PUBLIC_KEY_BYTES])
{
    EVP_PKEY *key = server_key_of(seed);
    bool done = public_half(key, public_key);

    EVP_PKEY_free(key);
    return done;
}
