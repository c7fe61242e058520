/* pages.c (trusted): sealed pages in the file's slots. A page is only ever written to a free slot. */
#include <string.h>

#include "store/internal.h"

/* If the host cannot tell, there may be some. */
bool has_older_readers(const struct store *store)
{
    return medium_call(store->file, FILE_HAS_OLDER_READERS, store->header.commit) != 0;
}

/* A reader of an older checkpoint may use any slot that this one calls free, even past its last. */
ss_status prepare_to_put(struct store *store, struct ss_error *error)
{
    uint64_t present = 0, known = store->space.count;

    if (check_alive(store, error))
        return error->status;
    if (!store->write_locked)
        return ss_fail(error, SS_INVALID, "the database's file was written without its lock");
    if (store->loose)
        return SS_OK;
    if (check_size(store, store->header.slot_count, &present, error) ||
        (!store->knows_free_slots && read_free_list(store, error)))
        return error->status;
    if (space_extend(&store->space, present))
        return store_no_memory(error);
    space_free(&store->space, (struct extent){ known, UINT64_MAX });
    store->reuses_slots = !has_older_readers(store);
    store->loose = true;
    return SS_OK;
}

ss_status store_put_page(struct store *store, const uint8_t *page, bool is_node, struct page_ref *ref,
                         struct ss_error *error)
{
    bool encrypts = is_node || store->header.flags & HEADER_ENCRYPTED;
    uint8_t *sealed = encrypts ? store->sealed : NULL;
    struct page_ref put = { .state = encrypts ? REF_ENCRYPTED : REF_AUTHENTICATED,
                            .file_key = store->header.file_key };

    if (prepare_to_put(store, error))
        return error->status;
    if (!seal_page(&live_keys(store)->pages, page, sealed, &put.stamp) ||
        space_allocate(&store->space, store->reuses_slots, &put.slot))
        return store_no_memory(error);
    if (slot_write(&store->slots, put.slot, encrypts ? sealed : page, error)) {
        space_release(&store->space, put.slot);
        return error->status;
    }
    *ref = put;
    return SS_OK;
}

static bool unseal_slot(struct store *store, const struct page_ref *ref, const uint8_t *stored, uint8_t *page)
{
    if (ref->state != REF_ENCRYPTED)
        memcpy(page, stored, PAGE_BYTES);
    return unseal_page(&keys_of(store, ref->file_key)->pages, ref->state == REF_ENCRYPTED ? stored : NULL,
                       page, &ref->stamp);
}

/* A slot may have been written since it was read ahead, so only a second failure is damage. */
ss_status store_get_page(struct store *store, const struct page_ref *ref, uint8_t *page,
                         struct ss_error *error)
{
    ss_status status = SS_OK;

    for (unsigned tries = 0; tries < 2 && !status; tries++) {
        const uint8_t *stored = NULL;

        status = slot_read(&store->slots, ref->slot, tries > 0, &stored, error);
        if (stored && unseal_slot(store, ref, stored, page))
            return SS_OK;
    }
    memset(page, 0, PAGE_BYTES);
    return status ? status : SS_VIOLATION;
}

void store_release_page(struct store *store, const struct page_ref *ref)
{
    space_release(&store->space, ref->slot);
}

bool store_has_loose_pages(const struct store *store)
{
    return store->loose;
}
