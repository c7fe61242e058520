#include "import/schema.h"

#include <string.h>

#include "common/rules_table.h"
#include "import/existing.h"
#include "import/tables.h"

/* The order of copying. A full-text table may take its columns from a table or a view; an index is built
 * fastest from a full table; and a trigger must not see the rows arrive. */
enum stage {
    STAGE_TABLE,
    STAGE_VIEW,
    STAGE_VIRTUAL_TABLE,
    STAGE_SHADOW_TABLE,
    STAGE_INDEX_OR_TRIGGER,
};

typedef void visitor(struct transfer *transfer, enum stage stage, const char *sql);

/* Within a stage the file's order is kept, since triggers fire by it. */
static void visit_objects(struct transfer *transfer, visitor *visit)
{
    sqlite3_stmt *objects = source_query(
        transfer,
        "SELECT type, name, sql, CASE WHEN type = 'view' THEN %d WHEN type != 'table' THEN %d"
        "  WHEN NOT coalesce(rootpage, 0) THEN %d"
        "  WHEN name IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') THEN %d ELSE %d END AS "
        "stage"
        " FROM sqlite_schema WHERE sql NOT NULL AND name NOT IN ('sqlite_sequence', '" RULES_TABLE
        "') AND name NOT GLOB "
        "'sqlite_stat[1-4]'"
        " ORDER BY stage, rowid",
        STAGE_VIEW, STAGE_INDEX_OR_TRIGGER, STAGE_VIRTUAL_TABLE, STAGE_SHADOW_TABLE, STAGE_TABLE);

    while (source_next(transfer, objects)) {
        transfer->type = source_text(objects, 0);
        transfer->name = source_text(objects, 1);
        visit(transfer, (enum stage)sqlite3_column_int(objects, 3), source_text(objects, 2));
        transfer_explain(transfer);
        transfer->name = NULL;
    }
    sqlite3_finalize(objects);
}

static void make_room(struct transfer *transfer, enum stage stage, const char *sql)
{
    (void)stage;
    settle_name(transfer, sql);
}

/* SQLite knows a shadow table by its name alone. One that the module has not made again is the user's own,
 * except that FTS3 makes its table of settings only when it needs it. */
static void check_is_shadow_table(struct transfer *transfer, const char *sql)
{
    if (!target_has(transfer, "table", transfer->name) &&
        sqlite3_strglob("CREATE TABLE '*_stat'(id INTEGER PRIMARY KEY, value BLOB)", sql) != 0)
        job_fail(
            &transfer->job, SS_INVALID,
            "sqlshield reserves that name for the virtual table that it starts with; rename it in a copy "
            "of the file, and import that");
}

static void copy_object(struct transfer *transfer, enum stage stage, const char *sql)
{
    if (stage == STAGE_TABLE)
        copy_table(transfer, sql);
    else if (stage == STAGE_VIRTUAL_TABLE)
        copy_virtual_table(transfer, sql);
    else if (stage == STAGE_SHADOW_TABLE)
        check_is_shadow_table(transfer, sql);
    else if (transfer->on_existing != EXISTING_APPEND ||
             !target_has(transfer, transfer->type, transfer->name))
        job_run(&transfer->job, "%s", sql);
}

static bool source_has_table(struct transfer *transfer, const char *name)
{
    return source_number(transfer, "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = %Q", name);
}

#define SOURCE_TABLES "SELECT name FROM sqlite_schema WHERE type = 'table'"

/* The copy has set each counter to the largest rowid, but the file's may be past rows that were deleted. */
static void copy_sequences(struct transfer *transfer)
{
    if (!source_has_table(transfer, "sqlite_sequence") || !target_has(transfer, "table", "sqlite_sequence"))
        return;

    sqlite3_stmt *counters =
        source_query(transfer, "SELECT name, seq FROM sqlite_sequence WHERE name IN (" SOURCE_TABLES ")");

    while (source_next(transfer, counters)) {
        const char *name = source_text(counters, 0);
        long long wanted = sqlite3_column_int64(counters, 1);

        if (is_appended_to(transfer, name, strlen(name))) {
            job_run(&transfer->job,
                    "UPDATE sqlite_sequence SET seq = max(seq, %lld) WHERE name = %Q COLLATE NOCASE", wanted,
                    name);
        } else {
            job_run(&transfer->job, "DELETE FROM sqlite_sequence WHERE name = %Q", name);
            job_run(&transfer->job, "INSERT INTO sqlite_sequence VALUES (%Q, %lld)", name, wanted);
        }
    }
    sqlite3_finalize(counters);
}

/* The file's statistics say nothing of a table that has other rows too. */
static void copy_statistics(struct transfer *transfer)
{
    if (!source_has_table(transfer, "sqlite_stat1"))
        return;
    job_run(&transfer->job, "ANALYZE sqlite_schema"); /* makes the table, and analyses nothing */

    sqlite3_stmt *tables =
        source_query(transfer, "SELECT DISTINCT tbl FROM sqlite_stat1 WHERE tbl IN (" SOURCE_TABLES ")");

    while (source_next(transfer, tables)) {
        const char *name = source_text(tables, 0);

        if (!is_appended_to(transfer, name, strlen(name)))
            transfer_rows(
                transfer,
                source_query(transfer, "SELECT tbl, idx, stat FROM sqlite_stat1 WHERE tbl = %Q", name),
                "INSERT INTO sqlite_stat1 VALUES (?, ?, ?)");
    }
    sqlite3_finalize(tables);
}

static void copy_header_number(struct transfer *transfer, const char *pragma)
{
    long long wanted = source_number(transfer, "PRAGMA %s", pragma);
    long long present = job_run(&transfer->job, "PRAGMA %s", pragma);

    if (!wanted || wanted == present)
        return;
    if (present && transfer->on_existing != EXISTING_REPLACE)
        job_fail(&transfer->job, SS_SQL,
                 "its %s is %lld and the database's is %lld; to take the file's, run PRAGMA %s = 0 in the "
                 "database first",
                 pragma, wanted, present, pragma);
    job_run(&transfer->job, "PRAGMA %s = %lld", pragma, wanted);
    summary_add(transfer->summary, "Set %s to the file's %lld; it was %lld.", pragma, wanted, present);
}

/* A new table gets its rows as they are, even those that the file's own rules would now refuse. */
ss_status copy_contents(struct transfer *transfer)
{
    bool ignored_checks = job_run(&transfer->job, "PRAGMA ignore_check_constraints");

    job_run(&transfer->job, "PRAGMA ignore_check_constraints = ON");
    visit_objects(transfer, make_room);
    copy_header_number(transfer, "user_version");
    copy_header_number(transfer, "application_id");
    visit_objects(transfer, copy_object);
    copy_sequences(transfer);
    copy_statistics(transfer);
    if (!ignored_checks) /* even after a failure */
        job_check(&transfer->job, client_run(transfer->job.client, "PRAGMA ignore_check_constraints = OFF"));
    return transfer->job.status ? transfer_explain(transfer)
                                : plain_file_confirm(transfer->source, transfer->error);
}
