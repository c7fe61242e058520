#include "attest/stand_in_dcap.h"

#include <string.h>

enum {
    INVALID_PARAMETER = 0xe002
};

struct stand_in stand_in;

uint32_t sgx_qe_get_target_info(void *target_info)
{
    memset(target_info, STAND_IN_TARGET_BYTE, SGX_TARGET_INFO_BYTES);
    return stand_in.target_error;
}

uint32_t sgx_qe_get_quote_size(uint32_t *size)
{
    *size = stand_in.quote_size;
    return stand_in.size_error;
}

uint32_t sgx_qe_get_quote(const void *report, uint32_t size, uint8_t *quote)
{
    if (size != STAND_IN_QUOTE_BYTES)
        return INVALID_PARAMETER;
    memset(quote, 0, size);
    quote[0] = 3;
    quote[2] = 2;
    memcpy(quote + 48, report, 384);
    quote[432] = 64;
    return stand_in.quote_error;
}

uint32_t sgx_qv_verify_quote(const uint8_t *quote, uint32_t size, const void *collateral, time_t now,
                             uint32_t *expired, uint32_t *result, void *verifier_report,
                             uint32_t supplement_size,
                             uint8_t *supplement) /* NOLINT(readability-non-const-parameter) */
{
    if (size != STAND_IN_QUOTE_BYTES || collateral || verifier_report || supplement_size || supplement)
        return INVALID_PARAMETER;
    stand_in.verifications++;
    memcpy(stand_in.verified, quote, size);
    stand_in.verified_at = now;
    *expired = stand_in.expired;
    *result = stand_in.result;
    return stand_in.verify_error;
}
