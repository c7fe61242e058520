/* violations.c (trusted): the sqlshield_violations table. Its rows are the host's word. */
#include "platform/host_files.h"
#include "sql/listing.h"
#include "sql/vfs.h"

enum {
    CHUNK_BYTES = 64 * 1024
};

static uint64_t count_rows(const uint8_t *bytes, size_t size)
{
    struct reader reader = reader_of(bytes, size);
    uint64_t values = 0;

    for (; reader.left && !reader.failed; values++)
        read_value(&reader);
    return reader.failed ? 0 : values / EVENT_COLUMN_COUNT;
}

static ss_status list_violations(void *context, struct writer *rows, struct ss_error *error)
{
    const struct vfs *vfs = context;
    const struct store *store = vme_store(vfs->database->file);
    uint8_t *chunk = NULL;

    if (vfs->sharing.writing && !vfs->sharing.is_owner)
        return ss_fail(error, SS_SQL, "only an owner may read a server's sqlshield_violations: ask one");
    for (uint64_t first = 0, count = 1; store && count && (chunk = writer_reserve(rows, CHUNK_BYTES));
         first += count) {
        int64_t size = host_event_rows(store_facts(store).path, first, chunk, CHUNK_BYTES);

        if (size < 0)
            return host_status(size, error);
        count = count_rows(chunk, (size_t)size);
        rows->size += (size_t)size;
    }
    return SS_OK;
}

const struct listing violations_listing = { "sqlshield_violations", "CREATE TABLE x(" EVENT_COLUMNS ")",
                                            EVENT_COLUMN_COUNT, list_violations };
