#include "vme/pager.h"

#include <stdio.h>
#include <string.h>

static ss_status violate(struct pager *pager, const char *what)
{
    if (!pager->violated) {
        ss_fail(&pager->violation, SS_VIOLATION,
                "integrity violation: %s was changed, swapped or replayed outside the enclave. "
                "The database answers nothing more; load the data again on a machine that you have checked",
                what);
        pager->violated = true;
    }
    return SS_VIOLATION;
}

/* Pages are numbered from 1, as SQLite numbers them. */
static ss_status violate_page(struct pager *pager, struct page_id id)
{
    unsigned long long span = 1;
    char what[128];

    for (unsigned level = 0; level < id.level; level++)
        span *= FANOUT;
    if (id.level)
        snprintf(what, sizeof what, "the map node for pages %llu to %llu of %s", id.index * span + 1,
                 (id.index + 1) * span, id.tree->name);
    else
        snprintf(what, sizeof what, "page %llu of %s", id.index + span, id.tree->name);
    return violate(pager, what);
}

static ss_status check_free_list(struct pager *pager, ss_status status)
{
    return status == SS_VIOLATION ? violate(pager, "a free page of the cold store") : status;
}

struct page_ref *ref_in(const struct pager *pager, const struct frame *parent, struct page_id id)
{
    if (!parent)
        return &id.tree->root;
    return (struct page_ref *)frame_page(&pager->warm, parent) + id.index % FANOUT;
}

static uint8_t *ciphertext_buffer(struct pager *pager)
{
    return pager->scratch + -(uintptr_t)pager->scratch % CACHE_LINE_BYTES;
}

ss_status pager_fill(struct pager *pager, struct page_id id, const struct page_ref *ref, uint8_t *page)
{
    if (!is_sealed(ref)) {
        memset(page, 0, PAGE_BYTES);
        return SS_OK;
    }

    uint8_t *sealed = ref->state == REF_ENCRYPTED ? ciphertext_buffer(pager) : NULL;
    pager->counters.pages_unsealed++;
    cold_get(&pager->cold, ref->slot, sealed ? sealed : page);
    if (!unseal_page(&pager->sealer, sealed, page, &ref->stamp))
        return violate_page(pager, id);
    return SS_OK;
}

/* Map nodes are encrypted in every mode, so that a change of mode has only data to reseal. */
ss_status pager_store(struct pager *pager, struct page_id id, const uint8_t *page, struct page_ref *ref)
{
    uint8_t *sealed = pager->mode.encrypts || id.level > 0 ? ciphertext_buffer(pager) : NULL;
    struct page_ref stored = { .state = sealed ? REF_ENCRYPTED : REF_AUTHENTICATED };

    if (!seal_page(&pager->sealer, page, sealed, &stored.stamp))
        return SS_NOMEM;

    ss_status status = cold_put(&pager->cold, sealed ? sealed : page, &stored.slot);
    if (status)
        return check_free_list(pager, status);
    pager->counters.pages_sealed++;
    *ref = stored;
    return SS_OK;
}

static void mark_clean(struct pager *pager, struct frame *frame)
{
    if (frame->dirty && frame->parent)
        warm_unhold(&pager->warm, frame->parent);
    frame->dirty = false;
}

void pager_discard(struct pager *pager, struct page_id id, struct page_ref *ref)
{
    struct frame *frame = warm_find(&pager->warm, id);

    if (is_sealed(ref))
        cold_release(&pager->cold, ref->slot);
    *ref = (struct page_ref){ 0 };
    if (frame) {
        mark_clean(pager, frame);
        warm_drop(&pager->warm, frame);
    }
}

void pager_abandon(struct pager *pager, const struct tree *tree)
{
    for (size_t i = 0; i < pager->warm.touched; i++) {
        struct frame *frame = &pager->warm.frames[i];

        if (frame->id.tree == tree) {
            mark_clean(pager, frame);
            warm_drop(&pager->warm, frame);
        }
    }
}

static ss_status write_back(struct pager *pager, struct frame *frame)
{
    if (!frame->dirty)
        return SS_OK;

    ss_status status = pager_store(pager, frame->id, frame_page(&pager->warm, frame),
                                   ref_in(pager, frame->parent, frame->id));
    if (!status)
        mark_clean(pager, frame);
    return status;
}

/* A pinned page cannot go, but once it is sealed its map nodes can. */
static ss_status write_back_pinned(struct pager *pager)
{
    ss_status status = SS_OK;

    for (size_t i = 0; i < pager->warm.touched && !status; i++)
        if (pager->warm.frames[i].pins)
            status = write_back(pager, &pager->warm.frames[i]);
    return status;
}

static ss_status evict_one(struct pager *pager)
{
    ss_status status = warm_victim(&pager->warm) ? SS_OK : write_back_pinned(pager);
    struct frame *victim = warm_victim(&pager->warm);

    if (!status)
        status = victim ? write_back(pager, victim) : SS_NOMEM;
    if (status)
        return status;
    warm_evict(&pager->warm, victim);
    pager->counters.evictions++;
    return SS_OK;
}

ss_status pager_new_frame(struct pager *pager, struct page_id id, bool hot, struct frame **frame)
{
    ss_status status = warm_is_full(&pager->warm) ? evict_one(pager) : SS_OK;

    *frame = status ? NULL : warm_insert(&pager->warm, id, hot);
    return status;
}

ss_status pager_purge(struct pager *pager)
{
    ss_status status = SS_OK;

    while (pager->warm.used && !status)
        status = evict_one(pager);
    return status;
}

ss_status pager_wipe_free(struct pager *pager)
{
    return check_free_list(pager, cold_wipe_free(&pager->cold));
}
