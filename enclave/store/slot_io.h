/* slot_io.h (trusted): reads and writes of a file's slots, with neighbours in one call to the host. It moves
 * bytes and vouches for none of them. Not thread-safe. */
#pragma once

#include "store/medium.h"
#include "store/seal.h"

enum {
    RUN_SLOTS_MAX = 16
};

struct slot_run {
    uint64_t first, count;
    _Alignas(8) uint8_t pages[RUN_SLOTS_MAX][PAGE_BYTES];
};

/* Set `file` and zero the rest. */
struct slot_io {
    struct medium file;
    uint64_t last_read;
    unsigned reads_in_order;
    struct slot_run ahead, unwritten;
};

uint64_t slot_offset(uint64_t slot);

/* `*page` is valid until the next call, and NULL past the end of the file. What was read ahead may be out of
 * date by now; `afresh` does not use it. */
ss_status slot_read(struct slot_io *io, uint64_t slot, bool afresh, const uint8_t **page,
                    struct ss_error *error);
/* May only reach the file at slot_flush. After a failure, earlier pages are still there to be read or
 * flushed. */
ss_status slot_write(struct slot_io *io, uint64_t slot, const uint8_t *page, struct ss_error *error);
ss_status slot_flush(struct slot_io *io, struct ss_error *error);
void slot_forget(struct slot_io *io);
