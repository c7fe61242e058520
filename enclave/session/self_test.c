/* self_test.c (trusted): tries the platform's services for `sqlshield doctor`. It touches no user's data. */
#include "common/self_test.h"

#include <string.h>

#include "common/status.h"
#include "platform/backend.h"
#include "platform/untrusted.h"
#include "sqlshield_t.h"
#include "store/seal.h"

uint32_t ecall_self_test(uint32_t *working, uint8_t *measurement)
{
    _Alignas(8) uint8_t sealed[REPORT_DATA_BYTES + SEALING_OVERHEAD];
    uint8_t sample[REPORT_DATA_BYTES] = { 0 }, unsealed[sizeof sample], report[REPORT_BYTES];

    count_ecall();
    if (!working || !measurement)
        return SS_INVALID;
    *working = openssl_uses_aes_ni() ? WORKS_AES_NI : 0;
    if (random_bytes(sample, sizeof sample))
        *working |= WORKS_RANDOMNESS;
    if (seal_to_platform(sample, sizeof sample, sealed) &&
        unseal_from_platform(sealed, sizeof sample, unsealed) && memcmp(sample, unsealed, sizeof sample) == 0)
        *working |= WORKS_SEALING;
    if (report_create(NULL, sample, report) && report_verify(report, measurement))
        *working |= WORKS_REPORTS;
    return SS_OK;
}
