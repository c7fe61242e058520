#include "import/existing.h"

#include <string.h>

#include "dump/existing.h"
#include "text/module_call.h"

#define SAME_NAME                                                                                            \
    "FROM sqlite_schema WHERE name = %Q COLLATE NOCASE AND (type = 'trigger') = (%Q = 'trigger')"

bool target_has(struct transfer *transfer, const char *type, const char *name)
{
    return job_run(&transfer->job, "SELECT 1 " SAME_NAME, name, type);
}

static bool is_shadow_table(struct transfer *transfer)
{
    return job_run(&transfer->job, "SELECT 1 FROM pragma_table_list(%Q) WHERE type = 'shadow'",
                   transfer->name);
}

/* Only what the database had is replaced, never what an earlier file of the same import has brought. */
static void check_was_there_before(struct transfer *transfer)
{
    if (!job_run(&transfer->job, "SELECT 1 FROM " EXISTING_OBJECTS " WHERE name = %Q COLLATE NOCASE",
                 transfer->name))
        job_fail(&transfer->job, SS_SQL, FROM_EARLIER_FILE);
}

static void drop_namesake(struct transfer *transfer)
{
    static const char *const types[] = { "table", "view", "index", "trigger" };

    check_was_there_before(transfer);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (!job_run(&transfer->job, "SELECT type = %Q " SAME_NAME, types[i], transfer->name, transfer->type))
            continue;

        bool has_parts = job_run(&transfer->job,
                                 "SELECT 1 FROM sqlite_schema WHERE tbl_name = %Q COLLATE NOCASE"
                                 " AND type IN ('index', 'trigger') AND sql NOT NULL",
                                 transfer->name);

        job_run(&transfer->job, "DROP %s \"%w\"", types[i], transfer->name);
        summary_add(transfer->summary, "Replaced %s \"%s\"%s.", types[i], transfer->name,
                    has_parts ? ", and dropped its earlier indexes and triggers" : "");
    }
    job_run(&transfer->job, "DELETE FROM " EXISTING_OBJECTS " WHERE (name, type = 'trigger') NOT IN"
                            " (SELECT name, type = 'trigger' FROM main.sqlite_schema)");
}

/* A module may alter what it is given, as R*Tree rounds, so it gets only rows that came out of its like. */
static bool is_of_same_module(struct transfer *transfer, const char *sql)
{
    bool is_virtual = sqlite3_strlike("CREATE VIRTUAL %", sql, 0) == 0;
    char *theirs =
        job_text(&transfer->job, "SELECT sql " SAME_NAME " AND NOT rootpage", transfer->name, "table");
    bool is_same = is_virtual == (theirs != NULL);

    if (is_same && theirs) {
        struct word one = module_name(sql), other = module_name(theirs);

        is_same = one.length == other.length && !sqlite3_strnicmp(one.start, other.start, (int)one.length) &&
                  !module_option(sql, "content").start == !module_option(theirs, "content").start;
    }
    sqlite3_free(theirs);
    return is_same;
}

static void keep_namesake(struct transfer *transfer, const char *sql)
{
    const char *type = transfer->type, *name = transfer->name;
    bool is_table = strcmp(type, "table") == 0;

    if (!job_run(&transfer->job, "SELECT type = %Q " SAME_NAME, type, name, type) ||
        (is_table && !is_of_same_module(transfer, sql)))
        job_fail(&transfer->job, SS_SQL,
                 "the database has another kind of object by that name, which --append cannot add to; "
                 "rename it there, or use --replace");
    else if (is_table)
        text_list_add(&transfer->appended, text_of(name));
    else if (!job_run(&transfer->job, "SELECT sql = %Q " SAME_NAME, sql, name, type))
        summary_add(transfer->summary, "Kept the database's %s \"%s\", which differs from the file's.", type,
                    name);
    if (text_list_failed(&transfer->appended))
        job_fail(&transfer->job, SS_NOMEM, "out of memory");
}

void settle_name(struct transfer *transfer, const char *sql)
{
    if (!target_has(transfer, transfer->type, transfer->name))
        return;
    if (transfer->on_existing == EXISTING_REPLACE)
        drop_namesake(transfer);
    else if (transfer->on_existing != EXISTING_APPEND)
        job_fail(&transfer->job, SS_SQL,
                 "that name already exists in the database; add --append to keep what is there and add "
                 "the rows, or --replace to drop it first");
    else if (!is_shadow_table(transfer))
        keep_namesake(transfer, sql);
}

bool is_appended_to(const struct transfer *transfer, const char *name, size_t length)
{
    for (size_t i = 0; i < transfer->appended.count; i++)
        if (word_is((struct word){ name, length }, text_list_at(&transfer->appended, i).bytes))
            return true;
    return false;
}

enum affinity {
    NO_SUCH_COLUMN,
    GENERATED,
    AFFINITY_NONE,
    AFFINITY_TEXT,
    AFFINITY_NUMERIC,
    AFFINITY_REAL,
};

/* By SQLite's rules, in their order. */
static enum affinity affinity_in_target(struct transfer *transfer, const char *column)
{
    return (enum affinity)job_run(
        &transfer->job,
        "SELECT CASE WHEN hidden THEN %d WHEN type LIKE '%%INT%%' THEN %d"
        " WHEN type LIKE '%%CHAR%%' OR type LIKE '%%CLOB%%' OR type LIKE '%%TEXT%%' THEN %d"
        " WHEN type = '' OR type LIKE '%%BLOB%%'"
        "  OR type LIKE 'ANY' AND (SELECT strict FROM pragma_table_list(%Q)) THEN %d"
        " WHEN type LIKE '%%REAL%%' OR type LIKE '%%FLOA%%' OR type LIKE '%%DOUB%%' THEN %d ELSE %d END"
        " FROM pragma_table_xinfo(%Q) WHERE name = %Q COLLATE NOCASE",
        GENERATED, AFFINITY_NUMERIC, AFFINITY_TEXT, transfer->name, AFFINITY_NONE, AFFINITY_REAL,
        AFFINITY_NUMERIC, transfer->name, column);
}

/* A value x may change its type only if it can be had back: '12' may become 12, and '012' may not. */
static void check_values_survive(struct transfer *transfer, const char *column, enum affinity affinity)
{
#define IS_NUMERIC_TEXT "typeof(x) = 'text' AND CAST(x AS NUMERIC) = x"
#define IS_RESPELT(type) "CAST(CAST(x AS " type ") AS TEXT) != x"
    static const char *const is_altered[] = {
        [AFFINITY_TEXT] = "typeof(x) = 'real' AND CAST(CAST(x AS TEXT) AS REAL) != x",
        [AFFINITY_NUMERIC] = IS_NUMERIC_TEXT " AND " IS_RESPELT("NUMERIC"),
        [AFFINITY_REAL] = "(typeof(x) = 'integer' OR " IS_NUMERIC_TEXT ") AND (CAST(x AS REAL) != x"
                          " OR typeof(x) = 'text' AND " IS_RESPELT("NUMERIC") " AND " IS_RESPELT("REAL") ")",
    };
    sqlite3_stmt *altered = source_query(
        transfer,
        "SELECT quote(x) FROM (SELECT +\"%w\" COLLATE BINARY AS x FROM \"%w\" NOT INDEXED) WHERE %s", column,
        transfer->name, is_altered[affinity]);

    if (source_next(transfer, altered))
        job_fail(&transfer->job, SS_INVALID,
                 "the type of column \"%.200s\" in the database would alter the value %.100s; change "
                 "that type, or use --replace",
                 column, source_text(altered, 0));
    sqlite3_finalize(altered);
}

bool match_column(struct transfer *transfer, const char *column, bool is_generated)
{
    enum affinity affinity = affinity_in_target(transfer, column);

    if (affinity > AFFINITY_NONE)
        check_values_survive(transfer, column, affinity);
    else if (affinity < AFFINITY_NONE && !is_generated)
        job_fail(&transfer->job, SS_INVALID,
                 "the database's table has no column \"%.200s\" to take its values; add one with ALTER "
                 "TABLE, or use --replace",
                 column);
    return affinity >= AFFINITY_NONE;
}
