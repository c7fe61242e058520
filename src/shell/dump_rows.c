#include "shell/dump_rows.h"

#include "shell/definition.h"
#include "text/exact_literal.h"

/* The name by which SQL reaches a rowid that is no column's value; NULL if there is none. A primary key
 * without an index is the rowid. */
static const char *separate_rowid(struct job *job, const char *table)
{
    static const char *const names[] = { "rowid", "_rowid_", "oid" };

    if (job_run(job,
                "SELECT wr OR (EXISTS (SELECT 1 FROM pragma_table_info(t.name, 'main') WHERE pk)"
                " AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name, 'main') WHERE origin = 'pk'))"
                " FROM pragma_table_list(%Q) AS t WHERE schema = 'main'",
                table))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!job_run(job, "SELECT 1 FROM pragma_table_xinfo(%Q, 'main') WHERE lower(name) = %Q", table,
                     names[i]))
            return names[i];
    return NULL;
}

static bool counts_from_one(struct job *job, const char *table, const char *rowid)
{
    return job_run(job, "SELECT coalesce(min(%s) = 1 AND max(%s) = count(*), true) FROM main.\"%w\"", rowid,
                   rowid, table);
}

/* Generated and hidden columns are left out, as an INSERT expects. */
static void list_columns(struct job *job, sqlite3_str *columns, const char *table)
{
    struct statement *query = job_query(job, "SELECT name FROM pragma_table_info(%Q, 'main')", table);

    for (const struct value *row; (row = job_next(job, query));) {
        sqlite3_str_appendall(columns, sqlite3_str_length(columns) ? "," : "");
        append_name(columns, row[0].bytes);
    }
    statement_close(query);
}

static void print_rows(struct job *job, const struct output *output, bool keeps_newlines,
                       struct statement *query, const char *opening)
{
    struct writer line = { 0 };

    for (const struct value *row; !ferror(output->file) && (row = job_next(job, query));) {
        writer_rewind(&line, 0);
        write_sql(&line, opening);
        for (size_t i = 0; i < statement_info(query)->column_count; i++) {
            write_sql(&line, i ? "," : " VALUES(");
            write_exact_literal(&line, &row[i], keeps_newlines);
        }
        write_sql(&line, ");\n");
        if (line.failed)
            job_allocated(job, NULL);
        else
            output_data(output, (struct text){ (const char *)line.bytes, line.size });
    }
    writer_free(&line);
}

void dump_rows(struct job *job, const struct output *output, bool keeps_newlines, const char *table,
               enum rowids rowids)
{
    const char *rowid = rowids == ROWIDS_LOOSE ? NULL : separate_rowid(job, table);
    bool writes_rowid = rowid && (rowids == ROWIDS_WRITTEN || !counts_from_one(job, table, rowid));
    sqlite3_str *columns = sqlite3_str_new(NULL), *opening = sqlite3_str_new(NULL);

    sqlite3_str_appendall(columns, writes_rowid ? rowid : "");
    list_columns(job, columns, table);
    sqlite3_str_appendall(opening, "INSERT INTO ");
    append_name(opening, table);
    if (writes_rowid)
        sqlite3_str_appendf(opening, "(%s)", job_built(job, columns));

    bool needs_order = rowid && !writes_rowid;
    struct statement *query = job_query(job, "SELECT %s FROM main.\"%w\"%s%s", job_built(job, columns), table,
                                        needs_order ? " ORDER BY " : "", needs_order ? rowid : "");

    print_rows(job, output, keeps_newlines, query, job_built(job, opening));
    statement_close(query);
    sqlite3_free(sqlite3_str_finish(columns));
    sqlite3_free(sqlite3_str_finish(opening));
}
