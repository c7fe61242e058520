#include "keeper/own_key.h"

#include <string.h>

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "channel/identity.h"
#include "keeper/shelf.h"

#define RECORD_NAME "identity"

enum {
    SEED_BYTES = 32
};

/* SS_BUSY if another process made one meanwhile. */
static ss_status obtain_seed(struct ledger *ledger, uint8_t seed[SEED_BYTES], struct ss_error *error)
{
    struct shelved shelved;
    uint64_t revision = 0;

    if (shelf_read(ledger, RECORD_NAME, "", &shelved, error))
        return error->status;
    read_into(&shelved.fields, seed, SEED_BYTES);
    if (shelved.record.revision)
        return shelf_finish(&shelved, error);
    if (RAND_priv_bytes(seed, SEED_BYTES) != 1)
        return ss_fail(error, SS_HOST, "OpenSSL gives no random numbers");
    write_bytes(shelf_draft(RECORD_NAME, "", &shelved), seed, SEED_BYTES);
    return shelf_write(ledger, &shelved, &revision, error);
}

ss_status own_key_load(struct ledger *ledger, EVP_PKEY **key, uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES],
                       struct ss_error *error)
{
    uint8_t seed[SEED_BYTES], public_key[PUBLIC_KEY_BYTES];
    ss_status status = obtain_seed(ledger, seed, error);

    if (status == SS_BUSY)
        status = obtain_seed(ledger, seed, error);

    EVP_PKEY *pair = status ? NULL : EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, sizeof seed);
    explicit_bzero(seed, sizeof seed);
    if (!status && !(public_bytes_of(pair, public_key) && fingerprint_of(public_key, fingerprint)))
        status = ss_fail(error, SS_NOMEM, "out of memory");
    if (key && !status)
        *key = pair;
    else
        EVP_PKEY_free(pair);
    return status;
}
