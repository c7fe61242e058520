#include "shell/dump_schema.h"

#include <inttypes.h>
#include <string.h>

#include "common/rules_table.h"
#include "dump/full_text.h"
#include "shell/definition.h"
#include "shell/dump_rows.h"
#include "text/text_list.h"
#include "text/tokens.h"
#include "text/words.h"

#define IS_VIRTUAL "sql LIKE 'CREATE VIRTUAL TABLE%%'"

struct dump {
    struct job *job;
    const struct dump_options *options;
    const struct output *output;
    const char *selection;           /* a condition on `object`, a row of sqlite_schema */
    struct text_list indexed_tables; /* whose rowids a full-text index holds */
    bool any_table_may_be_indexed;
    bool writes_schema;
};

/* A pattern selects by name, and brings what looks like a shadow table along with its virtual table. */
static const char *build_selection(struct job *job, const struct dump_options *options,
                                   sqlite3_str *selection)
{
    for (size_t i = 0; i < options->pattern_count; i++)
        sqlite3_str_appendf(
            selection,
            "%sobject.name LIKE %Q ESCAPE '\\' OR EXISTS (SELECT 1 FROM main.sqlite_schema AS owner"
            " WHERE owner." IS_VIRTUAL " AND owner.name LIKE %Q ESCAPE '\\'"
            " AND instr(object.name, owner.name || '_') = 1)",
            i ? " OR " : "", options->patterns[i], options->patterns[i]);
    return options->pattern_count ? job_built(job, selection) : "true";
}

/* An index without content, or with a view's, does not say whose rowids it holds. */
static void find_indexed_tables(struct dump *dump)
{
    struct job *job = dump->job;
    struct statement *query = job_query(job, "SELECT sql FROM main.sqlite_schema WHERE " IS_VIRTUAL);

    for (const struct value *row; (row = job_next(job, query));) {
        char *content = full_text_option(job, row[0].bytes, "content");

        if (content &&
            job_run(job, "SELECT 1 FROM pragma_table_list(%Q) WHERE schema = 'main' AND type = 'table'",
                    content))
            text_list_add(&dump->indexed_tables, text_of(content));
        else if (content)
            dump->any_table_may_be_indexed = true;
        sqlite3_free(content);
    }
    statement_close(query);
    if (text_list_failed(&dump->indexed_tables))
        job_allocated(job, NULL);
}

static enum rowids rowids_of(const struct dump *dump, const char *table)
{
    if (dump->options->writes_rowids)
        return ROWIDS_WRITTEN;
    for (size_t i = 0; i < dump->indexed_tables.count; i++)
        if (sqlite3_stricmp(text_list_at(&dump->indexed_tables, i).bytes, table) == 0)
            return ROWIDS_KEPT;
    if (dump->any_table_may_be_indexed && !starts_with(table, "sqlite_") &&
        job_run(dump->job, "SELECT type = 'table' FROM pragma_table_list(%Q) WHERE schema = 'main'", table))
        return ROWIDS_KEPT;
    return ROWIDS_LOOSE;
}

/* Takes the text, which is NULL for lack of memory. */
static void print_built(struct dump *dump, char *text)
{
    if (job_allocated(dump->job, text) && !dump->job->status)
        output_data(dump->output, text_of(text));
    sqlite3_free(text);
}

/* Whether a shell would take this token of `sql` for a semicolon: a / or "go" with no other on its line. */
static bool reads_as_terminator(const char *sql, struct sql_token token, struct text rest)
{
    const char *before = token.text.bytes, *after = rest.bytes;

    if (!token_is_keyword(token, "/") && !token_is_keyword(token, "go"))
        return false;
    while (before > sql && strchr(" \t\v\f\r", before[-1]))
        before--;
    return before > sql && before[-1] == '\n' &&
           memchr(after, '\n', (size_t)(take_token(&rest).text.bytes - after));
}

/* An empty comment before such a token keeps the statement whole. A trigger cannot end there anyway. */
static const char *build_definition(struct job *job, sqlite3_str *definition, const char *sql)
{
    struct text rest = text_of(starts_with(sql, "CREATE TRIGGER") ? "" : sql);
    const char *copied = sql;

    for (struct sql_token token; (token = take_token(&rest)).kind != TOKEN_END;) {
        if (reads_as_terminator(sql, token, rest)) {
            sqlite3_str_appendf(definition, "%.*s/**/", (int)(token.text.bytes - copied), copied);
            copied = token.text.bytes;
        }
    }
    sqlite3_str_appendall(definition, copied);
    return job_built(job, definition);
}

static void print_virtual_table(struct dump *dump, const char *name, const char *sql)
{
    if (!dump->writes_schema)
        output_literal(dump->output, "PRAGMA writable_schema=ON;\n");
    dump->writes_schema = true;
    print_built(dump, sqlite3_mprintf("INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)"
                                      "VALUES('table',%Q,%Q,0,%Q);\n",
                                      name, name, sql));
}

/* sqlite_sequence outlives the last table that needs it, and a new database would not have it. */
static bool loads_without_sequences(struct dump *dump)
{
    return !job_run(dump->job,
                    "SELECT 1 FROM main.sqlite_schema WHERE type = 'table' AND sql LIKE '%%AUTOINCREMENT%%'");
}

/* SQLite makes its own tables, so these get a statement that leaves them ready for their rows. NULL if the
 * table is not dumped. */
static const char *system_table_opening(struct dump *dump, const char *name)
{
    if (dump->options->skips_system_tables)
        return NULL;
    if (strcmp(name, "sqlite_sequence") == 0)
        return loads_without_sequences(dump) ? NULL : "DELETE FROM sqlite_sequence;\n";
    return sqlite3_strglob("sqlite_stat?", name) == 0 ? "ANALYZE sqlite_schema;\n" : NULL;
}

/* Returns whether the table's rows follow. A virtual table's are in its shadow tables. */
static bool print_table_opening(struct dump *dump, const char *name, const char *sql)
{
    if (starts_with(name, "sqlite_")) {
        const char *opening = system_table_opening(dump, name);

        if (opening && !dump->options->data_only)
            output_literal(dump->output, opening);
        return opening;
    }
    if (dump->options->data_only)
        return true;
    if (starts_with(sql, "CREATE VIRTUAL TABLE")) {
        print_virtual_table(dump, name, sql);
        return false;
    }

    sqlite3_str *definition = sqlite3_str_new(NULL);

    if (print_definition(dump->output, build_definition(dump->job, definition, sql), false))
        job_allocated(dump->job, NULL);
    sqlite3_free(sqlite3_str_finish(definition));
    return true;
}

/* sqlite_sequence comes last, since the rows of other tables move its counters. */
static void dump_tables(struct dump *dump)
{
    struct statement *query = job_query(dump->job,
                                        "SELECT name, sql FROM main.sqlite_schema AS object"
                                        " WHERE type = 'table' AND sql NOT NULL AND (%s)"
                                        " ORDER BY name = 'sqlite_sequence', rowid",
                                        dump->selection);

    for (const struct value *row; !ferror(dump->output->file) && (row = job_next(dump->job, query));)
        if (print_table_opening(dump, row[0].bytes, row[1].bytes))
            dump_rows(dump->job, dump->output, dump->options->keeps_newlines, row[0].bytes,
                      rowids_of(dump, row[0].bytes));
    statement_close(query);
}

/* A definition keeps a comment at its end, which must not swallow the semicolon. */
static char *with_semicolon(const char *sql)
{
    char *statement = sqlite3_mprintf("%s%s;\n", sql, strstr(sql, "--") ? "\n" : "");

    if (!statement || sqlite3_complete(statement))
        return statement;
    sqlite3_free(statement);
    return sqlite3_mprintf("%s*/;\n", sql);
}

/* Views come before the triggers that may be on them, and triggers after the rows that they must not see. */
static void dump_other_objects(struct dump *dump)
{
    struct statement *query =
        job_query(dump->job,
                  "SELECT sql FROM main.sqlite_schema AS object"
                  " WHERE type != 'table' AND sql NOT NULL AND (%s) ORDER BY type DESC, rowid",
                  dump->selection);

    for (const struct value *row; (row = job_next(dump->job, query));) {
        sqlite3_str *definition = sqlite3_str_new(NULL);

        print_built(dump, with_semicolon(build_definition(dump->job, definition, row[0].bytes)));
        sqlite3_free(sqlite3_str_finish(definition));
    }
    statement_close(query);
}

/* Grants are left out, as the users are. */
static void dump_procedures(struct dump *dump)
{
    if (dump->options->pattern_count || !job_run(dump->job, HAS_RULES_TABLE))
        return;

    struct statement *query = job_query(dump->job, PROCEDURE_DEFINITIONS);

    for (const struct value *row; (row = job_next(dump->job, query));)
        print_built(dump, sqlite3_mprintf("%s;\n", row[0].bytes));
    statement_close(query);
}

static void dump_header_number(struct dump *dump, const char *pragma)
{
    int64_t number = dump->options->pattern_count ? 0 : job_run(dump->job, "PRAGMA main.%s", pragma);

    if (number)
        fprintf(dump->output->file, "PRAGMA %s=%" PRId64 ";\n", pragma, number);
}

static void dump_snapshot(struct dump *dump)
{
    /* sqlite3 leaves the selection unbracketed here, so a second pattern warns if it matches anything. */
    if (job_run(dump->job, "SELECT 1 FROM main.sqlite_schema AS object WHERE " IS_VIRTUAL " AND %s",
                dump->selection))
        output_literal(dump->output,
                       "/* WARNING: Script requires that SQLITE_DBCONFIG_DEFENSIVE be disabled */\n");
    if (!dump->options->data_only)
        output_literal(dump->output, "PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n");
    find_indexed_tables(dump);
    dump_tables(dump);
    if (dump->options->data_only)
        return;
    dump_other_objects(dump);
    dump_procedures(dump);
    if (dump->writes_schema)
        output_literal(dump->output, "PRAGMA writable_schema=OFF;\n");
    dump_header_number(dump, "user_version");
    dump_header_number(dump, "application_id");
}

void dump_database(struct job *job, const struct dump_options *options, const struct output *output)
{
    sqlite3_str *selection = sqlite3_str_new(NULL);
    struct dump dump = { .job = job,
                         .options = options,
                         .output = output,
                         .selection = build_selection(job, options, selection) };
    bool has_own_transaction = !client_state(job->client)->in_transaction;

    if (has_own_transaction)
        job_run(job, "BEGIN");
    dump_snapshot(&dump);
    if (has_own_transaction && client_state(job->client)->in_transaction)
        job_check(job, client_run(job->client, "COMMIT"));
    if (job->status || ferror(output->file))
        output_literal(output, "ROLLBACK; -- due to errors\n");
    else if (!options->data_only)
        output_literal(output, "COMMIT;\n");
    text_list_free(&dump.indexed_tables);
    sqlite3_free(sqlite3_str_finish(selection));
}
