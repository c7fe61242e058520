/* annexes.h: the annexes that a workload gives its database. Each begins with its serial number, from which
 * all its other bytes follow. Annex 0 is the empty one. */
#pragma once

#include "vme/durable.h"

#define ANNEX_TEXT "a secret of the annex"

enum {
    ANNEX_BYTES_A_PAGE = PAGE_BYTES - sizeof(struct page_ref)
};

struct annex_draft {
    struct annex_editor editor; /* first */
    uint64_t serial;
    size_t size;
};

/* `size` is 0, or at least 16. */
struct annex_draft annex_draft(uint64_t serial, size_t size);
/* Fails the test if the file's annex is not a whole one. */
ss_status annex_identify(struct vme_file *file, uint64_t *serial, struct ss_error *error);
