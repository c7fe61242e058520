/* backup.c (trusted): the backup's store writes into a file of a small VME, whose map vouches for every byte
 * until it is read. That file is one write that is never committed. A second small VME has the store's own
 * map, since the store writes under that one's lock. Neither takes a frame from the database's. */
#include "sql/backup.h"

#include "common/heap.h"

#define COLD_MEMORY_OF_A_BACKUP (16 * MIB)

struct backup {
    struct inner_file file; /* first */
    struct vme *vme;
    struct vme_view view;
    ss_status failure; /* the first of `file` */
};

static uint64_t size_of_file(const struct inner_file *file)
{
    return backup_size((const struct backup *)file);
}

static bool note(struct backup *backup, ss_status status)
{
    if (!backup->failure)
        backup->failure = status;
    return !status;
}

static bool read_file(struct inner_file *file, uint64_t offset, uint8_t *bytes, size_t size)
{
    struct backup *backup = (struct backup *)file;

    return note(backup, vme_read(&backup->view, offset, bytes, size));
}

static bool write_file(struct inner_file *file, uint64_t offset, const uint8_t *bytes, size_t size)
{
    struct backup *backup = (struct backup *)file;

    return note(backup, vme_write(&backup->view, offset, bytes, size));
}

/* What a backup's file holds is encrypted already, so it is only authenticated. */
static ss_status open_file(struct backup *backup, struct ss_error *error)
{
    backup->file = (struct inner_file){ size_of_file, read_file, write_file };
    if (vme_create(vme_mode_with(false, false, false), WARM_SIZE_MIN, &backup->vme, error))
        return error->status;
    vme_limit_cold_memory(backup->vme, COLD_MEMORY_OF_A_BACKUP);

    ss_status status = vme_file_create(backup->vme, "the backup", &backup->view.file);
    if (status || (status = vme_begin_read(&backup->view)) || (status = vme_begin_write(&backup->view)))
        vme_explain(backup->vme, status, error);
    return status;
}

static ss_status fill(struct backup *backup, struct vme_file *file, struct cancel *cancel,
                      struct header *header, struct ss_error *error)
{
    struct vme_view source = { .file = file };
    struct store *store = NULL;
    struct vme *vme = NULL;
    ss_status status = vme_create(vme_mode_with(false, false, true), WARM_SIZE_MIN, &vme, error);

    if (!status && !(status = vme_begin_backup(&source, &backup->file, &store, error)) &&
        !(status = vme_fill_store(vme, store, &source, cancel, error)))
        *header = *store_facts(store).header;
    vme_end_read(&source);
    store_close(store);
    vme_destroy(vme);
    return backup->failure ? vme_explain(backup->vme, backup->failure, error) : status;
}

ss_status backup_create(struct database *database, struct cancel *cancel, struct backup **backup,
                        struct header *header, struct ss_error *error)
{
    *backup = heap_zeroed(sizeof **backup);
    if (!*backup)
        return ss_fail(error, SS_NOMEM, "out of trusted memory for a backup: raise --heap-size");
    if (!open_file(*backup, error) && !fill(*backup, database->file, cancel, header, error))
        return SS_OK;
    backup_destroy(*backup);
    *backup = NULL;
    return error->status;
}

uint64_t backup_size(const struct backup *backup)
{
    return vme_size(&backup->view);
}

ss_status backup_read(struct backup *backup, uint64_t offset, uint8_t *bytes, size_t size,
                      struct ss_error *error)
{
    if (offset > backup_size(backup) || size > backup_size(backup) - offset)
        return ss_fail(error, SS_INVALID, "that is past the end of the backup");

    ss_status status = vme_read(&backup->view, offset, bytes, size);
    return status ? vme_explain(backup->vme, status, error) : SS_OK;
}

void backup_destroy(struct backup *backup)
{
    if (!backup)
        return;
    if (backup->view.file)
        vme_file_destroy(backup->view.file);
    vme_destroy(backup->vme);
    heap_free(backup);
}
