/* log.c (trusted): appending commits to the redo log.
 *
 * A record is one sealed block and its pages, so no record shares a sector with another. The block holds the
 * pages' stamps, the patches to pages that changed little, and the digest of the block before it; the first
 * holds the header's. After a checkpoint the log starts again at its beginning, and what is left of older
 * records follows from nothing. */
#include <string.h>

#include "store/internal.h"

#define LOG_BYTES_MAX ((uint64_t)8 << 20)

enum {
    /* For one page. Past this, the blocks to digest would cost more than the page does. */
    PATCH_BYTES_MAX = RECORD_ROOM / 4
};

_Static_assert(RECORD_ROOM / RECORD_ENTRY_BYTES == RECORD_PAGES_MAX, "the room bounds the entries");
_Static_assert(FILE_BYTES_MAX / PAGE_BYTES - 1 <= UINT32_MAX, "a patch can name every page");

void write_record(const struct record *record, struct writer *writer)
{
    write_bytes(writer, record->previous, DIGEST_BYTES);
    write_u64(writer, record->anchored);
    write_u8(writer, record->ends_commit);
    write_u64(writer, record->size);
    write_u32(writer, record->page_count);
    for (uint32_t i = 0; i < record->page_count; i++) {
        write_u64(writer, record->pages[i].index);
        write_bytes(writer, &record->pages[i].stamp, sizeof(struct stamp));
    }
    write_u32(writer, record->patch_bytes);
    write_bytes(writer, record->patches, record->patch_bytes);
}

bool read_record(struct reader *reader, struct record *record)
{
    read_into(reader, record->previous, DIGEST_BYTES);
    record->anchored = read_u64(reader);
    record->ends_commit = read_u8(reader);
    record->size = read_u64(reader);
    record->page_count = read_u32(reader);
    reader->failed |= record->page_count > RECORD_PAGES_MAX || record->size > FILE_BYTES_MAX;
    for (uint32_t i = 0; i < record->page_count && !reader->failed; i++) {
        record->pages[i].index = read_u64(reader);
        read_into(reader, &record->pages[i].stamp, sizeof(struct stamp));
        reader->failed |= record->pages[i].index >= FILE_BYTES_MAX / PAGE_BYTES;
    }
    record->patch_bytes = read_u32(reader); /* before version 3 these bytes were unused, and so zero */
    if (record->patch_bytes > RECORD_ROOM)
        return false;
    read_into(reader, record->patches, record->patch_bytes);
    return !reader->failed;
}

void close_log(struct store *store)
{
    if (store->log >= 0)
        host_file_call(store->log, FILE_CLOSE, 0);
    store->log = NO_FILE;
    store->log_writable = false;
}

void label_log(struct store *store)
{
    memcpy(store->log_label, LOG_MAGIC, sizeof LOG_MAGIC);
    memcpy(store->log_label + sizeof LOG_MAGIC, store->id, DATABASE_ID_BYTES);
}

/* A file of that name may be a user's own, or hold all that there is of another database's last commits. It
 * is then left alone, and every commit is a checkpoint. A record's pages come before its label, so zeroes are
 * ours. */
ss_status look_at_log_name(struct store *store, struct ss_error *error)
{
    static const uint8_t zeroes[LOG_LABEL_BYTES];
    uint8_t label[LOG_LABEL_BYTES] = { 0 };
    int64_t log = store->end.offset ? HOST_MISSING : medium_call(store->file, FILE_OPEN_LOG, 0);
    ss_status status = log == HOST_MISSING
                           ? SS_OK
                           : host_status(log < 0 ? log : host_file_read(log, 0, label, sizeof label), error);

    if (log >= 0)
        host_file_call(log, FILE_CLOSE, 0);
    store->log_name_is_taken =
        memcmp(label, zeroes, sizeof label) != 0 && memcmp(label, store->log_label, sizeof label) != 0;
    return status;
}

/* As if no page were a patch. One can end a record early, but PATCH_BYTES_MAX keeps that from costing more
 * blocks than the patch saves. */
bool store_can_log(const struct store *store, uint64_t page_count)
{
    uint64_t blocks = page_count + page_count / RECORD_PAGES_MAX + 1;

    return !store->loose && !store->log_lost && !store->log_name_is_taken &&
           store->end.offset + blocks * PAGE_BYTES <= LOG_BYTES_MAX &&
           store->end.patched_pages + page_count <= PATCHED_PAGES_MAX;
}

bool store_log_is_empty(const struct store *store)
{
    return !store->end.offset;
}

bool store_log_is_lost(const struct store *store)
{
    return store->log_lost && store->write_locked && !store->dead;
}

/* Another process deletes an empty log when it closes, so a handle is good only while the log has commits. */
static ss_status open_to_append(struct store *store, struct ss_error *error)
{
    if (store->log_writable && store->end.offset)
        return SS_OK;
    close_log(store);
    if (host_status(store->log = medium_call(store->file, FILE_OPEN_LOG, 1), error))
        return error->status;
    store->log_writable = true;
    store->log_is_new = !store->end.offset;
    return SS_OK;
}

static ss_status begin_commit(struct store *store, struct ss_error *error)
{
    if (store->appending)
        return SS_OK;
    if (check_alive(store, error) || check_in_place(store, error) || open_to_append(store, error))
        return error->status;

    int64_t size = host_file_call(store->log, FILE_SIZE, 0);
    if (size < 0)
        return host_status(size, error);
    if ((uint64_t)size < store->end.offset) {
        store->log_lost = true;
        store->alarm = (struct event){ .kind = EVENT_TRUNCATED, .commit_expected = store->end.value.commit };
        return raise_alarm(store, ss_fail(error, SS_HOST,
                                          "the log of %s was cut short or deleted while it was open. Earlier "
                                          "commits are being saved from memory; run this one again",
                                          store->shown_path));
    }
    store->appending = true;
    store->appended = store->end;
    store->record.page_count = store->record.patch_bytes = 0;
    return SS_OK;
}

static ss_status write_block(struct store *store, uint64_t block, struct ss_error *error)
{
    uint64_t offset = store->appended.offset + block * PAGE_BYTES;

    return host_status(host_file_write(store->log, offset, store->sealed, PAGE_BYTES), error);
}

static ss_status end_record(struct store *store, bool ends_commit, uint64_t size, struct ss_error *error)
{
    uint8_t plain[RECORD_BYTES];
    struct writer writer = writer_into(plain, sizeof plain);
    struct record *record = &store->record;
    struct log_position *at = &store->appended;

    memcpy(record->previous, at->value.head, DIGEST_BYTES);
    record->anchored = store->anchored_commit;
    record->ends_commit = ends_commit;
    record->size = size;
    write_record(record, &writer);
    memcpy(store->sealed, store->log_label, LOG_LABEL_BYTES);
    if (writer.failed ||
        !seal_record(&live_keys(store)->log, store->sealed, LOG_LABEL_BYTES, plain, sizeof plain) ||
        !digest_of(store->sealed, PAGE_BYTES, at->value.head))
        return store_no_memory(error);
    if (write_block(store, 0, error))
        return error->status;
    at->offset += (1 + (uint64_t)record->page_count) * PAGE_BYTES;
    at->value.commit += ends_commit;
    record->page_count = record->patch_bytes = 0;
    return SS_OK;
}

static ss_status make_room(struct store *store, size_t size, struct ss_error *error)
{
    const struct record *record = &store->record;

    if (record->page_count * RECORD_ENTRY_BYTES + record->patch_bytes + size <= RECORD_ROOM)
        return SS_OK;
    return end_record(store, false, 0, error);
}

static ss_status log_patches(struct store *store, const struct writer *patches, struct ss_error *error)
{
    struct record *record = &store->record;

    if (make_room(store, patches->size, error))
        return error->status;
    memcpy(record->patches + record->patch_bytes, patches->bytes, patches->size);
    record->patch_bytes += (uint32_t)patches->size;
    store->appended.patched_pages += patches->size > 0;
    return SS_OK;
}

ss_status store_log_page(struct store *store, uint64_t index, const uint8_t *before, const uint8_t *page,
                         struct ss_error *error)
{
    struct record *record = &store->record;

    if (begin_commit(store, error))
        return error->status;
    /* A release that can read an earlier header would pass over the patches. */
    if (before && store->header.version >= FIRST_VERSION_WITH_PATCHES) {
        uint8_t bytes[PATCH_BYTES_MAX];
        struct writer patches = writer_into(bytes, sizeof bytes);

        write_patches(&patches, (uint32_t)index, before, page);
        if (!patches.failed)
            return log_patches(store, &patches, error);
    }
    if (make_room(store, RECORD_ENTRY_BYTES, error))
        return error->status;
    record->pages[record->page_count].index = index;
    if (!seal_page(&live_keys(store)->log, page, store->sealed, &record->pages[record->page_count].stamp))
        return store_no_memory(error);
    return write_block(store, ++record->page_count, error);
}

ss_status store_log_commit(struct store *store, uint64_t size, struct ss_error *error)
{
    if (begin_commit(store, error) || end_record(store, true, size, error))
        return error->status;
    store->appending = false;
    set_end(store, store->appended);
    note_pending(store, &store->end.value);
    return SS_OK;
}

void store_log_abandon(struct store *store)
{
    store->appending = false;
}
