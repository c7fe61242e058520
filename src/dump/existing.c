#include "dump/existing.h"

#include <string.h>

/* An object on the list, and the statement that names it. */
struct meeting {
    struct job *job;
    struct import *import;
    const struct head *head;
    int64_t entry;
    const char *name, *type; /* "virtual" and "shadow" are types here */
};

/* A file of another format may drop a table and make its own under the same name. A temporary trigger that
 * never fires goes with the first, and so tells the two apart. */
static void mark_tables(struct job *job)
{
    struct statement *tables =
        job_query(job, "SELECT rowid, name FROM " EXISTING_OBJECTS " WHERE type = 'table'");

    for (const struct value *row; (row = job_next(job, tables));)
        job_run(job,
                "CREATE TEMP TRIGGER sqlshield_mark_%lld AFTER UPDATE OF sqlshield_mark ON main.\"%w\" BEGIN "
                "SELECT 1; END",
                row[0].integer, row[1].bytes);
    statement_close(tables);
}

static void forget_replaced_tables(struct job *job)
{
    job_run(job, "DELETE FROM " EXISTING_OBJECTS " WHERE type = 'table'"
                 " AND 'sqlshield_mark_' || rowid NOT IN (SELECT name FROM temp.sqlite_schema)");
}

static void make_list(struct job *job)
{
    job_run(job, "CREATE TABLE " EXISTING_OBJECTS " AS"
                 " SELECT name, iif(type = 'table', (SELECT type FROM pragma_table_list(s.name)"
                 "  WHERE schema = 'main'), type) AS type, false AS is_reported"
                 " FROM main.sqlite_schema AS s WHERE name NOT LIKE 'sqlite\\_%%' ESCAPE '\\'");
}

static bool has_list(struct job *job)
{
    return job_run(job, "SELECT 1 FROM temp.sqlite_schema WHERE 'temp.' || name = '" EXISTING_OBJECTS "'");
}

void list_existing(struct job *job, enum on_existing on_existing)
{
    bool is_first = !has_list(job);

    if (is_first)
        make_list(job);
    if (on_existing == EXISTING_REPLACE)
        (is_first ? mark_tables : forget_replaced_tables)(job);
}

bool is_from_earlier_file(struct job *job, const char *name)
{
    if (!has_list(job))
        return false;
    forget_replaced_tables(job);
    return !job_run(job, "SELECT 1 FROM " EXISTING_OBJECTS " WHERE name = %Q COLLATE NOCASE", name);
}

int64_t count_new_tables(struct job *job)
{
    return job_run(job, "SELECT count(*) FROM pragma_table_list WHERE schema = 'main'"
                        " AND type IN ('table', 'virtual') AND name NOT LIKE 'sqlite\\_%%' ESCAPE '\\'"
                        " AND name NOT IN (SELECT name FROM " EXISTING_OBJECTS " WHERE type != 'trigger')");
}

static bool has_type(const struct meeting *meeting, const char *type)
{
    return strcmp(meeting->type, type) == 0;
}

static bool is_virtual(const struct meeting *meeting)
{
    return has_type(meeting, "virtual") || has_type(meeting, "shadow");
}

static const char *noun(const struct meeting *meeting)
{
    return is_virtual(meeting) ? "table" : meeting->type;
}

/* A shadow table stands for the virtual table whose name it has before its last underscore. */
static int owner_length(const struct meeting *meeting)
{
    const char *suffix = has_type(meeting, "shadow") ? strrchr(meeting->name, '_') : NULL;

    return (int)(suffix ? (size_t)(suffix - meeting->name) : strlen(meeting->name));
}

static void refuse(const struct meeting *meeting, const char *advice)
{
    job_fail(meeting->job, SS_SQL, "the database already has the %s \"%.*s\"%s", noun(meeting),
             owner_length(meeting), meeting->name, advice);
}

/* True the first time only. */
static bool report_once(const struct meeting *meeting, const char *done)
{
    if (!job_run(meeting->job,
                 "UPDATE " EXISTING_OBJECTS
                 " SET is_reported = true WHERE rowid = %lld AND NOT is_reported RETURNING 1",
                 meeting->entry))
        return false;
    summary_add(&meeting->import->summary, "%s the %s \"%.*s\" that the database had.", done, noun(meeting),
                owner_length(meeting), meeting->name);
    return true;
}

/* A dump's rows go by position, so in other columns they would change their meaning or their type. */
static void check_columns(const struct meeting *meeting)
{
    static const char columns[] =
        "SELECT group_concat(trim(name || ' ' || type), ', ') FROM pragma_table_info(%Q, %Q)";
    struct job *job = meeting->job;
    struct text definition = meeting->head->rest;

    job_run(job, "CREATE TABLE temp.sqlshield_wanted %.*s", (int)definition.size, definition.bytes);
    char *wanted = job_text(job, columns, "sqlshield_wanted", "temp");
    char *present = job_text(job, columns, meeting->name, "main");

    job_run(job, "DROP TABLE temp.sqlshield_wanted");
    if (sqlite3_stricmp(wanted, present) != 0)
        job_fail(job, SS_SQL,
                 "cannot append to \"%.100s\": its columns are (%.300s) and the dump's are (%.300s); use "
                 "--replace, or "
                 "another database",
                 meeting->name, present, wanted);
    sqlite3_free(wanted);
    sqlite3_free(present);
}

static void report_appending(const struct meeting *meeting)
{
    struct summary *summary = &meeting->import->summary;

    if (!report_once(meeting, "Appended to"))
        return;
    summary->tables++;
    if (job_run(meeting->job,
                "SELECT sql LIKE '%%CONFLICT%%REPLACE%%' OR sql LIKE '%%CONFLICT%%IGNORE%%' FROM "
                "main.sqlite_schema"
                " WHERE type = 'table' AND name = %Q",
                meeting->name))
        summary_add(summary, "The ON CONFLICT clause of \"%s\" may have replaced or left out rows.",
                    meeting->name);
}

static bool append(const struct meeting *meeting)
{
    const struct head *head = meeting->head;
    bool defines = head->verb == VERB_CREATE || head->verb == VERB_DROP;

    if (has_type(meeting, "shadow") || (defines && (head->is_virtual || is_virtual(meeting))))
        refuse(meeting,
               ", and a dump cannot be appended to a virtual table; use --replace with a whole dump");
    else if (!defines && (head->verb != VERB_INSERT || head->overwrites))
        refuse(meeting,
               ", and this statement could change its rows, which --append never does; use --replace, or "
               "run the file with .read in the shell");
    else if (!defines)
        report_appending(meeting);
    else if (strcmp(meeting->head->type, noun(meeting)) != 0)
        refuse(meeting, ", where the dump has another kind of object; use --replace");
    else if (!has_type(meeting, "table"))
        report_once(meeting, "Kept");
    else if (head->verb == VERB_CREATE)
        check_columns(meeting);
    return !defines;
}

/* A table takes its indexes, triggers and shadow tables with it. */
static void drop(const struct meeting *meeting)
{
    report_once(meeting, "Dropped");
    job_run(meeting->job, "DROP %s IF EXISTS main.\"%.*w\"", noun(meeting), owner_length(meeting),
            meeting->name);
    job_run(meeting->job, "DELETE FROM " EXISTING_OBJECTS " WHERE (name, type = 'trigger') NOT IN"
                          " (SELECT name, type = 'trigger' FROM main.sqlite_schema)");
}

static bool replace(const struct meeting *meeting)
{
    enum verb verb = meeting->head->verb;

    if (verb == VERB_CREATE || verb == VERB_DROP) {
        drop(meeting);
    } else if (has_type(meeting, "shadow")) {
        refuse(meeting, ", whose storage a dump of data alone cannot fill; use a whole dump");
    } else if (verb == VERB_INSERT) {
        job_run(meeting->job, "UPDATE " EXISTING_OBJECTS " SET is_reported = false WHERE rowid = %lld",
                meeting->entry);
        report_once(meeting, "Emptied");
        job_run(meeting->job, "DELETE FROM main.\"%w\"", meeting->name);
        job_run(meeting->job, "DELETE FROM " EXISTING_OBJECTS " WHERE rowid = %lld", meeting->entry);
    } else {
        report_once(meeting, "Changed");
    }
    return verb != VERB_DROP;
}

static bool meet(const struct meeting *meeting)
{
    if (meeting->import->on_existing == EXISTING_APPEND)
        return append(meeting);
    if (meeting->import->on_existing == EXISTING_REPLACE)
        return replace(meeting);
    refuse(meeting, "; add --append to keep what it has, or --replace to take the dump's instead");
    return false;
}

bool clear_the_way(struct job *job, struct import *import, const struct head *head)
{
    if (head->is_outside_main)
        return true;

    char *wanted = job_allocated(job, token_value(head->name));
    char *name = NULL, *type = NULL;
    int64_t entry = job_run(job,
                            "SELECT rowid FROM " EXISTING_OBJECTS
                            " WHERE name = %Q COLLATE NOCASE AND (type = 'trigger') = (%Q = 'trigger')",
                            wanted, head->type);

    if (entry) {
        name = job_text(job, "SELECT name FROM " EXISTING_OBJECTS " WHERE rowid = %lld", entry);
        type = job_text(job, "SELECT type FROM " EXISTING_OBJECTS " WHERE rowid = %lld", entry);
    }

    bool may_run = !name || !type || meet(&(struct meeting){ job, import, head, entry, name, type });

    sqlite3_free(wanted);
    sqlite3_free(name);
    sqlite3_free(type);
    return may_run && !job->status;
}
