/* dcap.h (untrusted): the little that we use of Intel's DCAP libraries. It is declared here, so that building
 * needs none of their headers. */
#pragma once

#include <time.h>

#include "attest/attest.h"

#define DCAP_QUOTING_LIBRARY "libsgx_dcap_ql.so.1"
#define DCAP_VERIFYING_LIBRARY "libsgx_dcap_quoteverify.so.1"

/* Each returns 0 or a dcap_error. */
typedef uint32_t dcap_get_target_info(void *target_info);
typedef uint32_t dcap_get_quote_size(uint32_t *size);
typedef uint32_t dcap_get_quote(const void *report, uint32_t size, uint8_t *quote);
typedef uint32_t dcap_verify_quote(const uint8_t *quote, uint32_t size, const void *collateral, time_t now,
                                   uint32_t *expired, uint32_t *result, void *verifier_report,
                                   uint32_t supplement_size, uint8_t *supplement);

/* Those that have a known remedy. */
enum dcap_error {
    DCAP_NO_PROVIDER = 0xe00e,
    DCAP_NO_CERTIFICATE = 0xe011,
    DCAP_NETWORK_ERROR = 0xe019,
    DCAP_NO_COLLATERAL = 0xe01b,
    DCAP_CANNOT_GET_COLLATERAL = 0xe034,
    DCAP_NO_PRIVILEGE = 0xe035,
    DCAP_SERVICE_UNAVAILABLE = 0xe040,
    DCAP_NETWORK_FAILURE = 0xe041,
    DCAP_PLATFORM_UNKNOWN = 0xe047,
    DCAP_CERTIFICATES_UNAVAILABLE = 0xe049,
};

enum dcap_result {
    DCAP_UP_TO_DATE = 0,
    DCAP_CONFIGURATION_NEEDED = 0xa001,
    DCAP_OUT_OF_DATE = 0xa002,
    DCAP_OUT_OF_DATE_CONFIGURATION_NEEDED = 0xa003,
    DCAP_INVALID_SIGNATURE = 0xa004,
    DCAP_REVOKED = 0xa005,
    DCAP_UNSPECIFIED = 0xa006,
    DCAP_HARDENING_NEEDED = 0xa007,
    DCAP_CONFIGURATION_AND_HARDENING_NEEDED = 0xa008,
};

/* What Intel's library says of a quote. */
struct verdict {
    uint32_t result; /* a dcap_result, or one that is newer than we are */
    bool expired;    /* some of the collateral was out of date */
};

/* SS_OK means only that there is a verdict. */
ss_status dcap_verify(const uint8_t *quote, uint32_t size, struct verdict *verdict, struct ss_error *error);
