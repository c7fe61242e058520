/* own_key.h (keeper): the keeper's Ed25519 key. It is in the ledger, so all keepers that share one are the
 * same keeper. */
#pragma once

#include <openssl/types.h>

#include "common/keeping.h"
#include "keeper/ledger.h"

/* It is made if the ledger has none. The caller frees it, unless `key` is NULL. */
ss_status own_key_load(struct ledger *ledger, EVP_PKEY **key, uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES],
                       struct ss_error *error);
