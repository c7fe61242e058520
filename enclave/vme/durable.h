/* durable.h (trusted): VME files that live in a store (store/store.h), and what can be done with them beyond
 * vme/file.h. Thread-safe.
 *
 * vme_commit publishes a commit to this process at once. Nobody may be told of it, or of anything read from
 * it, until vme_settle has returned: that wait holds no lock, so commits that arrive meanwhile share one
 * sync. */
#pragma once

#include "platform/cancel.h"
#include "store/store.h"
#include "vme/file.h"

/* Takes over `store`, even if it fails. */
ss_status vme_file_open(struct vme *vme, struct store *store, struct vme_file **file, struct ss_error *error);
/* After its views. Folds the log into the file if this process wrote, and nobody else is writing. It fails if
 * commits are not settled; `*log_remains` if they are safe, but only together with the log. */
ss_status vme_file_close(struct vme_file *file, bool *log_remains, struct ss_error *error);

/* NULL for a file in memory. */
struct store *vme_store(const struct vme_file *file);
ss_status vme_settle(struct vme_file *file, struct ss_error *error);
/* NULL, or why the file answers nothing more: a violation, or a failed sync or anchor move. It takes no lock.
 */
const struct ss_error *vme_cause_of_death(const struct vme_file *file);
/* store_tick, for each of its files. One that is held also looks at its anchor. */
void vme_tick(struct vme *vme);
/* Between tries at a write that was SS_BUSY: waits up to this long. The next try must follow. */
void vme_await_turn(struct vme_file *file, uint32_t microseconds);
/* Within a write: its commit is to give the file's free space back. */
void vme_shrink_at_commit(struct vme_view *view);

/* Makes this process the file's only writer until it closes it. From then on a read that the warm store can
 * answer makes no call to the host, and views may read `anchored_only`. SS_BUSY if another process writes. */
ss_status vme_hold(struct vme_file *file, struct ss_error *error);
/* Neither waits for a lock. Whatever was read from a snapshot may be told once its commit is anchored. */
uint64_t vme_snapshot_commit(const struct vme_view *view);
uint64_t vme_anchored_commit(const struct vme_file *file);

/* upkeep.c */

/* Copies of the latest header, and of its annex. The commit is the latest that is anchored. */
ss_status vme_read_header(struct vme_file *file, struct header *header, uint64_t *commit,
                          struct ss_error *error);
ss_status vme_read_annex(struct vme_file *file, struct writer *annex, struct ss_error *error);
/* As store_check_recovery_key. */
ss_status vme_check_recovery_key(struct vme_file *file, const uint8_t key[SECRET_KEY_BYTES],
                                 struct ss_error *error);

/* A commit of its own, settled whatever PRAGMA synchronous says. SS_BUSY while another view or process
 * is writing and, if it rotates or adopts, while the file has any view. `*leaves_old_pages` if a reader kept
 * the pages under the old key from being wiped. */
ss_status vme_change_keys(struct vme_file *file, const struct key_change *change, bool *leaves_old_pages,
                          struct ss_error *error);
/* Begins a read of the latest commit, with store_create_backup as of that commit, and waits until it is
 * anchored. Whatever it returns, the caller ends the read and closes the store. */
ss_status vme_begin_backup(struct vme_view *source, struct inner_file *file, struct store **store,
                           struct ss_error *error);
/* Makes a new store a database, with the pages of a snapshot, of any VME, if one is given. The store is still
 * the caller's to close. */
ss_status vme_fill_store(struct vme *vme, struct store *store, const struct vme_view *source,
                         struct cancel *cancel, struct ss_error *error);
/* store_check, within a read. */
ss_status vme_check_store(const struct vme_view *view, const char **notice, struct ss_error *error);
