/* ledger_folder.c (keeper): a ledger as a file for each record. A file has two blocks, each a u32 size, an
 * entry stamped with its revision, and zeroes. Revision R is written in place to block R mod 2, so a torn
 * write spares the revision before it. Each call opens the file and holds a flock on it, which excludes
 * threads as it does processes.
 *
 * A writer may be killed between its write and its sync. So a revision that this process has not seen synced
 * is synced before it is shown, and before the one under it is overwritten. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#include "host/disk.h"
#include "host/home.h"
#include "host/new_file.h"
#include "keeper/ledger_entry.h"
#include "keeper/ledger_store.h"

#define SUFFIX ".record"
#define SLASH_IN_FILE_NAME '+'

enum {
    BLOCK_BYTES = 4096,
    SIZE_BYTES = 4,
    FIRST_REVISION = 1,
};
_Static_assert(SIZE_BYTES + LEDGER_ENTRY_MAX <= BLOCK_BYTES, "an entry fits a block");

struct synced {
    char name[LEDGER_NAME_MAX + 1]; /* first, so that a name serves as a key */
    uint64_t revision;
    bool has_failed; /* a sync of that revision has, and another would pass without writing anything */
};

struct folder {
    struct ledger ledger;
    char path[PATH_MAX];
    int descriptor; /* held so that no other folder can get this one's inode number */
    pthread_mutex_t lock;
    void *synced; /* a tsearch tree of struct synced, under the lock */
};

struct file {
    struct folder *folder;
    const char *name;
    char path[PATH_MAX];
    int descriptor; /* -1 if the record is absent */
};

static void replace_all(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text++ = to;
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(one, other);
}

static struct synced recall_sync(const struct file *file)
{
    pthread_mutex_lock(&file->folder->lock);
    struct synced **known = (struct synced **)tfind(file->name, &file->folder->synced, compare_names);
    struct synced result = known ? **known : (struct synced){ 0 };
    pthread_mutex_unlock(&file->folder->lock);
    return result;
}

/* Without memory it is forgotten, which costs a sync. */
static void remember_sync(const struct file *file, uint64_t revision, bool has_failed)
{
    struct synced *fresh = malloc(sizeof *fresh);

    if (!fresh)
        return;
    *fresh = (struct synced){ .revision = revision, .has_failed = has_failed };
    snprintf(fresh->name, sizeof fresh->name, "%s", file->name);
    pthread_mutex_lock(&file->folder->lock);
    struct synced **known = (struct synced **)tsearch(fresh, &file->folder->synced, compare_names);
    bool is_kept = known && *known == fresh;
    if (known && !is_kept)
        **known = *fresh;
    pthread_mutex_unlock(&file->folder->lock);
    if (!is_kept)
        free(fresh);
}

static ss_status make_durable(const struct file *file, uint64_t revision, struct ss_error *error)
{
    struct synced known = recall_sync(file);

    if (known.revision == revision && known.has_failed)
        return ss_fail(error, SS_HOST,
                       "a sync of %.700s has failed; check the disk, then restart the machine", file->path);
    if (known.revision == revision)
        return SS_OK;
    bool has_failed = !sync_unless_read_only(file->descriptor);
    ss_status status = SS_OK;

    if (has_failed || (revision == FIRST_REVISION && !sync_folder_of(file->path)))
        status = disk_fail(error, "sync", file->path);
    if (status == SS_OK || has_failed)
        remember_sync(file, revision, has_failed);
    return status;
}

/* A folder that was moved or unmounted must not read as an empty ledger. */
static ss_status check_presence(const struct folder *folder, struct ss_error *error)
{
    struct stat opened, now;

    if (fstat(folder->descriptor, &opened) == 0 && stat(folder->path, &now) == 0 &&
        now.st_dev == opened.st_dev && now.st_ino == opened.st_ino)
        return SS_OK;
    return ss_fail(error, SS_HOST, "the keeper's folder %.700s is gone or was replaced; put it back",
                   folder->path);
}

static ss_status decode_blocks(const struct file *file, const uint8_t *blocks, struct ledger_record *record,
                               struct ss_error *error)
{
    struct ledger_record copy;
    enum record_state worst = RECORD_DAMAGED;

    for (size_t block = 0; block < 2; block++) {
        struct reader reader = reader_of(blocks + block * BLOCK_BYTES, BLOCK_BYTES);
        size_t size = read_u32(&reader);
        const uint8_t *entry = read_bytes(&reader, size);
        enum record_state state =
            entry ? ledger_entry_decode(file->name, entry, size, &copy.revision, &copy) : RECORD_DAMAGED;

        if (state == RECORD_NEWER)
            worst = state;
        if (state == RECORD_SOUND && copy.revision % 2 == block && copy.revision > record->revision) {
            record->revision = copy.revision;
            record->size = copy.size;
            memcpy(record->bytes, copy.bytes, copy.size);
        }
    }
    explicit_bzero(&copy, sizeof copy);
    return record->revision && worst != RECORD_NEWER ? SS_OK : ledger_entry_refuse(worst, file->path, error);
}

/* Opens and locks the file, and fills an empty record from it. */
static ss_status load(struct file *file, int lock, struct ledger_record *record, struct ss_error *error)
{
    uint8_t blocks[2 * BLOCK_BYTES];

    file->descriptor = -1;
    if (!format_path(file->path, "%s/%s" SUFFIX, file->folder->path, file->name))
        return disk_fail(error, "use", file->folder->path);
    replace_all(file->path + strlen(file->folder->path) + 1, '/', SLASH_IN_FILE_NAME);

    /* A dangling link would pass for absence. */
    file->descriptor = open_without_waiting(file->path, O_NOFOLLOW | (lock == LOCK_EX ? O_RDWR : O_RDONLY));
    if (file->descriptor < 0)
        return errno == ENOENT ? check_presence(file->folder, error) : disk_fail(error, "open", file->path);

    ssize_t size =
        lock_whole(file->descriptor, lock) ? read_at(file->descriptor, blocks, sizeof blocks, 0) : -1;
    ss_status status;

    if (size < 0)
        status = disk_fail(error, "read", file->path);
    else if (size != sizeof blocks) /* no crash shortens a file */
        status = ledger_entry_refuse(RECORD_DAMAGED, file->path, error);
    else
        status = decode_blocks(file, blocks, record, error);
    explicit_bzero(blocks, sizeof blocks);
    return status == SS_OK ? make_durable(file, record->revision, error) : status;
}

static ss_status folder_read(struct ledger *ledger, const char *name, struct ledger_record *record,
                             struct ss_error *error)
{
    struct file file = { .folder = (struct folder *)ledger, .name = name };
    ss_status status = load(&file, LOCK_SH, record, error);

    close_quietly(file.descriptor);
    return status;
}

static bool encode_block(const char *name, const struct ledger_record *record, uint8_t *block)
{
    struct writer head = writer_into(block, SIZE_BYTES);
    size_t size = ledger_entry_encode(name, record->revision, record, block + SIZE_BYTES);

    write_u32(&head, (uint32_t)size);
    return size > 0;
}

/* A new file has both blocks, so that no later swap needs space. */
static ss_status store(const struct file *file, const struct ledger_record *record, struct ss_error *error)
{
    uint8_t blocks[2][BLOCK_BYTES] = { { 0 } };
    size_t place = record->revision % 2;
    ss_status status = SS_OK;

    if (!encode_block(file->name, record, blocks[place])) {
        status = ledger_lacks_memory(error);
    } else if (file->descriptor < 0) {
        status = publish_bytes(file->path, blocks, sizeof blocks, error);
    } else if (!write_at(file->descriptor, blocks[place], BLOCK_BYTES, place * BLOCK_BYTES) ||
               !sync_data(file->descriptor)) {
        status = disk_fail(error, "write", file->path);
        /* The cache must not show what the disk may lack, so the block gives way to the empty one. */
        if (!write_at(file->descriptor, blocks[1 - place], BLOCK_BYTES, place * BLOCK_BYTES))
            remember_sync(file, record->revision, true);
    }
    if (status == SS_OK)
        remember_sync(file, record->revision, false);
    explicit_bzero(blocks, sizeof blocks);
    return status;
}

static ss_status folder_swap(struct ledger *ledger, const char *name, struct ledger_record *next,
                             struct ss_error *error)
{
    struct file file = { .folder = (struct folder *)ledger, .name = name };
    struct ledger_record current = { 0 };
    ss_status status = load(&file, LOCK_EX, &current, error);

    if (status == SS_OK && current.revision != next->revision)
        status = SS_BUSY;
    if (status == SS_OK) {
        next->revision++;
        status = store(&file, next, error);
    }
    close_quietly(file.descriptor);
    explicit_bzero(&current, sizeof current);
    return status;
}

/* Turns a file's name into its record's, in place. Any other file's becomes empty. */
static void name_record(char *name)
{
    char *suffix = strrchr(name, '.');

    *(suffix && strcmp(suffix, SUFFIX) == 0 ? suffix : name) = '\0';
    replace_all(name, SLASH_IN_FILE_NAME, '/');
}

static int compare_files(const void *one, const void *other)
{
    return strcmp((*(struct dirent *const *)one)->d_name, (*(struct dirent *const *)other)->d_name);
}

static ss_status folder_list(struct ledger *ledger, const char *prefix, ledger_visitor *visit, void *context,
                             struct ss_error *error)
{
    const struct folder *folder = (struct folder *)ledger;
    struct dirent **files = NULL;
    ss_status status = check_presence(folder, error);
    int count = status == SS_OK ? scandir(folder->path, &files, NULL, NULL) : 0;

    if (count < 0)
        return disk_fail(error, "list", folder->path);
    for (int i = 0; i < count; i++)
        name_record(files[i]->d_name);
    if (count)
        qsort((void *)files, (size_t)count, sizeof(struct dirent *), compare_files);
    for (int i = 0; i < count; i++) {
        const char *name = files[i]->d_name;

        if (status == SS_OK && is_ledger_name(name) && strncmp(name, prefix, strlen(prefix)) == 0)
            status = visit(context, name, error);
        free(files[i]);
    }
    free((void *)files);
    return status;
}

static void folder_close(struct ledger *ledger)
{
    struct folder *folder = (struct folder *)ledger;

    tdestroy(folder->synced, free);
    close_quietly(folder->descriptor);
    pthread_mutex_destroy(&folder->lock);
    free(folder);
}

ss_status ledger_open_folder(const char *path, struct ledger **ledger, struct ss_error *error)
{
    static const struct ledger_store calls = { folder_read, folder_swap, folder_list, folder_close };
    struct folder *folder = malloc(sizeof *folder);

    if (!folder)
        return ledger_lacks_memory(error);
    *folder = (struct folder){ .ledger = { &calls }, .descriptor = -1, .lock = PTHREAD_MUTEX_INITIALIZER };
    *ledger = &folder->ledger;
    if (make_private_folder(path, error) != SS_OK)
        return SS_HOST;
    if (realpath(path, folder->path))
        folder->descriptor = open_without_waiting(folder->path, O_RDONLY | O_DIRECTORY);
    return folder->descriptor >= 0 ? SS_OK : disk_fail(error, "open the keeper's folder", path);
}
