#include "bench/epc_model_cipher.h"

#include <string.h>

#include <openssl/evp.h>

static EVP_CIPHER_CTX *cipher;

bool epc_cipher_start(void)
{
    static const uint8_t key[32];

    if (!cipher)
        cipher = EVP_CIPHER_CTX_new();
    return cipher && EVP_EncryptInit_ex2(cipher, EVP_aes_256_gcm(), key, NULL, NULL) == 1;
}

bool epc_cipher_seal(uint8_t *page, struct epc_seal *seal)
{
    static uint64_t version;
    int size = 0;

    version++;
    memcpy(seal->nonce, &version, sizeof version);
    return EVP_EncryptInit_ex2(cipher, NULL, NULL, seal->nonce, NULL) == 1 &&
           EVP_EncryptUpdate(cipher, page, &size, page, EPC_PAGE_BYTES) == 1 &&
           EVP_EncryptFinal_ex(cipher, NULL, &size) == 1 &&
           EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, sizeof seal->tag, seal->tag) == 1;
}

bool epc_cipher_unseal(uint8_t *page, const uint8_t *sealed, struct epc_seal seal)
{
    int size = 0;

    return EVP_DecryptInit_ex2(cipher, NULL, NULL, seal.nonce, NULL) == 1 &&
           EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, sizeof seal.tag, seal.tag) == 1 &&
           EVP_DecryptUpdate(cipher, page, &size, sealed, EPC_PAGE_BYTES) == 1 &&
           EVP_DecryptFinal_ex(cipher, NULL, &size) == 1;
}
