/* plain_file.h (untrusted): a plain SQLite file, read with the host's own SQLite as one snapshot. Neither the
 * file nor any beside it is changed, and none is made. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "import/spool_vfs.h"
#include "load/input_file.h"

struct plain_file {
    const char *name; /* as the user gave it */
    sqlite3 *db;
    char path[PATH_MAX], wal_path[PATH_MAX];
    bool is_locked; /* if not, `before` shows whether a writer came */
    struct stat before[2];
    /* For a file that cannot be read in place. */
    struct spool_vfs vfs;
    struct spool *own_spool;
    bool lacks_its_wal;
};

/* The input must outlive it. Close it whatever the result. */
ss_status plain_file_open(struct plain_file *file, const struct input_file *input, struct ss_error *error);
/* Whether all that was read belongs to one snapshot. */
ss_status plain_file_confirm(const struct plain_file *file, struct ss_error *error);
void plain_file_close(struct plain_file *file);
