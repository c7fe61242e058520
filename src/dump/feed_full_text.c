/* feed_full_text.c (untrusted): indexes a full-text table's rows anew, from wherever its text is. */
#include "dump/contentless.h"
#include "dump/full_text.h"
#include "dump/staged.h"

enum {
    FTS3_AUTOMERGE_ROW = 2 /* of %_stat */
};

static void restore_settings(const struct staged *table)
{
    if (is_staged(table, "_config"))
        job_run(table->job,
                "INSERT INTO main.\"%w\"(\"%w\", rank) SELECT k, v FROM " STAGED
                "_config WHERE k != 'version'",
                table->name, table->name);
    if (is_staged(table, "_stat"))
        job_run(table->job,
                "INSERT INTO main.\"%w\"(\"%w\") SELECT 'automerge=' || value FROM " STAGED
                "_stat WHERE id = %d",
                table->name, table->name, FTS3_AUTOMERGE_ROW);
}

static const char *key_of(const struct staged *table)
{
    return full_text_version(table->definition) == 5 ? "rowid" : "docid";
}

/* In the order of %_content. For sqlite3_free. */
static char *list_stored_columns(const struct staged *table)
{
    char *visible = list_staged_columns(table, "\"%w\"");
    char *language = full_text_version(table->definition) == 4
                         ? full_text_option(table->job, table->definition, "languageid")
                         : NULL;
    char *columns = sqlite3_mprintf(language ? "%s, %s, \"%w\"" : "%s, %s", key_of(table), visible, language);

    sqlite3_free(visible);
    sqlite3_free(language);
    return job_allocated(table->job, columns);
}

static int64_t feed_own_content(const struct staged *table, const char *columns)
{
    char *function = full_text_option(table->job, table->definition, "uncompress");

    if (function)
        job_fail(table->job, SS_SQL,
                 "its text is compressed by a function of the application's; copy its rows into a table "
                 "without that option");
    sqlite3_free(function);
    if (!is_staged(table, "_content"))
        job_fail(table->job, SS_SQL, "the dump lacks its shadow table \"%s_content\"", table->name);
    job_run(table->job, "INSERT INTO main.\"%w\"(%s) SELECT * FROM " STAGED "_content", table->name, columns);
    return job_run(table->job, "SELECT count(*) FROM " STAGED "_content");
}

static int64_t index_all_content(const struct staged *table)
{
    job_run(table->job, "INSERT INTO main.\"%w\"(\"%w\") VALUES ('rebuild')", table->name, table->name);
    return job_run(table->job, "SELECT count(*) FROM main.\"%w\"", table->name);
}

/* The index may cover only some of the content's rows, and its list of sizes says which. If that lists a row
 * that is not there, sqlite3's dump has most likely renumbered them all. */
static int64_t feed_external_content(const struct staged *table, const char *columns)
{
    struct job *job = table->job;
    const char *name = table->name, *key = key_of(table);
    const char *staged_key = full_text_version(table->definition) == 5 ? "id" : "docid";

    if (!is_staged(table, "_docsize"))
        return index_all_content(table);
    job_run(job,
            "INSERT INTO main.\"%w\"(%s) SELECT %s FROM main.\"%w\" WHERE +%s IN (SELECT %s FROM " STAGED
            "_docsize)",
            name, columns, columns, name, key, staged_key);

    int64_t rows = job_run(job, "SELECT count(*) FROM main.\"%w_docsize\"", name);
    bool lacks_rows = rows != job_run(job, "SELECT count(*) FROM " STAGED "_docsize");

    if (lacks_rows)
        rows = index_all_content(table);
    if (job_run(job,
                "SELECT 1 FROM (SELECT * FROM " STAGED "_docsize EXCEPT SELECT * FROM main.\"%w_docsize\")",
                name))
        summary_add(table->summary,
                    "The full-text index \"%s\" did not match its content in the dump, and now indexes %s.",
                    name, lacks_rows ? "all of that content" : "the present text of its rows");
    return rows;
}

int64_t feed_full_text(const struct staged *table)
{
    char *content = full_text_option(table->job, table->definition, "content");
    char *columns = list_stored_columns(table);
    int64_t rows = 0;

    restore_settings(table);
    if (!content)
        rows = feed_own_content(table, columns);
    else if (*content && job_has_table(table->job, content, ""))
        rows = feed_external_content(table, columns);
    else
        rows = feed_contentless(table);
    sqlite3_free(content);
    sqlite3_free(columns);
    return rows;
}
