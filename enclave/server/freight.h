/* freight.h (trusted): has the host move a connection's payloads between its rings and the pool, one at a
 * time (struct haul, in common/board.h). A place in the pool stays held until the host has let go of it. A
 * host that lies here only spoils payloads, which it could do anyway. */
#pragma once

#include "server/tls.h"
#include "session/served.h"

/* Set the three pointers and zero the rest. */
struct freight {
    struct haul *untrusted_haul;
    struct tls *tls;
    struct visit *visit;
    enum {
        FREIGHT_NONE,
        FREIGHT_COMING,
        FREIGHT_GOING
    } under_way;
};

/* Whether the session's next request has to wait. */
bool freight_holds_up(const struct freight *freight);
/* Takes note if the host has finished. */
void freight_check(struct freight *freight);
/* When the session can do nothing more. A payload that no request awaits is dropped. */
void freight_receive(struct freight *freight);
/* When every reply is in the ring. */
void freight_send(struct freight *freight);
/* Lets go of the parcel, unless the host has it. */
void freight_drop_parcel(struct freight *freight);
/* Asks the host to stop, which breaks the stream. */
void freight_withdraw(struct freight *freight);
