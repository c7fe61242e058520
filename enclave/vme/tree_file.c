/* tree_file.c (trusted): whole trees, to and from a database's file. A node in the file has all its children
 * there, so what is still in memory is found without reading anything else. */
#include <string.h>

#include "vme/tree_internal.h"

ss_status tree_probe(struct pager *pager, struct tree *tree, uint64_t index, bool *damaged)
{
    struct page_id id = data_id(tree, index);
    const struct page_ref *ref = NULL;
    struct frame *frame = NULL;
    ss_status status = SS_OK;

    *damaged = false;
    if (warm_find(&pager->warm, id) || (status = find_ref(pager, id, &ref)) || !ref->file_key)
        return status;

    struct page_ref stored = *ref;
    if ((status = pager_new_frame(pager, id, false, &frame)))
        return status;
    pager->counters.pages_unsealed++;
    if ((status = store_get_page(tree->store, &stored, frame_page(&pager->warm, frame), &pager->failure)))
        warm_drop(&pager->warm, frame);
    *damaged = status == SS_VIOLATION;
    return *damaged ? SS_OK : status;
}

/* Without the key, no bytes can be found that have a given tag. A watch hears of the page when it is read. */
ss_status tree_condemn(struct pager *pager, struct tree *tree, uint64_t index)
{
    static const struct stamp unmatchable;
    struct ss_error told_when_it_is_read;
    struct place place;
    ss_status status = open_place(pager, data_id(tree, index), &place);

    if (!status && memcmp(&place.ref->stamp, &unmatchable, sizeof unmatchable) != 0) {
        place.ref->stamp = unmatchable;
        if (!pager->watch)
            store_report_damage(tree->store, index + 1, index + 1, &told_when_it_is_read);
    }
    close_place(pager, &place);
    return status;
}

static bool is_outdated(const struct page_ref *ref, struct rewrite rewrite)
{
    return !ref->file_key || rewrite.all || (rewrite.from_slot && ref->slot >= rewrite.from_slot);
}

static ss_status persist_under(struct pager *pager, struct page_id id, struct rewrite rewrite)
{
    const struct page_ref *ref = NULL;
    struct place place;
    ss_status status = find_ref(pager, id, &ref);

    if (status || ref->state <= REF_ZEROES)
        return status;
    if (id.level > 0 && (!ref->file_key || rewrite.all || rewrite.from_slot)) {
        for (unsigned child = 0; child < FANOUT && !status; child++)
            status = persist_under(pager, child_id(id, child), rewrite);
        if (status || (status = find_ref(pager, id, &ref)))
            return status;
    }
    if (!is_outdated(ref, rewrite))
        return SS_OK;
    if (!(status = open_place(pager, id, &place)))
        status = pager_rewrite(pager, id, place.ref);
    close_place(pager, &place);
    return status;
}

ss_status tree_persist(struct pager *pager, struct tree *tree, struct rewrite rewrite)
{
    tree->spills = true;

    ss_status status = persist_under(pager, root_id(tree), rewrite);
    tree->spills = false;
    return status;
}

ss_status tree_leave_out(struct pager *pager, struct tree *tree)
{
    ss_status status = SS_OK;

    for (uint64_t index = 0; !(status = tree_seek(pager, tree, &index)) && index != NO_PAGE; index++) {
        const struct page_ref *ref = NULL;

        if ((status = find_ref(pager, data_id(tree, index), &ref)))
            break;
        if (ref->file_key)
            store_leave_out(tree->store, ref);
    }
    return status;
}

static void release_cold_under(struct pager *pager, struct page_id id, const struct page_ref *ref)
{
    if (ref->file_key || ref->state <= REF_ZEROES || pager->violated)
        return;
    if (id.level > 0) {
        struct page_ref cold_node[FANOUT + 1];
        const struct frame *node = warm_find(&pager->warm, id);
        const struct page_ref *children = node ? ref_in(pager, node, child_id(id, 0)) : cold_node;

        if (!node && pager_fill(pager, id, ref, (uint8_t *)cold_node))
            return;
        for (unsigned child = 0; child < FANOUT; child++)
            release_cold_under(pager, child_id(id, child), &children[child]);
    }
    pager_release(pager, id, ref);
}

void tree_forget(struct pager *pager, struct tree *tree)
{
    release_cold_under(pager, root_id(tree), &tree->root);
    pager_abandon(pager, tree);
    *tree = (struct tree){ .name = tree->name, .store = tree->store };
}
