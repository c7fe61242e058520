/* settle.c (trusted): syncs, and moves of the anchor.
 *
 * A failed sync is never tried again: the kernel may have dropped the pages and would report success. The
 * store dies instead, and leaves its files as they are, since the anchor may name the state before or after.
 */
#include <stdio.h>
#include <string.h>

#include "store/internal.h"

enum {
    ANCHOR_TRIES = 3
};

ss_status die(struct store *store, struct ss_error *error)
{
    size_t length = strlen(error->message);

    if (error->status != SS_VIOLATION && store->header.commit)
        snprintf(error->message + length, sizeof error->message - length,
                 ". Every commit that was acknowledged as durable is safe; open the database again to see "
                 "whether later ones took effect");
    store->cause_of_death = *error;
    store->dead = true;
    return error->status;
}

ss_status sync_or_die(struct store *store, struct medium file, enum file_call call, struct ss_error *error)
{
    if (check_alive(store, error))
        return error->status;
    return host_status(medium_call(file, call, 0), error) ? die(store, error) : SS_OK;
}

/* This may run beside the store's other calls, so it leaves their alarm alone. */
static void report_fork(const struct store *store, uint64_t commit, struct ss_error *error)
{
    store_log_event(store, &(struct event){ .kind = EVENT_FORKED, .commit_found = commit });
    ss_fail(
        error, SS_VIOLATION,
        "freshness violation: %s was forked: another copy of it has committed, or its anchor was replaced, "
        "so commit %llu does not count. To go on with this copy as an independent database, run: "
        "sqlshield adopt %s",
        store->shown_path, (unsigned long long)commit, store->arguments);
}

/* A move that got no answer may have happened, so it is sent again unchanged. */
static ss_status move_in_a_file(struct store *store, const struct anchor_value *next, struct ss_error *error)
{
    ss_status status = store->anchor ? SS_HOST : SS_OK;

    for (unsigned tries = 0; tries < ANCHOR_TRIES && status && status != SS_VIOLATION; tries++)
        status = store->anchor->move(store->anchor, store->id, &store->anchored, next, error);
    if (status == SS_VIOLATION)
        report_fork(store, next->commit, error);
    return status ? die(store, error) : SS_OK;
}

ss_status move_anchor(struct store *store, const struct anchor_value *next, struct ss_error *error)
{
    if ((is_kept(store) ? move_at_keeper : move_in_a_file)(store, next, error))
        return error->status;
    store->anchored = *next;
    store->anchored_commit = next->commit;
    return SS_OK;
}

void note_pending(struct store *store, const struct anchor_value *value)
{
    lock_acquire(&store->pending_lock);
    store->pending = *value;
    store->pending_commit = value->commit;
    lock_release(&store->pending_lock);
}

void note_anchored(struct store *store, const struct anchor_value *value)
{
    lock_acquire(&store->settling);
    store->anchored = *value;
    store->anchored_commit = value->commit;
    lock_release(&store->settling);
}

bool store_is_settled(const struct store *store)
{
    return !store->dead && store->pending_commit <= store->anchored_commit;
}

uint64_t store_anchored_commit(const struct store *store)
{
    return store->anchored_commit;
}

const struct ss_error *store_cause_of_death(const struct store *store)
{
    return store->dead ? &store->cause_of_death : NULL;
}

static ss_status settle_pending(struct store *store, struct ss_error *error)
{
    lock_acquire(&store->pending_lock);
    struct anchor_value next = store->pending;
    lock_release(&store->pending_lock);

    if (sync_or_die(store, (struct medium){ .handle = store->log }, FILE_SYNC, error) ||
        (store->log_is_new && sync_or_die(store, store->file, FILE_SYNC_FOLDER, error)))
        return error->status;
    store->log_is_new = false;
    return move_anchor(store, &next, error);
}

ss_status store_settle(struct store *store, struct ss_error *error)
{
    uint64_t wanted = store->pending_commit;

    lock_acquire(&store->settling);
    ss_status status = check_alive(store, error);
    struct anchor_value unanswered = store->unanswered;
    if (!status && unanswered.commit)
        status = move_anchor(store, &unanswered, error);
    if (!status && wanted > store->anchored_commit)
        status = settle_pending(store, error);
    lock_release(&store->settling);
    return status;
}
