#include "store/anchor.h"

#include "platform/host_files.h"

_Static_assert(sizeof(struct anchor_value) == ANCHOR_BYTES, "it has no padding");

static ss_status file_read(const struct anchor *anchor, const uint8_t id[DATABASE_ID_BYTES],
                           enum anchor_reading how, struct anchor_value *value, struct ss_error *error)
{
    int64_t result = host_anchor_read(id, how, (uint8_t *)value);

    (void)anchor;
    if (result < 0)
        *value = (struct anchor_value){ 0 };
    return result == HOST_MISSING ? SS_OK : host_status(result, error);
}

static ss_status file_move(const struct anchor *anchor, const uint8_t id[DATABASE_ID_BYTES],
                           const struct anchor_value *expected, const struct anchor_value *next,
                           struct ss_error *error)
{
    int64_t result = host_anchor_move(id, (const uint8_t *)expected, (const uint8_t *)next);

    (void)anchor;
    return result == HOST_CONFLICT || result == HOST_MISSING ? SS_VIOLATION : host_status(result, error);
}

const struct anchor file_anchor = { file_read, file_move };
