/* A record is named by its database's device and inode, which no other file can get while the server has it
 * open. Its lock is an open file description's, since that kind can be looked at without being taken. */
#include "client/local_server.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "host/disk.h"
#include "host/home.h"
#include "host/real_path.h"
#include "host/record.h"

#define SERVER_MAGIC "sqlshield server"

enum {
    RECORD_BYTES_MAX = 1024,
    START_POLLS = 1000,
    POLL_MICROSECONDS = 20000
};

static ss_status locate(const char *database, char path[PATH_MAX], struct ss_error *error)
{
    char name[PATH_MAX];
    struct stat file;

    if (stat(database, &file) != 0)
        return disk_fail(error, "find", database);
    format_path(name, "servers/%ju-%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return home_path(name, path, error);
}

static int open_record(const char *database)
{
    char path[PATH_MAX];
    struct ss_error ignored;

    return locate(database, path, &ignored) ? -1 : open_regular(path, O_RDONLY);
}

static bool is_held(int descriptor)
{
    struct flock lock = { .l_type = F_RDLCK };

    return descriptor >= 0 && fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool is_served(const char *path)
{
    int descriptor = open_record(path);
    bool served = is_held(descriptor);

    close_quietly(descriptor);
    return served;
}

static ss_status refuse(const char *path, const char *action, struct ss_error *error)
{
    return ss_fail(error, SS_BUSY,
                   "cannot %s %s: a running server holds it. Stop that `sqlshield serve` first", action,
                   path);
}

static bool is_log_of_served(const char *path)
{
    char database[PATH_MAX];
    struct ss_error ignored;
    char *suffix = real_path(path, database, &ignored) ? NULL : strrchr(database, LOG_SUFFIX[0]);

    if (!suffix || strcmp(suffix, LOG_SUFFIX) != 0)
        return false;
    *suffix = '\0';
    return is_served(database);
}

ss_status check_not_served(const char *path, const char *action, struct ss_error *error)
{
    return is_served(path) || is_log_of_served(path) ? refuse(path, action, error) : SS_OK;
}

static bool read_record(int descriptor, struct local_server *server)
{
    uint8_t bytes[RECORD_BYTES_MAX];
    ssize_t size = read_at(descriptor, bytes, sizeof bytes, 0);
    struct reader fields;

    if (size < 0 || record_open(bytes, (size_t)size, SERVER_MAGIC, &fields) != RECORD_SOUND)
        return false;
    snprintf(server->url.text, sizeof server->url.text, "%s", read_string(&fields, NULL));
    snprintf(server->fingerprint.text, sizeof server->fingerprint.text, "%s", read_string(&fields, NULL));
    return reader_finished(&fields);
}

bool local_server_find(const char *path, struct local_server *server)
{
    int descriptor = open_record(path);
    bool found = false;

    for (int polls = 0;
         polls < START_POLLS && is_held(descriptor) && !(found = read_record(descriptor, server)); polls++)
        usleep(POLL_MICROSECONDS);
    close_quietly(descriptor);
    return found;
}

/* A server that stops removes its record, perhaps between the opening and the locking here. */
static int lock_record(const char *path)
{
    for (;;) {
        int descriptor = open_regular(path, O_RDWR | O_CREAT);
        struct flock lock = { .l_type = F_WRLCK };
        struct stat file;

        if (descriptor < 0 || fcntl(descriptor, F_OFD_SETLK, &lock) != 0 || fstat(descriptor, &file) != 0 ||
            ftruncate(descriptor, 0) != 0) {
            close_quietly(descriptor);
            return -1;
        }
        if (file.st_nlink)
            return descriptor;
        close(descriptor);
    }
}

ss_status server_record_take(struct server_record *record, const char *database, struct ss_error *error)
{
    char path[PATH_MAX];

    if (home_make_folder("servers", path, error) || locate(database, path, error))
        return error->status;
    if ((record->descriptor = lock_record(path)) < 0)
        return errno == EAGAIN ? refuse(database, "serve", error) : disk_fail(error, "write", path);
    format_path(record->path, "%s", path);
    return SS_OK;
}

ss_status server_record_fill(const struct server_record *record, const struct local_server *server,
                             struct ss_error *error)
{
    uint8_t bytes[RECORD_BYTES_MAX];
    struct writer contents = writer_into(bytes, sizeof bytes);

    record_begin(&contents, SERVER_MAGIC);
    write_text(&contents, server->url.text);
    write_text(&contents, server->fingerprint.text);
    if (!record_end(&contents) || !write_at(record->descriptor, bytes, contents.size, 0))
        return disk_fail(error, "write", record->path);
    return SS_OK;
}

void server_record_release(struct server_record *record)
{
    if (!record->path[0])
        return;
    unlink(record->path);
    close(record->descriptor);
    *record = (struct server_record){ 0 };
}
