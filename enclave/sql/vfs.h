/* vfs.h (trusted): one connection's file system, all of it in the VME. The database is shared; attached
 * databases, journals, temporary tables and sorter runs are private to the handle that opened them. */
#pragma once

#include <sqlite3.h>

#include "sql/database.h"
#include "sql/turn.h"

/* What to pass to sqlite3_open_v2 for a database in memory. ":memory:" would keep the pages in SQLite's heap.
 */
#define VFS_DATABASE_NAME "(memory)"

enum {
    VFS_PATH_BYTES = 4096,
    VFS_RECENT_PAGES = 512 /* about what SQLite's cache holds */
};

struct recent_page {
    uint32_t index;
    uint32_t uses;
};

/* The terms on which a server's session has its database. All zeroes for any other. */
struct sharing {
    struct turn *writing;
    struct waiter *waiter; /* which keeps the turn that it gets here, until its session gives that up */
    bool only_reads;
    bool is_owner;
};

struct vfs {
    sqlite3_vfs base;
    char name[24];
    struct database *database;
    struct sharing sharing;
    bool will_write;      /* the statement that is running */
    uint64_t commit_seen; /* the latest that it has read or made, when it shares */
    bool opened_main;
    unsigned attached_count;
    /* While it is set, any database that SQLite opens is this file. A handle that outlasts that owns it. */
    struct vme_file *lent;
    bool awaits_turn;        /* the last lock that was refused was one to write */
    struct ss_error failure; /* the VME's reason for the first failure of this call, if its status is set */
    /* Polled as the database is read, for loops in SQLite that never reach the progress handler. */
    struct cancel *cancel;
    sqlite3 *db;
    struct recent_page recent[VFS_RECENT_PAGES];
};

void vfs_register(struct vfs *vfs, struct database *database, struct sharing sharing);

/* The rest is for the VFS's own files. */
struct vfs_file {
    sqlite3_file base;
    struct vfs *vfs;
    struct vme_view view;
    bool was_lent;
};

int vfs_result(struct vfs *vfs, ss_status status);
int vfs_open_scratch(struct vfs_file *file, const char *name);
int vfs_close_scratch(sqlite3_file *file);

/* Methods that the kinds of file share. */
int vfs_no_sync(sqlite3_file *file, int flags);
int vfs_no_lock(sqlite3_file *file, int level);
int vfs_no_rival(sqlite3_file *file, int *reserved);
int vfs_no_control(sqlite3_file *file, int operation, void *argument);
int vfs_sector_size(sqlite3_file *file);
int vfs_characteristics(sqlite3_file *file);

#define VFS_SHARED_METHODS                                                                                   \
    .xSync = vfs_no_sync, .xCheckReservedLock = vfs_no_rival, .xSectorSize = vfs_sector_size,                \
    .xDeviceCharacteristics = vfs_characteristics
