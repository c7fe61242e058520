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
    if (status == SS_BUSY)
        return SQLITE_BUSY;
    if (status == SS_NOMEM)
        return SQLITE_IOERR_NOMEM;
    vfs->failure = status;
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
    if (vfs->untrusted_cancel && *vfs->untrusted_cancel)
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
    ss_status status = vme_file_create(file->vfs->vme, name, &file->view.file);

    if (!status) {
        vme_begin_read(&file->view);
        if ((status = vme_begin_write(&file->view)))
            vme_file_destroy(file->view.file);
    }
    return vfs_result(file->vfs, status);
}

static const sqlite3_io_methods scratch_methods = {
    .iVersion = 1,
    .xClose = vfs_close_scratch,
    .xRead = file_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    .xSync = vfs_no_sync,
    .xFileSize = file_size,
    .xLock = vfs_no_lock,
    .xUnlock = vfs_no_lock,
    .xCheckReservedLock = vfs_no_rival,
    .xFileControl = vfs_no_control,
    .xSectorSize = vfs_sector_size,
    .xDeviceCharacteristics = vfs_characteristics,
};

/* A shared lock is a snapshot, and any higher lock is the right to write. Readers never block the writer. */
static int database_lock(sqlite3_file *base, int level)
{
    struct vfs_file *file = (struct vfs_file *)base;

    if (!file->view.snapshot)
        vme_begin_read(&file->view);
    if (level == SQLITE_LOCK_SHARED || file->view.writing)
        return SQLITE_OK;
    return vfs_result(file->vfs, vme_begin_write(&file->view));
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

static int database_close(sqlite3_file *base)
{
    return database_unlock(base, SQLITE_LOCK_NONE);
}

/* SQLite reads the header once without a lock, when it opens the database. */
static int database_read(sqlite3_file *base, void *to, int size, sqlite3_int64 offset)
{
    struct vme_view *view = &((struct vfs_file *)base)->view;

    if (view->snapshot)
        return file_read(base, to, size, offset);
    vme_begin_read(view);
    int result = file_read(base, to, size, offset);
    vme_end_read(view);
    return result;
}

static int database_control(sqlite3_file *base, int operation, void *argument)
{
    struct vfs_file *file = (struct vfs_file *)base;

    (void)argument;
    return operation == SQLITE_FCNTL_COMMIT_PHASETWO ? vfs_result(file->vfs, vme_commit(&file->view))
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
    .xClose = database_close,
    .xRead = database_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    .xSync = vfs_no_sync,
    .xFileSize = file_size,
    .xLock = database_lock,
    .xUnlock = database_unlock,
    .xCheckReservedLock = vfs_no_rival,
    .xFileControl = database_control,
    .xSectorSize = vfs_sector_size,
    .xDeviceCharacteristics = vfs_characteristics,
    .xFetch = database_fetch,
    .xUnfetch = database_unfetch,
};

/* The authorizer lets no file be attached, so the only MAIN_DB is the connection's own. */
static int open_file(sqlite3_vfs *base, const char *name, sqlite3_file *opened, int flags, int *granted)
{
    struct vfs_file *file = (struct vfs_file *)opened;
    int result = SQLITE_OK;

    *file = (struct vfs_file){ .vfs = (struct vfs *)base };
    if (granted)
        *granted = flags;
    if (flags & SQLITE_OPEN_MAIN_JOURNAL)
        return journal_open((struct journal *)file, (struct vfs_file *)sqlite3_database_file_object(name));
    if (flags & SQLITE_OPEN_MAIN_DB) {
        file->view.file = file->vfs->database;
        opened->pMethods = &database_methods;
    } else if (!(result = vfs_open_scratch(file, "a temporary file"))) {
        opened->pMethods = &scratch_methods;
    }
    return result;
}

void vfs_register(struct vfs *vfs, struct vme *vme, struct vme_file *database)
{
    static _Atomic unsigned long long count;

    *vfs = (struct vfs){ .base = fileless_vfs, .vme = vme, .database = database };
    snprintf(vfs->name, sizeof vfs->name, "vme%llu", ++count);
    vfs->base.zName = vfs->name;
    vfs->base.szOsFile = sizeof(struct journal);
    vfs->base.xOpen = open_file;
    sqlite3_vfs_register(&vfs->base, 0);
}
