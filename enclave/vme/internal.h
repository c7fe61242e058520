/* internal.h (trusted): the structures that the VME's own files share. */
#pragma once

#include "common/observing.h"
#include "platform/backend.h"
#include "vme/durable.h"
#include "vme/tree.h"

/* A committed state of a file. Its page is the first found in its own `replaced`, then in each newer
 * version's, then in the file's `pages`. */
struct version {
    struct tree replaced; /* its pages that changed before the next version in the list */
    uint64_t size;
    uint64_t commit; /* the store's number for it */
    bool was_deferred;
    unsigned readers;
    struct version *newer;
};

struct vme_file {
    struct vme *vme;
    struct store *store;           /* read without the lock, so not from `pages`, which is cleared whole */
    struct vme_file *next, **link; /* in the VME's list */
    struct tree pages;             /* the latest bytes, committed or not; zero past `size` */
    uint64_t size;
    struct version *oldest, *committed;
    struct version *upcoming; /* what the writer's commit will publish */
    const struct vme_view *writer;
    ss_status write_failure; /* the writer's changes are incomplete, and can only be rolled back */
    bool rollback_owed;
    unsigned readers;
    uint64_t pages_replaced; /* by the writer */
    bool shrinks;            /* the writer's commit is to leave the database's file small */
};

enum {
    STATUS_COUNT = SS_REFUSED + 1
};

struct vme {
    struct pager pager;
    struct lock lock;
    uint64_t warm_size;
    struct vme_file *files;
    struct ss_error last_failures[STATUS_COUNT]; /* another thread may fail before this one asks why */
    struct counted {
        const struct vme_file *file; /* only compared */
        unsigned shift;
        uint32_t reads[STRETCHES_MAX];
    } counted; /* see census.h */
};

static inline uint64_t pages_in(uint64_t bytes)
{
    return (bytes + PAGE_BYTES - 1) / PAGE_BYTES;
}

/* Takes the lock, whatever it returns. */
static inline ss_status vme_enter(struct vme *vme)
{
    lock_acquire(&vme->lock);
    return vme->pager.violated ? SS_VIOLATION : SS_OK;
}

static inline ss_status vme_leave(struct vme *vme, ss_status status)
{
    if (status && (unsigned)status < STATUS_COUNT && vme->pager.failure.status == status)
        vme->last_failures[status] = vme->pager.failure;
    lock_release(&vme->lock);
    return status;
}

/* The tree that holds a page as of `version`; NULL stands for the writer's state. */
ss_status version_find(struct vme_file *file, struct version *version, uint64_t index, struct tree **tree);
/* Before the writer first changes a committed page, moves that page out of its way. */
ss_status version_preserve(struct vme_file *file, uint64_t index, bool *moved);
/* Frees the past versions that nobody reads, or may yet be given. */
void collect_versions(struct vme_file *file);
/* vme_begin_read and, within a read, vme_end_read, for a caller that has the lock. */
ss_status begin_read_locked(struct vme_view *view);
void end_read_locked(struct vme_view *view);

ss_status explain_locked(const struct vme *vme, ss_status status, struct ss_error *error);

/* durable.c: a file's store, as its views come and go. Each does nothing for a file that has none. */
ss_status check_mode_suits(const struct vme_file *file, const struct vme_mode *mode, struct ss_error *error);
/* Before each of its readers. */
ss_status durable_begin_read(struct vme_file *file);
/* The commit number of its latest state. */
uint64_t durable_latest(const struct vme_file *file);
/* The last commit that an `anchored_only` view may see. */
uint64_t durable_horizon(const struct vme_file *file);
ss_status durable_begin_write(struct vme_file *file, bool to_close);
/* Before each change: a write that has outgrown the log goes straight to the file. */
void durable_choose_spilling(struct vme_file *file);
/* Before and after the commit is published. The first lets readers in while it waits for the disk. */
ss_status durable_commit(struct vme_file *file);
void durable_committed(struct vme_file *file);
/* Gives up the locks, and the loose pages, that no view needs any longer. */
void durable_relax(struct vme_file *file);
/* For a file that has a store and no writer, or whose writer is committing. */
ss_status checkpoint(struct vme_file *file, struct rewrite rewrite);
/* After a checkpoint. False if a reader in another process, or a failure, has left space or old pages behind.
 */
bool compact(struct vme_file *file, bool wipes);
void forget_map(struct vme_file *file);
