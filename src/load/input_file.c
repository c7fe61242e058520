#include "load/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "console/interrupt.h"
#include "host/disk.h"

#define GZIP_MAGIC "\x1f\x8b"

enum {
    CHUNK_BYTES = 64 * 1024,
    GZIP_WINDOW = MAX_WBITS + 16 /* zlib's way to ask for the gzip wrapper */
};

struct inflater {
    z_stream zlib;
    bool between_members;
    uint8_t input[CHUNK_BYTES];
};

static ss_status check_interrupt(struct ss_error *error)
{
    return interrupt_pending() ? ss_fail(error, SS_CANCELLED, "interrupted") : SS_OK;
}

static ss_status spool_all(struct input_file *file, struct ss_error *error)
{
    uint8_t chunk[CHUNK_BYTES];
    ss_status status = spool_create(&file->spool, error);

    for (ssize_t size = 1; size && !status && !(status = check_interrupt(error));) {
        if ((size = read(file->descriptor, chunk, sizeof chunk)) >= 0)
            status = spool_append(file->spool, chunk, (size_t)size, error);
        else if (errno != EINTR)
            status = disk_fail(error, "read", file->name);
    }
    file->size = status ? 0 : spool_size(file->spool);
    return status;
}

static ssize_t read_stored(struct input_stream *stream, void *bytes, size_t size, struct ss_error *error)
{
    const struct input_file *file = stream->file;
    ssize_t got = -1;

    if (check_interrupt(error))
        return -1;
    if (file->spool)
        got = spool_read_at(file->spool, bytes, size, stream->offset, error);
    else if ((got = read_at(file->descriptor, bytes, size, file->start + stream->offset)) < 0)
        disk_fail(error, "read", file->name);
    stream->offset += got > 0 ? (uint64_t)got : 0;
    return got;
}

ss_status input_file_open(struct input_file *file, const char *path, struct ss_error *error)
{
    bool is_standard = strcmp(path, "-") == 0;
    char magic[sizeof GZIP_MAGIC] = "";

    *file = (struct input_file){ .path = is_standard ? NULL : path,
                                 .name = is_standard ? "standard input" : path,
                                 .descriptor =
                                     is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC) };
    if (file->descriptor < 0 || fstat(file->descriptor, &file->opened) != 0)
        return disk_fail(error, "read", file->name);
    if (S_ISDIR(file->opened.st_mode))
        return ss_fail(error, SS_INVALID, "%s is a folder; name the files in it", file->name);
    if (S_ISREG(file->opened.st_mode)) {
        file->start = (uint64_t)lseek(file->descriptor, 0, SEEK_CUR);
        file->size = (uint64_t)file->opened.st_size - file->start;
    } else if (spool_all(file, error)) {
        return error->status;
    }
    if (read_stored(&(struct input_stream){ .file = file }, magic, sizeof magic - 1, error) < 0)
        return error->status;
    file->is_gzipped = strcmp(magic, GZIP_MAGIC) == 0;
    return SS_OK;
}

ss_status input_file_confirm(const struct input_file *file, struct ss_error *error)
{
    struct stat now;

    if (file->spool || (fstat(file->descriptor, &now) == 0 && is_unchanged(&file->opened, &now)))
        return SS_OK;
    return ss_fail(error, SS_BUSY, "%s changed while it was read; import it again", file->name);
}

ss_status input_file_spool(const struct input_file *file, struct spool **spool, struct ss_error *error)
{
    struct input_stream stream = { .file = file };
    uint8_t chunk[CHUNK_BYTES];
    ss_status status = spool_create(spool, error);

    for (ssize_t size = 1; size && !status;) {
        size = input_stream_read(&stream, chunk, sizeof chunk, error);
        status = size < 0 ? error->status : spool_append(*spool, chunk, (size_t)size, error);
    }
    input_stream_close(&stream);
    return status ? status : input_file_confirm(file, error);
}

ss_status input_file_unzip(struct input_file *file, struct ss_error *error)
{
    return file->is_gzipped ? input_file_spool(file, &file->unzipped, error) : SS_OK;
}

void input_file_close(struct input_file *file)
{
    close_quietly(file->descriptor);
    spool_free(file->spool);
    spool_free(file->unzipped);
    *file = (struct input_file){ .descriptor = -1 };
}

static ss_status start_inflating(struct input_stream *stream, struct ss_error *error)
{
    stream->inflater = calloc(1, sizeof *stream->inflater);
    if (!stream->inflater || inflateInit2(&stream->inflater->zlib, GZIP_WINDOW) != Z_OK)
        return ss_fail(error, SS_NOMEM, "out of memory");
    return SS_OK;
}

/* Files that were joined with cat are one file of several members. */
static ssize_t read_gzipped(struct input_stream *stream, void *bytes, size_t size, struct ss_error *error)
{
    struct inflater *inflater = stream->inflater;
    z_stream *zlib = &inflater->zlib;

    zlib->next_out = bytes;
    zlib->avail_out = (uInt)size;
    while (zlib->avail_out) {
        if (!zlib->avail_in) {
            ssize_t got = read_stored(stream, inflater->input, sizeof inflater->input, error);

            if (got < 0)
                return -1;
            if (!got && inflater->between_members)
                break;
            zlib->next_in = inflater->input;
            zlib->avail_in = (uInt)got;
        }
        int code = inflate(zlib, Z_NO_FLUSH);
        if (code == Z_MEM_ERROR) { /* the window is allocated on first use */
            ss_fail(error, SS_NOMEM, "out of memory");
            return -1;
        }
        if (code != Z_OK && code != Z_STREAM_END) {
            ss_fail(error, SS_INVALID, "%s is a damaged gzip file (%s); get it again", stream->file->name,
                    code == Z_BUF_ERROR ? "it ends early"
                    : zlib->msg         ? zlib->msg
                                        : zError(code));
            return -1;
        }
        if ((inflater->between_members = code == Z_STREAM_END))
            inflateReset(zlib);
    }
    return (ssize_t)(size - zlib->avail_out);
}

ssize_t input_stream_read(struct input_stream *stream, void *bytes, size_t size, struct ss_error *error)
{
    if (!stream->file->is_gzipped)
        return read_stored(stream, bytes, size, error);
    if (!stream->inflater && start_inflating(stream, error))
        return -1;
    return read_gzipped(stream, bytes, size, error);
}

void input_stream_close(struct input_stream *stream)
{
    if (stream->inflater)
        inflateEnd(&stream->inflater->zlib);
    free(stream->inflater);
    stream->inflater = NULL;
}
