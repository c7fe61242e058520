#include "sql/vfs.h"

#include <stdio.h>

#include "sql/journal.h"
#include "sql/runtime.h"

enum {
    USES_WORTH_A_COPY = 16
};

int vfs_result(struct vfs *vfs, ss_status status)
{
    if (status == SS_OK)
        return SQLITE_OK;
    if (!vfs->failure.status || vfs->failure.status == SS_BUSY)
        vme_explain(vfs->database->vme, status, &vfs->failure);
    if (status == SS_NOMEM)
        return SQLITE_IOERR_NOMEM;
    return status == SS_VIOLATION ? SQLITE_IOERR_DATA : SQLITE_IOERR;
}

int vfs_no_sync(sqlite3_file *file, int flags)
{
    (void)file, (void)flags;
    return SQLITE_OK;
}

int vfs_no_lock(sqlite3_file *file, int level)
{
    (void)file, (void)level;
    return SQLITE_OK;
}

/* SQLite asks only to tell whether a journal is hot, and none is ever left behind. */
int vfs_no_rival(sqlite3_file *file, int *reserved)
{
    (void)file;
    *reserved = 0;
    return SQLITE_OK;
}

int vfs_no_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

int vfs_sector_size(sqlite3_file *file)
{
    (void)file;
    return JOURNAL_HEADER_SIZE;
}

int vfs_characteristics(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_SAFE_APPEND | SQLITE_IOCAP_SEQUENTIAL | SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

static void poll_cancel(const struct vfs *vfs)
{
    if (is_cancelled(vfs->cancel))
        sqlite3_interrupt(vfs->db);
}

static int file_read(sqlite3_file *base, void *to, int size, sqlite3_int64 offset)
{
    struct vfs_file *file = (struct vfs_file *)base;
    ss_status status = vme_read(&file->view, (uint64_t)offset, to, (size_t)size);

    poll_cancel(file->vfs);
    if (!status && (uint64_t)(offset + size) > vme_size(&file->view))
        return SQLITE_IOERR_SHORT_READ;
    return vfs_result(file->vfs, status);
}

static int file_write(sqlite3_file *base, const void *from, int size, sqlite3_int64 offset)
{
    struct vfs_file *file = (struct vfs_file *)base;

    return vfs_result(file->vfs, vme_write(&file->view, (uint64_t)offset, from, (size_t)size));
}

static int file_truncate(sqlite3_file *base, sqlite3_int64 size)
{
    struct vfs_file *file = (struct vfs_file *)base;

    return vfs_result(file->vfs, vme_truncate(&file->view, (uint64_t)size));
}

static int file_size(sqlite3_file *base, sqlite3_int64 *size)
{
    *size = (sqlite3_int64)vme_size(&((struct vfs_file *)base)->view);
    return SQLITE_OK;
}

int vfs_close_scratch(sqlite3_file *file)
{
    vme_file_destroy(((struct vfs_file *)file)->view.file);
    return SQLITE_OK;
}

/* A scratch file is one write that is never committed. */
int vfs_open_scratch(struct vfs_file *file, const char *name)
{
    ss_status status = vme_file_create(file->vfs->database->vme, name, &file->view.file);

    if (!status && ((status = vme_begin_read(&file->view)) || (status = vme_begin_write(&file->view))))
        vme_file_destroy(file->view.file);
    return vfs_result(file->vfs, status);
}

static const sqlite3_io_methods scratch_methods = {
    .iVersion = 1,
    .xClose = vfs_close_scratch,
    .xRead = file_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    VFS_SHARED_METHODS,
    .xFileSize = file_size,
    .xLock = vfs_no_lock,
    .xUnlock = vfs_no_lock,
    .xFileControl = vfs_no_control,
};

static bool is_shared(const struct vfs_file *file)
{
    return file->vfs->sharing.writing && file->view.file == file->vfs->database->file;
}

static ss_status note_commit(struct vfs_file *file, ss_status status)
{
    if (is_shared(file) && vme_snapshot_commit(&file->view) > file->vfs->commit_seen)
        file->vfs->commit_seen = vme_snapshot_commit(&file->view);
    return status;
}

/* A reader keeps to what is anchored, so that its reply waits for no writer's sync; but no session goes back
 * to before what it has seen. */
static ss_status begin_read(struct vfs_file *file)
{
    const struct vfs *vfs = file->vfs;

    file->view.anchored_only = is_shared(file) && !vfs->will_write && !vfs->database->defers &&
                               vfs->commit_seen <= vme_anchored_commit(file->view.file);
    return note_commit(file, vme_begin_read(&file->view));
}

static ss_status begin_shared_write(struct vfs_file *file)
{
    struct vfs *vfs = file->vfs;

    if (vfs->sharing.only_reads)
        return ss_fail(&vfs->failure, SS_SQL, "this session may only read");

    ss_status status =
        turn_take(vfs->sharing.writing, vfs->sharing.waiter, false) ? vme_begin_write(&file->view) : SS_BUSY;
    if (status != SS_BUSY)
        return status;
    return ss_fail(
        &vfs->failure, SS_BUSY,
        "database is locked: another session is writing, or has since this one began to read. Roll "
        "back and try again, with BEGIN IMMEDIATE");
}

/* A shared lock is a snapshot, and any higher lock is the right to write. Readers never block the writer. */
static int database_lock(sqlite3_file *base, int level)
{
    struct vfs_file *file = (struct vfs_file *)base;
    ss_status status = file->view.snapshot ? SS_OK : begin_read(file);

    file->vfs->awaits_turn = false;
    if (!status && level != SQLITE_LOCK_SHARED && !file->view.writing) {
        status = is_shared(file) ? begin_shared_write(file) : vme_begin_write(&file->view);
        file->vfs->awaits_turn = status == SS_BUSY;
    }
    if (status == SS_BUSY && is_shared(file))
        return SQLITE_BUSY;

    /* Only here: after SQLITE_BUSY, SQLite undoes nothing and may go on. */
    int result = vfs_result(file->vfs, status);
    return status == SS_BUSY ? SQLITE_BUSY : result;
}

/* What was not committed by now is undone, even if SQLite failed to play its journal back. */
static int database_unlock(sqlite3_file *base, int level)
{
    struct vfs_file *file = (struct vfs_file *)base;

    if (level == SQLITE_LOCK_NONE)
        vme_end_read(&file->view);
    else
        vme_rollback(&file->view);
    return SQLITE_OK;
}

static int database_file_close(sqlite3_file *base)
{
    struct vfs_file *file = (struct vfs_file *)base;
    struct ss_error nothing_was_written;
    bool log_remains = false;

    vme_end_read(&file->view);
    if (file->was_lent) {
        if (file->view.file != file->vfs->lent)
            vme_file_destroy(file->view.file);
    } else if (file->view.file != file->vfs->database->file) {
        vme_file_close(file->view.file, &log_remains, &nothing_was_written);
        file->vfs->attached_count--;
    }
    return SQLITE_OK;
}

/* SQLite reads the header once without a lock, when it opens the database. */
static int database_read(sqlite3_file *base, void *to, int size, sqlite3_int64 offset)
{
    struct vme_view *view = &((struct vfs_file *)base)->view;

    if (view->snapshot)
        return file_read(base, to, size, offset);

    int result = database_lock(base, SQLITE_LOCK_SHARED);
    if (!result)
        result = file_read(base, to, size, offset);
    vme_end_read(view);
    return result;
}

static int database_control(sqlite3_file *base, int operation, void *argument)
{
    struct vfs_file *file = (struct vfs_file *)base;

    (void)argument;
    if (operation == SQLITE_FCNTL_OVERWRITE) /* VACUUM's */
        vme_shrink_at_commit(&file->view);
    file->view.defers = file->vfs->database->defers;
    return operation == SQLITE_FCNTL_COMMIT_PHASETWO
               ? vfs_result(file->vfs, note_commit(file, vme_commit(&file->view)))
               : SQLITE_NOTFOUND;
}

/* SQLite parses a fetched page anew at every visit, and keeps a page that it has read parsed in its own
 * cache. So a page that it keeps coming back to, such as a b-tree's root, is better copied once than fetched.
 */
static bool is_worth_a_copy(struct vfs *vfs, uint64_t index)
{
    struct recent_page *recent = &vfs->recent[index % VFS_RECENT_PAGES];

    if (recent->index != index)
        *recent = (struct recent_page){ .index = (uint32_t)index };
    recent->uses += recent->uses < USES_WORTH_A_COPY;
    return recent->uses == USES_WORTH_A_COPY;
}

static int database_fetch(sqlite3_file *base, sqlite3_int64 offset, int size, void **page)
{
    struct vfs_file *file = (struct vfs_file *)base;

    *page = NULL;
    if (size != VME_PAGE_SIZE || is_worth_a_copy(file->vfs, (uint64_t)offset / VME_PAGE_SIZE))
        return SQLITE_OK;
    poll_cancel(file->vfs);
    return vfs_result(file->vfs,
                      vme_pin(&file->view, (uint64_t)offset / VME_PAGE_SIZE, (const uint8_t **)page));
}

static int database_unfetch(sqlite3_file *base, sqlite3_int64 offset, void *page)
{
    (void)offset;
    if (page)
        vme_unpin(&((struct vfs_file *)base)->view, page);
    return SQLITE_OK;
}

static const sqlite3_io_methods database_methods = {
    .iVersion = 3,
    .xClose = database_file_close,
    .xRead = database_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    VFS_SHARED_METHODS,
    .xFileSize = file_size,
    .xLock = database_lock,
    .xUnlock = database_unlock,
    .xFileControl = database_control,
    .xFetch = database_fetch,
    .xUnfetch = database_unfetch,
};

/* The first is the connection's own. An attached one is only read, since no commit spans two anchors. */
static int open_database(struct vfs_file *file, const char *name, int *granted)
{
    struct vfs *vfs = file->vfs;
    bool attaches = vfs->opened_main && !vfs->lent;

    file->was_lent = vfs->lent != NULL;
    file->view.file = vfs->lent ? vfs->lent : vfs->database->file;
    if (attaches &&
        (vfs->sharing.writing || database_attach(vfs->database, name, &file->view.file, &vfs->failure)))
        return SQLITE_CANTOPEN;
    vfs->attached_count += attaches;
    vfs->opened_main = true;
    if (granted && vme_store(file->view.file) &&
        (vfs->sharing.only_reads || !store_facts(vme_store(file->view.file)).writable))
        *granted = SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_READONLY;
    file->base.pMethods = &database_methods;
    return SQLITE_OK;
}

static int open_file(sqlite3_vfs *base, const char *name, sqlite3_file *opened, int flags, int *granted)
{
    struct vfs_file *file = (struct vfs_file *)opened;
    int result = SQLITE_OK;

    *file = (struct vfs_file){ .vfs = (struct vfs *)base };
    if (granted)
        *granted = flags;
    if (flags & SQLITE_OPEN_MAIN_JOURNAL)
        return journal_open((struct journal *)file, (struct vfs_file *)sqlite3_database_file_object(name));
    if (flags & SQLITE_OPEN_MAIN_DB)
        return open_database(file, name, granted);
    if (!(result = vfs_open_scratch(file, "a temporary file")))
        opened->pMethods = &scratch_methods;
    return result;
}

/* SQLite counts its naps instead of timing them, so without them a cancelled wait for a lock ends at once. */
static int nap(sqlite3_vfs *base, int microseconds)
{
    struct vfs *vfs = (struct vfs *)base;

    poll_cancel(vfs);
    if (vfs->awaits_turn && !sqlite3_is_interrupted(vfs->db))
        vme_await_turn(vfs->database->file, (uint32_t)microseconds);
    return microseconds;
}

void vfs_register(struct vfs *vfs, struct database *database, struct sharing sharing)
{
    static _Atomic unsigned long long count;

    *vfs = (struct vfs){ .base = fileless_vfs, .database = database, .sharing = sharing };
    snprintf(vfs->name, sizeof vfs->name, "vme%llu", ++count);
    vfs->base.zName = vfs->name;
    vfs->base.szOsFile = sizeof(struct journal);
    vfs->base.mxPathname = VFS_PATH_BYTES;
    vfs->base.xOpen = open_file;
    vfs->base.xSleep = nap;
    sqlite3_vfs_register(&vfs->base, 0);
}
