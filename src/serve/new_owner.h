/* new_owner.h (untrusted): tells of the owner that `serve` adds to a database which has a new id. The enclave
 * decides on that, and may give the name a number, so the answer is read from the file. */
#pragma once

#include <sys/stat.h>

#include "client/users.h"

struct owner_watch {
    const char *database;
    struct stat file;
    int64_t since; /* in milliseconds since 1970 */
};

/* Just before the request to serve. */
struct owner_watch watch_for_owner(const char *database);
/* After it. `key` must have been read already. */
void report_new_owner(const struct owner_watch *watch, const struct key_source *key,
                      const struct user_info *own);
void report_owner(const char *name);
