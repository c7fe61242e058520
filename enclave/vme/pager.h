/* pager.h (trusted): moves pages between the warm store and the cold store or a database's file, and
 * remembers the first violation.
 * Internal to the VME; the caller holds its lock.
 *
 * A page is reached through exactly one reference, in its parent node or, for a root, in its tree. A dirty
 * frame holds its parent, which is dirty too. So sealing a frame never needs another one, and a clean node
 * vouches for everything below it. A node in a file refers to nothing in memory. */
#pragma once

#include "store/cold.h"
#include "store/overflow.h"
#include "store/store.h"
#include "vme/vme.h"
#include "vme/warm.h"

/* A sparse array of pages under a Merkle tree. */
struct tree {
    struct page_ref root;
    unsigned height;  /* levels of map nodes; at 0 the root is page 0 */
    const char *name; /* for messages, such as "the database" */
    uint64_t last_miss;
    struct store *store; /* where those of its pages are that are in a file; or NULL */
    bool spills;         /* its pages are sealed into that file, not the cold store */
    bool keeps_reads;    /* a page that is read may be changed next, and the log then compares the two */
};

struct pager {
    uint8_t scratch[PAGE_BYTES + CACHE_LINE_BYTES];
    struct vme_mode mode;
    struct warm warm;
    struct cold cold;
    uint64_t cold_limit; /* past it, pages overflow into a file; 0: never */
    struct overflow overflow;
    ss_status overflow_status; /* of the last page that was to overflow */
    struct ss_error overflow_failure;
    struct sealer sealer;
    struct vme_counters counters;
    _Atomic bool violated; /* set after `violation`, and read without the lock */
    struct ss_error violation;
    struct ss_error failure; /* the last other one, in words */
    struct damage_watch *watch;
};

/* For the result, which it returns, of a store's call that was given `failure`. */
ss_status pager_note(struct pager *pager, ss_status status);
/* Before a tree grows. A page that cannot overflow stays in memory, and a large temporary file fails here
 * instead, since undoing the growth needs room too. */
ss_status pager_keep_reserve(struct pager *pager, const struct tree *tree);

/* The reference to a page, given its parent's frame. */
struct page_ref *ref_in(const struct pager *pager, const struct frame *parent, struct page_id id);

/* Fills `page` with what a reference that is not dirty stands for. */
ss_status pager_fill(struct pager *pager, struct page_id id, const struct page_ref *ref, uint8_t *page);
/* Seals `page` into a new slot and, on success only, points `ref` at it. */
ss_status pager_store(struct pager *pager, struct page_id id, const uint8_t *page, struct page_ref *ref);
/* Seals a page anew, from its frame or its slot, and gives up that slot. A node has no dirty children. */
ss_status pager_rewrite(struct pager *pager, struct page_id id, struct page_ref *ref);
/* Gives up a reference's slot, if it has one. */
void pager_release(struct pager *pager, struct page_id id, const struct page_ref *ref);
/* Frees what a reference leads to, frame and slot, and leaves it absent. A node must have no children. */
void pager_discard(struct pager *pager, struct page_id id, struct page_ref *ref);
/* Drops every frame of a tree, without reading it. */
void pager_abandon(struct pager *pager, const struct tree *tree);

/* A clean frame with arbitrary bytes. This is the only call that evicts, so any frame that the caller has not
 * held may be gone after it. */
ss_status pager_new_frame(struct pager *pager, struct page_id id, bool hot, struct frame **frame);
/* Empties the warm store. Nothing may be pinned. */
ss_status pager_purge(struct pager *pager);
/* Zeroes the free cold slots. */
ss_status pager_wipe_free(struct pager *pager);
