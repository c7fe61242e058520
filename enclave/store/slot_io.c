#include "store/slot_io.h"

#include <string.h>

enum {
    STRIDE_MAX = 4, /* a scan skips map nodes, and pages that are warm */
    READS_IN_A_SCAN = 3
};

uint64_t slot_offset(uint64_t slot)
{
    return 2 * (uint64_t)HEADER_BYTES + slot * PAGE_BYTES;
}

static const uint8_t *find_in(const struct slot_run *run, uint64_t slot)
{
    return slot - run->first < run->count ? run->pages[slot - run->first] : NULL;
}

ss_status slot_read(struct slot_io *io, uint64_t slot, bool afresh, const uint8_t **page,
                    struct ss_error *error)
{
    bool is_in_order = slot - io->last_read - 1 < STRIDE_MAX;

    io->reads_in_order = is_in_order ? io->reads_in_order + (io->reads_in_order < READS_IN_A_SCAN) : 0;
    io->last_read = slot;
    if ((*page = find_in(&io->unwritten, slot)) || (!afresh && (*page = find_in(&io->ahead, slot))))
        return SS_OK;

    size_t wanted = io->reads_in_order == READS_IN_A_SCAN ? sizeof io->ahead.pages : PAGE_BYTES;
    int64_t size = medium_read(io->file, slot_offset(slot), (uint8_t *)io->ahead.pages, wanted);
    io->ahead.first = slot;
    io->ahead.count = size < 0 ? 0 : (uint64_t)size / PAGE_BYTES;
    *page = find_in(&io->ahead, slot);
    return host_status(size, error);
}

ss_status slot_flush(struct slot_io *io, struct ss_error *error)
{
    struct slot_run *run = &io->unwritten;

    if (run->count && host_status(medium_write(io->file, slot_offset(run->first), (uint8_t *)run->pages,
                                               run->count * PAGE_BYTES),
                                  error))
        return error->status;
    run->count = 0;
    return SS_OK;
}

ss_status slot_write(struct slot_io *io, uint64_t slot, const uint8_t *page, struct ss_error *error)
{
    struct slot_run *run = &io->unwritten;

    if ((run->count == RUN_SLOTS_MAX || slot != run->first + run->count) && slot_flush(io, error))
        return error->status;
    if (!run->count)
        run->first = slot;
    memcpy(run->pages[run->count++], page, PAGE_BYTES);
    return SS_OK;
}

void slot_forget(struct slot_io *io)
{
    io->ahead.count = io->unwritten.count = 0;
}
