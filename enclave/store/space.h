/* space.h (trusted): which of a file's slots may be written. A slot is free when nothing in memory uses it
 * and the live checkpoint does not keep it. All zeroes knows of no slots. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/status.h"

/* A bit for each of 64 slots. */
struct slot_bits {
    uint64_t unused;
    uint64_t unkept;
    uint64_t unkept_next; /* by the checkpoint that is being written */
};

struct space {
    struct slot_bits *words;
    uint64_t capacity, count; /* in slots */
    uint64_t first_free;      /* none is free before it */
};

struct extent {
    uint64_t first, count;
};

void space_clear(struct space *space);
/* Adds slots that are used and kept, up to `count`. */
ss_status space_extend(struct space *space, uint64_t count);
/* Slots that the space does not know of are ignored, here and below. */
void space_free(struct space *space, struct extent extent);
/* The lowest free slot if `reuses` and there is one; else a new one at the end. */
ss_status space_allocate(struct space *space, bool reuses, uint64_t *slot);
void space_release(struct space *space, uint64_t slot);
/* For a page of the free list: nothing in memory refers to it, but the checkpoint does. */
void space_keep_unused(struct space *space, uint64_t slot);
bool space_is_free(const struct space *space, uint64_t slot);
uint64_t space_used(const struct space *space);
/* Forgets the free slots at the end. */
void space_trim(struct space *space);

/* The next checkpoint keeps every slot that is used now, but those that are then left out. */
void space_plan(struct space *space);
void space_leave_out(struct space *space, uint64_t slot);
/* The first run of slots, from `from` on, that it does not keep; empty if there is none. */
struct extent space_next_gap(const struct space *space, uint64_t from);
/* One past the last slot that it keeps. */
uint64_t space_planned_end(const struct space *space);
/* It has become the live checkpoint. */
void space_commit(struct space *space);
