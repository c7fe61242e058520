/* vme.h (trusted): the Virtual Memory Engine. It keeps files (vme/file.h) as sealed pages in the host's
 * memory, with a bounded cache of plain ones inside the enclave, under a key that never leaves it.
 * Thread-safe.
 *
 * After the first violation every call that could return or change data fails with SS_VIOLATION. */
#pragma once

#include "common/settings.h"

struct vme;

/* Pages are numbered from 1. */
struct damage_watch {
    void (*on_damage)(struct damage_watch *watch, uint64_t first_page, uint64_t last_page);
};

struct vme_counters {
    uint64_t warm_hits; /* reads of data pages, as against map nodes */
    uint64_t warm_misses;
    uint64_t evictions;
    uint64_t pages_sealed;
    uint64_t pages_unsealed;
};

struct vme_stats {
    struct vme_mode mode;
    struct vme_counters counters;
    uint64_t warm_size;      /* the setting */
    uint64_t warm_bytes;     /* pages and map nodes held now */
    uint64_t warm_footprint; /* memory that the warm store has touched, with its index */
    uint64_t pinned_pages;
    uint64_t cold_bytes;
};

/* The warm size is rounded down to whole pages. */
ss_status vme_create(const struct vme_mode *mode, uint64_t warm_size, struct vme **vme,
                     struct ss_error *error);
/* Its files must have been destroyed. */
void vme_destroy(struct vme *vme);

/* Before its first file: what would take the cold store past this size goes, encrypted, to a nameless file.
 */
void vme_limit_cold_memory(struct vme *vme, uint64_t bytes);
/* For a VME that answers no query: from now on a damaged page of a database's file reads as zeroes, and is
 * told to `watch` instead of being a violation. */
void vme_watch_damage(struct vme *vme, struct damage_watch *watch);

/* These lose no data, whatever they return, and are SS_BUSY while a page is pinned. A mode that does not
 * encrypt is refused while an encrypted database's file is open; a file's own pages are not resealed. */
ss_status vme_set_mode(struct vme *vme, const struct vme_mode *mode, struct ss_error *error);
ss_status vme_set_warm_size(struct vme *vme, uint64_t warm_size, struct ss_error *error);
ss_status vme_purge(struct vme *vme, struct ss_error *error);

struct vme_stats vme_stats(struct vme *vme);
/* The first violation, or NULL. */
const struct ss_error *vme_violation(const struct vme *vme);
/* Says in words why the last file call to fail with `status` did so, and returns that. */
ss_status vme_explain(struct vme *vme, ss_status status, struct ss_error *error);
