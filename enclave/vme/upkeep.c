/* upkeep.c (trusted): opening, closing, rekeying, copying and checking a file that lives in a store. */
#include "vme/internal.h"

enum {
    CLOSING_TRIES = 3
};

static ss_status create_in(struct vme *vme, struct store *store, struct vme_file **file)
{
    ss_status status = vme_file_create(vme, "the database", file);

    if (!status)
        (*file)->pages.store = (*file)->committed->replaced.store = store;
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

static ss_status change_keys(struct vme_file *file, const struct key_change *change, bool *leaves_old_pages)
{
    struct pager *pager = &file->vme->pager;
    bool rotates = change->rotates || change->remove;

    if (file->readers > 1)
        return ss_fail(&pager->failure, SS_BUSY,
                       "the database is in use: finish the transaction, then try again");

    ss_status status = store_settle(vme_store(file), &pager->failure);
    if (status || (status = store_change_keys(vme_store(file), change, &pager->failure)) ||
        (status = checkpoint(file, (struct rewrite){ .all = rotates }))) {
        forget_map(file);
        store_trim(vme_store(file), false);
        return pager_note(pager, status);
    }
    *leaves_old_pages = rotates && !compact(file, true);
    return SS_OK;
}

ss_status vme_change_keys(struct vme_file *file, const struct key_change *change, bool *leaves_old_pages,
                          struct ss_error *error)
{
    struct vme_view view = { .file = file };
    ss_status status = vme_begin_read(&view);

    *leaves_old_pages = false;
    if (!status && !(status = vme_begin_write(&view))) {
        lock_acquire(&file->vme->lock);
        status = vme_leave(file->vme, change_keys(file, change, leaves_old_pages));
    }
    if (status)
        vme_explain(file->vme, status, error);
    vme_end_read(&view);
    return status;
}

static ss_status copy_pages(const struct vme_view *source, struct vme_view *target, struct cancel *cancel)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];
    ss_status status = SS_OK;

    for (uint64_t offset = 0; offset < vme_size(source) && !status; offset += PAGE_BYTES)
        if (is_cancelled(cancel))
            status = SS_CANCELLED;
        else if (!(status = vme_read(source, offset, page, PAGE_BYTES)))
            status = vme_write(target, offset, page, PAGE_BYTES);
    return status ? status : vme_truncate(target, vme_size(source));
}

ss_status vme_fill_store(struct vme *vme, struct store *store, const struct vme_view *source,
                         struct cancel *cancel, struct ss_error *error)
{
    struct vme_view target = { 0 };
    ss_status status = create_in(vme, store, &target.file);

    if (status)
        return vme_explain(vme, status, error);
    if (!(status = vme_begin_read(&target)) && !(status = vme_begin_write(&target)) &&
        !(source && (status = copy_pages(source, &target, cancel))))
        status = vme_commit(&target);
    if (status)
        status =
            status == SS_CANCELLED ? ss_fail(error, status, "interrupted") : vme_explain(vme, status, error);
    vme_end_read(&target);
    destroy_keeping_store(target.file);
    return status;
}

ss_status vme_check_store(const struct vme_view *view, const char **notice, struct ss_error *error)
{
    lock_acquire(&view->file->vme->lock);
    return vme_leave(view->file->vme, store_check(vme_store(view->file), notice, error));
}
