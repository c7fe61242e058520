/* conversation.h (keeper): TLS 1.3 and frames on one connection, around a caller. */
#pragma once

#include <openssl/types.h>

#include "keeper/caller.h"

/* What all connections share. */
struct keeper_house {
    SSL_CTX *context;
    struct ledger *ledger;
    const struct policy *policy;
    int stop; /* a descriptor that can be read once every conversation is to end */
};

/* NULL if memory runs out. */
SSL_CTX *keeper_tls_context(EVP_PKEY *key);

/* Until the peer hangs up, is refused, or takes too long to be admitted. The socket must not block, and is
 * the caller's to close. `*is_admitted` is set as soon as that holds. */
void converse_with(const struct keeper_house *house, int socket, const char *peer, _Atomic bool *is_admitted);
