/* file.c (trusted): a file's bytes, in terms of its pages. */
#include <string.h>

#include "vme/internal.h"

_Static_assert((int)VME_PAGE_SIZE == (int)PAGE_BYTES, "a pinned page is a frame");

static struct version *version_seen(const struct vme_view *view)
{
    return view->writing ? NULL : view->snapshot;
}

static uint64_t size_of(const struct vme_file *file, const struct version *version)
{
    return version ? version->size : file->size;
}

/* No lock: a version's size never changes, and only the writer reads or changes the file's. */
uint64_t vme_size(const struct vme_view *view)
{
    return size_of(view->file, version_seen(view));
}

static size_t bytes_within_page(uint64_t offset, size_t size)
{
    size_t rest = PAGE_BYTES - offset % PAGE_BYTES;

    return size < rest ? size : rest;
}

static void count_read(const struct vme_file *file, uint64_t index)
{
    struct counted *counted = &file->vme->counted;

    if (counted->file == file && index >> counted->shift < STRETCHES_MAX)
        counted->reads[index >> counted->shift]++;
}

static ss_status read_version(struct vme_file *file, struct version *version, uint64_t offset, uint8_t *to,
                              size_t size)
{
    ss_status status = vme_enter(file->vme);

    if (!status && !version)
        status = file->write_failure;
    for (size_t part = 0; size && !status; offset += part, to += part, size -= part) {
        struct tree *tree = NULL;

        part = bytes_within_page(offset, size);
        if (part == PAGE_BYTES)
            count_read(file, offset / PAGE_BYTES);
        if (offset >= size_of(file, version))
            memset(to, 0, part);
        else if (!(status = version_find(file, version, offset / PAGE_BYTES, &tree)))
            status = tree_read(&file->vme->pager, tree, offset / PAGE_BYTES, offset % PAGE_BYTES, part, to);
    }
    return vme_leave(file->vme, status);
}

ss_status vme_read(const struct vme_view *view, uint64_t offset, void *to, size_t size)
{
    return read_version(view->file, version_seen(view), offset, to, size);
}

ss_status vme_read_snapshot(const struct vme_view *view, uint64_t offset, void *to, size_t size)
{
    return read_version(view->file, view->snapshot, offset, to, size);
}

static ss_status copy_preserved_page(struct vme_file *file, uint64_t index)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];
    struct pager *pager = &file->vme->pager;
    ss_status status = tree_read(pager, &file->committed->replaced, index, 0, PAGE_BYTES, page);

    return status ? status : tree_write(pager, &file->pages, index, 0, PAGE_BYTES, page);
}

static ss_status write_within_page(struct vme_file *file, uint64_t offset, const uint8_t *from, size_t size)
{
    uint64_t index = offset / PAGE_BYTES;
    bool moved = false;
    ss_status status = version_preserve(file, index, &moved);

    if (!status && moved && size < PAGE_BYTES)
        status = copy_preserved_page(file, index);
    return status ? status
                  : tree_write(&file->vme->pager, &file->pages, index, offset % PAGE_BYTES, size, from);
}

static ss_status enter_to_change(const struct vme_view *view, uint64_t offset, size_t size)
{
    ss_status status = vme_enter(view->file->vme);

    if (status)
        return status;
    if (!view->writing)
        return ss_fail(&view->file->vme->pager.failure, SS_INVALID, "a file was changed without its lock");
    if (offset > VME_FILE_SIZE_MAX || size > VME_FILE_SIZE_MAX - offset)
        return ss_fail(&view->file->vme->pager.failure, SS_HOST, "a database can be 16 TiB at most");
    durable_choose_spilling(view->file);
    return view->file->write_failure;
}

static ss_status leave_change(const struct vme_view *view, ss_status status)
{
    /* A failure may leave a committed page moved away and not replaced; with none, every page is whole. */
    if (view->writing && view->file->committed->size)
        view->file->write_failure = status;
    return vme_leave(view->file->vme, status);
}

ss_status vme_write(struct vme_view *view, uint64_t offset, const void *from, size_t size)
{
    struct vme_file *file = view->file;
    ss_status status = enter_to_change(view, offset, size);

    if (!status && offset + size > file->size)
        status = pager_keep_reserve(&file->vme->pager, &file->pages);
    for (size_t done = 0, part = 0; done < size && !status; done += part) {
        part = bytes_within_page(offset + done, size - done);
        status = write_within_page(file, offset + done, (const uint8_t *)from + done, part);
    }
    if (!status && size && offset + size > file->size)
        file->size = offset + size;
    return leave_change(view, status);
}

static ss_status shrink(struct vme_file *file, uint64_t size)
{
    static const uint8_t zeroes[PAGE_BYTES];
    ss_status status = SS_OK;
    bool moved = false;

    if (size % PAGE_BYTES)
        status = write_within_page(file, size, zeroes, PAGE_BYTES - size % PAGE_BYTES);
    for (uint64_t index = pages_in(size); index < pages_in(file->committed->size) && !status; index++)
        status = version_preserve(file, index, &moved);
    return status ? status : tree_cut(&file->vme->pager, &file->pages, pages_in(size));
}

ss_status vme_truncate(struct vme_view *view, uint64_t size)
{
    ss_status status = enter_to_change(view, size, 0);

    if (!status && size < view->file->size)
        status = shrink(view->file, size);
    if (!status)
        view->file->size = size;
    return leave_change(view, status);
}

ss_status vme_pin(const struct vme_view *view, uint64_t index, const uint8_t **page)
{
    struct vme_file *file = view->file;
    struct tree *tree = NULL;
    ss_status status = vme_enter(file->vme);

    *page = NULL;
    if (!status && view->writing)
        status = file->write_failure;
    if (!status && file->vme->pager.mode.fetches && index < vme_size(view) / PAGE_BYTES &&
        !(status = version_find(file, version_seen(view), index, &tree)))
        status = tree_pin(&file->vme->pager, tree, index, page);
    if (*page)
        count_read(file, index);
    return vme_leave(file->vme, status);
}

void vme_unpin(const struct vme_view *view, const uint8_t *page)
{
    struct vme *vme = view->file->vme;

    lock_acquire(&vme->lock);
    warm_unpin(&vme->pager.warm, frame_of_page(&vme->pager.warm, page));
    lock_release(&vme->lock);
}
