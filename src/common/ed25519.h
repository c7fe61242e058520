/* ed25519.h (both sides): the public half of the one kind of key that signs anything here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include <openssl/types.h>

#include "common/serving.h"

enum {
    SIGNATURE_BYTES = 64
};

/* False for NULL, and for a key of another kind. */
bool public_bytes_of(const EVP_PKEY *key, uint8_t bytes[PUBLIC_KEY_BYTES]);
/* Also false if memory runs out. */
bool has_signed(const uint8_t key[PUBLIC_KEY_BYTES], const void *message, size_t size,
                const uint8_t signature[SIGNATURE_BYTES]);
