/* scram.h (untrusted): the server's side of SCRAM-SHA-256 (RFC 5802 and 7677), without channel binding, which
 * takes TLS. The password never crosses the socket, and the client learns that this is its proxy. */
#pragma once

#include "proxy/fault.h"
#include "text/display.h"

#define SCRAM_MECHANISM "SCRAM-SHA-256"

enum {
    SCRAM_KEY_BYTES = 32,
    SCRAM_SALT_BYTES = 16,
    SCRAM_PASSWORD_DIGITS = 32
};

struct scram_verifier {
    uint8_t salt[SCRAM_SALT_BYTES];
    uint8_t stored_key[SCRAM_KEY_BYTES], server_key[SCRAM_KEY_BYTES];
};

/* Makes up a password, of hexadecimal digits. False if OpenSSL fails. */
bool scram_generate(char password[SCRAM_PASSWORD_DIGITS + 1], struct scram_verifier *verifier);

/* All zeroes to begin with. */
struct scram_exchange {
    struct writer transcript; /* what both sides sign */
    struct writer expected;   /* the client's last message, up to its proof */
};

/* Each takes a message of the client's, and adds the answer to `reply`. */
bool scram_challenge(struct scram_exchange *exchange, const struct scram_verifier *verifier,
                     struct text first, struct writer *reply, struct pg_fault *fault);
bool scram_verify(struct scram_exchange *exchange, const struct scram_verifier *verifier, struct text last,
                  struct writer *reply, struct pg_fault *fault);
void scram_free(struct scram_exchange *exchange);
