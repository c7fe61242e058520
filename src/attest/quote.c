/* A quote, in little-endian order:
 *
 *     0  u16 version    2  u16 kind of key    4  u32 kind of enclave    8  the quoting enclave's details
 *    48  the enclave's report, without its MAC
 *   432  u32 size of the rest, which is signatures and certificates
 */
#include "attest/quote.h"

#include <string.h>

#include "common/cursor.h"

enum {
    HEADER_BYTES = 48,
    QUOTE_VERSION = 3,
    KEY_ECDSA_P256 = 2,
    KIND_SGX = 0,
    KIND_TDX = 0x81,

    REPORT_BODY_BYTES = 384,
    AT_FLAGS = 48,
    AT_MEASUREMENT = 64,
    AT_SIGNER = 128,
    AT_PRODUCT = 256,
    AT_SECURITY_VERSION = 258,
    AT_DATA = 320,
    FLAG_DEBUG = 2,
};

static uint16_t u16_at(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static ss_status malformed(struct ss_error *error)
{
    return ss_fail(error, SS_REFUSED, "the server's quote is malformed");
}

static ss_status check_header(struct reader header, struct ss_error *error)
{
    uint32_t version_and_key = read_u32(&header), kind = read_u32(&header);
    uint32_t version = version_and_key & UINT16_MAX, key = version_and_key >> 16;

    if (kind == KIND_TDX)
        return ss_fail(error, SS_REFUSED, "the server's quote is of a TDX machine, not of an SGX enclave");
    if (version != QUOTE_VERSION)
        return ss_fail(error, SS_REFUSED, "the server's quote has version %u, and this client reads only %d",
                       version, QUOTE_VERSION);
    return kind == KIND_SGX && key == KEY_ECDSA_P256 ? SS_OK : malformed(error);
}

ss_status quote_parse(const uint8_t *quote, size_t size, struct claims *claims, struct ss_error *error)
{
    struct reader reader = reader_of(quote, size);
    const uint8_t *header = read_bytes(&reader, HEADER_BYTES);

    memset(claims, 0, sizeof *claims);
    if (!header || size > QUOTE_BYTES_MAX)
        return malformed(error);
    if (check_header(reader_of(header, HEADER_BYTES), error) != SS_OK)
        return SS_REFUSED;

    const uint8_t *report = read_bytes(&reader, REPORT_BODY_BYTES);
    read_bytes(&reader, read_u32(&reader));
    if (!reader_finished(&reader))
        return malformed(error);

    memcpy(claims->measurement, report + AT_MEASUREMENT, MEASUREMENT_BYTES);
    memcpy(claims->signer, report + AT_SIGNER, MEASUREMENT_BYTES);
    memcpy(claims->data, report + AT_DATA, QUOTE_DATA_BYTES);
    claims->product = u16_at(report + AT_PRODUCT);
    claims->security_version = u16_at(report + AT_SECURITY_VERSION);
    claims->debug = report[AT_FLAGS] & FLAG_DEBUG;
    return SS_OK;
}
