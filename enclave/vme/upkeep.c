/* upkeep.c (trusted): opening, closing, rekeying, copying and checking a file that lives in a store. */
#include "vme/internal.h"

enum {
    CLOSING_TRIES = 3
};

static ss_status create_in(struct vme *vme, struct store *store, struct vme_file **file)
{
    ss_status status = vme_file_create(vme, "the database", file);

    if (!status)
        (*file)->store = (*file)->pages.store = (*file)->committed->replaced.store = store;
    return status;
}

static void destroy_keeping_store(struct vme_file *file)
{
    lock_acquire(&file->vme->lock);
    forget_map(file);
    lock_release(&file->vme->lock);
    vme_file_destroy(file);
}

ss_status vme_file_open(struct vme *vme, struct store *store, struct vme_file **file, struct ss_error *error)
{
    struct vme_view view = { 0 };
    ss_status status = create_in(vme, store, &view.file);

    if (!status)
        status = vme_begin_read(&view);
    if (view.file)
        vme_end_read(&view);
    *file = status ? NULL : view.file;
    if (!status)
        return SS_OK;
    vme_explain(vme, status, error);
    if (view.file)
        destroy_keeping_store(view.file);
    store_close(store);
    return error->status;
}

/* SS_BUSY leaves the log to the process that is writing; SS_REFUSED shows that a rotation has folded it. */
static ss_status fold_log(struct vme_file *file)
{
    struct vme_view view = { .file = file, .closing = true };
    ss_status status = vme_begin_read(&view);

    if (!status && !(status = vme_begin_write(&view))) {
        lock_acquire(&file->vme->lock);
        if (store_log_is_empty(vme_store(file)) || !(status = checkpoint(file, (struct rewrite){ 0 })))
            store_trim(vme_store(file), false);
        lock_release(&file->vme->lock);
    }
    vme_end_read(&view);
    return status;
}

ss_status vme_file_close(struct vme_file *file, bool *log_remains, struct ss_error *error)
{
    struct store *store = vme_store(file);
    ss_status status = vme_settle(file, error);
    ss_status folded = !status && store_has_written(store) && !vme_violation(file->vme) ? SS_BUSY : SS_OK;

    for (unsigned tries = 0; tries < CLOSING_TRIES && folded == SS_BUSY; tries++)
        folded = fold_log(file);
    *log_remains = folded && folded != SS_BUSY && folded != SS_REFUSED;
    if (*log_remains && vme_explain(file->vme, folded, error) == SS_VIOLATION)
        status = SS_VIOLATION;
    destroy_keeping_store(file);
    store_close(store);
    return status;
}

ss_status vme_hold(struct vme_file *file, struct ss_error *error)
{
    struct vme_view view = { .file = file };
    struct pager *pager = &file->vme->pager;
    ss_status status = vme_store(file) ? vme_begin_read(&view) : SS_OK;

    if (view.snapshot && !(status = vme_begin_write(&view))) {
        lock_acquire(&file->vme->lock);
        status = vme_leave(file->vme, pager_note(pager, store_hold(vme_store(file), &pager->failure)));
    }
    if (status)
        vme_explain(file->vme, status, error);
    vme_end_read(&view);
    return status;
}

/* Takes the lock, whatever it returns, and brings the store up to date. */
static ss_status enter_store(struct vme_view *view, struct ss_error *error)
{
    ss_status status = vme_enter(view->file->vme);

    if (!status && !vme_store(view->file))
        return ss_fail(error, SS_INVALID, "this takes a database that has a file, and this one is in memory");
    if (status || (status = begin_read_locked(view)))
        explain_locked(view->file->vme, status, error);
    return status;
}

static ss_status leave_store(struct vme_view *view, ss_status status)
{
    lock_release(&view->file->vme->lock);
    vme_end_read(view);
    return status;
}

/* For the result of a store's call that was given `error`. */
static ss_status note_failure(struct vme *vme, ss_status status, const struct ss_error *error)
{
    if (status)
        vme->pager.failure = *error;
    return pager_note(&vme->pager, status);
}

ss_status vme_read_header(struct vme_file *file, struct header *header, uint64_t *commit,
                          struct ss_error *error)
{
    struct vme_view view = { .file = file };
    ss_status status = enter_store(&view, error);

    if (!status) {
        *header = *store_facts(vme_store(file)).header;
        *commit = header->flags & HEADER_BACKUP ? header->commit : vme_anchored_commit(file);
    }
    return leave_store(&view, status);
}

ss_status vme_read_annex(struct vme_file *file, struct writer *annex, struct ss_error *error)
{
    struct vme_view view = { .file = file };
    struct reader kept;
    ss_status status = enter_store(&view, error);

    if (!status && !(status = note_failure(file->vme, store_annex(vme_store(file), &kept, error), error))) {
        write_bytes(annex, kept.next, kept.left);
        status = annex->failed ? explain_locked(file->vme, SS_NOMEM, error) : SS_OK;
    }
    return leave_store(&view, status);
}

ss_status vme_check_recovery_key(struct vme_file *file, const uint8_t key[SECRET_KEY_BYTES],
                                 struct ss_error *error)
{
    struct vme_view view = { .file = file };
    ss_status status = enter_store(&view, error);

    return leave_store(&view, status ? status : store_check_recovery_key(vme_store(file), key, error));
}

/* A past version may have pages under the old key, so none may outlive a rotation. */
static ss_status change_keys(struct vme_file *file, const struct key_change *change, bool *leaves_old_pages)
{
    struct pager *pager = &file->vme->pager;
    struct store *store = vme_store(file);
    bool rotates = change->rotates || change->remove, is_alone = rotates || change->adopts;

    if (is_alone && file->readers > 1)
        return ss_fail(&pager->failure, SS_BUSY,
                       "the database is in use: finish the transaction, then try again. With a server, "
                       "sqlshield_sessions shows who has one");

    ss_status status = store_settle(store, &pager->failure);
    collect_versions(file);
    if (status || (status = store_change_keys(store, change, &pager->failure)) ||
        (status = checkpoint(file, (struct rewrite){ .all = rotates }))) {
        store_undo_change(store);
        if (is_alone) {
            forget_map(file);
            store_trim(store, false);
        }
        return pager_note(pager, status);
    }
    if (change->only_added)
        store_take_secret(store, change->add);
    *leaves_old_pages = rotates && !compact(file, true);
    return change->encrypts ? pager_wipe_free(pager) : SS_OK; /* the log's pages have left the cold store */
}

ss_status vme_change_keys(struct vme_file *file, const struct key_change *change, bool *leaves_old_pages,
                          struct ss_error *error)
{
    struct vme_view view = { .file = file };
    ss_status status = vme_begin_read(&view);

    *leaves_old_pages = false;
    if (!status && !(status = vme_begin_write(&view))) {
        lock_acquire(&file->vme->lock);
        if ((status = change_keys(file, change, leaves_old_pages)))
            explain_locked(file->vme, status, error);
        end_read_locked(&view); /* a failure may have dropped the map, which only a first reader loads */
        lock_release(&file->vme->lock);
    } else {
        vme_explain(file->vme, status, error);
    }
    vme_end_read(&view);
    return status;
}

ss_status vme_begin_backup(struct vme_view *source, struct inner_file *file, struct store **store,
                           struct ss_error *error)
{
    struct vme *vme = source->file->vme;

    source->anchored_only = false;

    ss_status status = enter_store(source, error);
    if (!status)
        status = note_failure(vme, store_create_backup(file, vme_store(source->file), store, error), error);
    lock_release(&vme->lock);
    return status ? status : vme_settle(source->file, error);
}

static ss_status explained(const struct vme_view *view, ss_status status, struct ss_error *error)
{
    return status ? vme_explain(view->file->vme, status, error) : SS_OK;
}

static ss_status copy_pages(const struct vme_view *source, struct vme_view *target, struct cancel *cancel,
                            struct ss_error *error)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];

    for (uint64_t offset = 0; offset < vme_size(source); offset += PAGE_BYTES) {
        if (is_cancelled(cancel))
            return ss_fail(error, SS_CANCELLED, "interrupted");
        if (explained(source, vme_read(source, offset, page, PAGE_BYTES), error) ||
            explained(target, vme_write(target, offset, page, PAGE_BYTES), error))
            return error->status;
    }
    return explained(target, vme_truncate(target, vme_size(source)), error);
}

ss_status vme_fill_store(struct vme *vme, struct store *store, const struct vme_view *source,
                         struct cancel *cancel, struct ss_error *error)
{
    struct vme_view target = { 0 };
    ss_status status = create_in(vme, store, &target.file);

    if (status)
        return vme_explain(vme, status, error);
    if ((status = vme_begin_read(&target)) || (status = vme_begin_write(&target)))
        status = vme_explain(vme, status, error);
    else if (!source || !(status = copy_pages(source, &target, cancel, error)))
        status = explained(&target, vme_commit(&target), error);
    vme_end_read(&target);
    destroy_keeping_store(target.file);
    return status;
}

ss_status vme_check_store(const struct vme_view *view, const char **notice, struct ss_error *error)
{
    lock_acquire(&view->file->vme->lock);
    return vme_leave(view->file->vme, store_check(vme_store(view->file), notice, error));
}
