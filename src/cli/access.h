/* access.h (untrusted): who can get into a database that `restore` or `adopt` has taken back in time. */
#pragma once

#include "cli/operation.h"

/* Lists its keys and users on standard error, unless it has only one key file. A failure is not the caller's,
 * and leaves `keys` empty. */
void report_access(const char *database, const struct key_source *key, struct key_slots *keys);
