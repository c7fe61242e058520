#include "cli/copy.h"

#include <sys/stat.h>

#include "client/local_server.h"
#include "host/disk.h"

static ss_status refuse_existing(const struct copy *copy)
{
    return report_failure(SS_INVALID, "%s exists: choose another name, or add --replace to overwrite it",
                          copy->destination);
}

ss_status copy_check(const struct copy *copy)
{
    struct stat destination;
    struct ss_error error;

    if (is_url(copy->destination) ? check_file_name(copy->destination, &error)
                                  : check_not_served(copy->destination, "overwrite", &error))
        return report_error(&error);
    if (stat(copy->destination, &destination) != 0)
        return SS_OK;
    if (!S_ISREG(destination.st_mode))
        return report_failure(SS_INVALID, "%s is %s: name a file to write", copy->destination,
                              S_ISDIR(destination.st_mode) ? "a folder" : "a device, pipe or socket");
    if (is_same_file(copy->source, copy->destination))
        return report_failure(SS_INVALID, "%s and %s are the same file: choose another name", copy->source,
                              copy->destination);
    return destination.st_size > 0 && !copy->replaces ? refuse_existing(copy) : SS_OK;
}

ss_status copy_read_line(struct copy *copy, const struct command_line *line, bool replaces)
{
    struct ss_error error;

    *copy =
        (struct copy){ .source = line->operands[0], .destination = line->operands[1], .replaces = replaces };
    return check_file_name(copy->destination, &error) ? report_error(&error) : copy_check(copy);
}

ss_status copy_begin(struct copy *copy, const struct client *source)
{
    struct ss_error error;

    return client_begin_copy(source, &copy->file, copy->destination, &error) ? report_error(&error) : SS_OK;
}

ss_status copy_write(struct copy *copy, struct client *source)
{
    ss_status status = copy_begin(copy, source);

    return status ? status : report_outcome(source, client_copy(source, &copy->file, &copy->result));
}

ss_status copy_publish(struct copy *copy)
{
    struct ss_error error;

    if (!(copy->replaces ? new_file_replace : new_file_publish)(&copy->file, &error))
        return SS_OK;
    return error.status == SS_BUSY ? refuse_existing(copy) : report_error(&error);
}

ss_status copy_finish(struct copy *copy, ss_status status)
{
    if (!status)
        status = copy_publish(copy);
    new_file_discard(&copy->file);
    if (!status && copy->replaces)
        remove_log_of_replaced(copy->file.destination);
    return status;
}
