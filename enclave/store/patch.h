/* patch.h (trusted): a page's changes, as the log keeps them when they are few (docs/format.md). */
#pragma once

#include "common/cursor.h"

struct patch {
    uint32_t index; /* of the page */
    size_t offset, size;
    const uint8_t *bytes;
};

/* Writes a patch for each run of words that differ. It gives up as soon as the writer has failed. */
void write_patches(struct writer *writer, uint32_t index, const uint8_t *before, const uint8_t *after);
/* False if it does not lie within a page. */
bool read_patch(struct reader *reader, struct patch *patch);
