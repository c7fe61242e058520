/* turn.h (trusted): a fair queue for something that one session at a time may use. Nobody blocks: a waiter's
 * link is called when its turn comes. Thread-safe. */
#pragma once

#include "platform/backend.h"

struct waiter {
    struct waiter *next;
    struct turn *turn; /* the one that it has or awaits; only its own thread uses this */
    _Atomic uint64_t *untrusted_called;
};

struct turn {
    struct lock lock;
    struct waiter *first; /* who has it */
};

/* Whether the waiter has the turn now. If not, it `queues` or stays as it was. */
bool turn_take(struct turn *turn, struct waiter *waiter, bool queues);
/* Gives up its turn or its place, if it has one. */
void turn_leave(struct waiter *waiter);
