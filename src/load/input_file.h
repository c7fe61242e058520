/* input_file.h (untrusted): a file to import, or standard input, as bytes that can be read again and again.
 * What cannot be read twice, such as a pipe, is spooled when it is opened. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "load/spool.h"

struct input_file {
    const char *path; /* as the user gave it; NULL for standard input */
    const char *name; /* for messages */
    int descriptor;
    struct spool *spool; /* NULL for a regular file */
    uint64_t start;      /* where standard input stood */
    uint64_t size;       /* as stored, so before gzip is undone */
    bool is_gzipped;
    struct spool *unzipped; /* after input_file_unzip */
    struct stat opened;
};

/* "-" is standard input. Close it whatever the result. */
ss_status input_file_open(struct input_file *file, const char *path, struct ss_error *error);
/* Fails if the file has been written to since it was opened. */
ss_status input_file_confirm(const struct input_file *file, struct ss_error *error);
/* All of it, with gzip undone, into a new spool. Free that whatever the result. */
ss_status input_file_spool(const struct input_file *file, struct spool **spool, struct ss_error *error);
/* Does that ahead of need, if the file is gzipped. */
ss_status input_file_unzip(struct input_file *file, struct ss_error *error);
void input_file_close(struct input_file *file);

/* One reading of the file from its start, with gzip undone. All zeroes but for `file` is a fresh one. */
struct input_stream {
    const struct input_file *file;
    uint64_t offset; /* of the file's `size` */
    struct inflater *inflater;
};

/* Fewer than `size` bytes only at the end; -1 after a failure or Ctrl-C. */
ssize_t input_stream_read(struct input_stream *stream, void *bytes, size_t size, struct ss_error *error);
void input_stream_close(struct input_stream *stream);
