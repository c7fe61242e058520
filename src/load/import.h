/* import.h (untrusted): what the importers of all formats share. Each works inside a transaction that its
 * caller has begun and will end, prints nothing, and leaves the cause of a failure in `error`. */
#pragma once

#include "client/client.h"
#include "load/input_file.h"
#include "load/summary.h"

/* What becomes of a table that the database had before the import. */
enum on_existing {
    EXISTING_REFUSE,
    EXISTING_APPEND,
    EXISTING_UPSERT,
    EXISTING_REPLACE,
};

struct import {
    struct client *target;
    enum on_existing on_existing;
    const char *encoding; /* of text files; NULL for UTF-8 */
    struct summary summary;
    struct ss_error error;
};
