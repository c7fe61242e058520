/* host_files.c: the simulated host's handles and locks, over disk.h. */
#include <stdio.h>

#include "simulation/host.h"
#include "sqlshield_u.h"
#include "support/testing.h"

static int64_t misuse(const char *what)
{
    host.misuse = what;
    return HOST_FAILED;
}

static struct handle *handle_at(int64_t number)
{
    if (number >= 0 && number < HANDLES_MAX && host.handles[number].file)
        return &host.handles[number];
    misuse("a handle was used that is not open");
    return NULL;
}

static int64_t open_handle(const char *path, bool is_log, bool writable)
{
    struct handle handle = { disk_find(path), host.process, .is_log = is_log, .writable = writable };

    if (!handle.file)
        return HOST_MISSING;
    snprintf(handle.path, sizeof handle.path, "%s", path);
    for (int64_t number = 0; number < HANDLES_MAX; number++)
        if (!host.handles[number].file) {
            host.handles[number] = handle;
            return number;
        }
    return misuse("too many handles are open");
}

void ocall_file_open(const char *path, uint32_t to_write, int64_t *result)
{
    *result = HOST_FAILED;
    if (!host_allows(CALL_OTHER))
        return;
    pthread_mutex_lock(&host_lock);
    if (!*path) /* a nameless file */
        disk_create(path);
    *result = open_handle(path, false, to_write);
    disk_remove("");
    pthread_mutex_unlock(&host_lock);
}

static int64_t read_cached(const struct image *cached, uint64_t offset, uint8_t *bytes, size_t size)
{
    if (offset >= cached->size)
        return 0;
    size = size < cached->size - offset ? size : cached->size - offset;
    memcpy(bytes, cached->bytes + offset, size);
    return (int64_t)size;
}

void ocall_file_read(int64_t file, uint64_t offset, uint8_t *bytes, size_t size, int64_t *result)
{
    const struct handle *handle = handle_at(file);

    *result = HOST_FAILED;
    if (!handle || !host_allows(CALL_READ))
        return;
    pthread_mutex_lock(&host_lock);
    *result = read_cached(&handle->file->cached, offset, bytes, size);
    pthread_mutex_unlock(&host_lock);
    host_answer(CALL_READ, result, bytes);
}

void ocall_file_write(int64_t file, uint64_t offset, const uint8_t *bytes, size_t size, int64_t *result)
{
    const uint64_t largest_file = (uint64_t)1 << 28;
    const struct handle *handle = handle_at(file);

    *result = handle && !handle->writable ? misuse("a file was written that is open to read") : HOST_FAILED;
    if (!handle || !handle->writable || host.process->killed || offset > largest_file)
        return;
    if (host_allows(handle->is_log || offset >= 2 * HEADER_BYTES ? CALL_WRITE_PAGE : CALL_WRITE_HEADER))
        *result = 0;
    pthread_mutex_lock(&host_lock);
    if (*result)
        size = random_below(&host.seed, size / SECTOR_BYTES + 1) * SECTOR_BYTES;
    file_write(handle->file, offset, bytes, size);
    pthread_mutex_unlock(&host_lock);
}

static bool has_rival(const struct handle *handle, bool to_write, uint64_t checkpoint)
{
    for (const struct handle *other = host.handles; other < host.handles + HANDLES_MAX; other++)
        if (other != handle && other->file == handle->file && !other->owner->killed &&
            (to_write ? other->locks_write : other->locks_read && other->checkpoint < checkpoint))
            return true;
    return false;
}

static int64_t call_on_locks(struct handle *handle, enum file_call call, uint64_t checkpoint)
{
    if (call == FILE_AWAIT_WRITE)
        call = FILE_LOCK_WRITE;
    if (call == FILE_HAS_OLDER_READERS)
        return has_rival(handle, false, checkpoint);
    if (call == FILE_LOCK_WRITE && has_rival(handle, true, 0))
        return HOST_BUSY;
    if (call == FILE_LOCK_WRITE || call == FILE_UNLOCK_WRITE) {
        handle->locks_write = call == FILE_LOCK_WRITE;
    } else {
        handle->locks_read = call == FILE_LOCK_READ;
        handle->checkpoint = checkpoint;
    }
    return 0;
}

static int64_t call_on_log(const struct handle *handle, enum file_call call, bool to_write)
{
    char path[PATH_BYTES + sizeof "-log"];

    snprintf(path, sizeof path, "%s-log", handle->path);
    if (call == FILE_REMOVE_LOG) {
        disk_remove(path);
        return 0;
    }
    if (to_write && !disk_find(path))
        disk_create(path);
    return open_handle(path, true, to_write);
}

static int64_t perform(struct handle *handle, enum file_call call, uint64_t argument)
{
    bool is_in_place = disk_find(handle->path) == handle->file;

    switch (call) {
    case FILE_CLOSE:
        *handle = (struct handle){ 0 };
        return 0;
    case FILE_SIZE:
        return handle->is_log && !is_in_place ? 0 : (int64_t)handle->file->cached.size;
    case FILE_TRUNCATE:
        file_truncate(handle->file, argument);
        return 0;
    case FILE_SYNC:
        file_sync(handle->file, KEEPS_ALL, NULL);
        return 0;
    case FILE_SYNC_FOLDER:
        disk_sync_folder();
        return 0;
    case FILE_IS_WRITABLE:
        return handle->writable;
    case FILE_IS_IN_PLACE:
        return is_in_place;
    case FILE_OPEN_LOG:
    case FILE_REMOVE_LOG:
        return call_on_log(handle, call, argument);
    default:
        return call_on_locks(handle, call, argument);
    }
}

static enum host_call kind_of(enum file_call call, uint64_t argument)
{
    if (call == FILE_TRUNCATE || call == FILE_REMOVE_LOG || (call == FILE_OPEN_LOG && argument))
        return CALL_RESHAPE;
    if (call == FILE_SYNC || call == FILE_SYNC_FOLDER)
        return call == FILE_SYNC ? CALL_SYNC : CALL_SYNC_FOLDER;
    return call == FILE_SIZE ? CALL_SIZE : CALL_OTHER;
}

/* A process that is killed in a sync leaves the writes waiting, where a failure drops them. */
void ocall_file_call(int64_t file, uint32_t call, uint64_t argument, int64_t *result)
{
    struct handle *handle = handle_at(file);
    enum host_call kind = kind_of(call, argument);
    bool never_fails = call == FILE_CLOSE || call == FILE_UNLOCK_READ || call == FILE_UNLOCK_WRITE ||
                       call == FILE_IS_WRITABLE;

    *result = HOST_FAILED;
    if (!handle)
        return;
    if (kind == CALL_RESHAPE && !handle->writable)
        misuse("a file was changed that is open to read");

    bool allowed = never_fails || host_allows(kind);
    pthread_mutex_lock(&host_lock);
    if (allowed)
        *result = perform(handle, call, argument);
    else if (call == FILE_SYNC && !host.process->killed)
        file_sync(handle->file, host.loss, &host.seed);
    pthread_mutex_unlock(&host_lock);
    if (allowed && !never_fails)
        host_answer(kind, result, NULL);
}
