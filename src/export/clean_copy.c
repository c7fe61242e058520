/* Rebuilding drops all that SQLite knows to be free. But a module keeps deleted data inside rows that live:
 * words in a full-text index until it is merged, and boxes in the unused end of an R*Tree node. Those are
 * cleaned in the copy, which is then rebuilt once more. */
#include "export/clean_copy.h"

#include <string.h>

#include "client/whole.h"
#include "common/rules_table.h"
#include "dump/full_text.h"
#include "text/module_call.h"

#define CREATE_VIRTUAL "CREATE VIRTUAL TABLE " /* as SQLite stores it, whatever was typed */
#define UNUSED_ROWID "-7046029254386353131"

static void refill_rtree(struct job *job, const char *name, const char *sql)
{
    job_run(job, "CREATE TEMP TABLE boxes AS SELECT * FROM draft.\"%w\"", name);
    job_run(job, "DROP TABLE draft.\"%w\"", name);
    job_run(job, CREATE_VIRTUAL "draft.%s", sql + strlen(CREATE_VIRTUAL));
    job_run(job, "INSERT INTO draft.\"%w\" SELECT * FROM temp.boxes", name);
    job_run(job, "DROP TABLE temp.boxes");
}

static void merge_index(struct job *job, const char *name)
{
    job_run(job, "INSERT INTO draft.\"%w\"(\"%w\") VALUES ('optimize')", name, name);
}

/* Only a table without text of its own takes the 'delete' command, and not every such table. */
static void remove_filler(struct job *job, const char *name, const char *columns, const char *values)
{
    struct job attempt = { .client = job->client };

    if (!job->status)
        job_run(&attempt,
                "INSERT INTO draft.\"%w\"(\"%w\", rowid, %s) VALUES ('delete', " UNUSED_ROWID ", %s)", name,
                name, columns, values);
    if (attempt.status == SS_SQL)
        job_run(job, "DELETE FROM draft.\"%w\" WHERE rowid = " UNUSED_ROWID, name);
    else if (attempt.status)
        job_fail(job, attempt.status, "%s", attempt.error.message);
}

/* FTS5's secure-delete edits a segment in place, and leaves the starts of deleted words as the keys of its
 * pages. A lone segment is never merged, so a row is added for the while, which makes a second. */
static void rewrite_lone_segment(struct job *job, const char *name)
{
#define OF_COLUMNS(what) "SELECT group_concat(" what ") FROM pragma_table_info(%Q, 'draft')"
    if (job_run(job, "SELECT count(DISTINCT segid) = 1 FROM draft.\"%w_idx\"", name) == 0)
        return;

    char *columns = job_text(job, OF_COLUMNS("format('\"%%w\"', name)"), name);
    char *values = job_text(job, OF_COLUMNS("quote('filler 12345')"), name);

    job_run(job, "INSERT INTO draft.\"%w\"(rowid, %s) VALUES (" UNUSED_ROWID ", %s)", name, columns, values);
    merge_index(job, name);
    remove_filler(job, name, columns, values);
    sqlite3_free(columns);
    sqlite3_free(values);
}

/* Returns whether the module is one that needs it. */
static bool clean_table(struct job *job, const char *name, const char *sql)
{
    struct word module = module_name(sql);
    bool is_rtree = word_is(module, "rtree") || word_is(module, "rtree_i32");
    int version = full_text_version(sql);

    if (is_rtree)
        refill_rtree(job, name, sql);
    if (version == 5)
        rewrite_lone_segment(job, name);
    if (version)
        merge_index(job, name);
    if (job->status == SS_SQL) {
        struct ss_error cause = job->error;

        ss_fail(&job->error, SS_SQL, "cannot rid \"%.200s\" of deleted data: %.600s; mend or drop that table",
                name, cause.message);
    }
    return is_rtree || version;
}

/* One table a query, because nothing can be dropped while a statement is reading. */
static bool clean_virtual_tables(struct job *job)
{
#define NEXT_TABLE                                                                                           \
    "FROM draft.sqlite_schema WHERE sql GLOB '" CREATE_VIRTUAL                                               \
    "*' AND coalesce(name > %Q, 1) ORDER BY name LIMIT 1"
    bool has_changed = false;
    char *last = NULL;

    for (char *name; (name = job_text(job, "SELECT name " NEXT_TABLE, last)); last = name) {
        char *sql = job_text(job, "SELECT sql " NEXT_TABLE, last);

        has_changed |= sql && clean_table(job, name, sql);
        sqlite3_free(sql);
        sqlite3_free(last);
    }
    sqlite3_free(last);
    return has_changed;
}

/* The copy has no users. */
static bool drop_grants(struct job *job)
{
    if (!job_run(job, "SELECT 1 FROM draft.sqlite_schema WHERE name = '" RULES_TABLE "'"))
        return false;
    job_run(job, "DELETE FROM draft." RULES_TABLE " WHERE kind != 'PROCEDURE'");
    job_run(job, "UPDATE draft." RULES_TABLE " SET author = ''");
    return true;
}

ss_status attach_clean_copy(struct client *client, const char **schema, struct ss_error *error)
{
    struct job job = { .client = client };

    *schema = "draft";
    job_check(&job, client_rebuild(client, "main", "draft"));

    bool had_rules = drop_grants(&job);

    if ((clean_virtual_tables(&job) || had_rules) && !job.status) {
        *schema = "clean";
        job_check(&job, client_rebuild(client, "draft", "clean"));
        job_run(&job, "DETACH draft");
    }
    *error = job.error;
    return job.status;
}
