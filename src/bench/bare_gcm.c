#include "bench/bare_gcm.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>

enum {
    PAGE_BYTES = 4096
};

bool bare_gcm_open(uint64_t bytes)
{
    _Alignas(64) uint8_t plain[PAGE_BYTES] = { 0 }, sealed[PAGE_BYTES];
    uint8_t key[32] = { 0 }, nonce[12] = { 0 }, tag[16];
    OSSL_PARAM with_tag[] = { OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, sizeof tag),
                              OSSL_PARAM_END };
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    int size = 0;
    bool ok = cipher && EVP_EncryptInit_ex2(cipher, EVP_aes_256_gcm(), key, nonce, NULL) == 1 &&
              EVP_EncryptUpdate(cipher, sealed, &size, plain, PAGE_BYTES) == 1 &&
              EVP_EncryptFinal_ex(cipher, NULL, &size) == 1 &&
              EVP_CIPHER_CTX_get_params(cipher, with_tag) == 1;

    for (uint64_t page = 0; page < bytes / PAGE_BYTES && ok; page++)
        ok = EVP_DecryptInit_ex2(cipher, NULL, NULL, nonce, with_tag) == 1 &&
             EVP_DecryptUpdate(cipher, plain, &size, sealed, PAGE_BYTES) == 1 &&
             EVP_DecryptFinal_ex(cipher, NULL, &size) == 1;
    EVP_CIPHER_CTX_free(cipher);
    return ok;
}
