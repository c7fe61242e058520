#include "simulation/disk.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/testing.h"

enum {
    NAMES_MAX = 32
};

/* A write or, with no bytes, a truncation to `offset`. */
struct change {
    struct change *next;
    size_t offset, size;
    uint8_t bytes[];
};

enum fate {
    LOST,
    KEPT,
    GARBLED,
    TORN
};

static struct name {
    char path[PATH_BYTES];
    struct file *cached, *durable;
} names[NAMES_MAX];

static struct file *files; /* with or without a name */

static void *present(void *allocation)
{
    if (!allocation)
        abort();
    return allocation;
}

void image_resize(struct image *image, size_t size)
{
    if (size >= image->capacity) {
        image->capacity = 2 * size + SECTOR_BYTES;
        image->bytes = present(realloc(image->bytes, image->capacity));
    }
    if (size > image->size)
        memset(image->bytes + image->size, 0, size - image->size);
    image->size = size;
}

static void image_reach(struct image *image, size_t end)
{
    image_resize(image, end > image->size ? end : image->size);
}

void image_write(struct image *image, size_t offset, const uint8_t *bytes, size_t size)
{
    image_reach(image, offset + size);
    if (size)
        memcpy(image->bytes + offset, bytes, size);
}

static void note_change(struct file *file, size_t offset, const uint8_t *bytes, size_t size)
{
    struct change *change = present(malloc(sizeof *change + size));

    *change = (struct change){ .offset = offset, .size = size };
    if (size)
        memcpy(change->bytes, bytes, size);
    *file->unsynced_end = change;
    file->unsynced_end = &change->next;
}

void file_write(struct file *file, size_t offset, const uint8_t *bytes, size_t size)
{
    if (!size)
        return;
    image_write(&file->cached, offset, bytes, size);
    note_change(file, offset, bytes, size);
}

void file_truncate(struct file *file, size_t size)
{
    image_resize(&file->cached, size);
    note_change(file, size, NULL, 0);
}

static enum fate fate_of(const struct change *change, enum loss loss, uint64_t *seed)
{
    if (loss == LOSES_AT_RANDOM)
        return (enum fate)random_below(seed, TORN + 1);
    if (loss == GARBLES_ALL)
        return GARBLED;
    return loss == KEEPS_ALL || (loss == KEEPS_THE_LAST && !change->next) ? KEPT : LOST;
}

static void persist_sectors(struct image *durable, const struct change *change, enum fate fate,
                            uint64_t *seed)
{
    for (size_t done = 0; done < change->size; done += SECTOR_BYTES) {
        enum fate sector = fate == TORN ? (enum fate)random_below(seed, TORN) : fate;
        size_t size = change->size - done < SECTOR_BYTES ? change->size - done : SECTOR_BYTES;

        if (sector != LOST)
            image_write(durable, change->offset + done, change->bytes + done, size);
        if (sector == GARBLED)
            memset(durable->bytes + change->offset + done, (int)random_below(seed, 256), size);
    }
}

/* Any choice of the changes, in their order, gives each sector any of the values that it has had. */
static void persist_changes(struct file *file, enum loss loss, uint64_t *seed)
{
    for (struct change *change = file->unsynced, *next = NULL; change; change = next) {
        enum fate fate = fate_of(change, loss, seed);

        if (!change->size && fate != LOST)
            image_resize(&file->durable, change->offset);
        else if (fate == KEPT)
            image_write(&file->durable, change->offset, change->bytes, change->size);
        else
            persist_sectors(&file->durable, change, fate, seed);
        next = change->next;
        free(change);
    }
    file->unsynced = NULL;
    file->unsynced_end = &file->unsynced;
}

void file_sync(struct file *file, enum loss loss, uint64_t *seed)
{
    persist_changes(file, loss, seed);
    if (loss == KEEPS_ALL)
        image_resize(&file->durable, file->cached.size);
}

static struct name *name_of(const char *path)
{
    struct name *name = names;

    while (*name->path && strcmp(name->path, path) != 0)
        if (++name == names + NAMES_MAX)
            abort();
    snprintf(name->path, sizeof name->path, "%s", path);
    return name;
}

struct file *disk_find(const char *path)
{
    return name_of(path)->cached;
}

struct file *disk_create(const char *path)
{
    struct file *file = present(calloc(1, sizeof *file));

    file->unsynced_end = &file->unsynced;
    file->next = files;
    return name_of(path)->cached = files = file;
}

void disk_remove(const char *path)
{
    name_of(path)->cached = NULL;
}

void disk_sync_folder(void)
{
    for (struct name *name = names; name < names + NAMES_MAX; name++)
        name->durable = name->cached;
}

void disk_lose_power(enum loss loss, uint64_t *seed)
{
    for (struct name *name = names; name < names + NAMES_MAX; name++)
        if (name->cached != name->durable && loss != KEEPS_ALL &&
            (loss == LOSES_ALL || random_below(seed, 2)))
            name->cached = name->durable;
    disk_sync_folder();
    for (struct file *file = files; file; file = file->next) {
        persist_changes(file, loss, seed);
        if (loss == LOSES_AT_RANDOM && random_below(seed, 2))
            image_reach(&file->durable, file->cached.size);
        file->cached.size = 0;
        image_write(&file->cached, 0, file->durable.bytes, file->durable.size);
    }
}

void disk_copy(const char *from, const char *to)
{
    const struct file *source = disk_find(from);

    if (source) {
        struct file *target = disk_find(to) ? disk_find(to) : disk_create(to);

        file_truncate(target, 0);
        file_write(target, 0, source->cached.bytes, source->cached.size);
        file_sync(target, KEEPS_ALL, NULL);
    } else {
        disk_remove(to);
    }
    disk_sync_folder();
}

void disk_reset(void)
{
    for (struct file *next = NULL; files; files = next) {
        next = files->next;
        persist_changes(files, LOSES_ALL, NULL);
        free(files->cached.bytes);
        free(files->durable.bytes);
        free(files);
    }
    memset(names, 0, sizeof names);
}
