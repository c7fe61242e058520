/* forgery.h: a small database that has every structure of docs/format.md, changed by an input and then used.
 *
 * An input is a byte that chooses the use, and then edits: a u16 place, a byte for the kind and size, and the
 * kind's own bytes. Places count only the bytes of a part that are in use or close to some, so an input means
 * the same in every run. The digests and the anchor are then made to agree. */
#pragma once

#include "fuzz/support/machine.h"

enum forged_part {
    FORGED_HEADER,
    FORGED_LOG,
    FORGED_SLOTS /* map nodes, the free list and the annex */
};

void forgery_prepare(enum forged_part part);
void forgery_try(struct reader input);
