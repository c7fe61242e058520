#include "vme/warm.h"

#include <stdlib.h>

#include "store/seal.h"

enum {
    UNPINNABLE_FRAMES = 16, /* two paths through the deepest map, and their pages */
    GHOSTS_A_FRAME = 4,     /* at least; the table's size is a power of two */
    TRIAL_SHARE = 32,       /* one frame in this many is kept for trials */
    TRIAL_FRAMES_MIN = 8,
    SAME_USE_TICKS = 8, /* reads this close together are one use, such as a map node's during a scan */
};

static size_t power_of_two_from(size_t least)
{
    size_t size = 1;

    while (size < least)
        size *= 2;
    return size;
}

static size_t table_bytes(const struct warm *warm)
{
    return (warm->bucket_mask + 1) * sizeof(struct frame *) + (warm->ghost_mask + 1) * sizeof(struct ghost);
}

/* Allocated up front, so that paging never fails for want of heap. */
ss_status warm_init(struct warm *warm, size_t capacity)
{
    *warm = (struct warm){ .capacity = capacity,
                           .bucket_mask = power_of_two_from(capacity) - 1,
                           .ghost_mask = power_of_two_from(capacity * GHOSTS_A_FRAME) - 1 };
    warm->allocation = malloc((capacity + 1) * PAGE_BYTES + capacity * sizeof(struct frame));
    warm->buckets = calloc(1, table_bytes(warm));
    if (!warm->allocation || !warm->buckets) {
        warm_destroy(warm);
        return SS_NOMEM;
    }
    warm->pages = (uint8_t *)warm->allocation + -(uintptr_t)warm->allocation % PAGE_BYTES;
    warm->frames = (struct frame *)(warm->pages + capacity * PAGE_BYTES);
    warm->ghosts = (struct ghost *)(warm->buckets + warm->bucket_mask + 1);
    return SS_OK;
}

void warm_destroy(struct warm *warm)
{
    free(warm->allocation);
    free(warm->buckets);
    *warm = (struct warm){ 0 };
}

uint64_t warm_footprint(const struct warm *warm)
{
    return warm->touched * (PAGE_BYTES + sizeof(struct frame)) + table_bytes(warm);
}

uint8_t *frame_page(const struct warm *warm, const struct frame *frame)
{
    return warm->pages + (frame - warm->frames) * PAGE_BYTES;
}

struct frame *frame_of_page(const struct warm *warm, const void *page)
{
    return warm->frames + ((const uint8_t *)page - warm->pages) / PAGE_BYTES;
}

/* Neighbouring pages get neighbouring hashes, so a scan walks both tables in order. */
static uint64_t hash_of(struct page_id id)
{
    return (((uintptr_t)id.tree + id.level) * 0x9e3779b97f4a7c15 >> 32) + id.index;
}

static struct frame **bucket_of(const struct warm *warm, struct page_id id)
{
    return &warm->buckets[hash_of(id) & warm->bucket_mask];
}

struct frame *warm_find(const struct warm *warm, struct page_id id)
{
    struct frame *frame = *bucket_of(warm, id);

    /* Most likely it is the one, and a b-tree page is read from its start. */
    if (frame)
        __builtin_prefetch(frame_page(warm, frame));
    while (frame && (frame->id.index != id.index || frame->id.tree != id.tree || frame->id.level != id.level))
        frame = frame->next_in_bucket;
    return frame;
}

static void index_add(struct warm *warm, struct frame *frame, struct page_id id)
{
    struct frame **bucket = bucket_of(warm, id);

    frame->id = id;
    frame->next_in_bucket = *bucket;
    *bucket = frame;
}

static void index_remove(struct warm *warm, struct frame *frame)
{
    struct frame **link = bucket_of(warm, frame->id);

    while (*link != frame)
        link = &(*link)->next_in_bucket;
    *link = frame->next_in_bucket;
    frame->id.tree = NULL;
}

static struct frame_queue *queue_of(struct warm *warm, const struct frame *frame)
{
    return frame->hot ? &warm->hot : &warm->trial;
}

static void enqueue(struct warm *warm, struct frame *frame)
{
    struct frame_queue *queue = queue_of(warm, frame);

    queue->count++;
    if (frame->passing && queue->oldest) {
        frame->older = NULL;
        frame->newer = queue->oldest;
        queue->oldest->older = frame;
        queue->oldest = frame;
        return;
    }
    frame->newer = NULL;
    frame->older = queue->newest;
    *(queue->newest ? &queue->newest->newer : &queue->oldest) = frame;
    queue->newest = frame;
}

static void dequeue(struct warm *warm, struct frame *frame)
{
    struct frame_queue *queue = queue_of(warm, frame);

    queue->count--;
    *(frame->newer ? &frame->newer->older : &queue->newest) = frame->older;
    *(frame->older ? &frame->older->newer : &queue->oldest) = frame->newer;
}

/* Makes the frame the newest of the hot or the trial queue. */
static void requeue(struct warm *warm, struct frame *frame, bool hot)
{
    if (!frame->holds)
        dequeue(warm, frame);
    frame->hot = hot;
    frame->passing = false;
    if (!frame->holds)
        enqueue(warm, frame);
}

/* A held frame cannot go, so it is no room for a trial: the map nodes above dirty pages can be many. */
static size_t trial_room(const struct warm *warm)
{
    return warm->capacity - warm->used + warm->trial.count;
}

static size_t trial_room_wanted(const struct warm *warm)
{
    return warm->capacity / TRIAL_SHARE + TRIAL_FRAMES_MIN;
}

static bool hot_has_room(const struct warm *warm)
{
    return trial_room(warm) > trial_room_wanted(warm);
}

static void demote_until(struct warm *warm, size_t room)
{
    while (trial_room(warm) < room && warm->hot.oldest)
        requeue(warm, warm->hot.oldest, false);
}

static void make_hot_room(struct warm *warm)
{
    demote_until(warm, trial_room_wanted(warm) + 1);
}

/* Ages are differences, so the clock may wrap. */
static bool earns_hot(const struct warm *warm, uint32_t last_use)
{
    uint32_t age = warm->clock - last_use;

    return age > SAME_USE_TICKS && (!warm->hot.oldest || age < warm->clock - warm->hot.oldest->last_use);
}

void warm_note_read(struct warm *warm, struct frame *frame)
{
    bool promote = !frame->hot && earns_hot(warm, frame->last_use);

    if (promote)
        make_hot_room(warm);
    frame->last_use = ++warm->clock;
    requeue(warm, frame, frame->hot || promote);
}

void warm_note_write(struct warm *warm, struct frame *frame)
{
    frame->last_use = warm->clock;
    requeue(warm, frame, frame->hot);
}

/* Returns what the ghost's place held before. */
static struct ghost leave_ghost(struct warm *warm, struct page_id id, uint32_t last_use)
{
    struct ghost *place = &warm->ghosts[hash_of(id) & warm->ghost_mask];
    struct ghost before = *place;

    *place = (struct ghost){ .check = (uint32_t)hash_of(id), .last_use = last_use };
    return before;
}

bool warm_note_miss(struct warm *warm, struct page_id id)
{
    struct ghost ghost = leave_ghost(warm, id, ++warm->clock);

    return hot_has_room(warm) || (ghost.check == (uint32_t)hash_of(id) && earns_hot(warm, ghost.last_use));
}

bool warm_is_full(const struct warm *warm)
{
    return warm->used == warm->capacity;
}

struct frame *warm_victim(const struct warm *warm)
{
    return warm->trial.oldest ? warm->trial.oldest : warm->hot.oldest;
}

struct frame *warm_insert(struct warm *warm, struct page_id id, bool hot)
{
    struct frame *frame = warm->free;

    if (frame)
        warm->free = frame->next_in_bucket;
    else
        frame = &warm->frames[warm->touched++];
    if (hot)
        make_hot_room(warm);
    else
        demote_until(warm, trial_room_wanted(warm) -
                               TRIAL_FRAMES_MIN); /* less, so that a scan's pins demote none */
    *frame = (struct frame){ .hot = hot || hot_has_room(warm), .last_use = warm->clock };
    warm->used++;
    index_add(warm, frame, id);
    enqueue(warm, frame);
    return frame;
}

void warm_rename(struct warm *warm, struct frame *frame, struct page_id id)
{
    index_remove(warm, frame);
    index_add(warm, frame, id);
    requeue(warm, frame, false);
}

static void free_frame(struct warm *warm, struct frame *frame)
{
    warm->used--;
    frame->next_in_bucket = warm->free;
    warm->free = frame;
}

void warm_drop(struct warm *warm, struct frame *frame)
{
    index_remove(warm, frame);
    frame->dirty = false;
    if (!frame->holds) {
        dequeue(warm, frame);
        free_frame(warm, frame);
    }
}

void warm_evict(struct warm *warm, struct frame *frame)
{
    leave_ghost(warm, frame->id, frame->last_use);
    warm_drop(warm, frame);
}

void warm_hold(struct warm *warm, struct frame *frame)
{
    if (frame->holds++ == 0)
        dequeue(warm, frame);
}

void warm_unhold(struct warm *warm, struct frame *frame)
{
    if (--frame->holds)
        return;
    frame->last_use = warm->clock;
    if (frame->id.tree)
        enqueue(warm, frame);
    else
        free_frame(warm, frame);
}

bool warm_can_pin(const struct warm *warm)
{
    return warm->pinned + UNPINNABLE_FRAMES < warm->capacity;
}

void warm_pin(struct warm *warm, struct frame *frame)
{
    warm->pinned += frame->pins++ == 0;
    warm_hold(warm, frame);
}

void warm_unpin(struct warm *warm, struct frame *frame)
{
    warm->pinned -= --frame->pins == 0;
    warm_unhold(warm, frame);
}
