/* durable.c (trusted): keeps a file's map and its store in step.
 *
 * The map starts as the last checkpoint. Pages that the log holds live in the warm or the cold store, so that
 * a reader writes nothing. A write that outgrows the log sends its pages to free slots of the file instead,
 * and commits as a checkpoint; so no page is written twice, and the log has a bound. */
#include "common/heap.h"
#include "platform/untrusted.h"
#include "vme/internal.h"

enum {
    COMPACTION_PASSES_MAX = 4
};

struct store *vme_store(const struct vme_file *file)
{
    return file->store;
}

static struct ss_error *failure_of(const struct vme_file *file)
{
    return &file->vme->pager.failure;
}

static ss_status noted(const struct vme_file *file, ss_status status)
{
    return pager_note(&file->vme->pager, status);
}

ss_status check_mode_suits(const struct vme_file *file, const struct vme_mode *mode, struct ss_error *error)
{
    if (mode->encrypts || !vme_store(file) ||
        !(store_facts(vme_store(file)).header->flags & HEADER_ENCRYPTED))
        return SS_OK;
    return ss_fail(
        error, SS_INVALID,
        "%.300s is encrypted, and mode %s would let its pages out unencrypted: use CFI, C-I or --I",
        store_facts(vme_store(file)).path, mode->name);
}

/* Nobody reads a past version now, though some may have been kept for the anchor's sake. */
static void drop_map(struct vme_file *file)
{
    while (file->oldest != file->committed) {
        struct version *past = file->oldest;

        file->oldest = past->newer;
        tree_forget(&file->vme->pager, &past->replaced);
        heap_free(past);
    }
    tree_forget(&file->vme->pager, &file->pages);
    tree_forget(&file->vme->pager, &file->committed->replaced);
    file->size = file->committed->size = 0;
    file->rollback_owed = false;
}

void forget_map(struct vme_file *file)
{
    drop_map(file);
    store_unload(vme_store(file));
}

static ss_status replay_restart(void *context, const struct map_root *root, struct ss_error *error)
{
    struct vme_file *file = context;

    drop_map(file);
    file->pages.root = root->ref;
    file->pages.height = root->height;
    file->size = file->committed->size = root->size;
    return check_mode_suits(file, &file->vme->pager.mode, error);
}

/* Damage under a patch costs that page alone. It stays damaged, lest it be read without the patch. */
static ss_status replay_put(void *context, const struct patch *patch, struct ss_error *error)
{
    struct vme_file *file = context;
    struct pager *pager = &file->vme->pager;
    bool damaged = false;
    ss_status status =
        patch->size < PAGE_BYTES ? tree_probe(pager, &file->pages, patch->index, &damaged) : SS_OK;

    if (!status)
        status =
            damaged ? tree_condemn(pager, &file->pages, patch->index)
                    : tree_write(pager, &file->pages, patch->index, patch->offset, patch->size, patch->bytes);
    return status ? explain_locked(file->vme, status, error) : SS_OK;
}

static ss_status replay_resize(void *context, uint64_t size, struct ss_error *error)
{
    struct vme_file *file = context;
    ss_status status = size < file->size ? tree_cut(&file->vme->pager, &file->pages, pages_in(size)) : SS_OK;

    file->size = file->committed->size = size;
    return status ? explain_locked(file->vme, status, error) : SS_OK;
}

uint64_t durable_latest(const struct vme_file *file)
{
    return vme_store(file) ? store_facts(vme_store(file)).commit : 0;
}

static bool is_held(const struct vme_file *file)
{
    return vme_store(file) && store_is_held(vme_store(file));
}

uint64_t durable_horizon(const struct vme_file *file)
{
    return is_held(file) ? vme_anchored_commit(file) : UINT64_MAX;
}

uint64_t vme_snapshot_commit(const struct vme_view *view)
{
    return view->snapshot ? view->snapshot->commit : 0;
}

uint64_t vme_anchored_commit(const struct vme_file *file)
{
    return vme_store(file) ? store_anchored_commit(vme_store(file)) : 0;
}

const struct ss_error *vme_cause_of_death(const struct vme_file *file)
{
    const struct ss_error *violation = vme_violation(file->vme);

    return violation || !vme_store(file) ? violation : store_cause_of_death(vme_store(file));
}

static ss_status check_lives(const struct vme_file *file)
{
    const struct ss_error *cause = vme_cause_of_death(file);

    if (!cause)
        return SS_OK;
    *failure_of(file) = *cause;
    return noted(file, cause->status);
}

static ss_status refresh(struct vme_file *file)
{
    const struct replay replay = { file, replay_restart, replay_put, replay_resize };
    struct ss_error error;

    if (file->vme->pager.violated)
        return SS_VIOLATION;
    if (file->rollback_owed)
        forget_map(file);
    if (!store_begin_read(vme_store(file), &replay, &error)) {
        file->committed->commit = durable_latest(file);
        return SS_OK;
    }
    *failure_of(file) = error;
    forget_map(file);
    durable_relax(file);
    return noted(file, error.status);
}

/* A server's readers may overlap for ever, and must still hear that the store has died. */
ss_status durable_begin_read(struct vme_file *file)
{
    if (vme_store(file) && !file->readers)
        return refresh(file);
    return is_held(file) ? check_lives(file) : SS_OK;
}

ss_status durable_begin_write(struct vme_file *file, bool to_close)
{
    return vme_store(file) ? noted(file, store_begin_write(vme_store(file), to_close, failure_of(file)))
                           : SS_OK;
}

void vme_await_turn(struct vme_file *file, uint32_t microseconds)
{
    lock_acquire(&file->vme->lock);
    bool waited = vme_store(file) && !file->readers && store_await_turn(vme_store(file), microseconds);
    lock_release(&file->vme->lock);
    if (!waited)
        host_sleep(microseconds);
}

static uint64_t pages_changed(const struct vme_file *file)
{
    uint64_t before = pages_in(file->committed->size), after = pages_in(file->size);

    return file->pages_replaced + (after > before ? after - before : 0);
}

void durable_choose_spilling(struct vme_file *file)
{
    file->pages.spills = vme_store(file) && !store_can_log(vme_store(file), pages_changed(file));
    file->pages.keeps_reads &= !file->pages.spills;
}

static ss_status write_checkpoint(struct vme_file *file, struct rewrite rewrite, struct lock *to_release)
{
    struct ss_error error; /* the VME's own is not this thread's without the lock */
    struct pager *pager = &file->vme->pager;
    ss_status status = pager->violated ? SS_VIOLATION : tree_persist(pager, &file->pages, rewrite);

    if (!status)
        status = noted(file, store_plan_checkpoint(vme_store(file), failure_of(file)));
    for (struct version *version = file->oldest; version && !status; version = version->newer)
        status = tree_leave_out(pager, &version->replaced);
    if (status)
        return status;

    struct map_root root = { .ref = file->pages.root, .height = file->pages.height, .size = file->size };
    if ((status = store_write_checkpoint(vme_store(file), &root, to_release, &error)))
        *failure_of(file) = error;
    return noted(file, status);
}

ss_status checkpoint(struct vme_file *file, struct rewrite rewrite)
{
    return write_checkpoint(file, rewrite, NULL);
}

/* The file has a writer throughout, so no other thread changes, refreshes or drops its map. Once the map is
 * in the file it has no dirty page for a reader to evict. A failure to settle is met again under the lock. */
static ss_status commit_by_checkpoint(struct vme_file *file)
{
    struct ss_error kept_by_the_store;

    lock_release(&file->vme->lock);
    store_settle(vme_store(file), &kept_by_the_store);
    lock_acquire(&file->vme->lock);
    return write_checkpoint(file, (struct rewrite){ 0 }, &file->vme->lock);
}

/* A node that moves with its children may find no room below, so it takes another pass. */
bool compact(struct vme_file *file, bool wipes)
{
    for (unsigned pass = 0; pass < COMPACTION_PASSES_MAX; pass++) {
        uint64_t limit = store_shrink_limit(vme_store(file));

        if (!limit)
            break;
        if (checkpoint(file, (struct rewrite){ .from_slot = limit }))
            return false;
    }
    return store_trim(vme_store(file), wipes);
}

/* A page that is new, or overwrites a damaged one, has no base for a patch. */
static ss_status log_page(struct vme_file *file, uint64_t index)
{
    _Alignas(8) uint8_t before[PAGE_BYTES], page[PAGE_BYTES];
    struct pager *pager = &file->vme->pager;
    struct tree *replaced = &file->committed->replaced;
    bool no_base = index >= pages_in(file->committed->size);
    ss_status status = tree_read(pager, &file->pages, index, 0, PAGE_BYTES, page);

    if (!status && !no_base)
        status = tree_probe(pager, replaced, index, &no_base);
    if (!status && !no_base)
        status = tree_read(pager, replaced, index, 0, PAGE_BYTES, before);
    return status ? status
                  : store_log_page(vme_store(file), index, no_base ? NULL : before, page, failure_of(file));
}

static ss_status log_changes(struct vme_file *file)
{
    struct tree *replaced = &file->committed->replaced;
    uint64_t index = 0, end = pages_in(file->size);
    ss_status status = SS_OK;

    while (!status && !(status = tree_seek(&file->vme->pager, replaced, &index)) && index < end)
        status = log_page(file, index++);
    for (index = pages_in(file->committed->size); index < end && !status; index++)
        status = log_page(file, index);
    if (!status)
        status = store_log_commit(vme_store(file), file->size, failure_of(file));
    if (status)
        store_log_abandon(vme_store(file));
    return noted(file, status);
}

ss_status durable_commit(struct vme_file *file)
{
    struct store *store = vme_store(file);

    if (!store ||
        (!pages_changed(file) && file->size == file->committed->size && !store_has_loose_pages(store)))
        return SS_OK;
    if (!file->shrinks && store_can_log(store, pages_changed(file)))
        return log_changes(file);
    return commit_by_checkpoint(file);
}

void vme_shrink_at_commit(struct vme_view *view)
{
    view->file->shrinks = view->writing && vme_store(view->file);
}

void durable_committed(struct vme_file *file)
{
    if (file->shrinks)
        compact(file, false);
    file->shrinks = false;
    durable_relax(file);
}

void durable_relax(struct vme_file *file)
{
    struct store *store = vme_store(file);

    if (!store || file->writer)
        return;
    if (store_log_is_lost(store) && !file->rollback_owed) {
        struct ss_error cause = *failure_of(file);

        if (!checkpoint(file, (struct rewrite){ 0 }))
            *failure_of(file) = cause;
    }
    if (!file->readers && store_has_loose_pages(store) && store_is_settled(store) &&
        !store_log_is_lost(store)) {
        forget_map(file);
        store_trim(store, false);
    }
    store_end_write(store);
    if (!file->readers)
        store_end_read(store);
}

ss_status vme_settle(struct vme_file *file, struct ss_error *error)
{
    if (!vme_store(file) || store_is_settled(vme_store(file)))
        return SS_OK;

    ss_status status = store_settle(vme_store(file), error);
    lock_acquire(&file->vme->lock);
    if (status) {
        *failure_of(file) = *error;
        noted(file, status);
    }
    collect_versions(file);
    durable_relax(file);
    return vme_leave(file->vme, status);
}

void vme_tick(struct vme *vme)
{
    lock_acquire(&vme->lock);
    for (struct vme_file *file = vme->files; file; file = file->next)
        if (vme_store(file)) {
            store_tick(vme_store(file));
            store_watch_anchor(vme_store(file));
            if (is_held(file))
                check_lives(file);
            if (!file->readers)
                store_end_read(vme_store(file));
        }
    lock_release(&vme->lock);
}
