/* page_ref.h (trusted): where a page is, and the stamp that only it matches. A map node is an array of these,
 * in a file as in memory, so the layout is part of docs/format.md. */
#pragma once

#include "store/seal.h"

enum ref_state {
    REF_ABSENT = 0,
    REF_ZEROES = 1,        /* present, with no bytes behind it */
    REF_DIRTY = 2,         /* only in its frame; never in a file */
    REF_ENCRYPTED = 3,     /* in `slot`, and perhaps in a clean frame */
    REF_AUTHENTICATED = 4, /* the same, but readable there */
};

struct page_ref {
    uint64_t slot;
    struct stamp stamp;
    uint8_t state;
    uint8_t file_key;  /* 0: a slot of the cold store. 1 or 2: of the file, under that one of its keys */
    uint8_t overflows; /* with key 0: a slot of the overflow file instead */
    uint8_t unused;
};

_Static_assert(sizeof(struct page_ref) == 40 && offsetof(struct page_ref, state) == 36, "it has no padding");

enum {
    FANOUT = PAGE_BYTES / sizeof(struct page_ref),
    HEIGHT_MAX = 5
};

#define FILE_BYTES_MAX ((uint64_t)1 << 44)
/* Room for the largest database twice, as VACUUM and a new key need, with its map. */
#define FILE_SLOTS_MAX (4 * (FILE_BYTES_MAX / PAGE_BYTES))

static inline bool is_sealed(const struct page_ref *ref)
{
    return ref->state >= REF_ENCRYPTED;
}

/* True if it leads to nothing in memory. Whoever has a file's key can write any bytes there, so every
 * reference from a file is held to this. */
static inline bool belongs_in_a_file(const struct page_ref *ref)
{
    if (ref->overflows || ref->unused)
        return false;
    if (ref->state <= REF_ZEROES)
        return !ref->file_key;
    return is_sealed(ref) && ref->state <= REF_AUTHENTICATED && (ref->file_key == 1 || ref->file_key == 2) &&
           ref->slot < FILE_SLOTS_MAX;
}
