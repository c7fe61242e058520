#include "vme/census.h"

#include "vme/internal.h"

void vme_take_census(struct vme_file *file, struct census *census)
{
    struct vme *vme = file->vme;
    const struct warm *warm = &vme->pager.warm;

    lock_acquire(&vme->lock);
    *census = (struct census){ .pages = pages_in(file->size) };
    while (census->pages > (uint64_t)STRETCHES_MAX << census->shift)
        census->shift++;
    if (vme->counted.file != file || vme->counted.shift != census->shift)
        vme->counted = (struct counted){ .file = file, .shift = census->shift };
    for (size_t i = 0; i < STRETCHES_MAX; i++)
        census->stretches[i].reads = vme->counted.reads[i];
    for (const struct frame *frame = warm->frames; frame < warm->frames + warm->touched; frame++) {
        if (frame->id.tree != &file->pages || frame->id.level || frame->id.index >= census->pages)
            continue;

        struct stretch *stretch = &census->stretches[frame->id.index >> census->shift];
        stretch->warm++;
        stretch->pinned += frame->pins > 0;
        stretch->dirty += frame->dirty;
    }
    lock_release(&vme->lock);
}
