/* disk.h (untrusted): system calls on files, with interruptions and short transfers handled. Those that
 * return false or -1 leave the cause in errno, for disk_fail. */
#pragma once

#include <limits.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "common/cursor.h"
#include "common/status.h"

/* A database's log is named by its real path and this. */
#define LOG_SUFFIX "-log"
/* What a plain SQLite file starts with, NUL included. */
#define SQLITE_MAGIC "SQLite format 3"

/* SS_HOST, with "cannot ACTION PATH: CAUSE" and the fix if there is one. Keeps errno. */
ss_status disk_fail(struct ss_error *error, const char *action, const char *path);

/* Close-on-exec, never a standard stream's number, and without waiting on a FIFO. New files get mode 0600. */
int open_without_waiting(const char *path, int flags);
/* The same, but fails on anything other than a regular file. */
int open_regular(const char *path, int flags);
/* TMPDIR, or /var/tmp: /tmp is often memory. */
const char *scratch_folder(void);
/* A file there that has already lost the name left in `path`. */
int open_scratch_file(char path[PATH_MAX]);
/* Keeps errno, and ignores -1. */
void close_quietly(int descriptor);

/* Fewer than `size` bytes only at the end of the file. */
ssize_t read_at(int descriptor, void *bytes, size_t size, uint64_t offset);
bool write_at(int descriptor, const void *bytes, size_t size, uint64_t offset);
/* Into an empty writer, in one allocation, so that wiping it leaves no copy. A NUL follows the contents. */
bool read_whole(int descriptor, size_t limit, struct writer *contents);
bool read_file(const char *path, size_t limit, struct writer *contents);

/* The owner, group and mode of the file at `model`, if there is one, as far as they can be given. */
void copy_permissions(const char *model, int descriptor);

bool is_missing_or_empty(const char *path);
/* Under whatever names. False if either is missing. */
bool is_same_file(const char *one, const char *other);
/* Whether it is a regular file, and these are its first bytes; 64 at most. */
bool file_starts_with(const char *path, const void *bytes, size_t size);

/* Whether a file has the same size and time of change at two moments. */
bool is_unchanged(const struct stat *before, const struct stat *now);

bool sync_data(int descriptor);
/* For a reader: read-only media, which refuse a sync, have nothing to lose. */
bool sync_unless_read_only(int descriptor);
bool sync_folder_of(const char *path);

/* Waits for flock's LOCK_SH or LOCK_EX. The lock excludes other threads too, and ends with the descriptor. */
bool lock_whole(int descriptor, int kind);
/* Returns the folder's descriptor. */
int lock_folder(const char *path, int kind);

bool format_path(char path[PATH_MAX], const char *format, ...) __attribute__((format(printf, 2, 3)));
/* As dirname. */
void folder_of(const char *path, char folder[PATH_MAX]);
