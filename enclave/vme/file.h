/* file.h (trusted): a file of bytes in the VME, with atomic commits, one writer, and readers that keep the
 * state that they began with. Each user goes through a view, which belongs to one thread.
 *
 * Calls fail with SS_VIOLATION, with SS_HOST when the cold store cannot grow or a disk fails, and as their
 * comments say. vme_explain has the words. */
#pragma once

#include <stddef.h>

#include "store/page_ref.h"
#include "vme/vme.h"

#define VME_FILE_SIZE_MAX FILE_BYTES_MAX

enum {
    VME_PAGE_SIZE = 4096
};

struct vme_file;

/* Set `file` and zero the rest. */
struct vme_view {
    struct vme_file *file;
    struct version *snapshot;
    bool writing;
    bool closing;       /* see store_begin_write */
    bool anchored_only; /* after vme_hold: the next read is of the latest commit that is anchored */
    bool defers;        /* its next commit is told before it is anchored, so those reads see it too */
};

/* `name` is for messages, and must outlive the file. */
ss_status vme_file_create(struct vme *vme, const char *name, struct vme_file **file);
/* Its views end with it. */
void vme_file_destroy(struct vme_file *file);

/* Fails only for a file that has a store (vme/durable.h). */
ss_status vme_begin_read(struct vme_view *view);
/* Within a read. SS_BUSY if another view is writing, or has committed since the read began. */
ss_status vme_begin_write(struct vme_view *view);
/* Both end the write and go on reading. A commit fails, and rolls back, only if a failed change has left the
 * file incomplete or its store cannot take it. */
ss_status vme_commit(struct vme_view *view);
void vme_rollback(struct vme_view *view);
void vme_end_read(struct vme_view *view);

uint64_t vme_size(const struct vme_view *view);
/* Bytes past the end read as zeroes. */
ss_status vme_read(const struct vme_view *view, uint64_t offset, void *to, size_t size);
/* As vme_read, but without the view's own changes. */
ss_status vme_read_snapshot(const struct vme_view *view, uint64_t offset, void *to, size_t size);
ss_status vme_write(struct vme_view *view, uint64_t offset, const void *from, size_t size);
ss_status vme_truncate(struct vme_view *view, uint64_t size);

/* A page to read in place until vme_unpin. `*page` is NULL, and the caller should use vme_read, if the mode
 * does not fetch or all that can be pinned is. Only the view's own later changes may show through. */
ss_status vme_pin(const struct vme_view *view, uint64_t index, const uint8_t **page);
void vme_unpin(const struct vme_view *view, const uint8_t *page);
