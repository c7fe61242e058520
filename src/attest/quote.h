/* quote.h (untrusted): what an SGX quote claims. Reading it proves nothing: Intel's library checks the
 * signatures, which cover all of these fields. */
#pragma once

#include "attest/attest.h"

enum {
    MEASUREMENT_BYTES = 32
};

struct claims {
    uint8_t measurement[MEASUREMENT_BYTES]; /* MRENCLAVE */
    uint8_t signer[MEASUREMENT_BYTES];      /* MRSIGNER */
    uint16_t product;
    uint16_t security_version;
    bool debug;
    uint8_t data[QUOTE_DATA_BYTES];
};

/* Takes only the kind that quote_create makes: version 3, of an SGX enclave, signed with ECDSA P-256. */
ss_status quote_parse(const uint8_t *quote, size_t size, struct claims *claims, struct ss_error *error);
