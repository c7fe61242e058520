/* observe.c (trusted): lets a second thread read a local session's counters while a statement runs. The host
 * is that session's client, and could ask for the same with SQL. */
#include "session/session.h"

/* It guards every session's `shown`, and so keeps that database open. */
static struct lock lock = LOCK_INITIALIZER;

void session_show(struct session *session, struct database *database)
{
    lock_acquire(&lock);
    session->shown = database;
    lock_release(&lock);
}

ss_status session_observe(const struct session *session, enum observation what, struct writer *rows)
{
    const struct listing *listing = what == OBSERVE_STATS ? &stats_listing : &pages_listing;
    struct ss_error unreported;

    lock_acquire(&lock);

    ss_status status = session->shown ? listing->list(session->shown, rows, &unreported) : SS_INVALID;
    lock_release(&lock);
    return status || !rows->failed ? status : SS_INVALID;
}
