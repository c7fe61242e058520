/* backup_file.h (untrusted): a backup as its header shows it without a key. Nothing authenticates that. */
#pragma once

#include "client/client.h"

bool looks_like_a_backup(const char *path);
/* Just before a copy of the database `id` replaces `path`: a backup of another database there gets a second
 * name, PATH.ID, and the client a notice. */
ss_status keep_other_backup(struct client *client, const char *path, const uint8_t id[DATABASE_ID_BYTES]);
/* For a failure in reading a backup. The enclave's advice on damage, to restore, is for a database. */
void advise_another_backup(struct ss_error *error);
