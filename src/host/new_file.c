#include "host/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/disk.h"
#include "host/leftovers.h"
#include "host/real_path.h"

/* A rename would gladly take the place of a device or a FIFO. */
static bool could_be_a_file(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0) {
        if (errno != ENOENT)
            return false;
        errno = EISDIR;
        return path[strlen(path) - 1] != '/';
    }
    errno = S_ISDIR(status.st_mode) ? EISDIR : ENXIO;
    return S_ISREG(status.st_mode);
}

ss_status new_file_begin(struct new_file *file, const char *destination, struct ss_error *error)
{
    char folder[PATH_MAX], temporary[PATH_MAX];
    uint64_t random;
    ss_status status = real_path(destination, file->destination, error);

    file->temporary[0] = '\0';
    file->stays_private = false;
    if (status != SS_OK)
        return status;
    folder_of(file->destination, folder);
    if (!could_be_a_file(destination) || getrandom(&random, sizeof random, 0) != sizeof random ||
        !format_path(temporary, "%s/" NEW_FILE_PREFIX "%016" PRIx64, folder[1] ? folder : "", random))
        return disk_fail(error, "create", file->destination);

    leftover_watch(temporary);
    file->descriptor = open_without_waiting(temporary, O_RDWR | O_CREAT | O_EXCL);
    if (file->descriptor < 0) {
        status = disk_fail(error, "create", file->destination);
        leftover_forget(temporary);
        return status;
    }
    format_path(file->temporary, "%s", temporary);
    return SS_OK;
}

void new_file_discard(struct new_file *file)
{
    int cause = errno;

    if (!file->temporary[0])
        return;
    close(file->descriptor);
    leftover_remove(file->temporary);
    leftover_forget(file->temporary);
    file->temporary[0] = '\0';
    errno = cause;
}

/* Racers lock the empty file, making it if need be. Whoever comes second finds the name taken by a full one.
 */
static bool rename_over_empty(const char *from, const char *to)
{
    bool done = false;

    if (!is_missing_or_empty(to)) {
        errno = EEXIST;
        return false;
    }
    int placeholder = open_regular(to, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (placeholder >= 0 && lock_whole(placeholder, LOCK_EX)) {
        if (is_missing_or_empty(to))
            done = rename(from, to) == 0;
        else
            errno = EEXIST;
    }
    close_quietly(placeholder);
    return done;
}

/* NFS has only the second way, and some file systems have only the third. */
static bool rename_unless_taken(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 || link(from, to) == 0 ||
           rename_over_empty(from, to);
}

static bool rename_regardless(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

static ss_status finish(struct new_file *file, bool (*move)(const char *from, const char *to),
                        struct ss_error *error)
{
    if (!file->temporary[0])
        return ss_fail(error, SS_INVALID, "no new file is in progress");
    if (!file->stays_private)
        copy_permissions(file->destination, file->descriptor);

    bool moved = sync_data(file->descriptor) && move(file->temporary, file->destination);

    new_file_discard(file);
    if (!moved && errno == EEXIST)
        return ss_fail(error, SS_BUSY, "%s already exists", file->destination);
    if (!moved || !sync_folder_of(file->destination))
        return disk_fail(error, "write", file->destination);
    return SS_OK;
}

ss_status new_file_publish(struct new_file *file, struct ss_error *error)
{
    return finish(file, rename_unless_taken, error);
}

ss_status new_file_replace(struct new_file *file, struct ss_error *error)
{
    return finish(file, rename_regardless, error);
}

static ss_status begin_with(struct new_file *file, const char *destination, const void *bytes, size_t size,
                            struct ss_error *error)
{
    ss_status status = new_file_begin(file, destination, error);

    if (status != SS_OK || write_at(file->descriptor, bytes, size, 0))
        return status;
    new_file_discard(file);
    return disk_fail(error, "write", file->destination);
}

ss_status publish_bytes(const char *destination, const void *bytes, size_t size, struct ss_error *error)
{
    struct new_file file = { .descriptor = -1 };
    ss_status status = begin_with(&file, destination, bytes, size, error);

    return status == SS_OK ? new_file_publish(&file, error) : status;
}

ss_status replace_with_bytes(const char *destination, const void *bytes, size_t size, struct ss_error *error)
{
    struct new_file file = { .descriptor = -1 };
    ss_status status = begin_with(&file, destination, bytes, size, error);

    return status == SS_OK ? new_file_replace(&file, error) : status;
}
