/* The shadow tables are copied to temporary ones, from which the index is built as it is for a dump. */
#include "import/contentless_table.h"

#include "dump/contentless.h"

static const char *const suffixes[] = { "_config",   "_data",    "_idx", "_segdir",
                                        "_segments", "_docsize", "_stat" };

static void stage_shadow_table(struct transfer *transfer, const char *suffix)
{
    const char *name = transfer->name;
    sqlite3_stmt *parameters = source_query(
        transfer, "SELECT group_concat('?') FROM pragma_table_info('%q%q') HAVING count(*)", name, suffix);

    if (source_next(transfer, parameters)) {
        job_run(&transfer->job, "CREATE TABLE " STAGED "%s AS SELECT * FROM main.\"%w%w\" LIMIT 0", suffix,
                name, suffix);
        transfer_rows(transfer, source_query(transfer, "SELECT * FROM \"%w%w\"", name, suffix),
                      "INSERT INTO " STAGED "%s VALUES (%s)", suffix, source_text(parameters, 0));
    }
    sqlite3_finalize(parameters);
}

uint64_t copy_contentless(struct transfer *transfer, const char *sql)
{
    struct job job = { .client = transfer->job.client };
    int64_t rows = 0;

    if (transfer->without_rows)
        return 0;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        stage_shadow_table(transfer, suffixes[i]);
    if (!transfer->job.status)
        rows = feed_contentless(&(struct staged){ &job, transfer->summary, transfer->name, sql });
    if (job.status == SS_SQL && !job.error.sqlite_code)
        job_fail(&transfer->job, SS_INVALID,
                 "a contentless full-text index keeps no text, and this one's tokens do not give the same "
                 "index again; drop it from a copy of the file, and import that");
    else if (job.status)
        job_fail(&transfer->job, job.status, "%s", job.error.message);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        job_run(&transfer->job, "DROP TABLE IF EXISTS " STAGED "%s", suffixes[i]);
    return (uint64_t)rows;
}
