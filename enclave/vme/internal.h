/* internal.h (trusted): the structures that the VME's own files share. */
#pragma once

#include "platform/backend.h"
#include "vme/file.h"
#include "vme/tree.h"

/* A committed state of a file. Its page is the first found in its own `replaced`, then in each newer
 * version's, then in the file's `pages`. */
struct version {
    struct tree replaced; /* its pages that changed before the next version in the list */
    uint64_t size;
    unsigned readers;
    struct version *newer;
};

struct vme_file {
    struct vme *vme;
    struct vme_file *next, **link; /* in the VME's list */
    struct tree pages;             /* the latest bytes, committed or not; zero past `size` */
    uint64_t size;
    struct version *oldest, *committed;
    struct version *upcoming; /* what the writer's commit will publish */
    const struct vme_view *writer;
    ss_status write_failure; /* the writer's changes are incomplete, and can only be rolled back */
    bool rollback_owed;
};

struct vme {
    struct pager pager;
    struct lock lock;
    uint64_t warm_size;
    struct vme_file *files;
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
    lock_release(&vme->lock);
    return status;
}

/* The tree that holds a page as of `version`; NULL stands for the writer's state. */
ss_status version_find(struct vme_file *file, struct version *version, uint64_t index, struct tree **tree);
/* Before the writer first changes a committed page, moves that page out of its way. */
ss_status version_preserve(struct vme_file *file, uint64_t index, bool *moved);
