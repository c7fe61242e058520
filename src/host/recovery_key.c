/* recovery_key.c (untrusted): a key as text for paper. After the prefix come the key and the start of its
 * name, as a checksum, in Crockford's base 32. */
#include <ctype.h>
#include <string.h>

#include "host/key_files.h"

#define PREFIX "SQLSHIELD1"
#define PREFIX_AS_READ "SQ1SH1E1D1"

enum {
    CHECK_BYTES = 3,
    PAYLOAD_BYTES = SECRET_KEY_BYTES + CHECK_BYTES,
    SYMBOL_BITS = 5,
    SYMBOL_COUNT = PAYLOAD_BYTES * 8 / SYMBOL_BITS,
    GROUP_SYMBOLS = 4,
    PREFIX_LENGTH = sizeof PREFIX - 1,
};

static const char alphabet[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

void recovery_key_format(const struct secret *key, char text[RECOVERY_KEY_TEXT_MAX])
{
    uint8_t payload[SECRET_KEY_BYTES + KEY_NAME_BYTES];

    *text = '\0';
    if (!name_key(key->bytes, payload + SECRET_KEY_BYTES))
        return;
    memcpy(payload, key->bytes, SECRET_KEY_BYTES);
    text = stpcpy(text, PREFIX);
    for (size_t symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        size_t bit = symbol * SYMBOL_BITS;
        unsigned window = (unsigned)payload[bit / 8] << 8 | payload[bit / 8 + 1];

        if (symbol % GROUP_SYMBOLS == 0)
            *text++ = '-';
        *text++ = alphabet[window >> (16 - SYMBOL_BITS - bit % 8) & 31];
    }
    *text = '\0';
    explicit_bzero(payload, sizeof payload);
}

/* Drops separators, among them the non-ASCII dashes and spaces of word processors, and unifies look-alikes.
 */
static size_t read_symbols(const char *text, char symbols[RECOVERY_KEY_TEXT_MAX])
{
    size_t count = 0;

    for (; *text && count < RECOVERY_KEY_TEXT_MAX - 1; text++) {
        int byte = toupper((unsigned char)*text);

        if (isascii(byte) && !isspace(byte) && byte != '-')
            symbols[count++] = (char)(byte == 'O' ? '0' : byte == 'I' || byte == 'L' ? '1' : byte);
    }
    symbols[count] = '\0';
    return count;
}

bool is_recovery_key(const char *text)
{
    char symbols[RECOVERY_KEY_TEXT_MAX];
    bool is_one = read_symbols(text, symbols) >= PREFIX_LENGTH + SYMBOL_COUNT / 2 &&
                  memcmp(symbols, PREFIX_AS_READ, PREFIX_LENGTH) == 0;

    explicit_bzero(symbols, sizeof symbols);
    return is_one;
}

static bool decode(const char *symbols, struct secret *key)
{
    uint8_t payload[PAYLOAD_BYTES + 1] = { 0 }, name[KEY_NAME_BYTES];

    if (strspn(symbols, alphabet) != SYMBOL_COUNT)
        return false;
    for (size_t symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        size_t bit = symbol * SYMBOL_BITS;
        unsigned window = (unsigned)(strchr(alphabet, symbols[symbol]) - alphabet)
                          << (16 - SYMBOL_BITS - bit % 8);

        payload[bit / 8] |= (uint8_t)(window >> 8);
        payload[bit / 8 + 1] |= (uint8_t)window;
    }
    bool sound = name_key(payload, name) && memcmp(name, payload + SECRET_KEY_BYTES, CHECK_BYTES) == 0;
    if (sound) {
        *key = (struct secret){ .kind = SLOT_RECOVERY, .size = SECRET_KEY_BYTES };
        memcpy(key->bytes, payload, SECRET_KEY_BYTES);
    }
    explicit_bzero(payload, sizeof payload);
    return sound;
}

ss_status recovery_key_parse(const char *text, struct secret *key, struct ss_error *error)
{
    char symbols[RECOVERY_KEY_TEXT_MAX];
    size_t count = read_symbols(text, symbols);
    ss_status status = SS_OK;

    if (count < PREFIX_LENGTH || memcmp(symbols, PREFIX_AS_READ, PREFIX_LENGTH) != 0)
        status = ss_fail(error, SS_REFUSED, "that is not a recovery key: one starts with " PREFIX);
    else if (count != PREFIX_LENGTH + SYMBOL_COUNT)
        status = ss_fail(error, SS_REFUSED,
                         "the recovery key has a typo: %zu characters follow " PREFIX ", and %d should",
                         count - PREFIX_LENGTH, SYMBOL_COUNT);
    else if (!decode(symbols + PREFIX_LENGTH, key))
        status = ss_fail(error, SS_REFUSED, "the recovery key has a typo: its checksum does not match");
    explicit_bzero(symbols, sizeof symbols);
    return status;
}
