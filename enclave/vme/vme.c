/* vme.c (trusted): the engine's life and its settings. */
#include <openssl/crypto.h>

#include "common/heap.h"
#include "vme/internal.h"

/* The modes without a warm store still keep this much, for map nodes and partly written pages. */
enum {
    LEAST_FRAMES = WARM_SIZE_MIN / PAGE_BYTES
};

static size_t frames_for(const struct vme_mode *mode, uint64_t warm_size)
{
    return mode->caches && warm_size > WARM_SIZE_MIN ? warm_size / PAGE_BYTES : LEAST_FRAMES;
}

static ss_status no_room_for(uint64_t warm_size, struct ss_error *error)
{
    return ss_fail(error, SS_NOMEM,
                   "there is not enough trusted memory for a warm store of %s: choose a smaller one",
                   format_size(warm_size).text);
}

static bool choose_key(struct sealer *sealer)
{
    uint8_t key[KEY_BYTES];
    bool ready = random_bytes(key, sizeof key) && !sealer_init(sealer, key, "page");

    OPENSSL_cleanse(key, sizeof key);
    return ready;
}

ss_status vme_create(const struct vme_mode *mode, uint64_t warm_size, struct vme **vme,
                     struct ss_error *error)
{
    struct vme *created = heap_zeroed(sizeof *created);

    *vme = NULL;
    if (!created || !choose_key(&created->pager.sealer)) {
        vme_destroy(created);
        return ss_fail(error, SS_NOMEM,
                       "cannot make the database's key: out of trusted memory or randomness");
    }
    if (warm_init(&created->pager.warm, frames_for(mode, warm_size))) {
        vme_destroy(created);
        return no_room_for(warm_size, error);
    }
    lock_init(&created->lock, false);
    created->pager.mode = *mode;
    created->warm_size = warm_size / PAGE_BYTES * PAGE_BYTES;
    *vme = created;
    return SS_OK;
}

void vme_destroy(struct vme *vme)
{
    if (!vme)
        return;
    warm_destroy(&vme->pager.warm);
    overflow_destroy(&vme->pager.overflow);
    cold_destroy(&vme->pager.cold);
    sealer_destroy(&vme->pager.sealer);
    heap_free(vme);
}

static ss_status replace_empty_warm_store(struct warm *warm, size_t frames)
{
    struct warm fresh;

    if (warm_init(&fresh, frames))
        return SS_NOMEM;
    warm_destroy(warm);
    *warm = fresh;
    return SS_OK;
}

/* By way of the least size, so that the old and the new store need not fit side by side. */
static ss_status resize(struct vme *vme, size_t frames, struct ss_error *error)
{
    struct warm *warm = &vme->pager.warm;
    size_t old_frames = warm->capacity;

    if (frames == old_frames)
        return SS_OK;

    ss_status status = pager_purge(&vme->pager);
    if (status)
        return explain_locked(vme, status, error);
    if (!replace_empty_warm_store(warm, LEAST_FRAMES) && !replace_empty_warm_store(warm, frames))
        return SS_OK;
    if (warm->capacity != old_frames && replace_empty_warm_store(warm, old_frames))
        vme->warm_size = WARM_SIZE_MIN;
    return no_room_for((uint64_t)frames * PAGE_BYTES, error);
}

static ss_status reseal(struct vme *vme)
{
    ss_status status = SS_OK;

    for (struct vme_file *file = vme->files; file && !status; file = file->next) {
        if (file->pages.store)
            continue;
        status = tree_reseal(&vme->pager, &file->pages);
        for (struct version *version = file->oldest; version && !status; version = version->newer)
            status = tree_reseal(&vme->pager, &version->replaced);
    }
    return status || !vme->pager.mode.encrypts ? status : pager_wipe_free(&vme->pager);
}

static ss_status enter_to_configure(struct vme *vme, struct ss_error *error)
{
    ss_status status = vme_enter(vme);

    if (status)
        return explain_locked(vme, status, error);
    if (vme->pager.warm.pinned)
        return ss_fail(error, SS_BUSY,
                       "a running statement holds pages of the warm store: let it finish, then try again");
    return SS_OK;
}

ss_status vme_set_mode(struct vme *vme, const struct vme_mode *mode, struct ss_error *error)
{
    ss_status status = enter_to_configure(vme, error);

    for (const struct vme_file *file = vme->files; file && !status; file = file->next)
        status = check_mode_suits(file, mode, error);
    if (status || (status = resize(vme, frames_for(mode, vme->warm_size), error)))
        return vme_leave(vme, status);

    bool reseals = mode->encrypts != vme->pager.mode.encrypts;
    vme->pager.mode = *mode;
    if (reseals && (status = reseal(vme))) {
        /* Some cold pages are readable, and the mode must not claim otherwise. */
        vme->pager.mode = *vme_mode_with(mode->caches, mode->fetches, false);
        explain_locked(vme, status, error);
    }
    return vme_leave(vme, status);
}

ss_status vme_set_warm_size(struct vme *vme, uint64_t warm_size, struct ss_error *error)
{
    ss_status status = enter_to_configure(vme, error);

    if (!status && !(status = resize(vme, frames_for(&vme->pager.mode, warm_size), error)))
        vme->warm_size = warm_size / PAGE_BYTES * PAGE_BYTES;
    return vme_leave(vme, status);
}

ss_status vme_purge(struct vme *vme, struct ss_error *error)
{
    ss_status status = enter_to_configure(vme, error);

    if (!status && (status = pager_purge(&vme->pager)))
        explain_locked(vme, status, error);
    return vme_leave(vme, status);
}

struct vme_stats vme_stats(struct vme *vme)
{
    const struct pager *pager = &vme->pager;

    lock_acquire(&vme->lock);
    struct vme_stats stats = {
        .mode = pager->mode,
        .counters = pager->counters,
        .warm_size = vme->warm_size,
        .warm_bytes = (uint64_t)pager->warm.used * PAGE_BYTES,
        .warm_footprint = warm_footprint(&pager->warm),
        .pinned_pages = pager->warm.pinned,
        .cold_bytes = cold_bytes(&pager->cold) + pager->overflow.used * PAGE_BYTES,
    };
    lock_release(&vme->lock);
    return stats;
}

const struct ss_error *vme_violation(const struct vme *vme)
{
    return vme->pager.violated ? &vme->pager.violation : NULL;
}

void vme_limit_cold_memory(struct vme *vme, uint64_t bytes)
{
    vme->pager.cold_limit = bytes;
}

void vme_watch_damage(struct vme *vme, struct damage_watch *watch)
{
    vme->pager.watch = watch;
}

ss_status explain_locked(const struct vme *vme, ss_status status, struct ss_error *error)
{
    if (vme_violation(vme))
        *error = *vme_violation(vme);
    else if (vme->pager.failure.status == status)
        *error = vme->pager.failure;
    else if (status && (unsigned)status < STATUS_COUNT && vme->last_failures[status].status)
        *error = vme->last_failures[status];
    else
        ss_fail(error, status, "the VME ran out of trusted memory");
    return error->status;
}

ss_status vme_explain(struct vme *vme, ss_status status, struct ss_error *error)
{
    lock_acquire(&vme->lock);
    return vme_leave(vme, explain_locked(vme, status, error));
}
