#include "store/overflow.h"

#include "platform/host_files.h"
#include "store/seal.h"

ss_status overflow_put(struct overflow *overflow, const uint8_t *page, uint64_t *slot, struct ss_error *error)
{
    if (!overflow->used && host_status(overflow->file = host_file_open("", true), error))
        return error->status;
    overflow->used++;

    ss_status status = space_allocate(&overflow->space, true, slot);
    if (status ||
        (status = host_status(host_file_write(overflow->file, *slot * PAGE_BYTES, page, PAGE_BYTES), error)))
        overflow_release(overflow, *slot);
    return status;
}

ss_status overflow_get(const struct overflow *overflow, uint64_t slot, uint8_t *page, struct ss_error *error)
{
    return host_status(host_file_read(overflow->file, slot * PAGE_BYTES, page, PAGE_BYTES), error);
}

void overflow_release(struct overflow *overflow, uint64_t slot)
{
    if (overflow->used == 1) {
        overflow_destroy(overflow);
        return;
    }
    space_release(&overflow->space, slot);
    overflow->used--;
}

void overflow_destroy(struct overflow *overflow)
{
    if (overflow->used)
        host_file_call(overflow->file, FILE_CLOSE, 0);
    space_clear(&overflow->space);
    *overflow = (struct overflow){ 0 };
}
