#include "import/plain_file.h"

#include <string.h>
#include <unistd.h>

#include "console/interrupt.h"
#include "host/disk.h"
#include "host/real_path.h"

enum {
    READ_VERSION_AT = 19,
    WAL_VERSION = 2,
    BUSY_MILLISECONDS = 5000,
    STEPS_BETWEEN_POLLS = 10000
};

/* Even a read-only connection would create a missing -wal or -shm file, and write to the -shm. Where one is
 * missing nobody has the database open, and it is read without them and without locks. */
static const char *choose_access(struct plain_file *file, bool is_wal)
{
    char index_path[PATH_MAX];
    bool has_wal = access(file->wal_path, F_OK) == 0;
    bool has_index = format_path(index_path, "%s-shm", file->path) && access(index_path, F_OK) == 0;

    file->is_locked = has_wal ? has_index : !is_wal;
    if (file->is_locked)
        return "readonly_shm=1";
    return has_wal ? "vfs=unix-none" : "immutable=1";
}

/* For sqlite3_free. */
static char *uri_of(const char *path, const char *parameter)
{
    sqlite3_str *uri = sqlite3_str_new(NULL);

    sqlite3_str_appendall(uri, "file://");
    for (; *path; path++)
        sqlite3_str_appendf(uri, strchr("%?#", *path) ? "%%%02x" : "%c", *path);
    sqlite3_str_appendf(uri, "?%s", parameter);
    return sqlite3_str_finish(uri);
}

static int poll_interrupt(void *context)
{
    (void)context;
    return interrupt_pending();
}

static int begin_snapshot(struct plain_file *file, const char *uri)
{
    int code = sqlite3_open_v2(uri, &file->db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, file->vfs.base.zName);

    if (code || (code = sqlite3_db_config(file->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL)) ||
        (code = sqlite3_db_config(file->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL)) ||
        (code = sqlite3_busy_timeout(file->db, BUSY_MILLISECONDS)))
        return code;
    sqlite3_progress_handler(file->db, STEPS_BETWEEN_POLLS, poll_interrupt, NULL);
    /* In exclusive mode the WAL's index is kept in memory. */
    if (!file->is_locked &&
        (code = sqlite3_exec(file->db, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL)))
        return code;
    return sqlite3_exec(file->db,
                        "PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY;"
                        "BEGIN; SELECT count(*) FROM sqlite_schema",
                        NULL, NULL, NULL);
}

static void take_stamps(const struct plain_file *file, struct stat stamps[2])
{
    memset(stamps, 0, 2 * sizeof *stamps);
    stat(file->path, &stamps[0]);
    stat(file->wal_path, &stamps[1]);
}

static ss_status open_in_place(struct plain_file *file, bool is_wal, struct ss_error *error)
{
    const char *name = file->name;

    if (real_path(name, file->path, error))
        return error->status;
    format_path(file->wal_path, "%s-wal", file->path);
    take_stamps(file, file->before);

    char *uri = uri_of(file->path, choose_access(file, is_wal));
    int code = uri ? begin_snapshot(file, uri) : SQLITE_NOMEM;
    sqlite3_free(uri);
    if (code == SQLITE_OK)
        return SS_OK;
    if (sqlite3_extended_errcode(file->db) == SQLITE_READONLY_ROLLBACK)
        return ss_fail(
            error, SS_INVALID,
            "%s holds half of an interrupted transaction; read it once with sqlite3, which rolls that "
            "back, and import it again",
            name);
    return ss_fail(error, SS_SQL, "cannot read %s: %s", name, sqlite3_errmsg(file->db));
}

static ss_status open_spooled(struct plain_file *file, const struct input_file *input, struct ss_error *error)
{
    struct spool *ready = input->is_gzipped ? input->unzipped : input->spool;

    file->is_locked = true;
    if (!ready && input_file_spool(input, &file->own_spool, error))
        return error->status;
    spool_vfs_register(&file->vfs, ready ? ready : file->own_spool);
    if (begin_snapshot(file, "file:/spool?immutable=1"))
        return ss_fail(error, SS_SQL, "cannot read %s: %s", file->name, sqlite3_errmsg(file->db));
    return SS_OK;
}

ss_status plain_file_open(struct plain_file *file, const struct input_file *input, struct ss_error *error)
{
    struct input_stream stream = { .file = input };
    uint8_t header[READ_VERSION_AT + 1] = { 0 };
    ssize_t size = input_stream_read(&stream, header, sizeof header, error);
    bool is_wal = header[READ_VERSION_AT] == WAL_VERSION;
    bool is_in_place = input->path && !input->spool && !input->is_gzipped;

    input_stream_close(&stream);
    *file = (struct plain_file){ .name = input->name, .lacks_its_wal = is_wal && !is_in_place };
    if (size < 0)
        return error->status;
    return is_in_place ? open_in_place(file, is_wal, error) : open_spooled(file, input, error);
}

ss_status plain_file_confirm(const struct plain_file *file, struct ss_error *error)
{
    struct stat now[2];

    take_stamps(file, now);
    for (size_t i = 0; !file->is_locked && i < COUNT_OF(now); i++) {
        const struct stat *before = &file->before[i];

        /* A WAL that was not there is not being read, so it may come. */
        if (before->st_size && !is_unchanged(before, &now[i]))
            return ss_fail(error, SS_BUSY, "%s changed while it was read; import it again", file->name);
    }
    return SS_OK;
}

void plain_file_close(struct plain_file *file)
{
    sqlite3_close(file->db);
    if (file->vfs.spool)
        sqlite3_vfs_unregister(&file->vfs.base);
    spool_free(file->own_spool);
    *file = (struct plain_file){ 0 };
}
