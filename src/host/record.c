#include "host/record.h"

#include <errno.h>
#include <string.h>

#include <openssl/crypto.h>
#include <openssl/sha.h>

enum {
    RECORD_VERSION = 1
};

void record_begin(struct writer *record, const char *magic)
{
    write_bytes(record, magic, RECORD_MAGIC_BYTES);
    write_u32(record, RECORD_VERSION);
}

bool record_end(struct writer *record)
{
    uint8_t checksum[CHECKSUM_BYTES];

    if (record->failed || !SHA256(record->bytes, record->size, checksum))
        record->failed = true;
    else
        write_bytes(record, checksum, sizeof checksum);
    if (record->failed)
        errno = ENOMEM;
    return !record->failed;
}

enum record_state record_open(const uint8_t *bytes, size_t size, const char *magic, struct reader *fields)
{
    uint8_t checksum[CHECKSUM_BYTES];

    *fields = (struct reader){ .failed = true };
    if (size < RECORD_MAGIC_BYTES || memcmp(bytes, magic, RECORD_MAGIC_BYTES) != 0)
        return RECORD_FOREIGN;
    if (size < RECORD_FRAME_BYTES || !SHA256(bytes, size - CHECKSUM_BYTES, checksum) ||
        memcmp(checksum, bytes + size - CHECKSUM_BYTES, CHECKSUM_BYTES) != 0)
        return RECORD_DAMAGED;

    struct reader reader = reader_of(bytes + RECORD_MAGIC_BYTES, size - RECORD_MAGIC_BYTES - CHECKSUM_BYTES);
    if (read_u32(&reader) != RECORD_VERSION)
        return RECORD_NEWER;
    *fields = reader;
    return RECORD_SOUND;
}

void hex_encode(const uint8_t *bytes, size_t size, char *text)
{
    static const char digits[] = "0123456789abcdef";

    for (size_t i = 0; i < size; i++) {
        *text++ = digits[bytes[i] >> 4];
        *text++ = digits[bytes[i] & 15];
    }
    *text = '\0';
}

bool hex_decode(const char *text, uint8_t *bytes, size_t size)
{
    return strlen(text) == 2 * size && OPENSSL_hexstr2buf_ex(bytes, size, NULL, text, '\0');
}

bool is_all_zero(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}
