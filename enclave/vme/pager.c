#include "vme/pager.h"

#include <stdio.h>
#include <string.h>

ss_status pager_note(struct pager *pager, ss_status status)
{
    if (status == SS_VIOLATION && !pager->violated) {
        pager->violation = pager->failure;
        pager->violated = true;
    }
    return status;
}

static ss_status violate(struct pager *pager, const char *what)
{
    return pager_note(
        pager,
        ss_fail(&pager->failure, SS_VIOLATION,
                "integrity violation: %s was changed, swapped or replayed outside the enclave. The "
                "database answers nothing more; open or load it again on a machine that you have checked",
                what));
}

static ss_status note_cold(struct pager *pager, ss_status status)
{
    if (status == SS_HOST)
        ss_fail(&pager->failure, status,
                "the host has no more memory for the cold store: free some, or keep less data");
    return status == SS_VIOLATION ? violate(pager, "a free page of the cold store") : status;
}

/* Pages are numbered from 1, as SQLite numbers them. */
static ss_status violate_page(struct pager *pager, struct page_id id, const struct page_ref *ref)
{
    unsigned long long span = 1;
    char what[128];

    for (unsigned level = 0; level < id.level; level++)
        span *= FANOUT;

    unsigned long long first = id.index * span + 1, last = first + span - 1;
    if (ref->file_key && pager->watch) {
        pager->watch->on_damage(pager->watch, first, last);
        return SS_OK;
    }
    if (ref->file_key)
        return pager_note(pager, store_report_damage(id.tree->store, first, last, &pager->failure));
    if (id.level)
        snprintf(what, sizeof what, "the map node for pages %llu to %llu of %s", first, last, id.tree->name);
    else
        snprintf(what, sizeof what, "page %llu of %s", first, id.tree->name);
    return violate(pager, what);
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

static bool fits_in_a_file(struct page_id id, const uint8_t *page)
{
    for (unsigned child = 0; id.level > 0 && child < FANOUT; child++)
        if (!belongs_in_a_file((const struct page_ref *)page + child))
            return false;
    return true;
}

static ss_status fill_from_file(struct pager *pager, struct page_id id, const struct page_ref *ref,
                                uint8_t *page)
{
    ss_status status = store_get_page(id.tree->store, ref, page, &pager->failure);

    if (!status && !fits_in_a_file(id, page)) {
        memset(page, 0, PAGE_BYTES);
        status = SS_VIOLATION;
    }
    return status == SS_VIOLATION ? violate_page(pager, id, ref) : status;
}

ss_status pager_fill(struct pager *pager, struct page_id id, const struct page_ref *ref, uint8_t *page)
{
    if (!is_sealed(ref)) {
        memset(page, 0, PAGE_BYTES);
        return SS_OK;
    }
    pager->counters.pages_unsealed++;
    if (ref->file_key)
        return fill_from_file(pager, id, ref, page);

    uint8_t *sealed = ref->state == REF_ENCRYPTED ? ciphertext_buffer(pager) : NULL;
    if (!ref->overflows)
        cold_get(&pager->cold, ref->slot, sealed ? sealed : page);
    else if (overflow_get(&pager->overflow, ref->slot, sealed, &pager->failure))
        return pager->failure.status;
    if (!unseal_page(&pager->sealer, sealed, page, &ref->stamp))
        return violate_page(pager, id, ref);
    return SS_OK;
}

static bool is_cold_memory_full(const struct pager *pager)
{
    return pager->cold_limit && cold_bytes(&pager->cold) >= pager->cold_limit;
}

/* Map nodes are encrypted in every mode, so that a change of mode has only data to reseal. So is
 * whatever overflows to a disk. */
static ss_status store_cold(struct pager *pager, struct page_id id, const uint8_t *page, struct page_ref *ref)
{
    bool overflows = is_cold_memory_full(pager);
    uint8_t *sealed = pager->mode.encrypts || id.level > 0 || overflows ? ciphertext_buffer(pager) : NULL;
    struct page_ref stored = { .state = sealed ? REF_ENCRYPTED : REF_AUTHENTICATED };

    if (!seal_page(&pager->sealer, page, sealed, &stored.stamp))
        return SS_NOMEM;
    if (overflows) {
        pager->overflow_status =
            overflow_put(&pager->overflow, sealed, &stored.slot, &pager->overflow_failure);
        stored.overflows = !pager->overflow_status;
    }

    ss_status status =
        stored.overflows ? SS_OK : cold_put(&pager->cold, sealed ? sealed : page, &stored.slot);
    if (!status)
        *ref = stored;
    return note_cold(pager, status);
}

ss_status pager_keep_reserve(struct pager *pager, const struct tree *tree)
{
    bool is_large_temporary = !tree->store && tree->height > 1;
    ss_status status = is_large_temporary && is_cold_memory_full(pager) ? pager->overflow_status : SS_OK;

    if (!status)
        return note_cold(pager, cold_keep_reserve(&pager->cold));
    pager->overflow_status = SS_OK;
    pager->failure = pager->overflow_failure;
    return status;
}

ss_status pager_store(struct pager *pager, struct page_id id, const uint8_t *page, struct page_ref *ref)
{
    ss_status status =
        id.tree->spills && fits_in_a_file(id, page)
            ? pager_note(pager, store_put_page(id.tree->store, page, id.level > 0, ref, &pager->failure))
            : store_cold(pager, id, page, ref);

    pager->counters.pages_sealed += !status;
    return status;
}

void pager_release(struct pager *pager, struct page_id id, const struct page_ref *ref)
{
    if (ref->file_key)
        store_release_page(id.tree->store, ref);
    else if (ref->overflows)
        overflow_release(&pager->overflow, ref->slot);
    else if (is_sealed(ref))
        cold_release(&pager->cold, ref->slot);
}

static void mark_clean(struct pager *pager, struct frame *frame)
{
    if (frame->dirty && frame->parent)
        warm_unhold(&pager->warm, frame->parent);
    frame->dirty = false;
}

ss_status pager_rewrite(struct pager *pager, struct page_id id, struct page_ref *ref)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];
    struct frame *frame = warm_find(&pager->warm, id);
    struct page_ref old = *ref;
    ss_status status = frame ? SS_OK : pager_fill(pager, id, ref, page);

    if (status || (status = pager_store(pager, id, frame ? frame_page(&pager->warm, frame) : page, ref)))
        return status;
    pager_release(pager, id, &old);
    if (frame)
        mark_clean(pager, frame);
    return SS_OK;
}

void pager_discard(struct pager *pager, struct page_id id, struct page_ref *ref)
{
    struct frame *frame = warm_find(&pager->warm, id);

    pager_release(pager, id, ref);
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
    return note_cold(pager, cold_wipe_free(&pager->cold));
}
