/* file_locks.h (untrusted): a database's locks. They are open file description locks far past any data, so
 * they belong to a descriptor rather than a process, and end with it. Results are those of
 * common/host_calls.h. */
#pragma once

#include <stdbool.h>

#include "common/status.h"

struct file_locks {
    int descriptor;
    const char *path;
    bool reading, writing;
    uint64_t checkpoint; /* while reading */
};

int64_t file_lock_read(struct file_locks *locks, uint64_t checkpoint, struct ss_error *error);
int64_t file_unlock_read(struct file_locks *locks, struct ss_error *error);
int64_t file_lock_write(struct file_locks *locks, struct ss_error *error);
int64_t file_await_write(struct file_locks *locks, uint64_t microseconds, struct ss_error *error);
int64_t file_unlock_write(struct file_locks *locks, struct ss_error *error);
int64_t file_has_older_readers(const struct file_locks *locks, uint64_t checkpoint, struct ss_error *error);
