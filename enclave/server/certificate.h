/* certificate.h (trusted): the server's certificate (docs/protocol.md, "The channel").
 *
 * Whoever has a database's key can read its server key, so a quote on that alone could be borrowed by a
 * program outside any enclave. TLS therefore uses a key that is never stored, and the quote covers both. */
#pragma once

#include <openssl/ssl.h>

#include "platform/backend.h"
#include "session/server_key.h"

EVP_PKEY *channel_key_create(void);
bool write_report_data(const EVP_PKEY *channel_key, const uint8_t server_seed[SERVER_SEED_BYTES],
                       uint8_t data[REPORT_DATA_BYTES]);
/* The quote may be empty. */
bool use_certificate(SSL_CTX *context, EVP_PKEY *channel_key, const uint8_t server_seed[SERVER_SEED_BYTES],
                     const uint8_t *quote, size_t quote_size);
