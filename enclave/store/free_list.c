/* free_list.c (trusted): a checkpoint's free slots, as a chain of pages of extents. The chain's own slots may
 * be among those that it lists; they are free only after the next checkpoint. */
#include "store/internal.h"

enum {
    EXTENTS_A_PAGE = (PAGE_BYTES - sizeof(struct page_ref)) / (2 * sizeof(uint64_t))
};

ss_status write_free_list(struct store *store, struct page_ref *first, struct ss_error *error)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];
    struct extent gap = space_next_gap(&store->space, 0);

    *first = (struct page_ref){ 0 };
    while (gap.count) {
        struct writer writer = writer_into(page, sizeof page);

        write_bytes(&writer, first, sizeof *first);
        for (unsigned i = 0; i < EXTENTS_A_PAGE && gap.count; i++) {
            write_u64(&writer, gap.first);
            write_u64(&writer, gap.count);
            gap = space_next_gap(&store->space, gap.first + gap.count);
        }
        if (store_put_page(store, page, true, first, error))
            return error->status;
        space_keep_unused(&store->space, first->slot);
    }
    return SS_OK;
}

static ss_status walk(struct store *store, bool frees, struct ss_error *error)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];
    uint64_t length = 0;

    for (struct page_ref ref = store->header.free_list; is_sealed(&ref);) {
        struct reader reader = reader_of(page, sizeof page);
        /* A chain that is longer than the file has a loop, which a holder of the key could make. */
        bool is_possible = belongs_in_a_file(&ref) && length++ < store->header.slot_count;
        ss_status status = is_possible ? store_get_page(store, &ref, page, error) : SS_VIOLATION;

        if (status == SS_VIOLATION)
            raise_alarm(store,
                        alarm_at(store, EVENT_MODIFIED, store->header.commit, 0,
                                 "its list of free space was changed, so it can be read but not "
                                 "written. `sqlshield backup` and `sqlshield restore` make a sound copy",
                                 error));
        if (status)
            return status;
        if (!frees)
            space_keep_unused(&store->space, ref.slot);
        read_into(&reader, &ref, sizeof ref);
        for (unsigned i = 0; i < EXTENTS_A_PAGE && frees; i++) {
            struct extent extent = { .first = read_u64(&reader) };

            extent.count = read_u64(&reader);
            space_free(&store->space, extent);
        }
    }
    return SS_OK;
}

/* Twice, since a page of the chain may be listed by any other. The annex's slots too are free after the next
 * checkpoint, which cannot be written without it. */
ss_status read_free_list(struct store *store, struct ss_error *error)
{
    if (read_annex(store, error) || walk(store, true, error) || walk(store, false, error))
        return error->status;
    store->knows_free_slots = true;
    return SS_OK;
}
