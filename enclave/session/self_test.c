/* self_test.c (trusted): tries the platform's services for `sqlshield doctor`. It touches no user's data. */
#include "common/self_test.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "common/status.h"
#include "platform/backend.h"
#include "platform/untrusted.h"
#include "sqlshield_t.h"

/* OpenSSL describes what it uses as "OPENSSL_ia32cap=0x...", with CPUID leaf 1's ECX in the upper half. */
static bool openssl_uses_aes_ni(void)
{
    const uint64_t aes_and_pclmul = (uint64_t)1 << 57 | (uint64_t)1 << 33;
    const char *settings = OPENSSL_info(OPENSSL_INFO_CPU_SETTINGS);
    const char *number = settings ? strchr(settings, '=') : NULL;

    return number && (strtoull(number + 1, NULL, 16) & aes_and_pclmul) == aes_and_pclmul;
}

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
