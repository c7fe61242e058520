/* annex.c (trusted): the annex, as a chain of encrypted pages. Like the free list, it is written anew by each
 * checkpoint, so it follows every rotation and moves down when the file shrinks. It is read when it is first
 * needed: damage to it keeps nobody from the database's pages. */
#include <string.h>

#include <openssl/crypto.h>

#include "common/heap.h"
#include "store/internal.h"

enum {
    BYTES_A_PAGE = PAGE_BYTES - sizeof(struct page_ref)
};

size_t annex_page_count(size_t size)
{
    return (size + BYTES_A_PAGE - 1) / BYTES_A_PAGE;
}

static size_t bytes_in_page(size_t size, size_t index)
{
    size_t rest = size - index * BYTES_A_PAGE;

    return rest < BYTES_A_PAGE ? rest : BYTES_A_PAGE;
}

void annex_clear(struct annex *annex)
{
    if (annex->bytes)
        OPENSSL_cleanse(annex->bytes, annex->size);
    heap_free(annex->bytes);
    *annex = (struct annex){ 0 };
}

void annex_move(struct annex *to, struct annex *from)
{
    annex_clear(to);
    *to = *from;
    *from = (struct annex){ 0 };
}

/* Known, even if it is empty. */
static ss_status allocate(struct annex *annex, size_t size, struct ss_error *error)
{
    annex_clear(annex);
    *annex = (struct annex){ heap_zeroed(size + 1), size };
    return annex->bytes ? SS_OK : store_no_memory(error);
}

ss_status annex_copy(struct annex *annex, struct reader from, struct ss_error *error)
{
    if (allocate(annex, from.left, error))
        return error->status;
    read_into(&from, annex->bytes, annex->size);
    return SS_OK;
}

static ss_status read_chain(struct store *store, struct annex *annex, struct ss_error *error)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];
    struct page_ref ref = store->header.annex;
    ss_status status = SS_OK;

    for (size_t index = 0; index < annex_page_count(annex->size); index++) {
        struct reader reader = reader_of(page, sizeof page);

        status = ref.state == REF_ENCRYPTED && belongs_in_a_file(&ref)
                     ? store_get_page(store, &ref, page, error)
                     : SS_VIOLATION;
        if (status)
            break;
        space_keep_unused(&store->space, ref.slot);
        read_into(&reader, &ref, sizeof ref);
        read_into(&reader, annex->bytes + index * BYTES_A_PAGE, bytes_in_page(annex->size, index));
    }
    OPENSSL_cleanse(page, sizeof page);
    return status;
}

static ss_status report_damage(struct store *store, struct ss_error *error)
{
    const char *what = store->is_backup
                           ? "the pages that hold its users and its server key were changed. Use another "
                             "backup, or take only its tables with .restore in the shell"
                           : "the pages that hold its users and its server key were changed. Its tables can "
                             "still be read. Put a backup in its place with `sqlshield restore`, or go on "
                             "without the users with `sqlshield adopt`";

    return raise_alarm(store, alarm_at(store, EVENT_MODIFIED, store->header.commit, 0, what, error));
}

ss_status read_annex(struct store *store, struct ss_error *error)
{
    struct annex annex = { 0 };
    ss_status status = allocate(&annex, store->header.annex_size, error);

    if (!status && !(status = read_chain(store, &annex, error)))
        annex_move(&store->annex, &annex);
    annex_clear(&annex);
    return status == SS_VIOLATION ? report_damage(store, error) : status;
}

ss_status store_annex(struct store *store, struct reader *annex, struct ss_error *error)
{
    if (!store->annex.bytes && read_annex(store, error))
        return error->status;
    *annex = reader_of(store->annex.bytes, store->annex.size);
    return SS_OK;
}

ss_status edit_annex(struct store *store, struct annex_editor *editor, struct ss_error *error)
{
    struct reader current = { 0 };
    struct annex draft = { 0 };

    if (store_annex(store, &current, error) || allocate(&draft, ANNEX_BYTES_MAX, error))
        return error->status;

    struct writer next = writer_into(draft.bytes, draft.size);
    ss_status status = editor->edit(editor, current, &next, error);
    if (!status && next.failed)
        status =
            ss_fail(error, SS_INVALID, "a database has %d KiB for its users, and that is full: remove one",
                    ANNEX_BYTES_MAX / 1024);
    if (!status)
        status = annex_copy(&store->next_annex, reader_of(next.bytes, next.size), error);
    annex_clear(&draft);
    return status;
}

ss_status write_annex(struct store *store, struct header *header, struct ss_error *error)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];
    const struct annex *annex = store->next_annex.bytes ? &store->next_annex : &store->annex;
    ss_status status = SS_OK;

    header->annex = (struct page_ref){ 0 };
    header->annex_size = (uint32_t)annex->size;
    for (size_t index = annex_page_count(annex->size); index-- > 0 && !status;) {
        struct writer writer = writer_into(page, sizeof page);

        write_bytes(&writer, &header->annex, sizeof header->annex);
        write_bytes(&writer, annex->bytes + index * BYTES_A_PAGE, bytes_in_page(annex->size, index));
        if (!(status = store_put_page(store, page, true, &header->annex, error)))
            space_keep_unused(&store->space, header->annex.slot);
    }
    OPENSSL_cleanse(page, sizeof page);
    return status;
}
