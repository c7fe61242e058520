#include "proxy/scram.h"

#include <string.h>

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "host/record.h"
#include "text/exact_literal.h"

#define ITERATIONS_FIELD ",i=4096"
#define PROOF_FIELD ",p="

enum {
    ITERATIONS = 4096,
    NONCE_BYTES = 18,
    KEY_DIGITS = 44, /* in base 64 */
    HEADER_BYTES = 3 /* "n,," or "y,,": no channel binding, and no other identity */
};

static bool sign(const uint8_t key[SCRAM_KEY_BYTES], const void *bytes, size_t size,
                 uint8_t signature[SCRAM_KEY_BYTES])
{
    return HMAC(EVP_sha256(), key, SCRAM_KEY_BYTES, bytes, size, signature, NULL);
}

bool scram_generate(char password[SCRAM_PASSWORD_DIGITS + 1], struct scram_verifier *verifier)
{
    struct {
        uint8_t random[SCRAM_PASSWORD_DIGITS / 2], salted[SCRAM_KEY_BYTES], client_key[SCRAM_KEY_BYTES];
    } secrets = { 0 };
    bool succeeded = RAND_priv_bytes(secrets.random, sizeof secrets.random) == 1 &&
                     RAND_bytes(verifier->salt, sizeof verifier->salt) == 1;

    hex_encode(secrets.random, sizeof secrets.random, password);
    succeeded = succeeded &&
                PKCS5_PBKDF2_HMAC(password, SCRAM_PASSWORD_DIGITS, verifier->salt, sizeof verifier->salt,
                                  ITERATIONS, EVP_sha256(), sizeof secrets.salted, secrets.salted) &&
                sign(secrets.salted, "Client Key", strlen("Client Key"), secrets.client_key) &&
                sign(secrets.salted, "Server Key", strlen("Server Key"), verifier->server_key) &&
                SHA256(secrets.client_key, sizeof secrets.client_key, verifier->stored_key);
    explicit_bzero(&secrets, sizeof secrets);
    return succeeded;
}

/* Of SCRAM_KEY_BYTES at most. */
static void write_base64(struct writer *writer, const void *bytes, size_t size)
{
    uint8_t digits[KEY_DIGITS + 1];

    write_bytes(writer, digits, (size_t)EVP_EncodeBlock(digits, bytes, (int)size));
}

static bool malformed(struct pg_fault *fault)
{
    return pg_fail_fatally(fault, PG_PROTOCOL_VIOLATION,
                           "the SCRAM message is malformed, or asks for channel binding, which needs TLS");
}

/* Takes `name` and the value up to the next comma. No value is empty but the user's name. */
static bool take_attribute(struct reader *rest, const char *name, struct text *value)
{
    const uint8_t *start = read_bytes(rest, strlen(name));

    if (!start || memcmp(start, name, strlen(name)) != 0)
        return false;

    const uint8_t *comma = memchr(rest->next, ',', rest->left);

    value->size = comma ? (size_t)(comma - rest->next) : rest->left;
    value->bytes = (const char *)read_bytes(rest, value->size);
    return true;
}

bool scram_challenge(struct scram_exchange *exchange, const struct scram_verifier *verifier,
                     struct text first, struct writer *reply, struct pg_fault *fault)
{
    struct writer *transcript = &exchange->transcript, *expected = &exchange->expected;
    struct reader rest = reader_of(first.bytes, first.size);
    uint8_t own_nonce[NONCE_BYTES], binding = read_u8(&rest);
    struct text user, nonce;

    if ((binding != 'n' && binding != 'y') || !take_attribute(&rest, ",,n=", &user) ||
        !take_attribute(&rest, ",r=", &nonce) || !nonce.size)
        return malformed(fault);
    if (RAND_bytes(own_nonce, sizeof own_nonce) != 1)
        return pg_fail_fatally(fault, PG_CANNOT_CONNECT, "OpenSSL gives no random numbers");

    size_t start = reply->size;

    write_sql(reply, "r=");
    write_bytes(reply, nonce.bytes, nonce.size);
    write_base64(reply, own_nonce, sizeof own_nonce);

    size_t nonce_size = reply->size - start;

    write_sql(reply, ",s=");
    write_base64(reply, verifier->salt, sizeof verifier->salt);
    write_sql(reply, ITERATIONS_FIELD);
    if (reply->failed)
        return pg_fail_for_memory(fault);
    write_sql(expected, "c=");
    write_base64(expected, first.bytes, HEADER_BYTES);
    write_sql(expected, ",");
    write_bytes(expected, reply->bytes + start, nonce_size);
    write_bytes(transcript, first.bytes + HEADER_BYTES, first.size - HEADER_BYTES);
    write_sql(transcript, ",");
    write_bytes(transcript, reply->bytes + start, reply->size - start);
    write_sql(transcript, ",");
    write_bytes(transcript, expected->bytes, expected->size);
    write_sql(expected, PROOF_FIELD);
    return (!transcript->failed && !expected->failed) || pg_fail_for_memory(fault);
}

bool scram_verify(struct scram_exchange *exchange, const struct scram_verifier *verifier, struct text last,
                  struct writer *reply, struct pg_fault *fault)
{
    const struct writer *transcript = &exchange->transcript, *expected = &exchange->expected;
    uint8_t key[SCRAM_KEY_BYTES + 1], signature[SCRAM_KEY_BYTES], digest[SCRAM_KEY_BYTES];

    if (last.size != expected->size + KEY_DIGITS ||
        memcmp(last.bytes, expected->bytes, expected->size) != 0 ||
        EVP_DecodeBlock(key, (const uint8_t *)last.bytes + expected->size, KEY_DIGITS) != sizeof key)
        return malformed(fault);
    if (!sign(verifier->stored_key, transcript->bytes, transcript->size, signature))
        return pg_fail_for_memory(fault);
    for (size_t i = 0; i < SCRAM_KEY_BYTES; i++)
        key[i] ^= signature[i];

    bool is_right = SHA256(key, SCRAM_KEY_BYTES, digest) &&
                    CRYPTO_memcmp(digest, verifier->stored_key, sizeof digest) == 0;

    explicit_bzero(key, sizeof key);
    if (!is_right)
        return pg_fail_fatally(fault, PG_WRONG_PASSWORD,
                               "wrong password: use the one in the URL that `sqlshield proxy` printed, "
                               "which is new at each start");
    if (!sign(verifier->server_key, transcript->bytes, transcript->size, signature))
        return pg_fail_for_memory(fault);
    write_sql(reply, "v=");
    write_base64(reply, signature, sizeof signature);
    return true;
}

void scram_free(struct scram_exchange *exchange)
{
    writer_free(&exchange->transcript);
    writer_free(&exchange->expected);
}
