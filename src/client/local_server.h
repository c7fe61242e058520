/* local_server.h (untrusted): which files are being served from this home, and where. A server's record
 * counts only while the server holds a lock on it, so one that is killed leaves nothing that misleads. */
#pragma once

#include <limits.h>

#include "channel/identity.h"
#include "link/url.h"

struct local_server {
    struct url_text url;
    struct key_text fingerprint;
};

/* Under whatever name, and also while its server is starting. */
bool is_served(const char *path);
/* SS_BUSY, with "cannot ACTION PATH" and the fix, if it is, or is the log of a file that is. */
ss_status check_not_served(const char *path, const char *action, struct ss_error *error);
/* Waits a while for a server that is starting. */
bool local_server_find(const char *path, struct local_server *server);

/* All zeroes is one that is not held. */
struct server_record {
    char path[PATH_MAX];
    int descriptor;
};

/* SS_BUSY if another server has the database. */
ss_status server_record_take(struct server_record *record, const char *database, struct ss_error *error);
ss_status server_record_fill(const struct server_record *record, const struct local_server *server,
                             struct ss_error *error);
void server_record_release(struct server_record *record);
