#include "store/seal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>

#include "platform/backend.h"

/* OpenSSL describes what it uses as "OPENSSL_ia32cap=0x...", with CPUID leaf 1's ECX in the upper half. */
bool openssl_uses_aes_ni(void)
{
    const uint64_t aes_and_pclmul = (uint64_t)1 << 57 | (uint64_t)1 << 33;
    const char *settings = OPENSSL_info(OPENSSL_INFO_CPU_SETTINGS);
    const char *number = settings ? strchr(settings, '=') : NULL;

    return number && (strtoull(number + 1, NULL, 16) & aes_and_pclmul) == aes_and_pclmul;
}

bool digest_of(const void *bytes, size_t size, uint8_t digest[DIGEST_BYTES])
{
    return EVP_Digest(bytes, size, digest, NULL, EVP_sha256(), NULL) == 1;
}

bool derive_subkey(const uint8_t *secret, size_t size, const char *purpose, uint8_t subkey[KEY_BYTES])
{
    EVP_KDF *hkdf = EVP_KDF_fetch(NULL, OSSL_KDF_NAME_HKDF, NULL);
    EVP_KDF_CTX *context = hkdf ? EVP_KDF_CTX_new(hkdf) : NULL;
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, (char *)"SHA256", 0),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_KEY, (void *)secret, size),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_INFO, (void *)purpose, strlen(purpose)),
        OSSL_PARAM_construct_end(),
    };
    bool derived = context && EVP_KDF_derive(context, subkey, KEY_BYTES, parameters) == 1;

    EVP_KDF_CTX_free(context);
    EVP_KDF_free(hkdf);
    return derived;
}

static EVP_CIPHER_CTX *cipher_for(const uint8_t key[KEY_BYTES], const char *what, const char *use)
{
    uint8_t subkey[KEY_BYTES];
    char purpose[64];
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();

    snprintf(purpose, sizeof purpose, "sqlshield %s %s", what, use);
    if (!cipher || !derive_subkey(key, KEY_BYTES, purpose, subkey) ||
        EVP_EncryptInit_ex2(cipher, EVP_aes_256_gcm(), subkey, NULL, NULL) != 1) {
        EVP_CIPHER_CTX_free(cipher);
        cipher = NULL;
    }
    OPENSSL_cleanse(subkey, sizeof subkey);
    return cipher;
}

ss_status sealer_init(struct sealer *sealer, const uint8_t key[KEY_BYTES], const char *what)
{
    sealer->encryption = cipher_for(key, what, "encryption");
    sealer->authentication = cipher_for(key, what, "authentication");
    if (sealer->encryption && sealer->authentication && random_bytes(sealer->nonce, NONCE_BYTES))
        return SS_OK;
    sealer_destroy(sealer);
    return SS_NOMEM;
}

void sealer_destroy(struct sealer *sealer)
{
    EVP_CIPHER_CTX_free(sealer->encryption);
    EVP_CIPHER_CTX_free(sealer->authentication);
    *sealer = (struct sealer){ 0 };
}

static void next_nonce(struct sealer *sealer, uint8_t nonce[NONCE_BYTES])
{
    for (size_t i = 0; i < NONCE_BYTES && ++sealer->nonce[i] == 0; i++)
        ;
    memcpy(nonce, sealer->nonce, NONCE_BYTES);
}

struct span {
    const uint8_t *bytes;
    size_t size;
};

/* With no output buffer, EVP takes the input as associated data; that alone makes GCM a GMAC. */
static bool run_cipher(EVP_CIPHER_CTX *cipher, struct span clear, struct span from, uint8_t *to)
{
    int size = 0;

    return (!clear.size || EVP_CipherUpdate(cipher, NULL, &size, clear.bytes, (int)clear.size) == 1) &&
           EVP_CipherUpdate(cipher, to, &size, from.bytes, (int)from.size) == 1 &&
           EVP_CipherFinal_ex(cipher, NULL, &size) == 1;
}

static bool seal(struct sealer *sealer, struct span clear, struct span plain, uint8_t *sealed,
                 struct stamp *stamp)
{
    OSSL_PARAM tag[] = { OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, stamp->tag, TAG_BYTES),
                         OSSL_PARAM_END };

    next_nonce(sealer, stamp->nonce);

    EVP_CIPHER_CTX *cipher = sealed ? sealer->encryption : sealer->authentication;
    return cipher && EVP_EncryptInit_ex2(cipher, NULL, NULL, stamp->nonce, NULL) == 1 &&
           run_cipher(cipher, clear, plain, sealed) && EVP_CIPHER_CTX_get_params(cipher, tag) == 1;
}

static bool unseal(struct sealer *sealer, struct span clear, struct span sealed, uint8_t *plain,
                   const struct stamp *stamp)
{
    EVP_CIPHER_CTX *cipher = sealed.bytes ? sealer->encryption : sealer->authentication;
    const OSSL_PARAM tag[] = {
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, (void *)stamp->tag, TAG_BYTES), OSSL_PARAM_END
    };
    bool genuine = cipher && EVP_DecryptInit_ex2(cipher, NULL, NULL, stamp->nonce, tag) == 1 &&
                   (sealed.bytes ? run_cipher(cipher, clear, sealed, plain)
                                 : run_cipher(cipher, clear, (struct span){ plain, sealed.size }, NULL));

    if (!genuine)
        memset(plain, 0, sealed.size);
    return genuine;
}

bool seal_page(struct sealer *sealer, const uint8_t *plain, uint8_t *sealed, struct stamp *stamp)
{
    return seal(sealer, (struct span){ 0 }, (struct span){ plain, PAGE_BYTES }, sealed, stamp);
}

bool unseal_page(struct sealer *sealer, const uint8_t *sealed, uint8_t *plain, const struct stamp *stamp)
{
    return unseal(sealer, (struct span){ 0 }, (struct span){ sealed, PAGE_BYTES }, plain, stamp);
}

bool seal_record(struct sealer *sealer, uint8_t *record, size_t clear, const uint8_t *plain, size_t size)
{
    struct stamp *stamp = (struct stamp *)(record + clear);

    return seal(sealer, (struct span){ record, clear }, (struct span){ plain, size }, (uint8_t *)(stamp + 1),
                stamp);
}

bool unseal_record(struct sealer *sealer, const uint8_t *record, size_t clear, uint8_t *plain, size_t size)
{
    const struct stamp *stamp = (const struct stamp *)(record + clear);

    return unseal(sealer, (struct span){ record, clear }, (struct span){ (const uint8_t *)(stamp + 1), size },
                  plain, stamp);
}
