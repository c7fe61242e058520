/* approval.h (both sides): an owner's signature on one change to one state of a locked database
 * (docs/locked.md). */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/ed25519.h"

enum {
    APPROVAL_DIGEST_BYTES = 32,
    CHANGE_BYTES_MAX = 1 << 20
};

/* What is signed. No handshake of TLS, which uses the same key, signs anything that starts so. */
struct approved {
    char label[sizeof "sqlshield approval 1"];
    uint8_t policy[APPROVAL_DIGEST_BYTES], change[APPROVAL_DIGEST_BYTES];
};

struct approval {
    uint8_t owner[PUBLIC_KEY_BYTES];
    uint8_t signature[SIGNATURE_BYTES];
};

/* False if memory runs out. */
bool approved_of(struct approved *approved, const void *policy, size_t policy_size, const void *change,
                 size_t change_size);
bool approval_is_for(const struct approval *approval, const struct approved *approved);
