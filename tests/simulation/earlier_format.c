/* earlier_format.c: a step that reaches into the store, since no build writes an earlier header. */
#include <string.h>

#include "simulation/script.h"
#include "store/internal.h"

static void replace_header(const struct header *header, const uint8_t block[HEADER_BYTES])
{
    struct file *file = disk_find(DATABASE);

    for (size_t place = 0; place < 2; place++)
        file_write(file, place * HEADER_BYTES, block, HEADER_BYTES);
    file_sync(file, KEEPS_ALL, NULL);
    for (struct fake_anchor *anchor = host.anchors; anchor < host.anchors + ANCHORS_MAX; anchor++)
        if (memcmp(anchor->id, header->id, DATABASE_ID_BYTES) == 0) {
            struct writer value = writer_into(anchor->cached, ANCHOR_BYTES);

            write_u64(&value, header->commit);
            write_bytes(&value, block + HEADER_DIGEST_AT, DIGEST_BYTES);
            write_bytes(&value, block + HEADER_DIGEST_AT, DIGEST_BYTES);
            memcpy(anchor->durable, anchor->cached, ANCHOR_BYTES);
        }
}

ss_status pose_as_format_2(struct user *user)
{
    uint8_t block[HEADER_BYTES];

    assert_ok(user_close(user));
    assert_ok(user_open(user));

    struct store *store = vme_store(user->database.file);
    struct header header = store->header;

    assert_true(store_log_is_empty(store));
    header.version = 2;
    assert_true(header_seal(&header, &live_keys(store)->header, block));
    user_kill(user);
    replace_header(&header, block);
    return SS_OK;
}
