#include "tabular/rejects.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "host/disk.h"
#include "load/lines.h"

enum {
    CAUSES_SHOWN = 10
};

static bool write_row(FILE *file, struct text row)
{
    return !row.size || (fwrite(row.bytes, row.size, 1, file) == 1 &&
                         (without_ending(row).size < row.size || fputc('\n', file) != EOF));
}

static bool create(struct rejects *rejects)
{
    const char *name = basename(rejects->named_after);
    int descriptor = -1;

    errno = EEXIST;
    for (unsigned attempt = 1; descriptor < 0 && errno == EEXIST; attempt++) {
        if (attempt == 1 ? format_path(rejects->path, "%s.rejects", name)
                         : format_path(rejects->path, "%s.%u.rejects", name, attempt))
            descriptor = open_regular(rejects->path, O_WRONLY | O_CREAT | O_EXCL);
    }
    if (descriptor >= 0 && !(rejects->file = fdopen(descriptor, "w")))
        close_quietly(descriptor);
    return rejects->file && write_row(rejects->file, rejects->header);
}

ss_status rejects_add(struct rejects *rejects, uint64_t line, struct text row, const char *cause,
                      struct ss_error *error)
{
    if (rejects->count++ < CAUSES_SHOWN)
        summary_add(&rejects->causes, "line %" PRIu64 ": %s", line, cause);
    if (rejects->is_dry_run || ((rejects->file || create(rejects)) && write_row(rejects->file, row)))
        return SS_OK;
    return disk_fail(error, "write", rejects->path);
}

ss_status rejects_finish(struct rejects *rejects, struct text_list *made, struct ss_error *error)
{
    if (!rejects->file)
        return SS_OK;
    if (fflush(rejects->file) != 0 || !sync_data(fileno(rejects->file)))
        return disk_fail(error, "write", rejects->path);
    fclose(rejects->file);
    rejects->file = NULL;
    text_list_add(made, text_of(rejects->path));
    return SS_OK;
}

void rejects_free(struct rejects *rejects)
{
    if (rejects->file) {
        fclose(rejects->file);
        unlink(rejects->path);
    }
    summary_free(&rejects->causes);
}
