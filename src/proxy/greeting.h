/* greeting.h (untrusted): a connection's first messages, which any local user can send. They are small, and
 * the stream's deadline covers them all. */
#pragma once

#include "proxy/scram.h"
#include "proxy/session.h"

/* What a client quotes to cancel a session's statement. */
struct pg_cancel_key {
    uint32_t number, secret;
};

enum pg_greeting {
    PG_TURNED_AWAY, /* with a fatal fault, unless it has gone */
    PG_CANCELS,     /* the session that has `key` */
    PG_KNOWS_PASSWORD
};

enum pg_greeting pg_greet(struct pg_session *session, const struct scram_verifier *verifier,
                          struct pg_cancel_key *key);
/* Once the server has accepted the session too. */
void pg_welcome(struct pg_session *session, struct pg_cancel_key key);
