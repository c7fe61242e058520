/* tree_internal.h (trusted): what the page map's own files share. Their recursion is bounded by HEIGHT_MAX.
 */
#pragma once

#include "vme/tree.h"

/* A reference that may be changed: its node is dirty, and held until close_place. */
struct place {
    struct frame *parent;
    struct page_ref *ref;
};

static inline uint64_t pages_under(unsigned level)
{
    uint64_t span = 1;

    while (level--)
        span *= FANOUT;
    return span;
}

static inline struct page_id data_id(struct tree *tree, uint64_t index)
{
    return (struct page_id){ .tree = tree, .index = index };
}

static inline struct page_id root_id(struct tree *tree)
{
    return (struct page_id){ .tree = tree, .level = tree->height };
}

static inline struct page_id parent_id(struct page_id id)
{
    return (struct page_id){ .tree = id.tree, .index = id.index / FANOUT, .level = id.level + 1 };
}

static inline struct page_id child_id(struct page_id id, unsigned child)
{
    return (struct page_id){ .tree = id.tree, .index = id.index * FANOUT + child, .level = id.level - 1 };
}

/* `*ref` is valid until the next eviction. */
ss_status find_ref(struct pager *pager, struct page_id id, const struct page_ref **ref);
ss_status open_place(struct pager *pager, struct page_id id, struct place *place);
void close_place(struct pager *pager, const struct place *place);
