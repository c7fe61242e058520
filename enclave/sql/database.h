/* database.h (trusted): a database, which its connections share: one VME and the main file in it. */
#pragma once

#include "vme/file.h"

struct database {
    struct vme *vme;
    struct vme_file *file;
};

/* NULL and 0 choose the default mode and warm size. */
ss_status database_create(struct database *database, const struct vme_mode *mode, uint64_t warm_size,
                          struct ss_error *error);
/* After its connections. Harmless on all zeroes, which it leaves behind. */
void database_destroy(struct database *database);
