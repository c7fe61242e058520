/* writer.c (trusted): becoming the file's one writer. */
#include <string.h>

#include "store/internal.h"

ss_status check_size(struct store *store, uint64_t slot_count, uint64_t *slots_present,
                     struct ss_error *error)
{
    int64_t size = medium_call(store->file, FILE_SIZE, 0);

    if (size < 0)
        return host_status(size, error);
    if (slot_count && (uint64_t)size < slot_offset(slot_count))
        return raise_alarm(store, alarm_at(store, EVENT_TRUNCATED, store->header.commit, 0,
                                           "the file has been cut short. `sqlshield verify` names what is "
                                           "lost, and `sqlshield restore` puts a backup in its place",
                                           error));
    *slots_present = (uint64_t)size > slot_offset(0) ? ((uint64_t)size - slot_offset(0)) / PAGE_BYTES : 0;
    return SS_OK;
}

/* A crash can leave beside the live header an old one, which still unwraps an old key, or one that was never
 * anchored, whose pages are about to be overwritten and which an adoption would then take for the newest. */
static ss_status mend_headers(struct store *store, struct ss_error *error)
{
    uint8_t blocks[2][HEADER_BYTES] = { 0 };
    ss_status status = host_status(medium_read(store->file, 0, blocks[0], sizeof blocks), error);

    for (unsigned place = 0; place < 2 && !status; place++) {
        if (memcmp(blocks[place], store->header_block, HEADER_BYTES) == 0)
            continue;
        lock_acquire(&store->settling);
        if (sync_or_die(store, store->file, FILE_SYNC, error) ||
            host_status(medium_write(store->file, place * HEADER_BYTES, store->header_block, HEADER_BYTES),
                        error) ||
            sync_or_die(store, store->file, FILE_SYNC, error))
            status = error->status;
        lock_release(&store->settling);
    }
    return status;
}

static ss_status check_unchanged(struct store *store, struct ss_error *error)
{
    bool current = false;
    ss_status status = is_current(store, &current, error);

    if (status || current)
        return status;
    return ss_fail(error, SS_BUSY,
                   "database is locked: another process has committed since this transaction began to read. "
                   "Roll it back and try again, with BEGIN IMMEDIATE");
}

ss_status check_in_place(const struct store *store, struct ss_error *error)
{
    int64_t result = store->closing ? 1 : medium_call(store->file, FILE_IS_IN_PLACE, 0);

    return result ? host_status(result, error) : store_was_moved(store, error);
}

static ss_status take_over(struct store *store, struct ss_error *error)
{
    uint64_t slots_present = 0;

    if (check_in_place(store, error) || check_unchanged(store, error) ||
        check_size(store, store->header.slot_count, &slots_present, error) || raise_incarnation(store, error))
        return error->status;
    return look_at_log_name(store, error) ? error->status : mend_headers(store, error);
}

ss_status lock_to_write(const struct store *store, struct ss_error *error)
{
    int64_t result = medium_call(store->file, FILE_LOCK_WRITE, 0);
    struct ss_error holder;

    if (result != HOST_BUSY)
        return host_status(result, error);
    host_status(result, &holder);
    return ss_fail(error, SS_BUSY,
                   "database is locked: %.800s. Try again later; in the shell, .timeout waits longer",
                   holder.message);
}

ss_status store_begin_write(struct store *store, bool to_close, struct ss_error *error)
{
    if (check_alive(store, error))
        return error->status;
    if (!store->writable)
        return ss_fail(error, SS_HOST, "%s is open for reading only: check its permissions",
                       store->shown_path);
    if (!store->loaded) /* a commit would replace the database with the caller's empty map */
        return ss_fail(error, SS_BUSY, "database is locked");
    if (space_extend(&store->space, store->header.slot_count))
        return store_no_memory(error);
    store->closing = to_close;
    if (store->write_locked)
        return SS_OK;
    store->has_turn = false;
    if (lock_to_write(store, error))
        return error->status;
    if (take_over(store, error)) {
        medium_call(store->file, FILE_UNLOCK_WRITE, 0);
        return error->status;
    }
    store->write_locked = store->has_written = true;
    return SS_OK;
}

bool store_await_turn(struct store *store, uint32_t microseconds)
{
    if (store->write_locked || store->has_turn || !store->writable)
        return false;
    store->has_turn = medium_call(store->file, FILE_AWAIT_WRITE, microseconds) >= 0;
    return true;
}

void store_end_write(struct store *store)
{
    bool is_done =
        store->write_locked && !store->held && (store->dead || (!store->loose && store_is_settled(store)));

    if (!is_done && !store->has_turn)
        return;
    medium_call(store->file, FILE_UNLOCK_WRITE, 0);
    store->write_locked = store->has_turn = false;
}

/* An adoption that failed leaves an id that neither the file nor any anchor has. */
bool store_has_written(const struct store *store)
{
    return store->has_written && store->anchored_commit;
}

ss_status store_hold(struct store *store, struct ss_error *error)
{
    if (store_settle(store, error))
        return error->status;
    store->held = true;
    return SS_OK;
}

bool store_is_held(const struct store *store)
{
    return store->held;
}

/* An anchor that cannot be read proves nothing, and is looked at again next time. A keeper is left to
 * store_confirm, which holds up no reader. */
void store_watch_anchor(struct store *store)
{
    struct anchor_value value;
    struct ss_error error;

    if (!store->held || is_kept(store) || store->publishing || !store_is_settled(store))
        return;
    lock_acquire(&store->settling);
    if (!store->anchor->read(store->anchor, store->id, ANCHOR_AS_IT_IS, &value, &error) &&
        raise_alarm(store, check_still_held(store, &value, &error)))
        die(store, &error);
    lock_release(&store->settling);
}
