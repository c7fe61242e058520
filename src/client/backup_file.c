#include "client/backup_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client/internal.h"
#include "host/disk.h"
#include "host/record.h"

enum {
    HEADER_FLAG_BACKUP = 2,
    HEADER_START_BYTES = 48,
    STEM_BYTES_MAX = 200 /* of a file's name, which leaves room for an id and a number */
};

struct backup_header {
    uint8_t id[DATABASE_ID_BYTES]; /* of its database */
    uint64_t commit;
};

static bool read_header_at(int file, uint64_t offset, struct backup_header *header)
{
    uint8_t bytes[HEADER_START_BYTES] = { 0 };
    struct reader fields = reader_of(bytes + sizeof FILE_MAGIC, sizeof bytes - sizeof FILE_MAGIC);

    if (read_at(file, bytes, sizeof bytes, offset) != sizeof bytes ||
        memcmp(bytes, FILE_MAGIC, sizeof FILE_MAGIC) != 0)
        return false;
    read_u32(&fields); /* the format's version */
    read_into(&fields, header->id, sizeof header->id);
    header->commit = read_u64(&fields);
    return read_u32(&fields) & HEADER_FLAG_BACKUP;
}

static bool read_header(const char *path, struct backup_header *header)
{
    int file = open_regular(path, O_RDONLY);
    bool found = read_header_at(file, 0, header) || read_header_at(file, HEADER_BYTES, header);

    close_quietly(file);
    return found;
}

bool looks_like_a_backup(const char *path)
{
    return read_header(path, &(struct backup_header){ 0 });
}

/* Only an earlier backup of the same database gives way, so databases that take turns at one name do not fill
 * the disk. Some file systems have no links. */
static bool give_name(const char *path, const struct backup_header *header, const char *name)
{
    struct backup_header there;

    if (read_header(name, &there) && memcmp(there.id, header->id, sizeof there.id) == 0 &&
        there.commit <= header->commit)
        unlink(name);
    return link(path, name) == 0 || (errno != EEXIST && rename(path, name) == 0);
}

ss_status keep_other_backup(struct client *client, const char *path, const uint8_t id[DATABASE_ID_BYTES])
{
    struct backup_header header;
    char digits[2 * DATABASE_ID_BYTES + 1], name[PATH_MAX];
    int stem = (int)(basename(path) - path) + STEM_BYTES_MAX;

    if (!read_header(path, &header) || memcmp(header.id, id, sizeof header.id) == 0)
        return SS_OK;
    hex_encode(header.id, sizeof header.id, digits);
    for (unsigned number = 1;; number++) {
        if ((number == 1 ? format_path(name, "%.*s.%s", stem, path, digits)
                         : format_path(name, "%.*s.%s.%u", stem, path, digits, number)) &&
            give_name(path, &header, name))
            break;
        if (errno != EEXIST)
            return disk_fail(&client->error, "keep another database's backup as", name);
    }
    client_add_notice(
        client,
        "Note: %s was a backup of another database, or of this one before a restore or an adoption. "
        "It is kept as %s: delete that if you do not need it.",
        path, name);
    return SS_OK;
}

void advise_another_backup(struct ss_error *error)
{
    char *end = error->status == SS_VIOLATION ? strstr(error->message, "`sqlshield restore`") : NULL;

    while (end && end > error->message && strncmp(end, ". ", 2) != 0)
        end--;
    if (end && end > error->message)
        snprintf(end, sizeof error->message - (size_t)(end - error->message),
                 ". This backup is damaged: use another backup, or another copy of this one");
}
