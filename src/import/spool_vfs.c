#include "import/spool_vfs.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct spool_file {
    sqlite3_file base;
    struct spool_vfs *vfs;
};

static int read_spool(sqlite3_file *file, void *to, int size, sqlite3_int64 offset)
{
    struct spool_vfs *vfs = ((struct spool_file *)file)->vfs;
    ssize_t got = spool_read_at(vfs->spool, to, (size_t)size, (uint64_t)offset, &vfs->failure);

    if (got < 0)
        return SQLITE_IOERR_READ;
    memset((char *)to + got, 0, (size_t)(size - got));
    return got < size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int measure_spool(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = (sqlite3_int64)spool_size(((struct spool_file *)file)->vfs->spool);
    return SQLITE_OK;
}

static int close_nothing(sqlite3_file *file)
{
    (void)file;
    return SQLITE_OK;
}

static int control_nothing(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int describe_spool(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_IMMUTABLE;
}

/* SQLite neither locks nor writes an immutable file. Any other file would be plaintext on a disk. */
static int open_spool(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
    static const sqlite3_io_methods methods = { .iVersion = 1,
                                                .xClose = close_nothing,
                                                .xRead = read_spool,
                                                .xFileSize = measure_spool,
                                                .xFileControl = control_nothing,
                                                .xDeviceCharacteristics = describe_spool };
    bool is_database = flags & SQLITE_OPEN_MAIN_DB;

    (void)name;
    *(struct spool_file *)file =
        (struct spool_file){ { is_database ? &methods : NULL }, (struct spool_vfs *)vfs };
    if (granted)
        *granted = flags;
    return is_database ? SQLITE_OK : SQLITE_CANTOPEN;
}

void spool_vfs_register(struct spool_vfs *vfs, struct spool *spool)
{
    *vfs = (struct spool_vfs){ .base = *sqlite3_vfs_find(NULL), .spool = spool };
    snprintf(vfs->name, sizeof vfs->name, "spool%p", (void *)vfs);
    vfs->base.zName = vfs->name;
    vfs->base.szOsFile = sizeof(struct spool_file);
    vfs->base.xOpen = open_spool;
    sqlite3_vfs_register(&vfs->base, 0);
}
