/* tree.h (trusted): the page map, a Merkle tree whose nodes are paged like the data under it. Internal to the
 * VME; the caller holds its lock. An absent page reads as zeroes. A call that fails leaves every page whole:
 * either as it was or as asked. */
#pragma once

#include "vme/pager.h"

#define NO_PAGE UINT64_MAX

/* `offset + size` lies within the page. */
ss_status tree_read(struct pager *pager, struct tree *tree, uint64_t index, size_t offset, size_t size,
                    uint8_t *to);
ss_status tree_write(struct pager *pager, struct tree *tree, uint64_t index, size_t offset, size_t size,
                     const uint8_t *from);
/* `*page` is NULL if the page is absent or nothing more can be pinned. */
ss_status tree_pin(struct pager *pager, struct tree *tree, uint64_t index, const uint8_t **page);

ss_status tree_has(struct pager *pager, struct tree *tree, uint64_t index, bool *present);
/* Advances `*index` to the first page at or after it that is present, or to NO_PAGE. */
ss_status tree_seek(struct pager *pager, struct tree *tree, uint64_t *index);

/* Hands a page, neither copied nor resealed, to the same index of another tree, where it replaces any other.
 * An absent page arrives as present zeroes. */
ss_status tree_move(struct pager *pager, struct tree *from, struct tree *to, uint64_t index);
/* Removes the pages from `first` on. */
ss_status tree_cut(struct pager *pager, struct tree *tree, uint64_t first);
/* Removes every page, and cannot fail. */
void tree_clear(struct pager *pager, struct tree *tree);
/* Leaves no cold page sealed in another way than the mode's. */
ss_status tree_reseal(struct pager *pager, struct tree *tree);

/* tree_file.c: for a tree that has a store. */

/* Which pages that are in the file already are to be written again. Zeroes: none, and the map is not walked.
 */
struct rewrite {
    bool all;
    uint64_t from_slot;
};

/* Gives a frame to a page that is only in the file. Damage to the page itself is no violation yet. */
ss_status tree_probe(struct pager *pager, struct tree *tree, uint64_t index, bool *damaged);
/* Logs a page's damage, and makes it last even if the host later shows the genuine bytes. */
ss_status tree_condemn(struct pager *pager, struct tree *tree, uint64_t index);
/* Puts in the file every page and node that is not there yet. */
ss_status tree_persist(struct pager *pager, struct tree *tree, struct rewrite rewrite);
/* Tells the store that the next checkpoint has no use for this tree's pages. */
ss_status tree_leave_out(struct pager *pager, struct tree *tree);
/* As tree_clear, but reads nothing from the file, which may have changed, and releases none of its slots. */
void tree_forget(struct pager *pager, struct tree *tree);
