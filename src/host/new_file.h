/* new_file.h (untrusted): files that appear whole or not at all. One is filled under a temporary name beside
 * its destination, and then renamed.
 *
 * SIGINT, SIGTERM and SIGHUP remove the temporary file if they end the process. A signal that has a handler
 * when new_file_begin is called keeps it, and the caller then discards the file as after any failure. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "common/status.h"

#define NEW_FILE_PREFIX ".sqlshield-new-"

/* All zeroes is one that has not begun. */
struct new_file {
    char temporary[PATH_MAX];   /* absolute; "" once published or discarded */
    char destination[PATH_MAX]; /* absolute, with links followed, dangling ones too */
    int descriptor;             /* of the temporary file */
    bool stays_private; /* set after the beginning: it takes no owner or mode from a file that it replaces */
};

/* Makes the temporary file: empty, mode 0600. */
ss_status new_file_begin(struct new_file *file, const char *destination, struct ss_error *error);

/* Both sync the file, rename it and sync its folder. A file that it replaces lends it its owner and mode.
 * Whatever the result, the temporary file is gone. Publishing takes the place of nothing but an empty file,
 * and otherwise fails with SS_BUSY; of several processes that race, exactly one succeeds. */
ss_status new_file_publish(struct new_file *file, struct ss_error *error);
ss_status new_file_replace(struct new_file *file, struct ss_error *error);

/* Also removes a database log made beside it. Harmless on a file that is not in progress. */
void new_file_discard(struct new_file *file);

/* All three steps, for contents that are in memory. */
ss_status publish_bytes(const char *destination, const void *bytes, size_t size, struct ss_error *error);
ss_status replace_with_bytes(const char *destination, const void *bytes, size_t size, struct ss_error *error);
