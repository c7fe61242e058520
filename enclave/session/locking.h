/* locking.h (trusted): a locked database, which changes only as a quorum of its owners approves
 * (docs/locked.md). */
#pragma once

#include "session/session.h"

request_handler read_share;     /* locking.c */
request_handler read_policy;    /* policy_text.c */
request_handler apply_approved; /* approved_change.c */

/* One owner's claim of a new database, to be locked when all have made theirs. */
ss_status claim_locked(struct session *session, uint8_t threshold, struct ss_error *error);
/* As roster_change, with a new recovery key for the owners that `edit` leaves. */
ss_status change_and_split_anew(struct database *database, roster_edit *edit, const void *context,
                                struct ss_error *error);
/* Removes the slots of earlier splits. That rotates the key, which any reader can hold up. */
ss_status void_old_shares(struct database *database, struct ss_error *error);
/* Both fail unless this build is among them. The second has the keeper admit no others. */
ss_status check_builds(const struct builds *builds, struct ss_error *error);
ss_status bind_builds(struct database *database, const struct builds *builds, struct ss_error *error);
/* Empty if it could not be measured. */
struct builds this_build(void);

/* All that decides who may do what, as of the connection's snapshot. For sqlite3_free, even after a failure.
 */
ss_status describe_policy(struct connection *connection, const struct roster *roster, char **text,
                          struct ss_error *error);
