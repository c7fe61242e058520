#include "dump/rules.h"

#include <inttypes.h>
#include <string.h>

#include "dump/filter.h"

/* These shape the database's content, or how the statements after them are understood. */
static const char *const pragmas_to_run[] = { "application_id",
                                              "user_version",
                                              "case_sensitive_like",
                                              "legacy_alter_table",
                                              "recursive_triggers",
                                              "writable_schema",
                                              NULL };

/* These concern storage, speed or checks, or only answer. */
static const char *const pragmas_to_skip[] = { "analysis_limit",     "auto_vacuum",
                                               "automatic_index",    "busy_timeout",
                                               "cache_size",         "cache_spill",
                                               "count_changes",      "default_cache_size",
                                               "defer_foreign_keys", "encoding",
                                               "foreign_key_check",  "foreign_keys",
                                               "fullfsync",          "ignore_check_constraints",
                                               "incremental_vacuum", "integrity_check",
                                               "journal_mode",       "journal_size_limit",
                                               "legacy_file_format", "locking_mode",
                                               "mmap_size",          "optimize",
                                               "page_size",          "quick_check",
                                               "secure_delete",      "shrink_memory",
                                               "synchronous",        "table_info",
                                               "temp_store",         "threads",
                                               "trusted_schema",     "wal_autocheckpoint",
                                               "wal_checkpoint",     NULL };

static const char *find_name(const char *const *names, struct sql_token token)
{
    while (*names && !token_is_name(token, *names))
        names++;
    return *names;
}

/* Each is reported once, so the summary does not grow with the file. */
static bool skip(struct rules *rules, const char *what, const char *name)
{
    struct summary *summary = &rules->import->summary;
    char line[SS_MESSAGE_MAX];

    snprintf(line, sizeof line, "Skipped %s%s, which changes no data.", what, name);
    for (size_t i = 0; !text_list_failed(&summary->lines) && i < summary->lines.count; i++)
        if (strcmp(text_list_at(&summary->lines, i).bytes, line) == 0)
            return false;
    summary_add(summary, "%s", line);
    return false;
}

static bool refuse(struct rules *rules, const char *what)
{
    job_fail(
        rules->job, SS_INVALID,
        "%s reaches outside the import's transaction; remove it, or run the file with .read in the shell",
        what);
    return false;
}

/* An application knows its own database by these numbers, so another's are taken only with --replace. */
static bool admit_header_number(struct rules *rules, const struct head *head, const char *pragma)
{
    struct job *job = rules->job;
    int64_t before = job_run(job, "PRAGMA %s", pragma);

    job_run(job, "PRAGMA %s %.*s", pragma, (int)head->rest.size, head->rest.bytes);

    int64_t after = job_run(job, "PRAGMA %s", pragma);

    if (!before || before == after || !job_run(job, "SELECT count(*) FROM " EXISTING_OBJECTS))
        return false;
    if (rules->import->on_existing != EXISTING_REPLACE)
        job_fail(job, SS_SQL,
                 "the dump's %s is %lld and the database's is %lld; add --replace to take the dump's", pragma,
                 after, before);
    summary_add(&rules->import->summary, "Changed %s from %" PRId64 " to %" PRId64 ".", pragma, before,
                after);
    return false;
}

static bool admit_pragma(struct rules *rules, const struct head *head)
{
    const char *to_run = find_name(pragmas_to_run, head->name),
               *to_skip = find_name(pragmas_to_skip, head->name);
    struct text rest = head->rest;
    char what[sizeof "PRAGMA " + 60];

    if (head_is(head, VERB_PRAGMA, "user_version") || head_is(head, VERB_PRAGMA, "application_id"))
        return admit_header_number(rules, head, to_run);
    if (to_run)
        return true;
    if (token_is_name(head->name, "foreign_keys") && take_keyword(&rest, "=") && take_keyword(&rest, "OFF"))
        return false; /* as it is already */
    if (to_skip)
        return skip(rules, "PRAGMA ", to_skip);
    snprintf(what, sizeof what, "PRAGMA %.*s", (int)head->name.text.size, head->name.text.bytes);
    return refuse(rules, what);
}

static bool admit_vacuum(struct rules *rules, struct text rest)
{
    for (struct sql_token token; (token = take_token(&rest)).kind != TOKEN_END;)
        if (token_is_keyword(token, "INTO"))
            return refuse(rules, "VACUUM INTO");
    return skip(rules, "VACUUM", "");
}

static void end_transaction(struct rules *rules)
{
    sqlite3_free(rules->outer_savepoint);
    rules->outer_savepoint = NULL;
    rules->in_transaction = false;
}

/* Savepoints nest inside the import's transaction, so they can run. */
static bool admit_savepoint(struct rules *rules, const struct head *head)
{
    char *name = job_allocated(rules->job, token_value(head->name));

    if (head->verb == VERB_SAVEPOINT && !rules->in_transaction) {
        rules->in_transaction = true;
        rules->outer_savepoint = name;
        return true;
    }
    if (head->verb == VERB_RELEASE && sqlite3_stricmp(name, rules->outer_savepoint) == 0)
        end_transaction(rules);
    sqlite3_free(name);
    return true;
}

static bool watch_transaction(struct rules *rules, enum verb verb)
{
    if (verb == VERB_ROLLBACK)
        job_fail(rules->job, SS_INVALID,
                 "the dump rolls itself back, as one does that met an error while it was written; dump the "
                 "database again");
    else if (verb == VERB_COMMIT)
        end_transaction(rules);
    else if (rules->in_transaction)
        job_fail(
            rules->job, SS_INVALID,
            "a second transaction begins before the first is committed; part of the file may be missing");
    else
        rules->in_transaction = true;
    return false;
}

/* SQLite makes these tables itself. Their rows for what the database had before are not the dump's to delete.
 */
static bool admit_on_system_table(struct rules *rules, const struct head *head)
{
    struct job *job = rules->job;
    bool is_sequence = token_is_name(head->name, "sqlite_sequence");

    rules->fills_system_tables = true;
    if (head->verb == VERB_CREATE && !is_sequence)
        job_run(job, "ANALYZE main.sqlite_schema");
    if (head->verb != VERB_DELETE || read_head(head->rest).verb != VERB_NONE)
        return head->verb != VERB_CREATE;

    const char *table = is_sequence ? "sqlite_sequence" : "sqlite_stat1";

    if (job_has_table(job, table, ""))
        job_run(job, "DELETE FROM main.%s WHERE %s NOT IN (SELECT name FROM " EXISTING_OBJECTS ")", table,
                is_sequence ? "name" : "tbl");
    return false;
}

/* .schema lists the shadow tables that the CREATE VIRTUAL TABLE before them has made. */
static bool repeats_shadow_table(struct job *job, const struct head *head)
{
    if (head->verb != VERB_CREATE || head->is_outside_main || strcmp(head->type, "table") != 0)
        return false;

    char *name = job_allocated(job, token_value(head->name));
    bool is_shadow =
        job_has_table(job, name, "") &&
        job_run(job, "SELECT type = 'shadow' FROM pragma_table_list(%Q) WHERE schema = 'main'", name);

    sqlite3_free(name);
    return is_shadow;
}

static bool admit_on_object(struct rules *rules, const struct head *head)
{
    if (token_is_name(head->name, "sqlite_sequence") || token_is_name(head->name, "sqlite_stat1"))
        return admit_on_system_table(rules, head);

    char *definition = virtual_table_in(rules->job, head);
    struct head meant = definition ? read_head(text_of(definition)) : *head;
    bool may_run =
        clear_the_way(rules->job, rules->import, &meant) && !repeats_shadow_table(rules->job, head);

    sqlite3_free(definition);
    return may_run;
}

/* A dump inserts into one table many times in a row, and only the first needs a look at the database. */
static bool admit_insert(struct rules *rules, const struct head *head)
{
    struct writer *cleared = &rules->cleared_table;
    struct text name = head->name.text;
    bool is_plain = !head->overwrites && !head->is_outside_main && !token_starts_with(head->name, "sqlite_");

    if (is_plain && name.size && cleared->size == name.size &&
        memcmp(cleared->bytes, name.bytes, name.size) == 0)
        return true;
    writer_rewind(cleared, 0);
    if (is_plain)
        write_bytes(cleared, name.bytes, name.size);
    return admit_on_object(rules, head);
}

bool rules_admit(struct rules *rules, const struct head *head)
{
    if (head->verb == VERB_INSERT)
        return admit_insert(rules, head);
    writer_rewind(&rules->cleared_table, 0);
    switch (head->verb) {
    case VERB_BEGIN:
    case VERB_COMMIT:
    case VERB_ROLLBACK:
        return watch_transaction(rules, head->verb);
    case VERB_SAVEPOINT:
    case VERB_RELEASE:
        return admit_savepoint(rules, head);
    case VERB_PRAGMA:
        return admit_pragma(rules, head);
    case VERB_ATTACH:
        return refuse(rules, "attaching or detaching a database");
    case VERB_VACUUM:
        return admit_vacuum(rules, head->rest);
    case VERB_EXPLAIN:
        return skip(rules, "EXPLAIN", "");
    case VERB_CREATE:
    case VERB_DROP:
    case VERB_ALTER:
    case VERB_UPDATE:
    case VERB_DELETE:
        return admit_on_object(rules, head);
    default:
        return true;
    }
}

/* Neither table has a key, so a dump's row for a table that has one already lands beside it. */
void rules_finish(struct rules *rules)
{
    struct job *job = rules->job;

    if (rules->fills_system_tables && job_has_table(job, "sqlite_sequence", ""))
        job_run(job,
                "DELETE FROM main.sqlite_sequence WHERE rowid NOT IN"
                " (SELECT id FROM (SELECT rowid AS id, max(seq) FROM main.sqlite_sequence GROUP BY name))");
    if (rules->fills_system_tables && job_has_table(job, "sqlite_stat1", ""))
        job_run(job, "DELETE FROM main.sqlite_stat1 WHERE rowid NOT IN"
                     " (SELECT max(rowid) FROM main.sqlite_stat1 GROUP BY tbl, idx)");
}

void rules_free(struct rules *rules)
{
    end_transaction(rules);
    writer_free(&rules->cleared_table);
}
