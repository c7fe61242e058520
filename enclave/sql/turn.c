#include "sql/turn.h"

static struct waiter **place_of(struct turn *turn, const struct waiter *waiter)
{
    struct waiter **place = &turn->first;

    while (*place && *place != waiter)
        place = &(*place)->next;
    return place;
}

bool turn_take(struct turn *turn, struct waiter *waiter, bool queues)
{
    lock_acquire(&turn->lock);
    if (!waiter->turn && (queues || !turn->first)) {
        waiter->turn = turn;
        waiter->next = NULL;
        *place_of(turn, waiter) = waiter;
    }

    bool has_it = turn->first == waiter;
    lock_release(&turn->lock);
    return has_it;
}

void turn_leave(struct waiter *waiter)
{
    struct turn *turn = waiter->turn;

    if (!turn)
        return;
    lock_acquire(&turn->lock);
    if (turn->first == waiter && waiter->next)
        *waiter->next->untrusted_called = 1;
    *place_of(turn, waiter) = waiter->next;
    lock_release(&turn->lock);
    waiter->turn = NULL;
}
