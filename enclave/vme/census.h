/* census.h (trusted): where a file's pages are, and which are being read. Thread-safe. */
#pragma once

#include "common/observing.h"
#include "vme/file.h"

struct census {
    uint64_t pages;
    unsigned shift; /* a page's stretch is its index shifted right by this */
    struct stretch {
        uint32_t warm, pinned, dirty;
        uint32_t reads; /* since the first census of this file with this shift */
    } stretches[STRETCHES_MAX];
};

/* It walks the warm store. Reads are counted for one file of a VME, the last that was asked about. */
void vme_take_census(struct vme_file *file, struct census *census);
