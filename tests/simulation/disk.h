/* disk.h: one folder of files, which keeps what is cached apart from what is durable. Not thread-safe.
 *
 * At a power cut each unsynced write may be lost, kept or torn at sectors, whatever became of the others, and
 * a sector that was being written may hold garbage. So may a change of size, and a name that was made or
 * removed. A failed sync forgets the writes that it did not finish: the cache goes on showing them, and the
 * next sync succeeds without them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SECTOR_BYTES = 512,
    PATH_BYTES = 32
};

/* What becomes of the changes that are not durable. */
enum loss {
    LOSES_ALL,
    KEEPS_ALL,
    KEEPS_THE_LAST,
    GARBLES_ALL,
    LOSES_AT_RANDOM,
    LOSS_KINDS
};

struct image {
    uint8_t *bytes;
    size_t size, capacity;
};

struct file {
    struct image cached, durable;
    struct change *unsynced, **unsynced_end;
    struct file *next;
};

/* Growing adds zeroes. */
void image_resize(struct image *image, size_t size);
void image_write(struct image *image, size_t offset, const uint8_t *bytes, size_t size);

void disk_reset(void);
/* NULL if there is none. */
struct file *disk_find(const char *path);
struct file *disk_create(const char *path);
void disk_remove(const char *path);
void disk_sync_folder(void);
void disk_lose_power(enum loss loss, uint64_t *seed);

void file_write(struct file *file, size_t offset, const uint8_t *bytes, size_t size);
void file_truncate(struct file *file, size_t size);
/* Anything but KEEPS_ALL is a sync that failed. */
void file_sync(struct file *file, enum loss loss, uint64_t *seed);

/* As a user would: durably, and in place if there is a file at `to`. With none at `from`, it removes `to`. */
void disk_copy(const char *from, const char *to);
