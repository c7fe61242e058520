/* replay.c (trusted): reading the redo log. Each record is checked before it is used, but only the anchor at
 * the end shows that they are the right ones, so the caller drops its map after any failure. */
#include <stdio.h>
#include <string.h>

#include "store/internal.h"

struct scan {
    struct log_position at;
    enum event_kind flaw; /* why the record there cannot be used, or 0 */
    struct record record;
};

/* As in log.c, a handle to a log that had no commits may be to one that has been deleted since. */
static ss_status open_to_read(struct store *store, struct ss_error *error)
{
    if (store->log >= 0 && store->end.offset)
        return SS_OK;
    close_log(store);
    store->log = medium_call(store->file, FILE_OPEN_LOG, 0);
    return store->log == HOST_MISSING ? SS_OK : host_status(store->log, error);
}

static ss_status read_block(struct store *store, struct scan *scan, uint64_t block, struct ss_error *error)
{
    uint64_t offset = scan->at.offset + block * PAGE_BYTES;
    int64_t size = store->log < 0 ? 0 : host_file_read(store->log, offset, store->sealed, PAGE_BYTES);

    if (size < PAGE_BYTES)
        scan->flaw = size || block ? EVENT_TRUNCATED : EVENT_ROLLED_BACK;
    return host_status(size, error);
}

static ss_status read_pages(struct store *store, struct scan *scan, const struct replay *replay,
                            struct ss_error *error)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];
    struct patch whole = { .size = PAGE_BYTES, .bytes = page };
    ss_status status = SS_OK;

    for (uint32_t i = 0; i < scan->record.page_count && !status; i++) {
        if ((status = read_block(store, scan, 1 + i, error)) || scan->flaw)
            break;
        if (!unseal_page(&live_keys(store)->log, store->sealed, page, &scan->record.pages[i].stamp)) {
            scan->flaw = EVENT_MODIFIED;
            break;
        }
        whole.index = (uint32_t)scan->record.pages[i].index;
        if (replay)
            status = replay->put(replay->context, &whole, error);
    }
    return status;
}

static ss_status read_patches(struct scan *scan, const struct replay *replay, struct ss_error *error)
{
    struct reader reader = reader_of(scan->record.patches, scan->record.patch_bytes);
    ss_status status = SS_OK;
    struct patch patch;

    for (uint64_t last = UINT64_MAX; reader.left && !status; last = patch.index) {
        bool fits = read_patch(&reader, &patch);

        scan->at.patched_pages += patch.index != last;
        if (!fits || scan->at.patched_pages > PATCHED_PAGES_MAX) {
            scan->flaw = EVENT_MODIFIED;
            break;
        }
        if (replay)
            status = replay->put(replay->context, &patch, error);
    }
    return status;
}

/* Moves past one record, unless it has a flaw. With no `replay` it is only checked. */
static ss_status step(struct store *store, struct scan *scan, const struct replay *replay,
                      struct ss_error *error)
{
    uint8_t plain[RECORD_BYTES] = { 0 }, digest[DIGEST_BYTES];
    struct reader reader = reader_of(plain, sizeof plain);
    const struct record *record = &scan->record;
    ss_status status = read_block(store, scan, 0, error);

    if (status || scan->flaw)
        return status;
    if (!digest_of(store->sealed, PAGE_BYTES, digest))
        return store_no_memory(error);
    if (!unseal_record(&live_keys(store)->log, store->sealed, LOG_LABEL_BYTES, plain, sizeof plain) ||
        !read_record(&reader, &scan->record))
        scan->flaw = EVENT_MODIFIED;
    else if (memcmp(record->previous, scan->at.value.head, DIGEST_BYTES) != 0)
        scan->flaw = EVENT_REPLAYED;
    if (scan->flaw || (status = read_pages(store, scan, replay, error)) || scan->flaw ||
        (status = read_patches(scan, replay, error)) || scan->flaw)
        return status;
    scan->at.offset += (1 + (uint64_t)record->page_count) * PAGE_BYTES;
    scan->at.value.commit += record->ends_commit;
    memcpy(scan->at.value.head, digest, DIGEST_BYTES);
    return replay && record->ends_commit ? replay->resize(replay->context, record->size, error) : SS_OK;
}

static ss_status explain_flaw(struct store *store, const struct scan *scan, uint64_t expected,
                              struct ss_error *error)
{
    uint64_t found = scan->at.value.commit;
    char what[SS_MESSAGE_MAX / 2];

    if (scan->flaw == EVENT_ROLLED_BACK || !scan->flaw)
        return alarm_at(
            store, scan->flaw ? EVENT_ROLLED_BACK : EVENT_FORKED, found, expected,
            "If you moved or linked it after a crash, put its log, the file that ends in -log, beside it "
            "under the matching "
            "name, and nothing is lost. Else it is an old copy, or another copy has been written since",
            error);
    snprintf(
        what, sizeof what,
        "its log is %s after commit %llu of %llu. Put a backup in its place with `sqlshield restore`, or "
        "give up the later commits with: sqlshield adopt %s",
        scan->flaw == EVENT_TRUNCATED  ? "cut short"
        : scan->flaw == EVENT_REPLAYED ? "out of order"
                                       : "damaged",
        (unsigned long long)found, (unsigned long long)expected, store->arguments);
    return alarm_at(store, scan->flaw, found, expected, what, error);
}

ss_status replay_log(struct store *store, const struct anchor_value *target, const struct replay *replay,
                     struct ss_error *error)
{
    struct scan scan = { .at = store->end };
    ss_status status = scan.at.value.commit < target->commit ? open_to_read(store, error) : SS_OK;

    /* The pages that the log replaces give up their slots. */
    if (!status && scan.at.value.commit < target->commit && store->writable &&
        space_extend(&store->space, store->header.slot_count))
        status = store_no_memory(error);
    while (!status && !scan.flaw && scan.at.value.commit < target->commit)
        status = step(store, &scan, replay, error);
    if (status)
        return status;
    if (scan.flaw || memcmp(&scan.at.value, target, sizeof *target) != 0)
        return explain_flaw(store, &scan, target->commit, error);
    set_end(store, scan.at);
    return SS_OK;
}

ss_status survey_log(struct store *store, struct anchor_value *last, uint64_t *anchored,
                     struct ss_error *error)
{
    struct scan scan = { .at = store->end };
    ss_status status = open_to_read(store, error);

    *last = scan.at.value;
    while (!status && !(status = step(store, &scan, NULL, error)) && !scan.flaw) {
        *anchored = scan.record.anchored;
        if (scan.record.ends_commit)
            *last = scan.at.value;
    }
    return status;
}
