/* A reader of checkpoint N shares the byte at READERS_AT + N. A writer holds a range from WRITER_AT whose
 * length is its user id and process id, because the kernel reports neither for this kind of lock. The
 * writer that is next in turn holds such a range from NEXT_AT. */
#include "host/file_locks.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/host_calls.h"
#include "host/disk.h"

#define NEXT_AT (UINT64_C(1) << 60)
#define WRITER_AT (UINT64_C(1) << 61)
#define READERS_AT (UINT64_C(1) << 62)
#define CHECKPOINT_LIMIT (UINT64_C(1) << 61)

enum {
    PID_BITS = 22, /* Linux gives out no larger one */
    NAME_TEXT_MAX = 64,
    POLL_MICROSECONDS = 250
};

static struct flock range_of(short type, uint64_t start, uint64_t length)
{
    return (struct flock){
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)start, .l_len = (off_t)length
    };
}

static bool set_lock(const struct file_locks *locks, short type, uint64_t start, uint64_t length)
{
    struct flock range = range_of(type, start, length);

    return TEMP_FAILURE_RETRY(fcntl(locks->descriptor, F_OFD_SETLK, &range)) == 0;
}

/* A process of another user has this number by chance: the holder is in a container, or on another machine.
 */
static void name_program(uint64_t pid, uid_t user, char name[NAME_TEXT_MAX])
{
    char path[PATH_MAX], status[1024] = "", found[NAME_TEXT_MAX / 2], *effective;

    format_path(path, "/proc/%d/status", (int)pid);
    int descriptor = open_regular(path, O_RDONLY);
    if (descriptor >= 0)
        read_at(descriptor, status, sizeof status - 1, 0);
    close_quietly(descriptor);

    const char *users = strstr(status, "\nUid:");
    name[0] = '\0';
    if (!users || sscanf(status, "Name: %31[ -~]", found) != 1)
        return;
    (void)strtoul(users + strlen("\nUid:"), &effective, 10);
    if (strtoul(effective, NULL, 10) == user)
        snprintf(name, NAME_TEXT_MAX, "%s, ", found);
}

static void name_user(uid_t user, char name[NAME_TEXT_MAX])
{
    char buffer[4096];
    struct passwd entry, *found = NULL;

    if (getpwuid_r(user, &entry, buffer, sizeof buffer, &found) == 0 && found)
        snprintf(name, NAME_TEXT_MAX, "%s", found->pw_name);
    else
        snprintf(name, NAME_TEXT_MAX, "%u", user);
}

static int64_t name_holder(const struct file_locks *locks, uint64_t start, struct ss_error *error)
{
    struct flock held = range_of(F_WRLCK, start, 1);
    char program[NAME_TEXT_MAX], user_name[NAME_TEXT_MAX];

    if (fcntl(locks->descriptor, F_OFD_GETLK, &held) != 0 || held.l_type == F_UNLCK ||
        ((uint64_t)held.l_start != WRITER_AT && (uint64_t)held.l_start != NEXT_AT)) {
        ss_fail(error, SS_BUSY, "%s is locked by another process", locks->path);
        return HOST_BUSY;
    }
    uint64_t pid = (uint64_t)held.l_len & ((1 << PID_BITS) - 1);
    uid_t user = (uid_t)((uint64_t)held.l_len >> PID_BITS);

    name_program(pid, user, program);
    name_user(user, user_name);
    ss_fail(error, SS_BUSY, "%s is being written by process %d (%suser %s)", locks->path, (int)pid, program,
            user_name);
    return HOST_BUSY;
}

static int64_t fail(const struct file_locks *locks, const char *action, struct ss_error *error)
{
    disk_fail(error, action, locks->path);
    return HOST_FAILED;
}

static int64_t take(const struct file_locks *locks, short type, uint64_t start, uint64_t length,
                    struct ss_error *error)
{
    if (set_lock(locks, type, start, length))
        return 0;
    return errno == EAGAIN || errno == EACCES ? name_holder(locks, start, error) : fail(locks, "lock", error);
}

int64_t file_lock_read(struct file_locks *locks, uint64_t checkpoint, struct ss_error *error)
{
    if (checkpoint >= CHECKPOINT_LIMIT) {
        errno = EOVERFLOW;
        return fail(locks, "lock", error);
    }
    if (locks->reading && locks->checkpoint == checkpoint)
        return 0;
    /* The new lock comes first, so that there is no moment without one. */
    int64_t result = take(locks, F_RDLCK, READERS_AT + checkpoint, 1, error);
    if (result < 0)
        return result;
    if (locks->reading && !set_lock(locks, F_UNLCK, READERS_AT + locks->checkpoint, 1))
        result = fail(locks, "unlock", error);
    locks->reading = true;
    locks->checkpoint = checkpoint;
    return result;
}

int64_t file_unlock_read(struct file_locks *locks, struct ss_error *error)
{
    if (locks->reading && !set_lock(locks, F_UNLCK, READERS_AT, CHECKPOINT_LIMIT))
        return fail(locks, "unlock", error);
    locks->reading = false;
    return 0;
}

static uint64_t monotonic_microseconds(void)
{
    struct timespec now = { 0 };

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static uint64_t own_length(void)
{
    return (uint64_t)geteuid() << PID_BITS | (uint64_t)getpid();
}

static bool is_held_by_another(const struct file_locks *locks, uint64_t start)
{
    struct flock held = range_of(F_WRLCK, start, 1);

    return fcntl(locks->descriptor, F_OFD_GETLK, &held) == 0 && held.l_type != F_UNLCK;
}

/* A process that commits in a loop would otherwise have the lock again before any other looked. */
int64_t file_lock_write(struct file_locks *locks, struct ss_error *error)
{
    if (locks->writing)
        return 0;
    if (is_held_by_another(locks, NEXT_AT))
        return name_holder(locks, is_held_by_another(locks, WRITER_AT) ? WRITER_AT : NEXT_AT, error);

    int64_t result = take(locks, F_WRLCK, WRITER_AT, own_length(), error);
    locks->writing = result == 0;
    return result;
}

int64_t file_await_write(struct file_locks *locks, uint64_t microseconds, struct ss_error *error)
{
    uint64_t deadline = monotonic_microseconds() + microseconds;

    while (!locks->writing && monotonic_microseconds() < deadline) {
        locks->writing = set_lock(locks, F_WRLCK, NEXT_AT, own_length()) &&
                         set_lock(locks, F_WRLCK, WRITER_AT, own_length());
        if (!locks->writing && usleep(POLL_MICROSECONDS) != 0)
            break;
    }
    set_lock(locks, F_UNLCK, NEXT_AT, WRITER_AT - NEXT_AT);
    return file_lock_write(locks, error);
}

int64_t file_unlock_write(struct file_locks *locks, struct ss_error *error)
{
    locks->writing = false;
    return set_lock(locks, F_UNLCK, WRITER_AT, READERS_AT - WRITER_AT) ? 0 : fail(locks, "unlock", error);
}

int64_t file_has_older_readers(const struct file_locks *locks, uint64_t checkpoint, struct ss_error *error)
{
    struct flock held =
        range_of(F_WRLCK, READERS_AT, checkpoint < CHECKPOINT_LIMIT ? checkpoint : CHECKPOINT_LIMIT);

    if (checkpoint == 0) /* a length of 0 would reach to the end */
        return 0;
    if (fcntl(locks->descriptor, F_OFD_GETLK, &held) != 0)
        return fail(locks, "lock", error);
    return held.l_type != F_UNLCK;
}
