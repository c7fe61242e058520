/* server_key.h (trusted): the Ed25519 key by which clients know a database's server. */
#pragma once

#include <openssl/evp.h>

#include "access/roster.h"
#include "common/ed25519.h"

static inline EVP_PKEY *server_key_of(const uint8_t seed[SERVER_SEED_BYTES])
{
    return EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, SERVER_SEED_BYTES);
}

static inline bool server_public_key(const uint8_t seed[SERVER_SEED_BYTES],
                                     uint8_t public_key[PUBLIC_KEY_BYTES])
{
    EVP_PKEY *key = server_key_of(seed);
    bool done = public_bytes_of(key, public_key);

    EVP_PKEY_free(key);
    return done;
}
