#include "cli/copy.h"

#include <string.h>
#include <sys/stat.h>

#include "host/disk.h"

static ss_status refuse_existing(const struct copy *copy)
{
    return report_failure(SS_INVALID, "%s exists: choose another name, or add --replace to overwrite it",
                          copy->destination);
}

ss_status copy_check(const struct copy *copy)
{
    struct stat source, destination;

    if (stat(copy->destination, &destination) != 0)
        return SS_OK;
    if (!S_ISREG(destination.st_mode))
        return report_failure(SS_INVALID, "%s is %s: name a file to write", copy->destination,
                              S_ISDIR(destination.st_mode) ? "a folder" : "a device, pipe or socket");
    if (stat(copy->source, &source) == 0 && source.st_dev == destination.st_dev &&
        source.st_ino == destination.st_ino)
        return report_failure(SS_INVALID, "%s and %s are the same file: choose another name", copy->source,
                              copy->destination);
    return destination.st_size > 0 && !copy->replaces ? refuse_existing(copy) : SS_OK;
}

/* Both paths are real ones. The log need not exist yet: the next writer would take the file for it. */
static bool is_log_of(const char *path, const char *database)
{
    return strncmp(path, database, strlen(database)) == 0 && strcmp(path + strlen(database), LOG_SUFFIX) == 0;
}

ss_status copy_write(struct copy *copy, struct client *source)
{
    struct ss_error error;

    if (new_file_begin(&copy->file, copy->destination, &error))
        return report_error(&error);
    if (is_log_of(copy->file.destination, client_path(source)) ||
        is_log_of(client_path(source), copy->file.destination))
        return report_failure(SS_INVALID,
                              "%s and %s are the names of a database and its log: choose another name",
                              copy->source, copy->destination);
    return report_outcome(source, client_copy(source, &copy->file, &copy->result));
}

ss_status copy_publish(struct copy *copy)
{
    struct ss_error error;

    if (!(copy->replaces ? new_file_replace : new_file_publish)(&copy->file, &error))
        return SS_OK;
    return error.status == SS_BUSY ? refuse_existing(copy) : report_error(&error);
}
