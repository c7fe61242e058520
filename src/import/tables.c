#include "import/tables.h"

#include <inttypes.h>
#include <string.h>

#include "import/contentless_table.h"
#include "import/existing.h"
#include "text/module_call.h"

static bool appends(const struct transfer *transfer)
{
    return is_appended_to(transfer, transfer->name, strlen(transfer->name));
}

/* The columns that are copied, and a parameter for each. */
struct columns {
    sqlite3_str *names, *parameters;
};

static void add_column(struct columns *columns, const char *name, int length)
{
    const char *separator = sqlite3_str_length(columns->names) ? ", " : "";

    sqlite3_str_appendf(columns->names, "%s\"%.*w\"", separator, length, name);
    sqlite3_str_appendf(columns->parameters, "%s?", separator);
}

/* Generated columns are left to the target, unless its own table stores them. */
static struct columns stored_columns(struct transfer *transfer)
{
    struct columns columns = { sqlite3_str_new(NULL), sqlite3_str_new(NULL) };
    sqlite3_stmt *query = source_query(
        transfer, "SELECT name, hidden FROM pragma_table_xinfo(%Q) WHERE hidden != 1", transfer->name);

    while (source_next(transfer, query)) {
        const char *name = source_text(query, 0);
        bool is_generated = sqlite3_column_int(query, 1);

        if (appends(transfer) ? match_column(transfer, name, is_generated) : !is_generated)
            add_column(&columns, name, sqlite3_column_bytes(query, 0));
    }
    sqlite3_finalize(query);
    return columns;
}

/* Returns the name that it goes by. If columns have taken all three, no SQL can see it, and its order is
 * enough. */
static const char *add_rowid(struct transfer *transfer, struct columns *columns)
{
    static const char *const names[] = { "rowid", "_rowid_", "oid" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!source_number(transfer, "SELECT 1 FROM pragma_table_xinfo(%Q) WHERE name = %Q COLLATE NOCASE",
                           transfer->name, names[i])) {
            add_column(columns, names[i], INT_MAX);
            return names[i];
        }
    }
    return "docid";
}

static void count_table(struct transfer *transfer, uint64_t rows)
{
    summary_add(transfer->summary, "%s %" PRIu64 " row%s %s table \"%s\".",
                appends(transfer) ? "Added" : "Copied", COUNTED(rows), appends(transfer) ? "to" : "into",
                transfer->name);
    transfer->tables++;
    transfer->rows += rows;
}

/* Frees the columns. OR ABORT overrides a table's own ON CONFLICT, which could drop rows unnoticed. */
static uint64_t copy_rows(struct transfer *transfer, struct columns *columns, const char *restriction)
{
    char *names = sqlite3_str_finish(columns->names), *parameters = sqlite3_str_finish(columns->parameters);

    if (!names || !parameters || !restriction)
        job_fail(&transfer->job, SS_NOMEM, "out of memory");
    sqlite3_stmt *rows =
        source_query(transfer, "SELECT %s FROM \"%w\" %s", names, transfer->name, restriction);
    uint64_t count = transfer_rows(transfer, rows, "INSERT OR ABORT INTO \"%w\"(%s) VALUES (%s)",
                                   transfer->name, names, parameters);

    sqlite3_free(names);
    sqlite3_free(parameters);
    count_table(transfer, count);
    return count;
}

/* A primary key without an index of its own is the rowid, and WITHOUT ROWID has none. */
static bool has_separate_rowid(struct transfer *transfer)
{
    return source_number(transfer,
                         "SELECT NOT wr AND (NOT EXISTS (SELECT 1 FROM pragma_table_info(t.name) WHERE pk)"
                         " OR EXISTS (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk'))"
                         " FROM pragma_table_list(%Q) AS t",
                         transfer->name);
}

static void note_new_rowids(struct transfer *transfer)
{
    summary_add(transfer->summary, "The rows added to \"%s\" have new rowids.", transfer->name);
}

/* The table's own rules hold for rows that join it. */
static void append_rows(struct transfer *transfer)
{
    struct columns columns = stored_columns(transfer);

    job_run(&transfer->job, "PRAGMA ignore_check_constraints = OFF");
    copy_rows(transfer, &columns, "NOT INDEXED");
    job_run(&transfer->job, "PRAGMA ignore_check_constraints = ON");
    if (has_separate_rowid(transfer))
        note_new_rowids(transfer);
    if (job_run(&transfer->job,
                "SELECT 1 FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = %Q COLLATE NOCASE",
                transfer->name))
        summary_add(transfer->summary, "The database's triggers on \"%s\" saw the added rows.",
                    transfer->name);
}

void copy_table(struct transfer *transfer, const char *sql)
{
    if (appends(transfer)) {
        append_rows(transfer);
        return;
    }
    job_run(&transfer->job, "%s", sql);
    struct columns columns = stored_columns(transfer);

    if (has_separate_rowid(transfer))
        add_rowid(transfer, &columns);
    copy_rows(transfer, &columns, "NOT INDEXED");
}

static bool has_shadow_table(struct transfer *transfer, const char *suffix)
{
    return source_number(transfer, "SELECT 1 FROM pragma_table_list('%q_%q')", transfer->name, suffix);
}

/* An index of another table's text may cover only some of its rows. Its list of sizes says which. */
static void copy_indexed_rows(struct transfer *transfer, struct columns *columns, const char *rowid)
{
    const char *name = transfer->name;
    char *restriction = sqlite3_mprintf("WHERE %s IN (SELECT rowid FROM \"%w_docsize\")", rowid, name);
    int64_t indexed = source_number(transfer, "SELECT count(*) FROM \"%w_docsize\"", name);

    if (copy_rows(transfer, columns, restriction) != (uint64_t)indexed && !transfer->without_rows)
        job_fail(&transfer->job, SS_INVALID,
                 "it indexes rows that its content table no longer has; mend it in sqlite3 with "
                 "INSERT INTO \"%w\"(\"%w\") VALUES ('rebuild')",
                 name, name);
    sqlite3_free(restriction);
}

/* Other tables may refer to a full-text table's rowids, so they are kept if none can be taken. */
static bool can_keep_rowids(struct transfer *transfer)
{
    if (!appends(transfer))
        return true;

    long long least = source_number(transfer, "SELECT min(rowid) FROM \"%w\"", transfer->name);

    if (!job_run(&transfer->job, "SELECT 1 FROM \"%w\" WHERE rowid >= %lld LIMIT 1", transfer->name, least))
        return true;
    note_new_rowids(transfer);
    return false;
}

/* The content's rows may have new rowids, and triggers may have indexed them already. */
static void rebuild_index(struct transfer *transfer)
{
    job_run(&transfer->job, "INSERT INTO \"%w\"(\"%w\") VALUES ('rebuild')", transfer->name, transfer->name);
    summary_add(transfer->summary, "Rebuilt the full-text index \"%s\" from its content.", transfer->name);
}

static void copy_full_text(struct transfer *transfer, const char *sql, struct word content,
                           struct word language)
{
    if (content.start && !content.length) {
        if (appends(transfer))
            job_fail(&transfer->job, SS_INVALID,
                     "a contentless full-text index has no rows to append; use --replace");
        count_table(transfer, copy_contentless(transfer, sql));
        return;
    }
    if (content.start && (appends(transfer) || is_appended_to(transfer, content.start, content.length))) {
        rebuild_index(transfer);
        return;
    }
    struct columns columns = stored_columns(transfer);
    const char *rowid = can_keep_rowids(transfer) ? add_rowid(transfer, &columns) : NULL;

    if (language.start)
        add_column(&columns, language.start, (int)language.length);
    if (content.start && has_shadow_table(transfer, "docsize"))
        copy_indexed_rows(transfer, &columns, rowid);
    else
        copy_rows(transfer, &columns, "");
}

/* FTS3 takes what looks like an option for a column. */
static void copy_fts3(struct transfer *transfer, const char *sql)
{
    const char *name = transfer->name, *options = word_is(module_name(sql), "fts4") ? sql : "";

    copy_full_text(transfer, sql, module_option(options, "content"), module_option(options, "languageid"));
    if (!appends(transfer) && has_shadow_table(transfer, "stat"))
        transfer_rows(
            transfer,
            source_query(transfer, "SELECT 'automerge=' || value FROM \"%w_stat\" WHERE id = 2", name),
            "INSERT INTO \"%w\"(\"%w\") VALUES (?)", name, name);
}

static void copy_fts5(struct transfer *transfer, const char *sql)
{
    const char *name = transfer->name;

    if (!appends(transfer))
        transfer_rows(transfer,
                      source_query(transfer, "SELECT k, v FROM \"%w_config\" WHERE k != 'version'", name),
                      "INSERT INTO \"%w\"(\"%w\", rank) VALUES (?, ?)", name, name);
    copy_full_text(transfer, sql, module_option(sql, "content"), (struct word){ 0 });
}

static void copy_rtree(struct transfer *transfer, const char *sql)
{
    struct columns columns = stored_columns(transfer);

    (void)sql;
    copy_rows(transfer, &columns, "");
}

static const struct {
    const char *name;
    void (*copy)(struct transfer *transfer, const char *sql); /* NULL if it stores nothing */
} modules[] = {
    { "fts3", copy_fts3 },   { "fts4", copy_fts3 },       { "fts5", copy_fts5 },
    { "rtree", copy_rtree }, { "rtree_i32", copy_rtree }, { "fts3tokenize", NULL },
    { "fts4aux", NULL },     { "fts5vocab", NULL },       { "dbstat", NULL },
};

void copy_virtual_table(struct transfer *transfer, const char *sql)
{
    struct word module = module_name(sql);

    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        if (word_is(module, modules[i].name)) {
            if (!appends(transfer))
                job_run(&transfer->job, "%s", sql);
            if (modules[i].copy)
                modules[i].copy(transfer, sql);
            return;
        }
    }
    job_fail(&transfer->job, SS_INVALID,
             "sqlshield has no module %.*s; drop the table from a copy of the file, and import that",
             (int)module.length, module.start);
}
