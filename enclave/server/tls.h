/* tls.h (trusted): the server's end of TLS 1.3, over a link's rings (docs/protocol.md, "The channel"). */
#pragma once

#include <openssl/ssl.h>

#include "common/board.h"
#include "common/cursor.h"
#include "common/records.h"
#include "common/serving.h"

/* One thread at a time. It must not move once it is open. */
struct tls {
    SSL *ssl;
    struct ring_end requests, replies;
    struct record_place incoming;
    bool has_lent_replies; /* the host is writing a payload there */
    size_t allowance;   /* what may still be read of the ring, so that no client keeps a worker to itself */
    uint64_t rekeys_at; /* a count of bytes */
    bool awaits_room;   /* in the ring of replies */
    bool failed;
};

/* It has no certificate yet. NULL if memory runs out. */
SSL_CTX *tls_context_create(void);

bool tls_open(struct tls *tls, SSL_CTX *context, struct ring_pair *untrusted_rings);
/* Tells the client that nothing was cut off, if it can. Harmless on all zeroes. */
void tls_close(struct tls *tls);

/* None of these waits. Each does what it can, or sets `failed`. */
bool tls_shake_hands(struct tls *tls);
/* Appends to `input` until that has `size_max` bytes, or a record more. */
void tls_receive(struct tls *tls, struct writer *input, size_t size_max);
/* What it does not take must be offered again, with more or without. */
size_t tls_send(struct tls *tls, const uint8_t *bytes, size_t size);

/* The size of the payload at which reading has stopped, or 0. The next call goes on behind it. */
size_t tls_payload_ahead(const struct tls *tls);
void tls_pass_payload(struct tls *tls);
/* After the host has written so many bytes. */
void tls_take_back_replies(struct tls *tls, size_t size);

/* After the handshake, in which the client has proved that it holds the key, if it has one. Sets `failed` if
 * memory runs out. */
bool tls_client_key(struct tls *tls, uint8_t key[PUBLIC_KEY_BYTES]);
