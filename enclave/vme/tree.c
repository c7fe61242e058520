/* tree.c (trusted): reading, writing, moving and removing a tree's pages. */
#include <string.h>

#include "vme/tree_internal.h"

static ss_status load(struct pager *pager, struct page_id id, struct frame **frame);

ss_status find_ref(struct pager *pager, struct page_id id, const struct page_ref **ref)
{
    static const struct page_ref absent;
    struct frame *parent = NULL;

    if (id.level == id.tree->height) {
        *ref = id.index == 0 ? &id.tree->root : &absent;
        return SS_OK;
    }

    ss_status status = load(pager, parent_id(id), &parent);
    *ref = parent ? ref_in(pager, parent, id) : &absent;
    return status;
}

static ss_status load_into_frame(struct pager *pager, struct page_id id, struct page_ref ref, bool hot,
                                 struct frame **frame)
{
    ss_status status = pager_new_frame(pager, id, hot, frame);

    if (!status && (status = pager_fill(pager, id, &ref, frame_page(&pager->warm, *frame)))) {
        warm_drop(&pager->warm, *frame);
        *frame = NULL;
    }
    return status;
}

/* `*frame` is NULL for a page with no bytes behind it. */
static ss_status load(struct pager *pager, struct page_id id, struct frame **frame)
{
    const struct page_ref *ref = NULL;

    if ((*frame = warm_find(&pager->warm, id))) {
        warm_note_read(&pager->warm, *frame);
        return SS_OK;
    }

    ss_status status = find_ref(pager, id, &ref);
    if (status || !is_sealed(ref))
        return status;
    return load_into_frame(pager, id, *ref, warm_note_miss(&pager->warm, id), frame);
}

static ss_status dirty_frame(struct pager *pager, struct page_id id, bool keep_bytes, struct frame **frame);

ss_status open_place(struct pager *pager, struct page_id id, struct place *place)
{
    *place = (struct place){ 0 };
    if (id.level < id.tree->height) {
        ss_status status = dirty_frame(pager, parent_id(id), true, &place->parent);

        if (status)
            return status;
        warm_hold(&pager->warm, place->parent);
    }
    place->ref = ref_in(pager, place->parent, id);
    return SS_OK;
}

void close_place(struct pager *pager, const struct place *place)
{
    if (place->parent)
        warm_unhold(&pager->warm, place->parent);
}

static void adopt(struct pager *pager, struct frame *child, struct frame *parent)
{
    child->dirty = true;
    child->parent = parent;
    if (parent)
        warm_hold(&pager->warm, parent);
}

/* The frame in which to change a page. Without `keep_bytes` the caller overwrites all of it. */
static ss_status dirty_frame(struct pager *pager, struct page_id id, bool keep_bytes, struct frame **frame)
{
    struct place place;

    *frame = warm_find(&pager->warm, id);
    if (*frame && (*frame)->dirty)
        return SS_OK;

    ss_status status = open_place(pager, id, &place);
    if (!status && !(*frame = warm_find(&pager->warm, id)))
        status = keep_bytes ? load_into_frame(pager, id, *place.ref, false, frame)
                            : pager_new_frame(pager, id, false, frame);
    if (!status) {
        pager_release(pager, id, place.ref);
        *place.ref = (struct page_ref){ .state = REF_DIRTY };
        adopt(pager, *frame, place.parent);
    }
    close_place(pager, &place);
    if (status)
        *frame = NULL;
    return status;
}

static ss_status add_level(struct pager *pager, struct tree *tree)
{
    struct page_id old_root = root_id(tree);
    struct frame *node = NULL;
    ss_status status = load_into_frame(pager, parent_id(old_root), (struct page_ref){ 0 }, false, &node);

    if (status)
        return status;
    *ref_in(pager, node, old_root) = tree->root;
    if (tree->root.state == REF_DIRTY)
        adopt(pager, warm_find(&pager->warm, old_root), node);
    tree->root = (struct page_ref){ .state = REF_DIRTY };
    adopt(pager, node, NULL);
    return SS_OK;
}

static ss_status grow_to_reach(struct pager *pager, struct tree *tree, uint64_t index)
{
    for (; index >= pages_under(tree->height); tree->height++) {
        ss_status status = tree->root.state == REF_ABSENT ? SS_OK : add_level(pager, tree);

        if (status)
            return status;
    }
    return SS_OK;
}

/* During a scan, starts the next page on its way from memory while this one is unsealed. */
static void prefetch_next(struct pager *pager, struct page_id id, const struct page_ref *ref)
{
    if (id.tree->height && id.index % FANOUT + 1 < FANOUT && is_sealed(ref + 1) && !ref[1].file_key &&
        !ref[1].overflows)
        cold_prefetch(&pager->cold, ref[1].slot);
}

/* Finds a data page for reading: in `*frame`, or else by `*ref`. A page gets no frame that it has not earned,
 * unless the caller `needs_frame`, because the caller's own buffer serves as well for one use. */
static ss_status find_data(struct pager *pager, struct page_id id, bool needs_frame, struct frame **frame,
                           const struct page_ref **ref)
{
    if ((*frame = warm_find(&pager->warm, id))) {
        pager->counters.warm_hits++;
        warm_note_read(&pager->warm, *frame);
        return SS_OK;
    }

    ss_status status = find_ref(pager, id, ref);
    if (status || !is_sealed(*ref))
        return status;
    pager->counters.warm_misses++;

    bool scanning = id.index - id.tree->last_miss <= 2;
    bool hot = warm_note_miss(&pager->warm, id) && pager->mode.caches;
    id.tree->last_miss = id.index;
    if (scanning)
        prefetch_next(pager, id, *ref);
    if ((hot || needs_frame || id.tree->keeps_reads) &&
        !(status = load_into_frame(pager, id, **ref, hot, frame)))
        (*frame)->passing = scanning && !(*frame)->hot;
    return status;
}

ss_status tree_read(struct pager *pager, struct tree *tree, uint64_t index, size_t offset, size_t size,
                    uint8_t *to)
{
    struct frame *frame = NULL;
    const struct page_ref *ref = NULL;
    ss_status status = find_data(pager, data_id(tree, index), size < PAGE_BYTES, &frame, &ref);

    if (status)
        return status;
    if (frame)
        memcpy(to, frame_page(&pager->warm, frame) + offset, size);
    else if (size == PAGE_BYTES)
        return pager_fill(pager, data_id(tree, index), ref, to);
    else
        memset(to, 0, size);
    return SS_OK;
}

ss_status tree_pin(struct pager *pager, struct tree *tree, uint64_t index, const uint8_t **page)
{
    struct frame *frame = NULL;
    const struct page_ref *ref = NULL;
    ss_status status = SS_OK;

    if (warm_can_pin(&pager->warm))
        status = find_data(pager, data_id(tree, index), true, &frame, &ref);
    if (frame)
        warm_pin(&pager->warm, frame);
    *page = frame ? frame_page(&pager->warm, frame) : NULL;
    return status;
}

static ss_status write_through(struct pager *pager, struct page_id id, const uint8_t *page)
{
    struct place place;
    struct page_ref stored;
    ss_status status = open_place(pager, id, &place);

    if (!status && !(status = pager_store(pager, id, page, &stored))) {
        pager_discard(pager, id, place.ref);
        *place.ref = stored;
    }
    close_place(pager, &place);
    return status;
}

ss_status tree_write(struct pager *pager, struct tree *tree, uint64_t index, size_t offset, size_t size,
                     const uint8_t *from)
{
    struct frame *frame = NULL;
    ss_status status = grow_to_reach(pager, tree, index);

    if (!status && size == PAGE_BYTES && !pager->mode.caches)
        return write_through(pager, data_id(tree, index), from);
    if (status || (status = dirty_frame(pager, data_id(tree, index), size < PAGE_BYTES, &frame)))
        return status;
    memcpy(frame_page(&pager->warm, frame) + offset, from, size);
    warm_note_write(&pager->warm, frame);
    return SS_OK;
}

ss_status tree_has(struct pager *pager, struct tree *tree, uint64_t index, bool *present)
{
    const struct page_ref *ref = &tree->root;
    ss_status status = ref->state == REF_ABSENT ? SS_OK : find_ref(pager, data_id(tree, index), &ref);

    *present = ref->state != REF_ABSENT;
    return status;
}

ss_status tree_seek(struct pager *pager, struct tree *tree, uint64_t *index)
{
    unsigned level = tree->height;

    /* Descends while the page's ancestor is present, and otherwise steps over all that is under it. */
    while (*index < pages_under(tree->height)) {
        struct page_id id = { .tree = tree, .index = *index / pages_under(level), .level = level };
        const struct page_ref *ref = NULL;
        ss_status status = find_ref(pager, id, &ref);

        if (status || (ref->state != REF_ABSENT && level == 0))
            return status;
        if (ref->state != REF_ABSENT) {
            level--;
            continue;
        }
        do
            id.index++, ref++;
        while (level < tree->height && id.index % FANOUT && ref->state == REF_ABSENT);
        *index = id.index * pages_under(level);
        if (id.index % FANOUT == 0)
            level = tree->height;
    }
    *index = NO_PAGE;
    return SS_OK;
}

ss_status tree_move(struct pager *pager, struct tree *from, struct tree *to, uint64_t index)
{
    struct place source = { 0 }, target = { 0 };
    ss_status status = SS_OK;

    if ((status = grow_to_reach(pager, from, index)) || (status = grow_to_reach(pager, to, index)) ||
        (status = open_place(pager, data_id(from, index), &source)) ||
        (status = open_place(pager, data_id(to, index), &target)))
        goto out;

    pager_discard(pager, data_id(to, index), target.ref);
    *target.ref = source.ref->state == REF_ABSENT ? (struct page_ref){ .state = REF_ZEROES } : *source.ref;
    *source.ref = (struct page_ref){ 0 };

    /* A clean frame would only crowd out others, unless the log is to compare it with its successor. */
    struct frame *frame = warm_find(&pager->warm, data_id(from, index));
    if (frame && frame->dirty) {
        close_place(pager, &source); /* the frame's own hold on its old parent */
        adopt(pager, frame, target.parent);
    }
    if (frame && (frame->dirty || (from->store && !from->spills)))
        warm_rename(&pager->warm, frame, data_id(to, index));
    else if (frame)
        warm_drop(&pager->warm, frame);
out:
    close_place(pager, &source);
    close_place(pager, &target);
    return status;
}

/* Removes a page and all under it. It takes no frame, so that freeing space never needs any. */
static ss_status remove_under(struct pager *pager, struct page_id id, struct page_ref *ref)
{
    ss_status status = SS_OK;

    if (id.level > 0) {
        struct page_ref cold_node[FANOUT + 1], *children = cold_node;
        const struct frame *node = warm_find(&pager->warm, id);

        if (node)
            children = ref_in(pager, node, child_id(id, 0));
        else
            status = pager_fill(pager, id, ref, (uint8_t *)cold_node);
        for (unsigned child = FANOUT; child-- > 0 && !status;)
            if (children[child].state != REF_ABSENT)
                status = remove_under(pager, child_id(id, child), &children[child]);
    }
    if (!status)
        pager_discard(pager, id, ref);
    return status;
}

/* Removes what lies at or after page `first` under a reference that may be changed. */
static ss_status cut_under(struct pager *pager, struct page_id id, struct page_ref *ref, uint64_t first)
{
    struct frame *node = NULL;

    if (ref->state == REF_ABSENT || (id.index + 1) * pages_under(id.level) <= first)
        return SS_OK;
    if (id.index * pages_under(id.level) >= first)
        return remove_under(pager, id, ref);

    ss_status status = dirty_frame(pager, id, true, &node);
    if (status)
        return status;
    warm_hold(&pager->warm, node);
    for (unsigned child = FANOUT; child-- > 0 && !status;)
        status = cut_under(pager, child_id(id, child), ref_in(pager, node, child_id(id, child)), first);
    warm_unhold(&pager->warm, node);
    return status;
}

ss_status tree_cut(struct pager *pager, struct tree *tree, uint64_t first)
{
    return cut_under(pager, root_id(tree), &tree->root, first);
}

void tree_clear(struct pager *pager, struct tree *tree)
{
    if (pager->violated || tree_cut(pager, tree, 0))
        pager_abandon(pager, tree);
    *tree = (struct tree){ .name = tree->name, .store = tree->store };
}

ss_status tree_reseal(struct pager *pager, struct tree *tree)
{
    uint32_t outdated = pager->mode.encrypts ? REF_AUTHENTICATED : REF_ENCRYPTED;
    ss_status status = SS_OK;

    /* A dirty page has no slot, and is sealed in the mode of the day when it is evicted. */
    for (uint64_t index = 0; !(status = tree_seek(pager, tree, &index)) && index != NO_PAGE; index++) {
        const struct page_ref *ref = NULL;
        struct frame *frame = NULL;

        if ((status = find_ref(pager, data_id(tree, index), &ref)) ||
            (ref->state == outdated && (status = dirty_frame(pager, data_id(tree, index), true, &frame))))
            break;
    }
    return status;
}
