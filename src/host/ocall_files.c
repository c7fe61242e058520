/* ocall_files.c (untrusted): the OCALLs for a database's file and its log. A handle is a descriptor's number.
 * Threads may share one, but the enclave orders its lock calls and its close. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/host_calls.h"
#include "host/disk.h"
#include "host/failure.h"
#include "host/file_locks.h"
#include "sqlshield_u.h"

struct open_file {
    int descriptor;
    bool writable, is_log;
    dev_t device;
    ino_t inode;
    struct file_locks locks;
    char path[PATH_MAX]; /* as it was given */
    char real[PATH_MAX]; /* a database's; its log lies beside it */
};

static struct open_file **files; /* by descriptor */
static size_t file_capacity;
static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER;

static bool set_handle(int descriptor, struct open_file *file)
{
    size_t index = (size_t)descriptor;

    pthread_mutex_lock(&files_lock);
    struct open_file **grown = index < file_capacity ? NULL : reallocarray(files, 2 * index, sizeof *files);
    if (grown) {
        memset(grown + file_capacity, 0, (2 * index - file_capacity) * sizeof *files);
        files = grown;
        file_capacity = 2 * index;
    }
    bool fits = index < file_capacity;
    if (fits)
        files[index] = file;
    pthread_mutex_unlock(&files_lock);
    return fits;
}

static struct open_file *find_handle(int64_t handle)
{
    pthread_mutex_lock(&files_lock);
    struct open_file *file = (uint64_t)handle < file_capacity ? files[handle] : NULL;
    pthread_mutex_unlock(&files_lock);

    if (!file)
        ss_fail(last_failure(), SS_INVALID, "the enclave asked for a file that is not open");
    return file;
}

static int64_t fail(const char *action, const char *path)
{
    disk_fail(last_failure(), action, path);
    return HOST_FAILED;
}

static int64_t fail_to_open(const char *path)
{
    fail("open", path);
    return errno == ENOENT ? HOST_MISSING : HOST_FAILED;
}

/* Takes over the descriptor. */
static int64_t add_handle(int descriptor, const char *path, bool writable, bool is_log)
{
    struct open_file *file = calloc(1, sizeof *file);
    struct stat status;

    if (file && fstat(descriptor, &status) == 0 && format_path(file->path, "%s", path) &&
        (is_log || realpath(path, file->real))) {
        file->descriptor = descriptor;
        file->writable = writable;
        file->is_log = is_log;
        file->device = status.st_dev;
        file->inode = status.st_ino;
        file->locks = (struct file_locks){ .descriptor = descriptor, .path = file->path };
        if (set_handle(descriptor, file))
            return descriptor;
    }
    int64_t result = fail_to_open(path);
    free(file);
    close(descriptor);
    return result;
}

static int64_t open_temporary(void)
{
    char path[PATH_MAX];
    int descriptor = open_scratch_file(path);

    return descriptor < 0 ? fail("make a temporary file (see TMPDIR) in", scratch_folder())
                          : add_handle(descriptor, path, true, true);
}

static int64_t open_database(const char *path, bool to_write)
{
    int descriptor = to_write ? open_regular(path, O_RDWR) : -1;
    bool writable = descriptor >= 0;

    if (!writable && (!to_write || errno == EACCES || errno == EPERM || errno == EROFS || errno == ETXTBSY))
        descriptor = open_regular(path, O_RDONLY);
    return descriptor < 0 ? fail_to_open(path) : add_handle(descriptor, path, writable, false);
}

void ocall_file_open(const char *path, uint32_t to_write, int64_t *result)
{
    *result = *path ? open_database(path, to_write) : open_temporary();
}

void ocall_file_read(int64_t handle, uint64_t offset, uint8_t *bytes, size_t size, int64_t *result)
{
    const struct open_file *file = find_handle(handle);

    *result = file ? read_at(file->descriptor, bytes, size, offset) : HOST_FAILED;
    if (file && *result < 0)
        *result = fail("read", file->path);
}

static int64_t refuse_to_write(const struct open_file *file)
{
    ss_fail(last_failure(), SS_HOST, "cannot write %s: it is open for reading only", file->path);
    return HOST_FAILED;
}

/* A file that is being filled goes to the disk meanwhile, and leaves less for its commit's sync. This waits
 * for nothing, so a failure is still that sync's to report. */
static void start_writeback(const struct open_file *file, uint64_t offset, size_t size)
{
    const uint64_t stretch = 16 << 20;

    if (!file->is_log && offset % stretch + size >= stretch)
        sync_file_range(file->descriptor, (off_t)(offset - offset % stretch), (off_t)stretch,
                        SYNC_FILE_RANGE_WRITE);
}

void ocall_file_write(int64_t handle, uint64_t offset, const uint8_t *bytes, size_t size, int64_t *result)
{
    const struct open_file *file = find_handle(handle);

    if (!file)
        *result = HOST_FAILED;
    else if (!file->writable)
        *result = refuse_to_write(file);
    else
        *result = write_at(file->descriptor, bytes, size, offset) ? 0 : fail("write", file->path);
    if (file && *result == 0)
        start_writeback(file, offset, size);
}

/* Every commit that matters has been synced, so an error here would tell nothing. */
static int64_t close_file(struct open_file *file)
{
    set_handle(file->descriptor, NULL);
    close(file->descriptor);
    free(file);
    return 0;
}

static int64_t size_of(const struct open_file *file)
{
    struct stat status;

    if (fstat(file->descriptor, &status) != 0)
        return file->is_log && errno == ESTALE ? 0 : fail("read", file->path);
    return file->is_log && status.st_nlink == 0 ? 0 : status.st_size;
}

static int64_t truncate_file(const struct open_file *file, uint64_t size)
{
    if (!file->writable)
        return refuse_to_write(file);
    return TEMP_FAILURE_RETRY(ftruncate(file->descriptor, (off_t)size)) ? fail("resize", file->path) : 0;
}

static int64_t sync_file(const struct open_file *file)
{
    bool done = file->writable ? sync_data(file->descriptor) : sync_unless_read_only(file->descriptor);

    return done ? 0 : fail("sync", file->path);
}

static int64_t leads_to(const char *path, const struct open_file *file)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR ? 0 : fail("find", path);
    return status.st_dev == file->device && status.st_ino == file->inode;
}

/* The real name counts too, because the log is found by it. */
static int64_t is_in_place(const struct open_file *file)
{
    int64_t result = leads_to(file->path, file);

    return result == 1 && strcmp(file->path, file->real) != 0 ? leads_to(file->real, file) : result;
}

/* Whoever may use the database must be able to use its log, whatever the umask and the user that made it. */
static int open_or_create_log(const struct open_file *database, const char *path)
{
    int descriptor = open_regular(path, O_RDWR | O_NOFOLLOW);

    if (descriptor >= 0 || errno != ENOENT)
        return descriptor;
    descriptor = open_regular(path, O_RDWR | O_CREAT | O_EXCL);
    if (descriptor >= 0)
        copy_permissions(database->real, descriptor);
    else if (errno == EEXIST)
        descriptor = open_regular(path, O_RDWR | O_NOFOLLOW);
    return descriptor;
}

static int64_t open_log(const struct open_file *database, bool to_write)
{
    char path[PATH_MAX];

    if (to_write && !database->writable)
        return refuse_to_write(database);
    if (!format_path(path, "%s" LOG_SUFFIX, database->real))
        return fail("open the log of", database->path);

    int descriptor =
        to_write ? open_or_create_log(database, path) : open_regular(path, O_RDONLY | O_NOFOLLOW);
    if (descriptor >= 0)
        return add_handle(descriptor, path, to_write, true);
    if (errno != ELOOP)
        return to_write ? fail("write", path) : fail_to_open(path);
    ss_fail(last_failure(), SS_HOST,
            "cannot open %s: a database's log must not be a symbolic link; move the link away", path);
    return HOST_FAILED;
}

static int64_t remove_log(const struct open_file *database)
{
    char path[PATH_MAX];

    if (!database->writable)
        return refuse_to_write(database);
    if (!format_path(path, "%s" LOG_SUFFIX, database->real) || (unlink(path) != 0 && errno != ENOENT))
        return fail("remove", path);
    return 0;
}

static int64_t call_on_database(struct open_file *file, uint32_t call, uint64_t argument)
{
    switch (file->is_log ? FILE_CLOSE : call) {
    case FILE_IS_WRITABLE:
        return file->writable;
    case FILE_IS_IN_PLACE:
        return is_in_place(file);
    case FILE_OPEN_LOG:
        return open_log(file, argument == 1);
    case FILE_REMOVE_LOG:
        return remove_log(file);
    case FILE_SYNC_FOLDER:
        return sync_folder_of(file->real) ? 0 : fail("sync the folder of", file->real);
    case FILE_LOCK_READ:
        return file_lock_read(&file->locks, argument, last_failure());
    case FILE_UNLOCK_READ:
        return file_unlock_read(&file->locks, last_failure());
    case FILE_LOCK_WRITE:
        return file->writable ? file_lock_write(&file->locks, last_failure()) : refuse_to_write(file);
    case FILE_AWAIT_WRITE:
        return file->writable ? file_await_write(&file->locks, argument, last_failure())
                              : refuse_to_write(file);
    case FILE_UNLOCK_WRITE:
        return file_unlock_write(&file->locks, last_failure());
    case FILE_HAS_OLDER_READERS:
        return file_has_older_readers(&file->locks, argument, last_failure());
    default:
        ss_fail(last_failure(), SS_INVALID, "file call %u does not apply to %s", call, file->path);
        return HOST_FAILED;
    }
}

void ocall_file_call(int64_t handle, uint32_t call, uint64_t argument, int64_t *result)
{
    struct open_file *file = find_handle(handle);

    if (!file)
        *result = HOST_FAILED;
    else if (call == FILE_CLOSE)
        *result = close_file(file);
    else if (call == FILE_SIZE)
        *result = size_of(file);
    else if (call == FILE_TRUNCATE)
        *result = truncate_file(file, argument);
    else if (call == FILE_SYNC)
        *result = sync_file(file);
    else
        *result = call_on_database(file, call, argument);
}
