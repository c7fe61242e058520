#include "common/payload.h"

#include <string.h>

#include <openssl/evp.h>

/* To look an algorithm up costs more than to use it on a short value, so that is done once. */
bool payload_cipher_prepare(struct payload_cipher *cipher)
{
    if (cipher->digest)
        return true;
    *cipher = (struct payload_cipher){ EVP_CIPHER_CTX_new(), EVP_MD_CTX_new() };
    if (cipher->encryption && cipher->digest &&
        EVP_EncryptInit_ex2(cipher->encryption, EVP_aes_256_ctr(), NULL, NULL, NULL) == 1 &&
        EVP_DigestInit_ex2(cipher->digest, EVP_sha256(), NULL) == 1)
        return true;
    payload_cipher_free(cipher);
    return false;
}

void payload_cipher_free(struct payload_cipher *cipher)
{
    EVP_CIPHER_CTX_free(cipher->encryption);
    EVP_MD_CTX_free(cipher->digest);
    *cipher = (struct payload_cipher){ 0 };
}

static bool apply_key(struct payload_cipher *cipher, const struct payload_secret *secret, const uint8_t *from,
                      uint8_t *to, size_t size)
{
    static const uint8_t counter[16];
    int done = 0;

    return cipher->encryption &&
           EVP_EncryptInit_ex2(cipher->encryption, NULL, secret->key, counter, NULL) == 1 &&
           EVP_EncryptUpdate(cipher->encryption, to, &done, from, (int)size) == 1;
}

static bool digest_payload(struct payload_cipher *cipher, const uint8_t *payload, size_t size,
                           uint8_t digest[EVP_MAX_MD_SIZE])
{
    return cipher->digest && EVP_DigestInit_ex2(cipher->digest, NULL, NULL) == 1 &&
           EVP_DigestUpdate(cipher->digest, payload, size) == 1 &&
           EVP_DigestFinal_ex(cipher->digest, digest, NULL) == 1;
}

bool payload_seal(struct payload_cipher *cipher, struct payload_secret *secret, const uint8_t *value,
                  uint8_t *payload, size_t size)
{
    uint8_t digest[EVP_MAX_MD_SIZE];

    if (!apply_key(cipher, secret, value, payload, size) || !digest_payload(cipher, payload, size, digest))
        return false;
    memcpy(secret->tag, digest, sizeof secret->tag);
    return true;
}

ss_status payload_open(struct payload_cipher *cipher, const struct payload_secret *secret,
                       const uint8_t *payload, uint8_t *value, size_t size)
{
    uint8_t digest[EVP_MAX_MD_SIZE];

    if (!digest_payload(cipher, payload, size, digest))
        return SS_NOMEM;
    if (CRYPTO_memcmp(digest, secret->tag, sizeof secret->tag) != 0)
        return SS_VIOLATION;
    return apply_key(cipher, secret, payload, value, size) ? SS_OK : SS_NOMEM;
}
