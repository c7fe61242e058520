#include "host/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    int number;
    const char *text;
} causes[] = {
    { ENOSPC, "the disk is full; free some space and try again" },
    { EDQUOT, "the disk quota is used up; free some space and try again" },
    { EFBIG, "the file is too large; check `ulimit -f` and the file system's limit" },
    { EACCES, "permission denied; check the owner and mode of the file and of its folder" },
    { EROFS, "the file system is read-only" },
    { EISDIR, "it is a folder, not a file" },
    { ENXIO, "it is not a regular file" },
    { ENOENT, "there is no such file or folder" },
    { ENOTDIR, "a part of that path is a file, not a folder" },
    { EIO, "the disk reported an I/O error; see the system's log" },
    { EMFILE, "too many files are open; raise `ulimit -n`" },
    { ENOLCK, "the file system gives no locks; use one that does" },
};

ss_status disk_fail(struct ss_error *error, const char *action, const char *path)
{
    int number = errno;
    char buffer[128];
    const char *cause = strerror_r(number, buffer, sizeof buffer);

    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].number == number)
            cause = causes[i].text;
    /* A very long path must not crowd out the cause. */
    ss_fail(error, SS_HOST, "cannot %s %.700s: %s", action, path, cause);
    errno = number;
    return SS_HOST;
}

const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/var/tmp";
}

int open_scratch_file(char path[PATH_MAX])
{
    int descriptor =
        format_path(path, "%s/sqlshield-XXXXXX", scratch_folder()) ? mkostemp(path, O_CLOEXEC) : -1;

    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

void close_quietly(int descriptor)
{
    int number = errno;

    if (descriptor >= 0)
        close(descriptor);
    errno = number;
}

int open_without_waiting(const char *path, int flags)
{
    flags |= O_CLOEXEC | O_NOCTTY;
    int descriptor = (int)TEMP_FAILURE_RETRY(open(path, flags | O_NONBLOCK, 0600));

    /* A file server holds a lease, which only a regular file can have, and is about to give it up. */
    if (descriptor < 0 && errno == EWOULDBLOCK)
        descriptor = (int)TEMP_FAILURE_RETRY(open(path, flags, 0600));
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;

    /* A standard stream was closed. What is printed to it must not land in this file. */
    int higher = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close_quietly(descriptor);
    return higher;
}

int open_regular(const char *path, int flags)
{
    int descriptor = open_without_waiting(path, flags);
    struct stat status;

    if (descriptor < 0)
        return -1;
    if (fstat(descriptor, &status) == 0) {
        if (S_ISREG(status.st_mode))
            return descriptor;
        errno = S_ISDIR(status.st_mode) ? EISDIR : ENXIO;
    }
    close_quietly(descriptor);
    return -1;
}

ssize_t read_at(int descriptor, void *bytes, size_t size, uint64_t offset)
{
    size_t done = 0;

    while (done < size) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done)));

        if (count < 0)
            return -1;
        if (count == 0)
            break;
        done += (size_t)count;
    }
    return (ssize_t)done;
}

bool write_at(int descriptor, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pwrite(descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done)));

        if (count == 0)
            errno = ENOSPC;
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool read_whole(int descriptor, size_t limit, struct writer *contents)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0)
        return false;
    size_t size = (size_t)status.st_size;
    if (size > limit || !writer_reserve(contents, size + 1)) {
        errno = size > limit ? EFBIG : ENOMEM;
        return false;
    }
    ssize_t count = read_at(descriptor, contents->bytes, size, 0);
    contents->size = count < 0 ? 0 : (size_t)count;
    contents->bytes[contents->size] = '\0';
    return count >= 0;
}

bool read_file(const char *path, size_t limit, struct writer *contents)
{
    int descriptor = open_regular(path, O_RDONLY);
    bool done = descriptor >= 0 && read_whole(descriptor, limit, contents);

    close_quietly(descriptor);
    return done;
}

bool is_missing_or_empty(const char *path)
{
    struct stat file;

    return stat(path, &file) != 0 || file.st_size == 0;
}

bool is_same_file(const char *one, const char *other)
{
    struct stat first, second;

    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_starts_with(const char *path, const void *bytes, size_t size)
{
    uint8_t start[64];
    int descriptor = open_regular(path, O_RDONLY);
    bool matches = size <= sizeof start && read_at(descriptor, start, size, 0) == (ssize_t)size &&
                   memcmp(start, bytes, size) == 0;

    close_quietly(descriptor);
    return matches;
}

bool is_unchanged(const struct stat *before, const struct stat *now)
{
    return now->st_size == before->st_size && now->st_mtime == before->st_mtime &&
           now->st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

bool sync_data(int descriptor)
{
    return TEMP_FAILURE_RETRY(fdatasync(descriptor)) == 0;
}

bool sync_unless_read_only(int descriptor)
{
    return sync_data(descriptor) || errno == EROFS || errno == EINVAL;
}

bool sync_folder_of(const char *path)
{
    char folder[PATH_MAX];

    folder_of(path, folder);
    int descriptor = open_without_waiting(folder, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0 && errno == EACCES) {
        sync(); /* the only way to sync a folder that may not be listed */
        return true;
    }
    /* Some file systems have no sync for folders. */
    bool done =
        descriptor >= 0 && (TEMP_FAILURE_RETRY(fsync(descriptor)) == 0 || errno == EINVAL || errno == EROFS);
    close_quietly(descriptor);
    return done;
}

bool lock_whole(int descriptor, int kind)
{
    return TEMP_FAILURE_RETRY(flock(descriptor, kind)) == 0;
}

int lock_folder(const char *path, int kind)
{
    int descriptor = open_without_waiting(path, O_RDONLY | O_DIRECTORY);

    if (descriptor < 0 || lock_whole(descriptor, kind))
        return descriptor;
    close_quietly(descriptor);
    return -1;
}

bool format_path(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length >= 0 && length < PATH_MAX;
}

void folder_of(const char *path, char folder[PATH_MAX])
{
    char copy[PATH_MAX];

    format_path(copy, "%s", path);
    format_path(folder, "%s", dirname(copy));
}

/* Only root can give a file away, and some file systems have no modes, so each step may fail. */
void copy_permissions(const char *model, int descriptor)
{
    struct stat status;

    if (stat(model, &status) != 0)
        return;
    bool same_group = fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
                      fchown(descriptor, (uid_t)-1, status.st_gid) == 0;
    mode_t others = status.st_mode & 0006;
    fchmod(descriptor, same_group ? status.st_mode & 0666 : (status.st_mode & 0600) | others << 3 | others);
}
