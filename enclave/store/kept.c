/* kept.c (trusted): a store's dealings with its keeper.
 *
 * Every writer raises the incarnation before it writes. That fences any other, and it also voids a move that
 * an earlier process sent and never heard of again, which could else name a record that is since overwritten.
 */
#include "store/kept.h"

#include <string.h>

#include <openssl/crypto.h>

#include "platform/untrusted.h"
#include "store/internal.h"

enum {
    CHECKPOINT_PATIENCE_MILLISECONDS = 60000,
    PAUSE_MICROSECONDS = 250000,
    TRIES_MAX = CHECKPOINT_PATIENCE_MILLISECONDS / (PAUSE_MICROSECONDS / 1000)
};

struct keeper *store_keeper(const struct store *store)
{
    return store->keeper;
}

bool is_kept(const struct store *store)
{
    return store->keeper && store->anchor;
}

ss_status meet_keeper(struct store *store, struct ss_error *error)
{
    const struct keeping *keeping = &store->header.keeping;

    keeper_destroy(store->keeper);
    store->keeper = *keeping->name ? keeper_create(keeping, store->id) : NULL;
    store->anchor = store->keeper ? keeper_anchor(store->keeper) : *keeping->name ? NULL : &file_anchor;
    return store->anchor ? SS_OK : store_no_memory(error);
}

/* From the key and the header's stamp. The anchor tells neither, and an old copy lacks the second. */
ss_status derive_pass(struct store *store, const uint8_t *header_block, bool is_anchored,
                      struct ss_error *error)
{
    uint8_t material[KEY_BYTES + sizeof(struct stamp)], pass[KEEPER_PASS_BYTES];

    if (!is_kept(store))
        return SS_OK;
    memcpy(material, live_keys(store)->key, KEY_BYTES);
    memcpy(material + KEY_BYTES, header_block + HEADER_STAMP_AT, sizeof(struct stamp));

    bool derived = derive_subkey(material, sizeof material, "sqlshield keeper pass", pass);
    if (derived)
        keeper_take_pass(store->keeper, pass, is_anchored);
    OPENSSL_cleanse(material, sizeof material);
    OPENSSL_cleanse(pass, sizeof pass);
    return derived ? SS_OK : store_no_memory(error);
}

ss_status raise_incarnation(struct store *store, struct ss_error *error)
{
    ss_status status = is_kept(store) ? keeper_raise(store->keeper, &store->end.value, error) : SS_OK;

    if (status != SS_VIOLATION)
        return status;
    return ss_fail(error, SS_BUSY,
                   "database is locked: another copy of %s has just begun to write through its keeper. Try "
                   "again",
                   store->shown_path);
}

static ss_status die_fenced(struct store *store, struct ss_error *error)
{
    store_log_event(store, &(struct event){ .kind = EVENT_FORKED, .commit_found = store->anchored.commit });
    ss_fail(
        error, SS_VIOLATION,
        "freshness violation: %s was forked, and its keeper has fenced this copy: another has been opened "
        "to serve or write, or the keeper's own state was put back. Every commit up to %llu was anchored. "
        "Stop this copy, and go on with the other",
        store->shown_path, (unsigned long long)store->anchored.commit);
    return die(store, error);
}

/* A server outlives an outage. It keeps a logged commit's move for later, but must wait out a checkpoint's,
 * since nothing can be written until it is known which header counts. */
ss_status move_at_keeper(struct store *store, const struct anchor_value *next, struct ss_error *error)
{
    ss_status status = store->anchor->move(store->anchor, store->id, &store->anchored, next, error);

    if (status && status != SS_VIOLATION && store->held) {
        if (memcmp(next->header, store->anchored.header, DIGEST_BYTES) == 0) {
            store->unanswered = *next;
            return status;
        }

        int64_t deadline = host_clock() + CHECKPOINT_PATIENCE_MILLISECONDS;
        for (unsigned tries = 0; status && status != SS_VIOLATION && !store->closing && tries < TRIES_MAX &&
                                 host_clock() < deadline;
             tries++) {
            host_sleep(PAUSE_MICROSECONDS);
            status = store->anchor->move(store->anchor, store->id, &store->anchored, next, error);
        }
    }
    store->unanswered = (struct anchor_value){ 0 };
    return status == SS_VIOLATION ? die_fenced(store, error) : status ? die(store, error) : SS_OK;
}

void store_confirm(struct store *store, bool at_any_rate)
{
    struct ss_error error;

    if (!is_kept(store) || !(at_any_rate || keeper_has_tickets(store->keeper)))
        return;
    lock_acquire(&store->settling);
    if (!store->dead && keeper_confirm(store->keeper, store->unanswered.commit ? NULL : &store->anchored,
                                       &error) == SS_VIOLATION)
        die_fenced(store, &error);
    lock_release(&store->settling);
}

/* A conflict may be with an earlier call of ours that the host held back, so only a confirmation fences. */
ss_status store_bind_builds(struct store *store, const struct builds *builds, struct ss_error *error)
{
    if (!is_kept(store) || !store->held || !builds->count || builds->count > BUILDS_MAX)
        return ss_fail(error, SS_INVALID,
                       "only a server whose database has a keeper can bind it to 1 to %d builds", BUILDS_MAX);
    if (store_settle(store, error))
        return error->status;
    lock_acquire(&store->settling);

    ss_status status = check_alive(store, error);
    if (!status)
        status = keeper_bind(store->keeper, &store->anchored, builds, error);
    lock_release(&store->settling);
    if (status != SS_VIOLATION)
        return status;
    store_confirm(store, true);
    return check_alive(store, error)
               ? error->status
               : ss_fail(error, SS_HOST, "the keeper was still busy with an earlier request: try again");
}
