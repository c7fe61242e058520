/* scratch.h (untrusted): a temporary folder for all that a benchmark writes. */
#pragma once

#include <limits.h>

#include "common/status.h"

struct scratch {
    char path[PATH_MAX];  /* absolute */
    char file_system[32]; /* its type, such as "ext4" */
};

/* Makes the folder inside `parent`, and points SQLSHIELD_HOME and SQLite's temporary files into it. Call it
 * before any thread or enclave exists, because it succeeds in a child process. The caller's process stays
 * behind to remove the folder, however the child ends, and then ends in the same way. */
ss_status scratch_enter(struct scratch *scratch, const char *parent, struct ss_error *error);

/* With all that is in it. */
void remove_folder(const char *path);

/* Fails, and says what to do, unless the folder's disk has that much free. */
ss_status scratch_check_room(const struct scratch *scratch, uint64_t bytes, struct ss_error *error);
