/* guest.h (trusted): one connection to the server: TLS around a session, and the limits on it. One worker at
 * a time, and none while it waits: for input, for room, for its turn or for the anchor.
 *
 * Time is the host's word, so a limit protects other clients from this one, and nobody from the host. */
#pragma once

#include "server/tls.h"
#include "session/session.h"

/* What the guests share. */
struct house {
    struct served *served;
    SSL_CTX *context;
    struct board *untrusted_board;
    _Atomic uint64_t last_id;
    _Atomic uint64_t long_requests; /* running now */
    _Atomic uint64_t logged_failure_at;
};

struct guest;

/* NULL if memory runs out. */
struct guest *guest_create(struct house *house, size_t link);
void guest_destroy(struct guest *guest);

/* Does what can be done now, and says in the link's words when there will be more. False once it is finished.
 */
bool guest_attend(struct guest *guest);
/* Whether replies wait for a commit to be anchored, or for the keeper's word. */
bool guest_awaits_anchor(const struct guest *guest);
