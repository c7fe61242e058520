/* stand_in_dcap.h: a stand-in for Intel's two DCAP libraries, for tests alone. It signs and verifies nothing:
 * it answers as it is told to, and notes what it was asked. */
#pragma once

#include "attest/dcap.h"

enum {
    STAND_IN_TARGET_BYTE = 0x7a,
    STAND_IN_QUOTE_BYTES = 48 + 384 + 4 + 64
};

struct stand_in {
    uint32_t target_error, size_error, quote_error, verify_error;
    uint32_t quote_size, result, expired;

    int verifications;
    uint8_t verified[STAND_IN_QUOTE_BYTES];
    time_t verified_at;
};

extern struct stand_in stand_in;

dcap_get_target_info sgx_qe_get_target_info;
dcap_get_quote_size sgx_qe_get_quote_size;
dcap_get_quote sgx_qe_get_quote;
dcap_verify_quote sgx_qv_verify_quote;
