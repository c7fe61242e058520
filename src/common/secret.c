#include "common/secret.h"

#include <string.h>

#include <openssl/evp.h>

bool name_key(const uint8_t key[SECRET_KEY_BYTES], uint8_t name[KEY_NAME_BYTES])
{
    static const char purpose[] = "sqlshield key name";
    uint8_t digest[EVP_MAX_MD_SIZE];

    if (!EVP_Q_mac(NULL, "HMAC", NULL, "SHA256", NULL, key, SECRET_KEY_BYTES, (const uint8_t *)purpose,
                   sizeof purpose - 1, digest, sizeof digest, NULL))
        return false;
    memcpy(name, digest, KEY_NAME_BYTES);
    return true;
}
