#include "keeper/host_key.h"

#include <unistd.h>

#include <openssl/evp.h>

#include "channel/identity.h"
#include "host/home.h"

#define HOST_KEY_NAME "host.pem"

ss_status host_key_public(uint8_t key[PUBLIC_KEY_BYTES], struct ss_error *error)
{
    char path[PATH_MAX];
    bool is_new = false;

    if (home_make_folder("", path, error) || home_path(HOST_KEY_NAME, path, error))
        return error->status;
    return identity_public_key(path, key, &is_new, error);
}

static ss_status load(EVP_PKEY **key, struct ss_error *error)
{
    char path[PATH_MAX];

    if (home_path(HOST_KEY_NAME, path, error))
        return error->status;
    if (access(path, F_OK) != 0)
        return ss_fail(error, SS_REFUSED,
                       "SQLSHIELD_HOME has no host key. Send what `sqlshield keeper identity` prints to the "
                       "keeper's operator, for `sqlshield keeper allow`");
    return identity_load(path, key, error);
}

ss_status host_key_sign(const uint8_t binding[KEEPER_BINDING_BYTES], struct writer *evidence,
                        struct ss_error *error)
{
    uint8_t public_key[PUBLIC_KEY_BYTES] = { 0 }, signature[KEEPER_SIGNATURE_BYTES] = { 0 };
    size_t size = sizeof signature;
    EVP_PKEY *key = NULL;

    if (load(&key, error))
        return error->status;

    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool is_signed = context && public_bytes_of(key, public_key) &&
                     EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1 &&
                     EVP_DigestSign(context, signature, &size, binding, KEEPER_BINDING_BYTES) == 1;
    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    write_bytes(evidence, public_key, sizeof public_key);
    write_bytes(evidence, signature, sizeof signature);
    return is_signed ? SS_OK : ss_fail(error, SS_HOST, "OpenSSL could not sign with the host key");
}

bool host_key_has_signed(const uint8_t key[PUBLIC_KEY_BYTES], const uint8_t binding[KEEPER_BINDING_BYTES],
                         const uint8_t signature[KEEPER_SIGNATURE_BYTES])
{
    EVP_PKEY *public_key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, key, PUBLIC_KEY_BYTES);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool has_signed =
        public_key && context && EVP_DigestVerifyInit(context, NULL, NULL, NULL, public_key) == 1 &&
        EVP_DigestVerify(context, signature, KEEPER_SIGNATURE_BYTES, binding, KEEPER_BINDING_BYTES) == 1;

    EVP_MD_CTX_free(context);
    EVP_PKEY_free(public_key);
    return has_signed;
}
