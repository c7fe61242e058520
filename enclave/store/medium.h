/* medium.h (trusted): where a store's file is: with the host, or within the enclave. The calls and their
 * results are those of platform/host_files.h. Only trusted code can name a file of the second kind, since no
 * handle stands for one. */
#pragma once

#include "platform/host_files.h"

/* Nobody else knows of it, so it needs no lock, no sync and no log. Its owner words its failures. */
struct inner_file {
    uint64_t (*size)(const struct inner_file *file);
    bool (*read)(struct inner_file *file, uint64_t offset, uint8_t *bytes, size_t size);
    bool (*write)(struct inner_file *file, uint64_t offset, const uint8_t *bytes, size_t size);
};

struct medium {
    int64_t handle;
    struct inner_file *inner; /* in place of the handle, unless NULL */
};

int64_t medium_read(struct medium medium, uint64_t offset, uint8_t *bytes, size_t size);
int64_t medium_write(struct medium medium, uint64_t offset, const uint8_t *bytes, size_t size);
int64_t medium_call(struct medium medium, enum file_call call, uint64_t argument);
