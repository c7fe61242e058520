/* refresh.c (trusted): bringing a reader to the state that the anchor names, and refusing any other.
 *
 * A reader takes no lock that a writer waits for. It says which checkpoint it may be reading before it looks
 * at the anchor, so no slot of what it then finds is reused. Headers and the log are overwritten only after
 * the anchor has moved on, so a violation is real if the anchor still stands where it did. */
#include <string.h>

#include "store/internal.h"

enum {
    TRIES_MAX = 100,
    READS_IN_A_BURST = 32
};

static const char old_copy[] = "It is an old copy, or another copy of it has been written since";

static bool same_value(const struct anchor_value *a, const struct anchor_value *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static ss_status read_anchor(const struct store *store, enum anchor_reading how, struct anchor_value *value,
                             struct ss_error *error)
{
    return store->anchor->read(store->anchor, store->id, how, value, error);
}

/* Notices a file that was overwritten in place, as by cp or an adoption, without reading all of a header. */
static ss_status look_for_header(const struct store *store, bool *in_place, struct ss_error *error)
{
    uint8_t digest[DIGEST_BYTES];
    int64_t size = 0;

    *in_place = false;
    for (unsigned copy = 0; copy < 2 && !*in_place && size >= 0; copy++) {
        size = medium_read(store->file, (store->header.place ^ copy) * HEADER_BYTES + HEADER_DIGEST_AT,
                           digest, sizeof digest);
        *in_place = size == sizeof digest && memcmp(digest, store->end.value.header, sizeof digest) == 0;
    }
    return host_status(size, error);
}

ss_status is_current(struct store *store, bool *current, struct ss_error *error)
{
    struct anchor_value value = store->end.value;
    ss_status status =
        store->loaded && store->anchor ? read_anchor(store, ANCHOR_AS_IT_IS, &value, error) : SS_OK;

    *current = !status && store->loaded && same_value(&value, &store->end.value);
    return *current ? look_for_header(store, current, error) : status;
}

static ss_status take_header(struct store *store, struct header_pair *pair, int place, struct ss_error *error)
{
    struct header *header = &pair->headers[place];
    const uint8_t *digest = pair->blocks[place] + HEADER_DIGEST_AT;

    if (unlock_header(store, pair->blocks[place], header, error))
        return error->status;
    if (store->is_backup != ((header->flags & HEADER_BACKUP) != 0))
        return alarm_at(store, EVENT_REPLACED, header->commit, 0, "it changed while it was being opened",
                        error);
    /* The anchor was chosen by a header that nothing vouched for, which may have lain beside this one. */
    if (!is_same_keeping(&header->keeping,
                         store->keeper ? keeper_keeping(store->keeper) : &(struct keeping){ 0 }))
        return alarm_at(
            store, EVENT_MODIFIED, header->commit, 0,
            "one of its headers was forged to name another anchor than its own. Put the file back "
            "as it was, or a backup in its place with `sqlshield restore`",
            error);
    keys_destroy(other_keys(store, header->file_key));
    store->header = *header;
    memcpy(store->header_block, pair->blocks[place], HEADER_BYTES);
    set_end(store, (struct log_position){ .value.commit = header->commit });
    memcpy(store->end.value.head, digest, DIGEST_BYTES);
    memcpy(store->end.value.header, digest, DIGEST_BYTES);
    return derive_pass(store, store->header_block, true, error);
}

static int header_named_by(const struct header_pair *pair, const struct anchor_value *anchor)
{
    for (int place = 0; place < 2; place++)
        if (pair->states[place] == HEADER_WHOLE &&
            memcmp(pair->blocks[place] + HEADER_DIGEST_AT, anchor->header, DIGEST_BYTES) == 0)
            return place;
    return -1;
}

static ss_status explain_lost_header(struct store *store, const struct header_pair *pair, uint64_t expected,
                                     struct ss_error *error)
{
    if (newest_header(pair, NULL) >= 0 && newest_header(pair, store->id) < 0)
        return alarm_at(
            store, EVENT_REPLACED, 0, expected,
            "it became another database while it was open. If you adopted or replaced it, open it "
            "again",
            error);
    return alarm_at(store, pair->cut_short ? EVENT_TRUNCATED : EVENT_MODIFIED, 0, expected,
                    "its header is damaged. Put a backup in its place with `sqlshield restore`", error);
}

static ss_status stale_anchor(struct store *store, uint64_t found, uint64_t anchored, struct ss_error *error)
{
    return alarm_at(store, EVENT_UNANCHORED, found, anchored,
                    anchored ? "its anchor is older than it is" : "its anchor is missing or damaged", error);
}

/* A crash can leave one header that is one commit past the anchor, beside the one that the anchor names. Even
 * an adoption, which is `trusting`, then takes the named one: the other may not be durable, and never
 * counted. */
static ss_status find_header(struct store *store, const struct anchor_value *anchor, bool trusting,
                             struct ss_error *error)
{
    struct header_pair pair;

    if (read_headers(store, &pair, error))
        return error->status;

    int newest = newest_header(&pair, store->id), named = header_named_by(&pair, anchor);
    if (named < 0 && is_too_new(&pair))
        return refuse_later_format(store, error);
    if (newest < 0)
        return explain_lost_header(store, &pair, anchor->commit, error);

    uint64_t found = pair.headers[newest].commit;
    if (named >= 0 && found <= anchor->commit + 1)
        return take_header(store, &pair, named, error);
    if (trusting)
        return take_header(store, &pair, newest, error);
    /* Whoever has neither the key nor the anchor hears of the key. */
    if (!anchor->commit && take_header(store, &pair, newest, error))
        return error->status;
    if (found > anchor->commit)
        return stale_anchor(store, found, anchor->commit, error);
    return alarm_at(store, found == anchor->commit ? EVENT_FORKED : EVENT_ROLLED_BACK, found, anchor->commit,
                    old_copy, error);
}

void store_unload(struct store *store)
{
    store_undo_change(store);
    store->loaded = store->knows_free_slots = store->loose = store->log_lost = false;
    annex_clear(&store->annex);
    space_clear(&store->space);
    slot_forget(&store->slots);
}

static ss_status restart(struct store *store, const struct anchor_value *anchor, const struct replay *replay,
                         struct ss_error *error)
{
    store_unload(store);
    close_log(store);
    if (find_header(store, anchor, !store->anchor, error))
        return error->status;
    return replay->restart(replay->context, &store->header.map, error);
}

/* Records past the anchor were never acknowledged, unless one of them saw the anchor further on. */
static ss_status check_tail(struct store *store, struct ss_error *error)
{
    struct anchor_value last, now;
    uint64_t seen = 0;

    if (survey_log(store, &last, &seen, error))
        return error->status;
    if (seen <= store->end.value.commit)
        return SS_OK;
    if (read_anchor(store, ANCHOR_AS_IT_IS, &now, error))
        return error->status;
    return seen <= now.commit ? SS_OK : stale_anchor(store, last.commit, now.commit, error);
}

ss_status check_still_held(struct store *store, const struct anchor_value *anchor, struct ss_error *error)
{
    if (!store->held || same_value(anchor, &store->anchored))
        return SS_OK;
    return alarm_at(store, EVENT_FORKED, store->anchored.commit, anchor->commit,
                    "Another copy of it has committed while this one was being served, or its anchor was "
                    "replaced",
                    error);
}

static ss_status catch_up(struct store *store, const struct anchor_value *anchor, const struct replay *replay,
                          struct ss_error *error)
{
    bool follows = store->loaded && memcmp(anchor->header, store->end.value.header, DIGEST_BYTES) == 0;

    if (check_still_held(store, anchor, error))
        return error->status;
    if (anchor->commit < store->anchored_commit)
        return stale_anchor(store, store->anchored_commit, anchor->commit, error);
    if ((follows && look_for_header(store, &follows, error)) ||
        (!follows && restart(store, anchor, replay, error)) || replay_log(store, anchor, replay, error) ||
        (!follows && check_tail(store, error)))
        return error->status;
    note_anchored(store, anchor);
    return SS_OK;
}

/* Whatever the anchor says: a header and, but for a backup, every whole commit after it. */
static ss_status take_on_trust(struct store *store, const struct replay *replay, struct ss_error *error)
{
    struct anchor_value last = { 0 };
    uint64_t seen = 0;

    /* One that cannot be read, or a keeper that is gone, is what an adoption is for. */
    if (!store->is_backup && !store->keeper)
        file_anchor.read(&file_anchor, store->id, ANCHOR_DURABLY, &last, error);
    if (restart(store, &last, replay, error))
        return error->status;
    if (store->is_backup)
        return SS_OK;
    return survey_log(store, &last, &seen, error) ? error->status : replay_log(store, &last, replay, error);
}

static ss_status follow_anchor(struct store *store, const struct replay *replay, struct ss_error *error)
{
    struct anchor_value before, after;

    if (read_anchor(store, ANCHOR_DURABLY, &before, error))
        return error->status;
    for (unsigned tries = 0; tries < TRIES_MAX; tries++, before = after) {
        struct ss_error second_error;
        bool was_loaded = store->loaded;
        ss_status status = catch_up(store, &before, replay, error);

        if (status != SS_VIOLATION || !store->alarm.kind)
            return status;
        store_unload(store);
        if (read_anchor(store, ANCHOR_DURABLY, &after, &second_error) ||
            (same_value(&before, &after) && !was_loaded))
            return status;
        raise_alarm(store, SS_OK);
    }
    return ss_fail(error, SS_BUSY, "database is locked: %s changes faster than it can be read",
                   store->shown_path);
}

static ss_status lock_to_read(struct store *store, uint64_t checkpoint, struct ss_error *error)
{
    ss_status status = host_status(medium_call(store->file, FILE_LOCK_READ, checkpoint), error);

    store->read_lock = status ? 0 : checkpoint;
    return status;
}

static ss_status refresh(struct store *store, const struct replay *replay, struct ss_error *error)
{
    ss_status status =
        store->anchor ? follow_anchor(store, replay, error) : take_on_trust(store, replay, error);

    /* Its log now goes by another name, so what is missing from this one proves nothing. */
    if (status == SS_VIOLATION && store->alarm.kind && medium_call(store->file, FILE_IS_IN_PLACE, 0) == 0) {
        raise_alarm(store, SS_OK);
        status = store_was_moved(store, error);
    }
    if (status)
        store_unload(store);
    store->loaded = !status;
    return status ? raise_alarm(store, status) : lock_to_read(store, store->header.commit, error);
}

static bool is_in_a_burst(const struct store *store)
{
    return store->recent_reads > READS_IN_A_BURST && store->loaded && !store->dead;
}

static bool looks_current(const struct store *store)
{
    struct anchor_value value;
    struct ss_error told_by_a_closer_look;

    return store->anchor && !read_anchor(store, ANCHOR_AT_A_GLANCE, &value, &told_by_a_closer_look) &&
           same_value(&value, &store->end.value);
}

ss_status store_begin_read(struct store *store, const struct replay *replay, struct ss_error *error)
{
    /* While this process has the write lock, it is at or past the anchor. */
    bool current = store->loaded && store->write_locked;

    /* No other process can reuse a slot, so there is none to tell. */
    if (current && store->held)
        return check_alive(store, error);
    if (is_in_a_burst(store) && store->read_lock == store->header.commit && (current || looks_current(store)))
        return SS_OK;
    store->recent_reads += store->is_ticked && store->recent_reads <= READS_IN_A_BURST;
    if (check_alive(store, error) || lock_to_read(store, store->loaded ? store->header.commit : 0, error) ||
        (!current && (store_settle(store, error) || is_current(store, &current, error))))
        return error->status;
    return current ? SS_OK : refresh(store, replay, error);
}

void store_end_read(struct store *store)
{
    if (is_in_a_burst(store) && store->read_lock == store->header.commit)
        return;
    if (store->read_lock != NO_READ_LOCK)
        medium_call(store->file, FILE_UNLOCK_READ, 0);
    store->read_lock = NO_READ_LOCK;
}

void store_tick(struct store *store)
{
    store->is_ticked = true;
    store->recent_reads = 0;
}
