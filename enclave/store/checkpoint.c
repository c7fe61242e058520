/* checkpoint.c (trusted): making the map in the file the database's state, and giving space back.
 *
 * The order: anchor what the log holds; pages; sync; the spare header; sync; the anchor; the other header.
 * Only then does the log start again, and are the slots of the last checkpoint free. */
#include <string.h>

#include "store/internal.h"

ss_status store_plan_checkpoint(struct store *store, struct ss_error *error)
{
    if ((is_kept(store) && keeper_is_out_of_reach(store->keeper, error)) || store_settle(store, error) ||
        prepare_to_put(store, error))
        return error->status;
    space_plan(&store->space);
    return SS_OK;
}

void store_leave_out(struct store *store, const struct page_ref *ref)
{
    space_leave_out(&store->space, ref->slot);
}

static ss_status write_header(struct store *store, unsigned place, const uint8_t *block,
                              struct ss_error *error)
{
    int64_t result = medium_write(store->file, place * HEADER_BYTES, block, HEADER_BYTES);

    return host_status(result, error) ? die(store, error) : SS_OK;
}

/* An old header may linger through a crash, unless it unwraps a key that is no longer wanted. */
static ss_status publish(struct store *store, unsigned place, const uint8_t *block,
                         const struct anchor_value *value, struct ss_error *error)
{
    lock_acquire(&store->settling);
    bool failed = sync_or_die(store, store->file, FILE_SYNC, error) ||
                  write_header(store, place, block, error) ||
                  sync_or_die(store, store->file, FILE_SYNC, error) ||
                  (derive_pass(store, block, false, error) && die(store, error)) ||
                  move_anchor(store, value, error) || write_header(store, !place, block, error) ||
                  (store->keys_changed && sync_or_die(store, store->file, FILE_SYNC, error));
    lock_release(&store->settling);
    return failed ? error->status : SS_OK;
}

/* Nothing that it reads is changed by a thread that only gets and releases pages. A slot that is released
 * meanwhile was left out of the plan already, and none is allocated. */
static ss_status publish_beside_readers(struct store *store, unsigned place, const uint8_t *block,
                                        const struct anchor_value *value, struct lock *callers_lock,
                                        struct ss_error *error)
{
    store->publishing = true;
    if (callers_lock)
        lock_release(callers_lock);

    ss_status status = publish(store, place, block, value, error);
    if (callers_lock)
        lock_acquire(callers_lock);
    store->publishing = false;
    return status;
}

ss_status store_write_checkpoint(struct store *store, const struct map_root *map, struct lock *callers_lock,
                                 struct ss_error *error)
{
    struct header next = store->header;
    struct anchor_value value = { .commit = store->end.value.commit + 1 };
    uint8_t block[HEADER_BYTES];
    uint64_t slots_present = 0;

    memcpy(next.id, store->id, DATABASE_ID_BYTES);
    next.version = *next.keeping.name ? VERSION_WITH_A_KEEPER : FORMAT_VERSION;
    next.commit = value.commit;
    next.place = !next.place;
    next.map = *map;
    if (write_annex(store, &next, error) || write_free_list(store, &next.free_list, error) ||
        slot_flush(&store->slots, error))
        return error->status;
    next.slot_count = space_planned_end(&store->space);
    if (check_in_place(store, error) || check_size(store, next.slot_count, &slots_present, error))
        return error->status;
    if (!header_seal(&next, &live_keys(store)->header, block))
        return store_no_memory(error);
    memcpy(value.head, block + HEADER_DIGEST_AT, DIGEST_BYTES);
    memcpy(value.header, value.head, DIGEST_BYTES);
    if (publish_beside_readers(store, next.place, block, &value, callers_lock, error))
        return error->status;

    keys_destroy(other_keys(store, next.file_key));
    store->header = next;
    memcpy(store->header_block, block, HEADER_BYTES);
    set_end(store, (struct log_position){ .value = value });
    if (store->next_annex.bytes)
        annex_move(&store->annex, &store->next_annex);
    store->loose = store->keys_changed = store->log_lost = false;
    space_commit(&store->space);
    return SS_OK;
}

/* Each checkpoint writes the annex beside the last one, so there is room for two. */
uint64_t store_shrink_limit(struct store *store)
{
    uint64_t annex = annex_page_count(store->header.annex_size), used = space_used(&store->space) + annex;
    uint64_t slack = used / 64 + 2 + annex;

    return store->header.slot_count > used + slack && !has_older_readers(store) ? used + 1 : 0;
}

static bool wipe_free_slots(struct store *store)
{
    static const uint8_t zeroes[PAGE_BYTES];
    struct ss_error error;
    bool wiped = true;

    for (uint64_t slot = 0; slot < store->space.count && wiped; slot++)
        if (space_is_free(&store->space, slot))
            wiped = medium_write(store->file, slot_offset(slot), zeroes, PAGE_BYTES) >= 0;
    lock_acquire(&store->settling);
    wiped = wiped && !sync_or_die(store, store->file, FILE_SYNC, &error);
    lock_release(&store->settling);
    return wiped;
}

bool store_trim(struct store *store, bool wipes)
{
    struct ss_error only_keeps_the_log;

    if (!store->write_locked || store->dead)
        return false;
    if (store_log_is_empty(store) && medium_call(store->file, FILE_IS_IN_PLACE, 0) > 0 &&
        !look_at_log_name(store, &only_keeps_the_log) && !store->log_name_is_taken) {
        close_log(store);
        medium_call(store->file, FILE_REMOVE_LOG, 0);
    }
    if (has_older_readers(store))
        return false;
    space_trim(&store->space);

    uint64_t end = slot_offset(store->space.count > store->header.slot_count ? store->space.count
                                                                             : store->header.slot_count);
    if (medium_call(store->file, FILE_SIZE, 0) > (int64_t)end &&
        medium_call(store->file, FILE_TRUNCATE, end) < 0)
        return false;
    return !wipes || wipe_free_slots(store);
}

/* A writer in another process may be between its two headers, and a crash may have left it there. */
ss_status store_check(struct store *store, const char **notice, struct ss_error *error)
{
    struct header_pair pair;
    uint64_t slots_present = 0;
    bool current = false;

    *notice = NULL;
    if (read_headers(store, &pair, error) || is_current(store, &current, error))
        return error->status;
    if (current && memcmp(pair.blocks[0], pair.blocks[1], HEADER_BYTES) != 0) {
        if (store->is_backup)
            return raise_alarm(store, alarm_at(store, EVENT_MODIFIED, store->header.commit, 0,
                                               "one of its two headers is damaged. It can still be restored; "
                                               "make another backup",
                                               error));
        *notice = "the spare header differs from the live one, as after a crash; the next write mends it";
    }
    return check_size(store, store->header.slot_count, &slots_present, error) ? error->status
                                                                              : read_free_list(store, error);
}
