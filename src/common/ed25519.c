#include "common/ed25519.h"

#include <openssl/evp.h>

bool public_bytes_of(const EVP_PKEY *key, uint8_t bytes[PUBLIC_KEY_BYTES])
{
    size_t size = PUBLIC_KEY_BYTES;

    return key && EVP_PKEY_get_id(key) == EVP_PKEY_ED25519 &&
           EVP_PKEY_get_raw_public_key(key, bytes, &size) == 1;
}

bool has_signed(const uint8_t key[PUBLIC_KEY_BYTES], const void *message, size_t size,
                const uint8_t signature[SIGNATURE_BYTES])
{
    EVP_PKEY *public_key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, key, PUBLIC_KEY_BYTES);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool holds = public_key && context && EVP_DigestVerifyInit(context, NULL, NULL, NULL, public_key) == 1 &&
                 EVP_DigestVerify(context, signature, SIGNATURE_BYTES, message, size) == 1;

    EVP_MD_CTX_free(context);
    EVP_PKEY_free(public_key);
    return holds;
}
