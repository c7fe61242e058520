/* keeper_link.h (trusted): one TLS 1.3 connection to a keeper. It ends here, and the host only moves its
 * bytes. Nothing is sent to a peer that lacks the key with the fingerprint. One thread at a time. */
#pragma once

#include <openssl/types.h>

#include "common/keeping.h"
#include "common/status.h"

/* All zeroes is a closed one. It must not move while it is open. */
struct keeper_link {
    SSL *tls;
    int64_t connection;
    const uint8_t *fingerprint;
    bool met_impostor;
};

/* After any failure the link must be closed. `fingerprint` must outlive it. */
ss_status keeper_link_open(struct keeper_link *link, const uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES],
                           struct ss_error *error);
void keeper_link_close(struct keeper_link *link);

/* Appends what shows the keeper which host and which enclave are at this end of this connection. */
ss_status keeper_link_write_evidence(struct keeper_link *link, struct writer *request,
                                     struct ss_error *error);
/* Sends a frame, and points `reply` at the payload of the one that answers it, in `buffer`. */
ss_status keeper_link_call(struct keeper_link *link, const struct writer *frame,
                           uint8_t buffer[KEEPER_REPLY_BYTES_MAX], struct reader *reply,
                           struct ss_error *error);
