#include "store/medium.h"

int64_t medium_read(struct medium medium, uint64_t offset, uint8_t *bytes, size_t size)
{
    if (!medium.inner)
        return host_file_read(medium.handle, offset, bytes, size);

    uint64_t end = medium.inner->size(medium.inner), left = offset < end ? end - offset : 0;
    size_t part = size < left ? size : (size_t)left;
    return medium.inner->read(medium.inner, offset, bytes, part) ? (int64_t)part : HOST_FAILED;
}

int64_t medium_write(struct medium medium, uint64_t offset, const uint8_t *bytes, size_t size)
{
    if (!medium.inner)
        return host_file_write(medium.handle, offset, bytes, size);
    return medium.inner->write(medium.inner, offset, bytes, size) ? 0 : HOST_FAILED;
}

int64_t medium_call(struct medium medium, enum file_call call, uint64_t argument)
{
    if (!medium.inner)
        return host_file_call(medium.handle, call, argument);
    switch (call) {
    case FILE_SIZE:
        return (int64_t)medium.inner->size(medium.inner);
    case FILE_IS_WRITABLE:
    case FILE_IS_IN_PLACE:
        return 1;
    case FILE_OPEN_LOG:
        return HOST_MISSING;
    case FILE_TRUNCATE:
        return HOST_FAILED;
    default:
        return 0;
    }
}
