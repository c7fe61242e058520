/* backup.h (trusted): a backup of a database that is made within the VME, to be read by a client elsewhere.
 * Its bytes are those of a backup's file, and the host can change none of them unnoticed. */
#pragma once

#include "sql/database.h"

struct backup;

/* Of the latest anchored commit, whose number and id `header` gives. Other threads may write meanwhile.
 * `header` has the key slots' proofs, so the caller wipes it. */
ss_status backup_create(struct database *database, struct cancel *cancel, struct backup **backup,
                        struct header *header, struct ss_error *error);
uint64_t backup_size(const struct backup *backup);
/* SS_INVALID unless the range lies within it. */
ss_status backup_read(struct backup *backup, uint64_t offset, uint8_t *bytes, size_t size,
                      struct ss_error *error);
/* NULL is allowed. */
void backup_destroy(struct backup *backup);
