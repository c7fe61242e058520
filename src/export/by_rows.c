#include "export/by_rows.h"

#include "common/rules_table.h"
#include "console/interrupt.h"
#include "import/plain_import.h"
#include "load/job.h"

#define IMAGE_SCHEMA "sqlshield_image"

static ss_status spool_part(void *spool, const void *bytes, size_t size, struct ss_error *error)
{
    return interrupt_pending() ? ss_fail(error, SS_CANCELLED, "interrupted")
                               : spool_append(spool, bytes, size, error);
}

ss_status fetch_image(struct client *client, const char *schema, const char *name, struct input_file *image,
                      struct ss_error *error)
{
    struct job job = { .client = client };

    *image = (struct input_file){ .name = name, .descriptor = -1 };
    if (spool_create(&image->spool, error))
        return error->status;
    job_check(&job, client_rebuild(client, schema, IMAGE_SCHEMA));
    if (!job.status) {
        job_check(&job,
                  client_read_image(client, IMAGE_SCHEMA, (struct image_sink){ spool_part, image->spool }));
        job_check(&job, client_run(client, "DETACH " IMAGE_SCHEMA));
    }
    image->size = spool_size(image->spool);
    *error = job.error;
    return job.status;
}

/* Virtual tables go first, and take their shadow tables along. Nothing can be dropped while a query reads. */
static void drop_everything(struct job *job)
{
    for (char *drop;
         (drop = job_text(
              job, "SELECT format('DROP %%s main.\"%%w\"', type, name) FROM main.sqlite_schema"
                   " WHERE type IN ('table', 'view') AND name NOT IN ('sqlite_sequence', '" RULES_TABLE "')"
                   " ORDER BY rootpage > 0, rowid DESC LIMIT 1"));) {
        job_run(job, "%s", drop);
        sqlite3_free(drop);
    }
    for (char *name; job_run(job, HAS_RULES_TABLE) &&
                     (name = job_text(job, "SELECT name FROM main.sqlshield_procedures"));) {
        job_run(job, "DROP PROCEDURE \"%w\"", name);
        sqlite3_free(name);
    }
    job_run(job, "PRAGMA user_version = 0");
    job_run(job, "PRAGMA application_id = 0");
}

static void import_into(struct job *job, const struct input_file *file)
{
    struct import import = { .target = job->client };

    if (!job->status && import_plain_file(&import, file))
        job_fail(job, import.error.status, "%s", import.error.message);
    summary_free(&import.summary);
}

ss_status replace_by_rows(struct client *client, const struct input_file *file, struct ss_error *error)
{
    struct job job = { .client = client };
    bool checked_keys = job_run(&job, "PRAGMA foreign_keys");

    job_run(&job, "PRAGMA foreign_keys = OFF");
    job_run(&job, "BEGIN IMMEDIATE");
    drop_everything(&job);
    import_into(&job, file);
    job_run(&job, "COMMIT");
    if (client_state(client)->in_transaction)
        client_run(client, "ROLLBACK");
    if (checked_keys)
        job_check(&job, client_run(client, "PRAGMA foreign_keys = ON"));
    *error = job.error;
    return job.status;
}

ss_status stage_file(struct stage *stage, struct client *client, const struct input_file *file,
                     struct ss_error *error)
{
    if (stage_open(stage, error))
        return error->status;

    struct job asking = { .client = client }, job = { .client = stage->client };
    char *encoding = job_text(&asking, "PRAGMA encoding");

    job_run(&job, "PRAGMA encoding = %Q", encoding ? encoding : "UTF-8");
    sqlite3_free(encoding);
    *error = job.error;
    return job.status ? job.status : replace_by_rows(stage->client, file, error);
}

ss_status stage_schema(struct stage *stage, struct client *client, const char *schema, struct ss_error *error)
{
    struct input_file image;

    *stage = (struct stage){ 0 };

    ss_status status = fetch_image(client, schema, "the server's database", &image, error);

    if (!status)
        status = stage_file(stage, client, &image, error);
    input_file_close(&image);
    return status;
}
