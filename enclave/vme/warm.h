/* warm.h (trusted): the warm store's frames, their index, and the choice of which to give up. It never reads
 * or seals a page. Not thread-safe.
 *
 * Replacement follows the idea of LIRS. Most frames are hot, in least-recently-used order; the rest are on
 * trial and go first. A page turns hot only when its own previous use is more recent than the stalest hot
 * page's, so a scan, however long, passes through the trial frames, and a loop larger than the store keeps
 * hitting the part that fits. A table of ghosts remembers the last use of pages that are no longer here. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/status.h"

struct tree;

/* Level 0 is a file's data; the levels above are its map nodes. */
struct page_id {
    struct tree *tree;
    uint64_t index;
    unsigned level;
};

struct frame {
    struct page_id id;    /* no tree: free, or dropped while pinned */
    struct frame *parent; /* while dirty: the node, also dirty, that refers to it; NULL for a root */
    struct frame *next_in_bucket;
    struct frame *newer, *older; /* in its queue, unless it is held */
    uint32_t last_use;
    uint32_t holds; /* pins, dirty children and calls in progress */
    uint32_t pins;
    bool dirty;
    bool hot;
    bool passing; /* read once by a scan: the first to go, while it is still in the processor's cache */
};

struct frame_queue {
    struct frame *newest, *oldest;
    size_t count;
};

struct ghost {
    uint32_t check;
    uint32_t last_use;
};

struct warm {
    void *allocation;
    uint8_t *pages;
    struct frame *frames;
    struct frame **buckets;
    struct ghost *ghosts;
    size_t capacity;
    size_t bucket_mask, ghost_mask;
    size_t touched; /* frames past this many have never been used, and cost no memory yet */
    size_t used;
    size_t pinned;
    uint32_t clock;
    struct frame *free;
    struct frame_queue hot, trial;
};

ss_status warm_init(struct warm *warm, size_t capacity);
void warm_destroy(struct warm *warm);
/* The memory in use, index included. */
uint64_t warm_footprint(const struct warm *warm);

uint8_t *frame_page(const struct warm *warm, const struct frame *frame);
struct frame *frame_of_page(const struct warm *warm, const void *page);

struct frame *warm_find(const struct warm *warm, struct page_id id);
/* Counts a read of a frame, which may turn it hot. */
void warm_note_read(struct warm *warm, struct frame *frame);
/* Counts a read of a page that has no frame. True if it has earned a hot one. */
bool warm_note_miss(struct warm *warm, struct page_id id);
/* Keeps a frame from going soon, without making it hot: writing a page back is no second use of it. */
void warm_note_write(struct warm *warm, struct frame *frame);

bool warm_is_full(const struct warm *warm);
/* The frame to give up next, or NULL if all are held. */
struct frame *warm_victim(const struct warm *warm);
/* The store must not be full. */
struct frame *warm_insert(struct warm *warm, struct page_id id, bool hot);
/* Gives a frame to another page, and puts it on trial. */
void warm_rename(struct warm *warm, struct frame *frame, struct page_id id);
/* A pinned frame keeps its bytes until the last unpin. */
void warm_drop(struct warm *warm, struct frame *frame);
/* Drops a frame whose page lives on in the cold store. */
void warm_evict(struct warm *warm, struct frame *frame);

void warm_hold(struct warm *warm, struct frame *frame);
void warm_unhold(struct warm *warm, struct frame *frame);
/* False when one more pin would leave too few frames to walk a map with. */
bool warm_can_pin(const struct warm *warm);
void warm_pin(struct warm *warm, struct frame *frame);
void warm_unpin(struct warm *warm, struct frame *frame);
