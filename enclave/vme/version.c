/* version.c (trusted): a file's life, commits and snapshots.
 *
 * The writer never changes a committed page: it first moves it to the committed version's `replaced` tree,
 * where readers find it and whence a rollback takes it back. Every page thus has one owner, and a commit is a
 * pointer swap. Only versions that someone reads are kept and, for a file that is held, those from the latest
 * anchored one on. */
#include "common/heap.h"
#include "vme/internal.h"

static struct version *version_new(const char *name, struct store *store)
{
    struct version *version = heap_zeroed(sizeof *version);

    if (version)
        version->replaced = (struct tree){ .name = name, .store = store };
    return version;
}

static void version_free(struct pager *pager, struct version *version)
{
    tree_clear(pager, &version->replaced);
    heap_free(version);
}

ss_status vme_file_create(struct vme *vme, const char *name, struct vme_file **file)
{
    struct vme_file *created = heap_zeroed(sizeof *created);
    struct version *empty = version_new(name, NULL);

    *file = NULL;
    if (!created || !empty) {
        heap_free(created);
        heap_free(empty);
        return SS_NOMEM;
    }
    lock_acquire(&vme->lock);
    *created = (struct vme_file){ .vme = vme,
                                  .next = vme->files,
                                  .link = &vme->files,
                                  .pages.name = name,
                                  .oldest = empty,
                                  .committed = empty };
    if (created->next)
        created->next->link = &created->next;
    *file = vme->files = created;
    return vme_leave(vme, SS_OK);
}

void vme_file_destroy(struct vme_file *file)
{
    struct vme *vme = file->vme;

    lock_acquire(&vme->lock);
    *file->link = file->next;
    if (file->next)
        file->next->link = file->link;
    tree_clear(&vme->pager, &file->pages);
    for (struct version *version = file->oldest, *newer = NULL; version; version = newer) {
        newer = version->newer;
        version_free(&vme->pager, version);
    }
    lock_release(&vme->lock);
    heap_free(file->upcoming);
    heap_free(file);
}

ss_status version_find(struct vme_file *file, struct version *version, uint64_t index, struct tree **tree)
{
    for (bool found = false; version; version = version->newer) {
        ss_status status = tree_has(&file->vme->pager, &version->replaced, index, &found);

        *tree = &version->replaced;
        if (status || found)
            return status;
    }
    *tree = &file->pages;
    return SS_OK;
}

ss_status version_preserve(struct vme_file *file, uint64_t index, bool *moved)
{
    struct tree *replaced = &file->committed->replaced;
    bool preserved = index >= pages_in(file->committed->size);
    ss_status status = preserved ? SS_OK : tree_has(&file->vme->pager, replaced, index, &preserved);

    *moved = !status && !preserved;
    file->pages_replaced += *moved;
    return *moved ? tree_move(&file->vme->pager, &file->pages, replaced, index) : status;
}

/* Moves the pages of `from` to `to`; without `overwrite`, only those that `to` lacks. */
static ss_status hand_over(struct pager *pager, struct tree *from, struct tree *to, bool overwrite)
{
    ss_status status = SS_OK;

    for (uint64_t index = 0; !(status = tree_seek(pager, from, &index)) && index != NO_PAGE; index++) {
        bool taken = false;

        if ((!overwrite && (status = tree_has(pager, to, index, &taken))) ||
            (!taken && (status = tree_move(pager, from, to, index))))
            break;
    }
    return status;
}

static bool is_for_every_reader(const struct version *version, uint64_t horizon)
{
    return version->commit <= horizon || version->was_deferred;
}

/* The anchor may yet stop at any commit past the horizon. */
static bool is_superseded(const struct version *version, uint64_t horizon)
{
    return is_for_every_reader(version->newer, horizon) || version->newer->commit == version->commit;
}

/* One that cannot be freed now stays whole until the next call. */
void collect_versions(struct vme_file *file)
{
    uint64_t horizon = durable_horizon(file);
    struct pager *pager = &file->vme->pager;
    struct version *older = NULL;

    for (struct version **link = &file->oldest; *link != file->committed;) {
        struct version *version = *link;

        if (version->readers || !is_superseded(version, horizon) ||
            (older && (pager->violated || hand_over(pager, &version->replaced, &older->replaced, false)))) {
            older = version;
            link = &version->newer;
        } else {
            *link = version->newer;
            version_free(pager, version);
        }
    }
}

/* Readers see the committed state at every step, so a rollback that fails can be finished later. */
static ss_status settle_rollback(struct vme_file *file)
{
    struct pager *pager = &file->vme->pager;
    ss_status status = tree_cut(pager, &file->pages, pages_in(file->committed->size));

    if (status || (status = hand_over(pager, &file->committed->replaced, &file->pages, true)))
        return status;
    tree_clear(pager, &file->committed->replaced);
    file->size = file->committed->size;
    file->rollback_owed = false;
    return SS_OK;
}

static struct version *latest_anchored(const struct vme_file *file)
{
    uint64_t horizon = durable_horizon(file);
    struct version *version = file->oldest;

    for (struct version *later = version; later; later = later->newer)
        version = is_for_every_reader(later, horizon) ? later : version;
    return version;
}

ss_status begin_read_locked(struct vme_view *view)
{
    struct vme_file *file = view->file;
    ss_status status = durable_begin_read(file);

    if (!status) {
        view->snapshot = view->anchored_only ? latest_anchored(file) : file->committed;
        view->snapshot->readers++;
        file->readers++;
    }
    return status;
}

ss_status vme_begin_read(struct vme_view *view)
{
    lock_acquire(&view->file->vme->lock);
    return vme_leave(view->file->vme, begin_read_locked(view));
}

void vme_end_read(struct vme_view *view)
{
    if (!view->snapshot)
        return;
    lock_acquire(&view->file->vme->lock);
    end_read_locked(view);
    lock_release(&view->file->vme->lock);
}

ss_status vme_begin_write(struct vme_view *view)
{
    struct vme_file *file = view->file;
    ss_status status = vme_enter(file->vme);

    if (!status && (file->writer || view->snapshot != file->committed))
        status = ss_fail(&file->vme->pager.failure, SS_BUSY, "database is locked");
    if (!status && file->rollback_owed)
        status = settle_rollback(file);
    if (!status && !file->upcoming && !(file->upcoming = version_new(file->pages.name, file->pages.store)))
        status = SS_NOMEM;
    if (!status && !(status = durable_begin_write(file, view->closing))) {
        file->writer = view;
        file->pages_replaced = 0;
        file->write_failure = SS_OK;
        file->pages.keeps_reads = vme_store(file) && file->vme->pager.mode.caches;
        view->writing = true;
    }
    return vme_leave(file->vme, status);
}

static void end_write(struct vme_view *view)
{
    view->file->writer = NULL;
    view->file->pages.spills = view->file->pages.keeps_reads = false;
    view->writing = false;
}

static void publish(struct vme_view *view)
{
    struct vme_file *file = view->file;

    file->upcoming->size = file->size;
    file->upcoming->commit = durable_latest(file);
    /* One that changed nothing takes the place of the last, whose commit may have been told already. */
    file->upcoming->was_deferred =
        view->defers || (file->committed->was_deferred && file->committed->commit == file->upcoming->commit);
    file->upcoming->readers = 1;
    file->committed->readers--;
    file->committed->newer = file->upcoming;
    view->snapshot = file->committed = file->upcoming;
    file->upcoming = NULL;
    end_write(view);
    collect_versions(file);
    durable_committed(file);
}

ss_status vme_commit(struct vme_view *view)
{
    ss_status status = vme_enter(view->file->vme);

    if (!status && view->writing && !(status = view->file->write_failure) &&
        !(status = durable_commit(view->file)))
        publish(view);
    vme_leave(view->file->vme, status);
    vme_rollback(view);
    return status;
}

static void roll_back(struct vme_view *view)
{
    end_write(view);
    view->file->rollback_owed = true;
    view->file->shrinks = false;
    if (!view->file->vme->pager.violated)
        settle_rollback(view->file);
    durable_relax(view->file);
}

void vme_rollback(struct vme_view *view)
{
    if (!view->writing)
        return;
    lock_acquire(&view->file->vme->lock);
    roll_back(view);
    lock_release(&view->file->vme->lock);
}

void end_read_locked(struct vme_view *view)
{
    if (view->writing)
        roll_back(view);
    view->snapshot->readers--;
    view->snapshot = NULL;
    view->file->readers--;
    collect_versions(view->file);
    durable_relax(view->file);
}
