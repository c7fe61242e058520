/* anchor.h (trusted): a compare-and-swap register, kept away from the database, that names its one current
 * state. Moving it is the commit point. */
#pragma once

#include "common/host_calls.h"
#include "store/seal.h"

/* All zeroes: there is no anchor. */
struct anchor_value {
    uint64_t commit;
    uint8_t head[DIGEST_BYTES];   /* of that commit's last log record, or of its header */
    uint8_t header[DIGEST_BYTES]; /* of the checkpoint that the log follows */
};

struct anchor {
    ss_status (*read)(const struct anchor *anchor, const uint8_t id[DATABASE_ID_BYTES],
                      enum anchor_reading how, struct anchor_value *value, struct ss_error *error);
    /* SS_OK if it holds `next`, durably, whether or not it did before. SS_VIOLATION if it holds neither
     * value. After any other failure it may hold either. */
    ss_status (*move)(const struct anchor *anchor, const uint8_t id[DATABASE_ID_BYTES],
                      const struct anchor_value *expected, const struct anchor_value *next,
                      struct ss_error *error);
};

/* In SQLSHIELD_HOME. It stops whoever controls the database's disk, but not whoever controls that folder. */
extern const struct anchor file_anchor;
