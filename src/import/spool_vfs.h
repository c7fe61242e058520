/* spool_vfs.h (untrusted): shows a spool to the host's SQLite as a database that never changes. */
#pragma once

#include <sqlite3.h>

#include "load/spool.h"

struct spool_vfs {
    sqlite3_vfs base;
    char name[32];
    struct spool *spool;
    struct ss_error failure; /* of a read, if its status is set */
};

/* It must not move until sqlite3_vfs_unregister. Open any path on it with immutable=1. */
void spool_vfs_register(struct spool_vfs *vfs, struct spool *spool);
