/* store.h (trusted): a database's file, log and anchor (docs/format.md). It stores the pages that the VME
 * hands it, and knows the map only by its root.
 *
 * A commit is either a record in the log or a new checkpoint, and counts once the anchor names it. Nothing
 * that the anchored state needs is ever overwritten. After a failed sync or anchor move, every call fails;
 * but a store that is held waits for a keeper that is out of reach (store/kept.h).
 *
 * A violation is sent to the violation log here. The caller lets one thread in at a time, but for
 * store_facts and the calls of settle.c, which any thread may make at any time. */
#pragma once

#include "common/wire.h"
#include "store/header.h"
#include "store/medium.h"
#include "store/patch.h"

struct store;

enum {
    TURN_MICROSECONDS = 5000000 /* how long a writer waits for another, unless it is told otherwise */
};

/* For the caller's map, as the store brings it up to date. A whole page comes as a patch of its size. */
struct replay {
    void *context;
    ss_status (*restart)(void *context, const struct map_root *checkpoint, struct ss_error *error);
    ss_status (*put)(void *context, const struct patch *patch, struct ss_error *error);
    ss_status (*resize)(void *context, uint64_t size, struct ss_error *error);
};

struct store_access {
    enum purpose purpose;
    const struct secret *secret;
    bool or_key_file; /* if the secret opens no slot, ask the host for a key file */
    bool adopts_only_if_current;
};

/* Whether a sealed slot, or the keeper's, suffices for it. */
static inline bool may_be_unattended(enum purpose purpose)
{
    return purpose == PURPOSE_VERIFY || purpose == PURPOSE_BACK_UP || purpose == PURPOSE_SERVE;
}

/* Finds out what the file is. Keys and the anchor are checked by store_begin_read. */
ss_status store_open(const char *path, const struct store_access *access, struct store **store,
                     struct ss_error *error);
/* A store in an empty file, which its first checkpoint makes a database. It has one key slot, for `secret`.
 */
ss_status store_create(const char *path, const struct secret *secret, bool encrypts, struct store **store,
                       struct ss_error *error);
/* The same with the key slots and the annex of `source`, which is being read, and a new key: a backup of a
 * database, or a database from a backup. */
ss_status store_create_copy(const char *path, struct store *source, struct store **store,
                            struct ss_error *error);
/* store_create_copy, for a backup that the host has no file for. `file` must outlive the store. */
ss_status store_create_backup(struct inner_file *file, struct store *source, struct store **store,
                              struct ss_error *error);
/* For a database that either call has just made. One from a backup that has a keeper is never anchored
 * without it. */
ss_status store_choose_anchor(struct store *store, const struct anchor_choice *choice,
                              struct ss_error *error);
void store_close(struct store *store);
/* Adds to the violation log, and tells the keeper if there is one. Any thread may. */
void store_log_event(const struct store *store, const struct event *event);

/* What `header` and `key_name` point to is for the one thread that is let in. */
struct store_facts {
    const char *path;
    const uint8_t *id;           /* only an adoption changes it */
    const struct header *header; /* the live checkpoint's; only the host's word until the first read */
    uint64_t commit;
    bool writable;
    bool log_name_is_taken;  /* by some other file, so commits are slower */
    bool lost_annex;         /* an adoption found it damaged, and went on without it */
    bool was_released;       /* the keeper's slot opened it, for want of a key file */
    const uint8_t *key_name; /* of the slot that opened it */
};

struct store_facts store_facts(const struct store *store);

/* refresh.c. Until store_end_read, no other process overwrites what the map now leads to. */
ss_status store_begin_read(struct store *store, const struct replay *replay, struct ss_error *error);
void store_end_read(struct store *store);
/* To be called a few times a second, if at all. Between ticks, a burst of reads keeps its lock and only
 * glances at the anchor, which saves most of the calls that a short transaction makes to the host. */
void store_tick(struct store *store);
/* The caller has dropped its map, so the next read starts from the checkpoint. */
void store_unload(struct store *store);

/* writer.c. Within a read. SS_BUSY if another process is writing, or has committed since the read began. A
 * file that has been moved is written only `to_close` it. */
ss_status store_begin_write(struct store *store, bool to_close, struct ss_error *error);
/* After SS_BUSY, outside a read: waits for the lock, and keeps it for the next store_begin_write, which thus
 * cannot be overtaken again. False, at once, if this process has it. */
bool store_await_turn(struct store *store, uint32_t microseconds);
/* Lets other processes write, unless commits are unsettled or pages are loose. */
void store_end_write(struct store *store);
bool store_has_written(const struct store *store);
/* Within a write: settles, and keeps the write lock until the store is closed. */
ss_status store_hold(struct store *store, struct ss_error *error);
bool store_is_held(const struct store *store);
/* For a store that is held: dies of a violation if its anchor has moved. It waits for no commit that is under
 * way, since that finds out by itself. */
void store_watch_anchor(struct store *store);

/* pages.c. A page is loose from when it is put until a checkpoint keeps it. Other processes take its slot for
 * free, so the map must be checkpointed or dropped before they may write. */
ss_status store_put_page(struct store *store, const uint8_t *page, bool is_node, struct page_ref *ref,
                         struct ss_error *error);
/* SS_VIOLATION leaves `page` zeroed, and is not yet logged or worded: store_report_damage does that. */
ss_status store_get_page(struct store *store, const struct page_ref *ref, uint8_t *page,
                         struct ss_error *error);
ss_status store_report_damage(struct store *store, uint64_t first_page, uint64_t last_page,
                              struct ss_error *error);
void store_release_page(struct store *store, const struct page_ref *ref);
bool store_has_loose_pages(const struct store *store);

/* log.c. A commit is its pages and then store_log_commit; after a failure the next page starts another. */
bool store_can_log(const struct store *store, uint64_t page_count);
/* `before` is the page as the last commit left it, or NULL. */
ss_status store_log_page(struct store *store, uint64_t index, const uint8_t *before, const uint8_t *page,
                         struct ss_error *error);
ss_status store_log_commit(struct store *store, uint64_t size, struct ss_error *error);
void store_log_abandon(struct store *store);
bool store_log_is_empty(const struct store *store);
/* The log was cut short, and only a checkpoint can save the commits that were in it. */
bool store_log_is_lost(const struct store *store);

/* settle.c. Syncs and anchors every commit logged so far. Callers that arrive meanwhile share the next round.
 */
ss_status store_settle(struct store *store, struct ss_error *error);
bool store_is_settled(const struct store *store);
uint64_t store_anchored_commit(const struct store *store);
/* NULL while it lives. */
const struct ss_error *store_cause_of_death(const struct store *store);

/* checkpoint.c. Once every page of the map has been put: plan, leave out the pages that only older snapshots
 * use, and write. The checkpoint is a commit, and is settled when this returns. */
ss_status store_plan_checkpoint(struct store *store, struct ss_error *error);
void store_leave_out(struct store *store, const struct page_ref *ref);
/* `callers_lock`, unless NULL, is released during the syncs. Other threads may then get and release pages,
 * but put none. */
ss_status store_write_checkpoint(struct store *store, const struct map_root *map, struct lock *callers_lock,
                                 struct ss_error *error);
/* After a checkpoint: the slot from which pages should move down for the file to shrink, or 0 if it is small
 * already or an older reader needs it as it is. */
uint64_t store_shrink_limit(struct store *store);
/* Gives back an empty log and the free slots at the file's end; with `wipes`, zeroes the other free ones.
 * False if a reader, or a failure, left some as they were. */
bool store_trim(struct store *store, bool wipes);
/* Checks what reading every page does not: the file's size, its free list, its annex and, for a backup, both
 * headers.
 * `*notice` is NULL, or a remark for the user. */
ss_status store_check(struct store *store, const char **notice, struct ss_error *error);

/* annex.c. The annex is up to ANNEX_BYTES_MAX that are kept beside the pages, out of SQL's reach, and
 * encrypted in every mode. Backups and adoptions keep it. Within a read; `*annex` is valid until the store's
 * next call. */
ss_status store_annex(struct store *store, struct reader *annex, struct ss_error *error);

struct annex_editor {
    /* Under the write lock: writes the new annex from the current one. A failure changes nothing. It
     * must not call the store, or the VME that the store is in. */
    ss_status (*edit)(struct annex_editor *editor, struct reader current, struct writer *next,
                      struct ss_error *error);
};

/* keys.c. A change takes effect with the next checkpoint. If either fails, the change must be undone
 * or, if it rotates or adopts, the store unloaded. */
struct key_change {
    const struct secret *add;
    const char *label;
    uint32_t remove; /* a slot's number, or 0 */
    bool rotates;    /* every page must then be put again */
    bool encrypts;   /* with `rotates`: from now on */
    bool adopts;
    struct anchor_choice anchor; /* with `adopts` */
    bool only_added; /* with `add` and `rotates`: every other slot goes, even if this one is sealed */
    struct annex_editor *annex;
};

ss_status store_change_keys(struct store *store, const struct key_change *change, struct ss_error *error);
void store_undo_change(struct store *store);
/* Once a change with `only_added` has taken effect. */
void store_take_secret(struct store *store, const struct secret *secret);
/* Within a read. SS_REFUSED, with no message, if it opens no recovery slot. */
ss_status store_check_recovery_key(const struct store *store, const uint8_t key[SECRET_KEY_BYTES],
                                   struct ss_error *error);
