#include "import/plain_import.h"

#include "console/progress.h"
#include "import/schema.h"
#include "import/sql_dump.h"

static ss_status transfer_file(struct import *import, const struct input_file *file, bool without_rows)
{
    struct plain_file source;
    struct transfer transfer = { .source = &source,
                                 .job = { .client = import->target },
                                 .on_existing = import->on_existing,
                                 .without_rows = without_rows,
                                 .summary = &import->summary,
                                 .error = &import->error };
    ss_status status = plain_file_open(&source, file, &import->error);

    if (!status)
        status = copy_contents(&transfer);
    progress_clear();
    if (!status && source.lacks_its_wal)
        summary_add(&import->summary, "%s is in WAL mode, and came without any commits in its -wal file.",
                    file->name);
    if (!status && file->path && !file->spool)
        summary_add(&import->summary, "%s is unchanged, and still unprotected.", file->name);
    else if (!status)
        summary_add(&import->summary, "The plain file that %s gave is still unprotected.", file->name);
    import->summary.tables += transfer.tables;
    import->summary.rows += transfer.rows;
    text_list_free(&transfer.appended);
    plain_file_close(&source);
    return status;
}

ss_status import_plain_file(struct import *import, const struct input_file *file)
{
    if (import->on_existing == EXISTING_REPLACE && note_existing_objects(import))
        return import->error.status;
    return transfer_file(import, file, false);
}

ss_status rehearse_plain_file(const struct input_file *file, struct ss_error *error)
{
    struct import import = { 0 };

    if (client_open(NULL, &(struct client_options){ 0 }, &import.target, error))
        return error->status;

    ss_status status = transfer_file(&import, file, true);

    *error = import.error;
    summary_free(&import.summary);
    client_close(import.target);
    return status;
}
