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
    uint8_t public_key[PUBLIC_KEY_BYTES] = { 0 }, signature[SIGNATURE_BYTES] = { 0 };
    EVP_PKEY *key = NULL;

    if (load(&key, error))
        return error->status;

    bool is_signed = identity_sign(key, binding, KEEPER_BINDING_BYTES, public_key, signature);
    EVP_PKEY_free(key);
    write_bytes(evidence, public_key, sizeof public_key);
    write_bytes(evidence, signature, sizeof signature);
    return is_signed ? SS_OK : ss_fail(error, SS_HOST, "OpenSSL could not sign with the host key");
}
