#include "dump/virtual_tables.h"

#include <string.h>

#include "dump/full_text.h"
#include "dump/head.h"
#include "dump/staged.h"
#include "text/module_call.h"

#define WAITING_NAME "sqlshield_waiting"
#define WAITING "temp." WAITING_NAME

struct module {
    const char *name;
    int64_t (*feed)(const struct staged *table);
    const char *suffixes[6]; /* a table always has the first */
};

static const struct module modules[] = {
    { "fts3", feed_full_text, { "_segdir", "_segments", "_content", "_stat" } },
    { "fts4", feed_full_text, { "_segdir", "_segments", "_content", "_docsize", "_stat" } },
    { "fts5", feed_full_text, { "_config", "_data", "_idx", "_content", "_docsize" } },
    { "rtree", feed_rtree, { "_node", "_rowid", "_parent" } },
    { "rtree_i32", feed_rtree, { "_node", "_rowid", "_parent" } },
};

/* Any other module stores nothing, or is one that the enclave lacks and says so. */
static const struct module *module_of(const char *definition)
{
    static const struct module other;

    for (size_t i = 0; i < COUNT_OF(modules); i++)
        if (word_is(module_name(definition), modules[i].name))
            return &modules[i];
    return &other;
}

void postpone_virtual_table(struct job *job, const char *definition)
{
    char *name = job_allocated(job, token_value(read_head(text_of(definition)).name));

    if (job_has_table(job, name, ""))
        job_fail(job, SS_SQL,
                 "table \"%s\" already exists; drop it first, or load the dump into a new database", name);
    job_run(job, "CREATE TABLE IF NOT EXISTS " WAITING "(name, definition)");
    job_run(job, "INSERT INTO " WAITING " VALUES (%Q, %Q)", name, definition);
    sqlite3_free(name);
}

/* Beside an index of external content, a table that is named like its own content is the user's. */
static bool is_storage(const struct staged *table, const char *suffix)
{
    char *content =
        strcmp(suffix, "_content") == 0 ? full_text_option(table->job, table->definition, "content") : NULL;
    bool is_users = content;

    sqlite3_free(content);
    return !is_users && job_has_table(table->job, table->name, suffix);
}

/* DROP TABLE deletes the table's statistics, but does not find them under a name that is a blob. */
static void retype_statistics(const struct staged *table, const char *suffix, const char *type)
{
    if (job_has_table(table->job, "sqlite_stat1", ""))
        job_run(table->job,
                "UPDATE main.sqlite_stat1 SET tbl = CAST(tbl AS %s) WHERE CAST(tbl AS TEXT) = '%q%q'", type,
                table->name, suffix);
}

/* Returns its number of rows. */
static int64_t stage(const struct staged *table, const char *suffix)
{
    struct job *job = table->job;

    if (job_run(job,
                "SELECT 1 FROM main.sqlite_schema WHERE tbl_name = '%q%q' COLLATE NOCASE AND type != 'table' "
                "AND sql NOT NULL",
                table->name, suffix))
        job_fail(job, SS_SQL,
                 "its shadow table \"%s%s\" has an index or trigger, which sqlshield does not allow",
                 table->name, suffix);
    job_run(job, "CREATE TABLE " STAGED "%s AS SELECT * FROM main.\"%w%w\"", suffix, table->name, suffix);
    retype_statistics(table, suffix, "BLOB");
    job_run(job, "DROP TABLE main.\"%w%w\"", table->name, suffix);
    retype_statistics(table, suffix, "TEXT");
    return job_run(job, "SELECT count(*) FROM " STAGED "%s", suffix);
}

/* One that the module has not made again was the user's own, except that FTS3 makes its table of settings
 * only when it needs it. */
static void unstage(const struct staged *table, const char *suffix)
{
    if (!is_staged(table, suffix))
        return;
    if (strcmp(suffix, "_stat") != 0 && !job_has_table(table->job, table->name, suffix))
        job_fail(table->job, SS_SQL, "sqlshield reserves the name \"%s%s\" for it; rename that table",
                 table->name, suffix);
    job_run(table->job, "DROP TABLE " STAGED "%s", suffix);
}

/* Returns its rows, less those of the tables that it replaces. */
static int64_t make_table(const struct staged *table)
{
    const struct module *module = module_of(table->definition);
    int64_t rows = 0;

    if (module->feed && !job_has_table(table->job, table->name, module->suffixes[0]))
        job_fail(table->job, SS_SQL, "the dump lacks its shadow table \"%s%s\"", table->name,
                 module->suffixes[0]);
    for (const char *const *suffix = module->suffixes; *suffix; suffix++)
        if (is_storage(table, *suffix))
            rows -= stage(table, *suffix);
    job_run(table->job, "%s", table->definition);
    if (module->feed)
        rows += module->feed(table);
    for (const char *const *suffix = module->suffixes; *suffix; suffix++)
        unstage(table, *suffix);
    return rows;
}

/* All of it or nothing. Its failure is its own, and becomes `first_failure` if that is still free. */
static void try_table(struct job *job, struct summary *summary, const char *name, const char *definition,
                      struct job *first_failure)
{
    struct job attempt = { .client = job->client };

    job_run(job, "SAVEPOINT " STAGED_NAME);
    if (job->status)
        return;

    int64_t rows = make_table(&(struct staged){ &attempt, summary, name, definition });

    if (attempt.status && client_state(job->client)->in_transaction)
        job_check(job, client_run(job->client, "ROLLBACK TO " STAGED_NAME));
    if (client_state(job->client)->in_transaction)
        job_check(job, client_run(job->client, "RELEASE " STAGED_NAME));
    if (!attempt.status) {
        summary->rows += (uint64_t)rows;
        return;
    }

    bool is_fatal = attempt.status != SS_SQL || !client_state(job->client)->in_transaction;

    if (first_failure->status && !is_fatal)
        summary_add(summary, "Cannot load the virtual table \"%.200s\": %s.", name, attempt.error.message);
    job_fail(is_fatal ? job : first_failure, attempt.status, "cannot load the virtual table \"%.200s\": %s",
             name, attempt.error.message);
}

/* An index of external content comes last, since that may be another virtual table. */
static int64_t next_waiting(struct job *job)
{
    return job_run(job,
                   "SELECT rowid FROM " WAITING " ORDER BY definition LIKE '%%content%%=%%', rowid LIMIT 1");
}

void make_waiting_tables(struct job *job, struct summary *summary)
{
    struct job first_failure = { 0 };

    if (!job_run(job, "SELECT 1 FROM temp.sqlite_schema WHERE name = '" WAITING_NAME "'"))
        return;
    for (int64_t entry; (entry = next_waiting(job));) {
        char *name = job_text(job, "SELECT name FROM " WAITING " WHERE rowid = %lld", entry);
        char *definition = job_text(job, "SELECT definition FROM " WAITING " WHERE rowid = %lld", entry);

        if (name && definition)
            try_table(job, summary, name, definition, &first_failure);
        job_run(job, "DELETE FROM " WAITING " WHERE rowid = %lld", entry);
        sqlite3_free(name);
        sqlite3_free(definition);
    }
    job_run(job, "DROP TABLE " WAITING);
    if (first_failure.status)
        job_fail(job, first_failure.status, "%s", first_failure.error.message);
}
